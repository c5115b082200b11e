"""What `check` and `verify` report."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from api.briefs.model import absent

IssueType = Literal[
    "UNSUPPORTED", "ERROR", "AMBIGUOUS", "CONFLICT", "UNIT_MISMATCH", "DOUBLE_COUNT", "NAMING_MISMATCH"
]
# As long as a brief's quote. A finding must never hand out a whole stored page.
MAX_PASSAGE_CHARS = 300


class _Finding(BaseModel):
    model_config = ConfigDict(frozen=True)


class Citation(_Finding):
    """Where a finding stands. `offset` counts code points in the source's extracted text."""

    source: str
    passage: str | None = absent()
    offset: int | None = absent()
    section: str | None = absent()
    url: str | None = absent()
    body_sha256: str | None = absent()
    retrieved_at: str | None = absent()


class VerifiedClaim(_Finding):
    claim_text: str
    status: Literal["VERIFIED"] = "VERIFIED"
    source_citations: list[Citation]
    line: int | None = absent()  # in a draft


class Issue(_Finding):
    claim_text: str
    issue_type: IssueType
    reason: str = Field(description="A stable code for the rule that failed.")
    expected_from_source: str
    found_in_output: str
    source_citations: list[Citation] = []
    line: int | None = absent()


class Gap(_Finding):
    fact: str
    status: Literal["MISSING", "NOT DISCLOSED", "NOT CONFIRMED", "PAGE CHANGED"]
    source_citations: list[Citation] = []


class Findings(_Finding):
    verified_claims: list[VerifiedClaim]
    issues: list[Issue]
    coverage_gaps: list[Gap]
    summary_takeaway: str
    passed: bool
    models: dict[str, str] | None = absent()  # the revision of each that was at hand
    notice: str | None = absent()

    @classmethod
    def of(cls, verified: list[VerifiedClaim], issues: list[Issue], gaps: list[Gap]) -> Self:
        failure = f"Fails fact-check due to material issues: {len(issues)} issue{'s' * (len(issues) > 1)}."
        return cls(
            verified_claims=verified,
            issues=issues,
            coverage_gaps=gaps,
            summary_takeaway=failure if issues else "Passes fact-check with no material issues.",
            passed=not issues,
        )


def clip(passage: str) -> str:
    return passage[:MAX_PASSAGE_CHARS]
