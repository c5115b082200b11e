"""The shape of a standing. It is apart so that declaring the routes loads nothing that reads pages."""

from typing import Literal

from pydantic import BaseModel, Field

Status = Literal["holds", "changed", "unknown"]
Change = Literal["reworded", "removed", "withdrawn", "recast", "page_removed", "conflict", "reorg"]


class Verdict(BaseModel):
    standing: Status
    reason: str
    change: Change | None = None
    changed_at: str | None = Field(default=None, description="When this service first saw the change.")
    url: str | None = Field(default=None, description="The page that this is about.")
    was: str | None = None
    now: str | None = Field(
        default=None, description="The new wording, the new words around the old, or a conflicting passage."
    )
    as_of: str | None = Field(default=None, description="When the evidence was last read.")


class ClaimStanding(Verdict):
    text: str
    quotes: list[Verdict] = Field(description="One for each quote, in the claim's order.")
    history: list[Verdict] = Field(description="Each change, and each return, oldest first.")


class Standing(BaseModel):
    id: str
    standing: Status = Field(description="`changed` if any claim is, else `unknown` if any is.")
    claims: list[ClaimStanding] = Field(description="In the brief's order.")
