"""A change as the commands, the routes and the console all show it."""

from typing import Literal

from pydantic import BaseModel

from crawler.text.diff import Op


class Summary(BaseModel):
    id: int
    url: str
    kind: Literal["added", "edited", "moved", "removed"]
    weight: Literal["material", "minor"]
    reason: str
    detected_at: str
    reviewed: bool


class Span(BaseModel):
    op: Op
    text: str


class Relink(BaseModel):
    text: str
    before: str
    after: str


class Line(BaseModel):
    op: Op
    kind: str
    before: str
    after: str
    spans: list[Span]
    links: list[Relink]
    note: str


class Hunk(BaseModel):
    section: list[str]
    lines: list[Line]


class Version(BaseModel):
    id: int
    fetched_at: str
    body_sha256: str


class FactImpact(BaseModel):
    """Confirmed facts, by their text."""

    made: list[str] = []
    broke: list[str] = []
    conflicted: list[str] = []
    pending: bool = False  # the fact index has not read this version yet; the next crawl will
    overtaken: bool = False  # the page changed again first, so only the effects that lasted are listed


class QuotingBrief(BaseModel):
    """A delivered brief that quoted text which the change altered or removed."""

    id: str
    quote: str
    created_at: str
    charged: bool


class Comparison(BaseModel):
    old: Version | None
    new: Version | None
    diff: list[Hunk]
    coarse: bool


class Review(BaseModel):
    reviewer: str
    note: str
    reviewed_at: str


class Detail(Comparison, Summary):
    page_id: int
    facts: FactImpact
    briefs: list[QuotingBrief]
    reviews: list[Review]
    undone_reviews: list[Review] = []
