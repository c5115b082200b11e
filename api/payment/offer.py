"""What is for sale, and what passes between the gate and its callers. Importing this loads no SDK."""

import hashlib
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from store.errors import SecondsourceError

MAX_DESCRIPTION = 500  # Coinbase's facilitator rejects every payment for a resource with a longer one


@dataclass(frozen=True)
class Offer:
    """`input_schema` and `example` go into the challenge header, so they must be small."""

    item: str  # its name in the ledger
    price: int  # atomic USDC units
    description: str
    method: Literal["GET", "POST"]
    path: str
    tool: str  # the MCP tool that sells it
    input_schema: dict[str, Any] = field(default_factory=dict)
    example: dict[str, Any] = field(default_factory=dict)
    output_example: dict[str, Any] | None = None
    work_seconds: float = 10  # the longest that producing it takes
    outlook: str | None = None  # the free path that says whether a purchase is likely to succeed

    def __post_init__(self) -> None:
        if len(self.description) > MAX_DESCRIPTION:
            raise ValueError(f"The description of {self.item} is over {MAX_DESCRIPTION} characters.")


@dataclass(frozen=True)
class Goods:
    result: dict[str, Any]  # exactly what the buyer gets once the payment has settled
    brief_id: str | None = None


@dataclass(frozen=True)
class Purchase:
    """One request for an offer. A payment is bound to `request`, a digest of everything asked.

    `produce` runs only for a verified payment. If it raises, nothing is charged; an error with
    status 422 is a failed result. `explain` may add to any error that is not a challenge.

    Only a `capped` purchase counts towards the payer's daily cap, or is stopped by it. It counts
    when its result fails, other than by an `Outage`, or is made for a buyer who has gone.
    """

    offer: Offer
    request: str
    produce: Callable[[], Awaitable[Goods]]
    explain: Callable[[SecondsourceError], SecondsourceError] = lambda error: error
    capped: bool = True

    def explained(self, error: SecondsourceError) -> SecondsourceError:
        return error if isinstance(error, PaymentRequired) else self.explain(error)


@dataclass(frozen=True)
class Delivery:
    sale_id: int
    result: str  # JSON
    receipt: dict[str, Any]  # x402's SettlementResponse


class PaymentRequired(SecondsourceError):
    """Its JSON is the x402 challenge, with our `message` and `charged` added."""

    status = 402


class Outage(SecondsourceError):
    """A failed result that the request did not cause."""

    status = 422


def digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
