"""Read a buyer's payment: an EIP-3009 authorization in an x402 v2 payload."""

import base64
import re
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError
from x402.schemas import PaymentPayload, PaymentRequirements

from api.files import parse_json
from api.payment.offer import digest
from store.errors import SecondsourceError

EXPECTED_VERSION = (
    "This service takes x402 version 2 only: send the payment in the PAYMENT-SIGNATURE header "
    '(over MCP, in _meta["x402/payment"]). Version 1 and its X-PAYMENT header are not accepted.'
)

_ADDRESS = ("0x[0-9a-f]{40}", "an address")
_NUMBER = ("[0-9]{1,78}", "a whole number")
_FIELDS = {
    "from": _ADDRESS,
    "to": _ADDRESS,
    "value": _NUMBER,
    "validAfter": _NUMBER,
    "validBefore": _NUMBER,
    "nonce": ("0x[0-9a-f]{64}", "32 bytes of hex"),
}
_SIGNATURE = ("0x(?:[0-9a-f]{2}){1,8192}", "hex")  # a smart wallet's is far longer than 65 bytes
_MAX_ENCODED = 2**16
_LAST_SECOND = 253402300799  # of the year 9999; a later time could not be shown


class Unacceptable(SecondsourceError):
    """A payment that buys nothing. The gate answers it with a new challenge."""

    status = 402


@dataclass(frozen=True)
class Authorization:
    payer: str
    nonce: str
    pay_to: str
    amount: int
    valid_before: int
    sha256: str  # of all that was signed, and of the signature
    payload: PaymentPayload


def read(payment: object) -> Authorization:
    """From a header's base64 text, or from the JSON object that MCP carries."""
    document = _decoded(payment) if isinstance(payment, str) else payment
    if not isinstance(document, dict):
        raise _malformed("it is not a JSON object")
    if "x402Version" not in document:
        raise _malformed("it has no x402Version")
    if document["x402Version"] != 2:
        raise Unacceptable("unsupported_x402_version", EXPECTED_VERSION)
    try:
        accepted = PaymentRequirements.model_validate(document.get("accepted"))
    except ValidationError:
        raise _malformed("`accepted` must repeat one of the challenge's `accepts`") from None
    signed = document.get("payload")
    if not isinstance(signed, dict) or not isinstance(signed.get("authorization"), dict):
        raise _malformed("`payload.authorization` must be an EIP-3009 authorization")
    fields = {name: _field(signed["authorization"], name, *form) for name, form in _FIELDS.items()}
    signature = _field(signed, "signature", *_SIGNATURE)
    # Rebuilt from what was checked, so that the facilitator settles what the ledger records, and
    # not, say, a Permit2 authorization sent beside it.
    checked = {name: str(signed["authorization"][name]).replace("0X", "0x") for name in _FIELDS}
    return Authorization(
        payer=fields["from"],
        nonce=fields["nonce"],
        pay_to=fields["to"],
        amount=int(fields["value"]),
        valid_before=min(int(fields["validBefore"]), _LAST_SECOND),
        sha256=digest(accepted.network, accepted.asset.lower(), signature, *fields.values()),
        payload=PaymentPayload(accepted=accepted, payload={"signature": signature, "authorization": checked}),
    )


def _decoded(header: str) -> Any:
    if len(header) > _MAX_ENCODED:  # over MCP, no limit on headers bounds it
        raise _malformed(f"it is longer than {_MAX_ENCODED:,} characters")
    try:
        # Some clients leave out the padding, or use the URL-safe alphabet.
        text = header.strip().rstrip("=")
        raw = base64.b64decode(text + "=" * (-len(text) % 4), altchars=b"-_", validate=True)
        return parse_json(raw.decode(), "The payment")
    except (ValueError, SecondsourceError):
        raise _malformed("it is not JSON in base64") from None


def _field(holder: dict[str, Any], name: str, pattern: str, expected: str) -> str:
    """Lower-case, so that one nonce has one spelling in the ledger."""
    value = holder.get(name)
    text = str(value).lower() if isinstance(value, str | int) else ""
    if not re.fullmatch(pattern, text):
        raise _malformed(f"`{name}` must be {expected}")
    return text


def _malformed(problem: str) -> Unacceptable:
    return Unacceptable("invalid_payment_header", f"The payment cannot be read: {problem}.")
