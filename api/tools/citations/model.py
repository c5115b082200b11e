"""The report and its receipt. Field names are camelCase in JSON."""

from typing import Literal

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel


class _Shape(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=to_camel,
        serialize_by_alias=True,
        validate_by_name=True,
        json_schema_serialization_defaults_required=True,
    )


class Citation(_Shape):
    evidence_id: str
    brand_name: str
    event_type: str
    observed_at: str
    source_name: str
    source_url: str
    excerpt: str


class HostCount(_Shape):
    hostname: str
    count: int


class SourceCount(_Shape):
    source_url: str
    hostname: str
    count: int


class Unavailable(_Shape):
    status: Literal["unavailable"] = "unavailable"
    reason: str


class SourceEvidence(_Shape):
    citation_count: int
    source_count: int
    host_count: int
    citations_digest: str
    source_counts_digest: str
    host_counts_digest: str


class Billing(_Shape):
    """What is sold, not whether it was: a price must not change the digests."""

    unit: Literal["citation_table"] = "citation_table"
    quantity: Literal[1] = 1
    event: Literal["result-found"] = "result-found"


class Report(_Shape):
    status: Literal["success"] = "success"
    record_type: Literal["evidence_citation_table"] = "evidence_citation_table"
    schema_version: Literal["1.0"] = "1.0"
    decision_schema_version: Literal["1.0"] = "1.0"
    entity_id: str
    observed_at: str
    summary: str
    total_rows: int
    citations: list[Citation]
    citation_markdown: str
    host_counts: list[HostCount]
    source_counts: list[SourceCount]
    warnings: list[str]
    freshness: Unavailable
    change: Unavailable
    confidence_score: Literal[1] = 1
    confidence_basis: str
    source_evidence: SourceEvidence
    data_gaps: list[str]
    negative_signals: list[str]
    recommended_action: str
    priority: Literal["review"] = "review"
    safe_to_automate: Literal[False] = False
    partial: Literal[False] = False
    failure_diagnostics: None = None
    billing: Billing = Billing()
    input_digest: str
    citations_digest: str
    host_counts_digest: str
    source_counts_digest: str
    markdown_digest: str
    result_digest: str


class InputCounts(_Shape):
    requested_count: int
    unique_count: int
    duplicate_count: int
    invalid_count: int


class RunReceipt(_Shape):
    status: Literal["COMPLETE", "FAILED", "AMBIGUOUS"]
    input: InputCounts
    attempted_count: int
    unattempted_count: int
    successful_count: int
    failed_count: int
    delivered_row_count: int
    paid_row_count: int
    free_row_count: int
    anomalous_charge_count: Literal[0] = 0
    withheld_row_count: int
    partial: bool
    budget_stopped: Literal[False] = False
    fatal_error: str | None
    ambiguous_delivery_count: int
    replay_safe: bool
    safe_to_automate: Literal[False] = False


class Delivery(_Shape):
    status: Literal["delivered", "not_delivered", "unknown"]
    charged: bool | None  # None while a settlement is unclear


class Terminal(_Shape):
    status: Literal["succeeded", "failed"]
    code: str | None


class CitationOutput(_Shape):
    status: Literal["success", "error"]
    report: Report | None
    delivery: Delivery
    terminal: Terminal
    run: RunReceipt
