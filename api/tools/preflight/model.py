"""The reply. Each default is what we say when we know nothing."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

ResultState = Literal["HISTORICAL_CONTEXT", "MATERIAL_DIFFERENCE", "UNKNOWN", "UNSUPPORTED"]
Match = Literal["UNKNOWN", "MATCH", "DIFFERENT_FROM_OBSERVED"]
AmountMatch = Literal["UNKNOWN", "WITHIN_OBSERVED_RANGE", "OUTSIDE_OBSERVED_RANGE"]
ChangeState = Literal["UNKNOWN", "CHANGE_OBSERVED", "NO_CHANGE_IN_CAPTURED_TERMS"]
_Time = Annotated[str, Field(json_schema_extra={"format": "date-time"})]
_Uri = Annotated[str, Field(json_schema_extra={"format": "uri"})]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", json_schema_serialization_defaults_required=True)


class ResolvedService(_Part):
    id: str
    name: str
    resource: _Uri


class EconomicHistory(_Part):
    state: Literal["PAYMENT_TERMS_OBSERVED", "UNKNOWN"] = "UNKNOWN"
    settlement_state: Literal["UNKNOWN"] = "UNKNOWN"
    observation_count: int = Field(default=0, ge=0)
    payment_term_observation_count: int = Field(default=0, ge=0)
    history_change_state: ChangeState = "UNKNOWN"
    payment_destination_history: Literal["UNKNOWN"] = "UNKNOWN"


class CurrentActivity(_Part):
    state: Literal["UNKNOWN"] = "UNKNOWN"
    last_reported_status: str | None = None
    observed_at: _Time | None = None


class ObservedTerms(_Part):
    networks: list[str]
    asset: str
    amount_min: str
    amount_max: str
    payTo: str | None


class TermComparisons(_Part):
    network: Match = "UNKNOWN"
    asset: Match = "UNKNOWN"
    amount: AmountMatch = "UNKNOWN"
    payTo: Match = "UNKNOWN"
    observed_terms: ObservedTerms | None = None
    observed_at: _Time | None = None
    amount_unit: Literal["decimal_asset_units"] = "decimal_asset_units"
    basis: Literal["LAST_CAPTURED_TERMS_ONLY"] = "LAST_CAPTURED_TERMS_ONLY"


class EvidenceFreshness(_Part):
    state: Literal["UNKNOWN", "RECENT_SNAPSHOT", "STALE"] = "UNKNOWN"
    latest_observed_at: _Time | None = None
    retrieved_at: _Time | None = None
    age_seconds: int | None = Field(default=None, ge=0)
    stale_after_seconds: Literal[86400] = 86400


class EvidenceConfidence(_Part):
    strength: Literal["LIMITED", "NONE"] = "NONE"
    basis: Literal["SINGLE_THIRD_PARTY_SOURCE_UNVERIFIED", "NO_MATCHING_PUBLIC_EVIDENCE"] = (
        "NO_MATCHING_PUBLIC_EVIDENCE"
    )


class EvidenceSources(_Part):
    snapshot_id: str
    sources: list[_Uri]


class Preflight(_Part):
    request_id: str = Field(json_schema_extra={"format": "uuid"})
    version: Literal["0.1.0"] = "0.1.0"
    result_state: ResultState
    evidence_outcome: Literal["INSUFFICIENT_EVIDENCE"] = "INSUFFICIENT_EVIDENCE"
    match_status: Literal["EXACT_RESOURCE", "UNRESOLVED"] = "UNRESOLVED"
    resolved_service: ResolvedService | None = None
    economic_history: EconomicHistory = EconomicHistory()
    current_activity: CurrentActivity = CurrentActivity()
    material_findings: list[str]
    payment_term_comparisons: TermComparisons = TermComparisons()
    evidence_freshness: EvidenceFreshness = EvidenceFreshness()
    evidence_confidence: EvidenceConfidence = EvidenceConfidence()
    evidence: EvidenceSources = EvidenceSources(snapshot_id="none", sources=[])
    limitations: list[str]
