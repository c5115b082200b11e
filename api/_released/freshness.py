"""The part of the freshness report that the first release described."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class PageFreshness(BaseModel):
    model_config = ConfigDict(extra="allow")

    url: str
    state: Literal["fresh", "suspect", "failing", "stale", "removed"]
    since: str
    last_success_at: str


class Freshness(BaseModel):
    """It also holds sources, changes, conflicts, briefs, sales, terms, jobs and notifications."""

    model_config = ConfigDict(extra="allow")

    status: Literal["fresh", "degraded", "stale"]
    summary: str
    generated_at: str
    since: str
    pages: list[PageFreshness]
    chains: dict[str, dict[str, Any]]
