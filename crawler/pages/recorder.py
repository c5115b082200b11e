"""Write a crawl's findings in batches, and keep its tally."""

import time
from collections import Counter
from collections.abc import Callable, Sequence

from crawler.pages import history
from crawler.pages.finding import Finding, as_held
from crawler.pages.history import Recorded
from crawler.pages.outcome import MOST_LISTED, CrawlOutcome, Progress, SourceOutcome
from crawler.pages.settings import Source
from crawler.pages.suspicion import CONVERGED, MANY
from store import snapshots
from store.database import Store
from store.snapshots import Page

# Small enough that a brief never waits long for the write lock.
_BATCH = 25
_BATCH_SECONDS = 0.5
_MOST_WAITING = 200

OUTSIDE = "it is outside the source's allow, or excluded"


class Recorder:
    def __init__(self, store: Store, sources: Sequence[Source], report: Callable[[Progress], None]) -> None:
        self._store = store
        self._report = report
        self._batch: list[Finding] = []
        self._flushed_at = time.monotonic()
        self._results: dict[str, dict[str, Recorded]] = {source.name: {} for source in sources}
        self._notes: dict[str, list[str]] = {source.name: [] for source in sources}
        self._vanished: dict[tuple[str, str], str] = {}
        self._waiting: list[Finding] = []
        self.asked = self.answered = 0

    def add(self, finding: Finding) -> None:
        if finding.gone and (known := snapshots.snapshot(self._store, finding.visit.url)):
            self._vanished[finding.visit.source, known.body_sha256] = known.url
        if finding.displaces and not finding.moved_to:
            # Only the rest of the crawl can show whether other pages became this same text.
            self._waiting.append(finding)
            if len(self._waiting) >= _MOST_WAITING:
                self._judge_waiting()
        else:
            self._batch.append(finding)
        # What changes a page's address is written at once, because other findings look pages up by it.
        urgent = finding.moved_to or finding.gone
        if urgent or len(self._batch) >= _BATCH or time.monotonic() - self._flushed_at > _BATCH_SECONDS:
            self.flush()

    def fail(self, source: Source, url: str, error: str) -> None:
        """For what is not a page, but must work: a start address or a repository's listing."""
        self.flush()
        self._results[source.name][url] = Recorded("failed", url, error=error)

    def skip(self, source: Source, url: str, why: str) -> None:
        self._results[source.name].setdefault(url, Recorded("skipped", url, error=why))

    def note(self, source: Source, note: str) -> None:
        if note not in self._notes[source.name]:
            self._notes[source.name].append(note)

    def vanished(self, source: Source, body_sha256: str) -> Page | None:
        """A page with this body that this crawl found gone. Each is handed out once."""
        url = self._vanished.pop((source.name, body_sha256), None)
        page = snapshots.page(self._store, url) if url else None
        return page if page and page.status != "removed" else None

    def flush(self) -> None:
        batch, self._batch = self._batch, []
        if batch:
            with self._store.write():
                for finding in batch:
                    self._results[finding.visit.source][finding.visit.url] = history.record(
                        self._store, finding
                    )
        self._flushed_at = time.monotonic()
        self._report(Progress("fetching", self.answered, self.asked))

    def outcome(self, sources: Sequence[Source]) -> CrawlOutcome:
        self._judge_waiting()
        self.flush()
        pages = Counter(known.source for known in snapshots.current(self._store))
        return CrawlOutcome([self._tally(source, pages[source.name]) for source in sources])

    def _judge_waiting(self) -> None:
        waiting, self._waiting = self._waiting, []
        became = [(found.visit.source, found.text and found.text.sha256) for found in waiting]
        origins = Counter(
            text for text, _ in {(text, f.displaces) for text, f in zip(became, waiting, strict=True)}
        )
        for text, found in zip(became, waiting, strict=True):
            self._batch.append(as_held(found, CONVERGED) if origins[text] >= MANY else found)

    def _tally(self, source: Source, pages: int) -> SourceOutcome:
        # A host's sitemap may list thousands that are not asked for, so those come last.
        results = sorted(self._results[source.name].values(), key=lambda r: (r.error == OUTSIDE, r.url))
        if not pages and not any(result.outcome == "failed" for result in results):
            where = (source.start or source.prefixes)[0]
            results.append(Recorded("failed", where, error="it leads to no page that the source allows"))

        def listed(*outcomes: str) -> list[dict[str, str]]:
            chosen = [result for result in results if result.outcome in outcomes][:MOST_LISTED]
            return [{"url": result.url, "error": result.error or ""} for result in chosen]

        counts: Counter[str] = Counter(result.outcome for result in results)
        return SourceOutcome(
            source.name,
            pages,
            **counts,
            failures=listed("failed", "suspect"),
            skipped_links=listed("skipped"),
            notes=self._notes[source.name],
        )
