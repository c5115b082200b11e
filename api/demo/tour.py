"""The demo: ask a real service real questions, edit a page under it, and show what it makes of that."""

import asyncio
import contextlib
import signal
from pathlib import Path
from typing import Any

from api.briefs.model import Brief
from api.briefs.routing import SUPPORTED
from api.demo.publishers import Pages, corpus_site, sample_sites
from api.demo.stage import Stage, staged
from api.service.changes import plain
from api.service.changes.model import Detail
from api.terminal import print_json, printable, terminal
from api.terminal._upkeep import show_outcome, show_report
from api.terminal.briefs import show_brief
from crawler.pages.launch import CrawlOutcome
from store.errors import SecondsourceError

_SPEC_QUESTION = "Which header holds the payment requirements in an x402 v2 402 response?"
_OUT_OF_SCOPE = "Should I buy ETH while gas is low?"
_HEADER = b"PAYMENT-REQUIRED"
_MAX_EDITS = 20


def run(corpus: Path | None, *, port: int, keep_serving: bool, as_json: bool) -> bool:
    """Whether every step went as described."""
    sites = sample_sites() if corpus is None else corpus_site(corpus)
    tour = _Tour(as_json)
    with contextlib.suppress(asyncio.CancelledError):
        asyncio.run(tour.give(sites, port, keep_serving))
    if not tour.finished:
        raise SecondsourceError("interrupted", "The demo was stopped before its end.", exit_code=130)
    return tour.ok


class _Tour:
    def __init__(self, as_json: bool) -> None:
        self.finished = False
        self._as_json = as_json
        self._console = terminal()
        self._steps: list[dict[str, Any]] = []

    @property
    def ok(self) -> bool:
        return all(step["ok"] for step in self._steps)

    async def give(self, sites: dict[str, Pages], port: int, keep_serving: bool) -> None:
        _stop_on_signals()
        self._say(
            "This demo is offline. Its publishers are samples and its nodes are simulated, so no value below "
            "is real. The crawler, the poller and the API are the real ones, on a temporary store."
        )
        self._heading("Crawl the sample publishers")
        async with staged(sites, port) as (stage, outcome):
            originals = {name: dict(pages) for name, pages in sites.items()}
            self._crawled(outcome)
            for kind, (subject, example) in SUPPORTED.items():
                self._heading(f"Ask for {subject} ({kind}, sample data)")
                reply = await self._ask(stage, _SPEC_QUESTION if kind == "x402_spec" else example)
                self._record(kind, reply.get("status") == "pass", reply)
            await self._refusal(stage)
            await self._edit(stage, reply)
            await self._diff(stage)
            await self._report(stage)
            if keep_serving:
                for name, pages in sites.items():
                    pages.update(originals[name])
                await stage.crawl()
            self._finish(stage, keep_serving)
            if keep_serving:
                await asyncio.Event().wait()

    def _crawled(self, outcome: CrawlOutcome) -> None:
        if not self._as_json:
            show_outcome(outcome)
        self._record("crawl", outcome.ok, outcome.as_json())

    async def _refusal(self, stage: Stage) -> None:
        self._heading("A question that is out of scope is refused")
        reply = await self._ask(stage, _OUT_OF_SCOPE)
        self._record("refusal", reply.get("error") == "question_type_not_supported", reply)

    async def _edit(self, stage: Stage, brief: dict[str, Any]) -> None:
        """Rename the header on a quoted page. While other documents still confirm it, on the next one too."""
        self._heading("A page changes after the crawl, so the same question now fails")
        edits = 0
        while brief.get("status") == "pass" and edits < _MAX_EDITS:
            edits += 1
            # A new name each time, or two edited pages would confirm each other.
            url, name = brief["claims"][0]["evidence"][0]["url"], f"SAMPLE-EDIT-{edits}"
            for publisher in stage.publishers:
                if path := publisher.path_of(url):
                    publisher.pages[path] = publisher.pages[path].replace(_HEADER, name.encode())
            self._say(f"Renamed {_HEADER.decode()} to {name} in {url}")
            brief = await stage.get("/brief", q=_SPEC_QUESTION)
        self._show_reply(_SPEC_QUESTION, brief)
        self._record("changed_page", edits > 0 and brief.get("error") == "brief_not_verified", brief)

    async def _diff(self, stage: Stage) -> None:
        self._heading("The diff of that edit, and what it touched")
        await stage.crawl()  # the index of facts follows each crawl
        edits = [change["id"] for change in await stage.get("/changes") if change["kind"] == "edited"]
        if not edits:
            return self._record("diff", False, None)
        reply = await stage.get(f"/changes/{min(edits)}")
        change = Detail.model_validate(reply)
        self._say(f"GET /changes/{change.id}", "cyan")
        self._say(f"{change.url} was edited. The change is {change.weight}: {change.reason}")
        for row in (*plain.diff_rows(change), *plain.impact_rows(change)):
            self._say(plain.bracketed(row))
        return self._record("diff", bool(change.diff), reply)

    async def _report(self, stage: Stage) -> None:
        self._heading("The freshness report")
        report = await stage.get("/freshness")
        self._say("GET /freshness", "cyan")
        if not self._as_json:
            show_report(report)
        self._record("report", bool(report["pages"]), report)

    def _finish(self, stage: Stage, keep_serving: bool) -> None:
        self.finished = True
        if self._as_json:
            print_json(
                {"ok": self.ok, "url": stage.url, "config": str(stage.config_path), "steps": self._steps}
            )
        self._heading("Done" if self.ok else "Some steps did not go as described")
        if keep_serving:
            self._say(f"The edit is undone, and the samples are served at {stage.url} until Ctrl-C. Try:")
            self._say(f"  {stage.url}/console")
            self._say(f"  curl '{stage.url}/brief?q=gas+on+Base'")
            self._say(f"  secondsource --config {stage.config_path} facts")
        else:
            self._say("`secondsource demo --serve` keeps this running, with its console.")
            self._say("`secondsource serve` answers from the real documents and nodes.")
        print(end="", flush=True)

    async def _ask(self, stage: Stage, question: str) -> dict[str, Any]:
        reply: dict[str, Any] = await stage.get("/brief", q=question)
        self._show_reply(question, reply)
        return reply

    def _show_reply(self, question: str, reply: dict[str, Any]) -> None:
        self._say(f"GET /brief?q={question}", "cyan")
        if "error" in reply and "brief" not in reply:
            self._say(f"{reply['error']} ({reply.get('reason', 'not charged')}): {reply['message']}")
        elif not self._as_json:
            show_brief(self._console, Brief.model_validate(reply.get("brief", reply)))

    def _record(self, step: str, ok: bool, result: Any) -> None:
        self._steps.append({"step": step, "ok": ok, "result": result})
        if not ok:
            self._say("This step did not go as described.", "bold red")

    def _heading(self, text: str) -> None:
        self._say("")
        self._say(f"== {text} ==", "bold blue")

    def _say(self, text: str, style: str = "") -> None:
        if not self._as_json:
            self._console.print(printable(text), style=style, soft_wrap=True)


def _stop_on_signals() -> None:
    """Cancel the tour once; a second signal must not cut its cleaning up short."""
    task = asyncio.current_task()
    assert task is not None
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
