"""A brief, as the contract brief-verified/1 shapes it."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

QuestionType = Literal["base_gas", "eth_gas", "usdc_supply", "x402_spec"]
Tier = Literal["official", "publisher-confirmed", "onchain-confirmed"]


def absent() -> Any:
    """An optional field that is left out of the JSON when it has no value."""
    return Field(default=None, exclude_if=lambda value: value is None)


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, serialize_by_alias=True, validate_by_name=True)


class Selectors(Record):
    """The CSS selectors under which a page gives the cited body."""

    keep: list[str] = []
    drop: list[str] = []


class QuoteEvidence(Record):
    kind: Literal["quote"] = "quote"
    quote: str
    url: str
    retrieved_at: str
    publisher: str
    body_sha256: str
    offset: int
    extractor: str
    official_url: str | None = absent()
    selectors: Selectors | None = absent()


class OnchainEvidence(Record):
    kind: Literal["onchain"] = "onchain"
    chain: Literal["ethereum", "base"]
    block: int
    block_hash: str
    block_timestamp: str
    method: str
    contract: str | None = absent()
    value: str
    unit: str
    node: str
    retrieved_at: str


Evidence = Annotated[QuoteEvidence | OnchainEvidence, Field(discriminator="kind")]


class Claim(Record):
    text: str
    status: Literal["confirmed", "consistent", "unconfirmed"]
    tier: Tier | None
    evidence: list[Evidence]
    scope: dict[str, str] | None = absent()
    note: str | None = absent()  # why it is not confirmed


class Counts(Record):
    claims: int
    confirmed: int
    consistent: int
    unconfirmed: int


class Brief(Record):
    id: str
    schema_: Literal["brief-verified/1"] = Field(default="brief-verified/1", alias="schema")
    question: str
    type: QuestionType
    answer: str
    status: Literal["pass", "fail"]
    fail_reasons: list[str]
    claims: list[Claim]
    counts: Counts
    charged: bool
    created_at: str  # when its request arrived; every quoted page was fetched later
    url: str | None = absent()  # where it can be opened again, if the service knows its own address
    models: dict[str, str] | None = absent()  # the revision of each model that read for an x402 brief
    notice: str | None = absent()  # says so when no models are installed
    suggestions: list[str] | None = absent()  # on a failed brief: nearby questions that can pass


@dataclass(frozen=True)
class Question:
    """A question that is in scope."""

    text: str
    type: QuestionType
    why: str = ""  # how it was routed, for `ask --explain`


@dataclass
class Draft:
    """What was gathered for a question. Only `contract.judge` can turn it into a passing brief."""

    claims: list[Claim] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # any of these fails the brief
    bodies: dict[str, str] = field(default_factory=dict)  # the live text behind each quote, by SHA-256
    documents: dict[str, str] = field(default_factory=dict)  # which document each quoted URL belongs to
    explanation: list[str] = field(default_factory=list)  # for `ask --explain`
    outage: bool = False  # it failed for our or a publisher's fault, and not for its question
    models: dict[str, str] | None = None
    notice: str | None = None
    suggestions: list[str] = field(default_factory=list)
