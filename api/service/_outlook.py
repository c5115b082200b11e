"""Whether a question would get a passing brief, told before anything is paid. It quotes nothing."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Field

from api.briefs._needs import Service
from api.briefs.model import Question, QuestionType, absent
from api.briefs.routing import SUPPORTED
from store import facts
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from api.briefs.maker import BriefMaker

_NODES_WAIT = 3.0
_NODES_KEPT = 5.0  # so that free callers cannot spend the nodes' allowances
_EXAMPLES_KEPT = 60.0
_EXAMPLES_WAIT = 5.0
_EXAMPLES, _TRIED = 4, 12


class Outlook(BaseModel):
    outlook: Literal["likely", "unlikely", "refused"]
    type: QuestionType | None = Field(description="Null if the question is refused.")
    reason: str
    refusal: str | None = absent()  # the code that /brief gives as its `reason`
    history: str | None = absent()  # where to look, for a question about the past


class Outlooks:
    def __init__(self, service: Service, briefs: "BriefMaker") -> None:
        self._service, self._briefs = service, briefs
        self._work: dict[str, tuple[Hashable, float, asyncio.Task[Any]]] = {}
        self._found: list[str] = []  # the x402 examples so far: a visitor does not wait long for the rest

    async def of(self, text: str | None, type: str | None = None) -> Outlook:
        """Raises only for a malformed question, or when the service is too busy to tell."""
        try:
            question = self._briefs.route(text, type)
        except SecondsourceError as error:
            if error.code != "question_type_not_supported":
                raise
            refused = error.as_json()
            pointers = {"refusal": refused.get("reason"), "history": refused.get("history")}
            return Outlook(outlook="refused", type=None, reason=error.message, **pointers)
        if problem := await self._obstacle(question):
            return Outlook(outlook="unlikely", type=question.type, reason=problem)
        reason = (
            "Two stored documents answer this. A brief fetches them again, and passes if they still do."
            if question.type == "x402_spec"
            else "Two independent nodes agree on a fresh block."
        )
        return Outlook(outlook="likely", type=question.type, reason=reason)

    async def examples(self) -> list[str]:
        """Questions that are likely to pass now. None of them was ever a buyer's."""
        version = facts.fingerprint(self._service.store)
        search = self._shared("examples", version, _EXAMPLES_KEPT, self._spec_examples)
        asked = [example for kind, (_, example) in SUPPORTED.items() if kind != "x402_spec"]
        likely = await asyncio.gather(*map(self._is_likely, asked))
        await asyncio.wait([search], timeout=_EXAMPLES_WAIT)
        if search.done():
            search.result()  # raises what stopped it
        return [*self._found, *(example for example, good in zip(asked, likely, strict=True) if good)]

    async def close(self) -> None:
        tasks = [task for *_, task in self._work.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _obstacle(self, question: Question) -> str | None:
        if question.type == "x402_spec":
            from api.briefs.spec import obstacle  # on-chain questions need none of its imports

            return await obstacle(question.text, self._service)
        reading = self._shared(question.type, None, _NODES_KEPT, lambda: self._nodes_agree(question.type))
        if await asyncio.shield(reading):
            return None
        return "This service has no fresh block on which two independent nodes agree."

    async def _nodes_agree(self, type: QuestionType) -> bool:
        from api.briefs.onchain import onchain_draft

        wait = min(self._service.settings.limits.brief_deadline, _NODES_WAIT)
        return not (
            await onchain_draft(type, self._service.poller, deadline=time.monotonic() + wait)
        ).problems

    async def _spec_examples(self) -> None:
        found: list[str] = []
        self._found = found
        for question in (await asyncio.to_thread(self._candidates))[:_TRIED]:
            if len(found) < _EXAMPLES and await self._is_likely(question):
                found.append(question)

    def _candidates(self) -> list[str]:
        """About the names that the confirmed facts use most, each kind of name in turn."""
        from api.briefs.answers._nearby import ASKING
        from crawler.facts import index

        texts = [fact["text"] for fact in index.listing(self._service.store) if fact["status"] == "confirmed"]
        ranked = []
        for pattern, wording in ASKING.items():
            names = Counter(name for text in texts for name in re.findall(pattern, text))
            ranked += [(rank, wording.format(name)) for rank, (name, _) in enumerate(names.most_common())]
        return [SUPPORTED["x402_spec"][1], *(question for _, question in sorted(ranked))] if texts else []

    async def _is_likely(self, text: str) -> bool:
        with suppress(SecondsourceError):  # too busy to tell
            return (await self.of(text)).outlook == "likely"
        return False

    def _shared(
        self, name: str, version: Hashable, seconds: float, work: Callable[[], Coroutine[Any, Any, Any]]
    ) -> asyncio.Task[Any]:
        """One run at a time, whose result serves every caller for `seconds`, or until `version` changes."""
        now = time.monotonic()
        kept = self._work.get(name)
        if kept is None or (kept[2].done() and (kept[0] != version or kept[1] < now)):
            kept = self._work[name] = version, now + seconds, asyncio.create_task(work())
        return kept[2]
