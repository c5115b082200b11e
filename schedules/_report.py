"""The shape of the freshness report. It is a plain dict, which is also its JSON. Times are ISO 8601."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict  # pydantic cannot read typing's before Python 3.12

PageStatus = Literal["fresh", "suspect", "failing", "stale", "removed"]


class Verdict(TypedDict):
    type: str
    ok: bool
    reason: str | None


class SourceState(TypedDict):
    name: str
    state: Literal["fresh", "failing", "stale"]
    pages: int
    fresh: int
    suspect: int
    failing: int
    stale: int
    last_success_at: str | None
    error: str | None


class PageEntry(TypedDict):
    url: str
    source: str
    state: PageStatus
    since: str
    last_success_at: str
    last_attempt_at: str
    last_change_at: str | None
    error: str | None


class Edit(TypedDict):
    section: str
    before: str
    after: str
    links: list[dict[str, str]]
    note: str


class ChangedPage(TypedDict):
    url: str
    change_id: int
    detected_at: str


class ChangeGroup(TypedDict):
    kind: str
    weight: str
    reason: str
    edits: list[Edit]
    more_edits: int
    pages: list[ChangedPage]


class Conflict(TypedDict):
    subject: str
    sides: list[dict[str, str]]


class NodeHealth(TypedDict):
    operator: str
    head: int | None
    asked_at: str
    problem: str | None
    faults: dict[str, int]


class ChainState(TypedDict):
    state: Literal["fresh", "failing", "stale", "unpolled"]
    chain: str
    confirmed_block: int | None
    confirmed_block_at: str | None
    lag_seconds: float | None
    safe_block: int | None
    finalized_block: int | None
    blocks: int
    recorded: int
    confirmed: int
    coverage: float | None
    disputed: int
    disputed_blocks: list[int]
    orphaned: int
    gap_blocks: int
    gaps: list[dict[str, int | str]]
    nodes: list[NodeHealth]


class Passes(TypedDict):
    total: int
    passed: int


class BriefFigures(Passes):
    failed: int
    pass_rate: float | None
    p50_ms: float | None
    p95_ms: float | None
    by_type: dict[str, Passes]


class SalesFigures(TypedDict):
    delivered: int
    undelivered: int
    pending: int
    declined: NotRequired[int]
    expired: int
    failed: int
    claimed: int
    revenue: str  # atomic USDC units
    facilitator_error: NotRequired[str | None]
    attention: list[dict[str, Any]]  # rows of the ledger


class TermsChange(TypedDict):
    url: str
    changed: list[str]
    summary: str
    before: list[dict[str, Any]]
    after: list[dict[str, Any]]
    source: str
    observed_at: str | None
    detected_at: str


class Notifications(TypedDict):
    waiting: int
    sent: int
    abandoned: int
    last_error: str | None


class JobState(TypedDict):
    job: str
    every: str | None
    state: str
    last_run_at: str | None
    next_due_at: str | None
    error: str | None


class MissedJob(TypedDict):
    job: str
    due_at: str
    ran_at: str | None
    late_seconds: int


class ModelsState(TypedDict):
    ready: bool
    folder: str
    revisions: dict[str, str]
    notice: str | None


class BackupState(TypedDict):
    state: Literal["ok", "missing", "overdue"]
    folder: str
    keep: int
    count: int
    newest: str | None
    newest_at: str | None


class Report(TypedDict):
    """The state of the evidence now, and what happened in a period."""

    id: NotRequired[int]  # of a stored report
    status: Literal["fresh", "degraded", "stale"]
    summary: str
    generated_at: str
    since: str
    briefs_can_pass: list[Verdict]
    sources: list[SourceState]
    pages: list[PageEntry]
    changes: list[ChangeGroup]
    change_counts: dict[str, int]
    first_found: int
    facts: dict[str, int]
    conflicts: list[Conflict]
    chains: dict[str, ChainState]
    briefs: BriefFigures
    sales: SalesFigures
    terms: list[TermsChange]
    jobs: list[JobState]
    missed_jobs: list[MissedJob]
    notifications: Notifications
    # A report that the first release stored has neither.
    models: NotRequired[ModelsState]
    backups: NotRequired[BackupState | None]
