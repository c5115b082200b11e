"""How a crawl is going, and how it ended."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

MOST_LISTED = 50


class Progress(NamedTuple):
    stage: str  # "fetching", then "indexing"
    done: int
    total: int  # grows as pages are discovered

    def __str__(self) -> str:
        return "Indexing facts" if self.stage == "indexing" else f"Fetched {self.done} of {self.total}"


@dataclass
class SourceOutcome:
    name: str
    pages: int = 0
    added: int = 0
    edited: int = 0
    moved: int = 0
    removed: int = 0
    unchanged: int = 0
    suspect: int = 0
    failed: int = 0
    skipped: int = 0
    # The first MOST_LISTED of each, as {url, error}.
    failures: list[dict[str, str]] = field(default_factory=list)
    skipped_links: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not (self.failed or self.suspect)


@dataclass(frozen=True)
class CrawlOutcome:
    sources: list[SourceOutcome]

    @property
    def ok(self) -> bool:
        return all(source.ok for source in self.sources)

    def as_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "sources": [{**asdict(source), "ok": source.ok} for source in self.sources]}
