"""The [payment] section."""

import re
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from crawler.web.addresses import check
from store.settings import Duration, Section

# Prices are in USDC, which has six decimals on each of these.
Network = Literal["eip155:8453", "eip155:84532", "eip155:1"]
USDC_UNIT = 10**6


def dollars(amount: int) -> str:
    """Atomic USDC units as a price, such as "$1.00" or "$0.001"."""
    whole, part = divmod(amount, USDC_UNIT)
    return f"${whole}.{f'{part:06d}'.rstrip('0'):0<2}"


def _atomic(price: object) -> int:
    match = re.fullmatch(r"\$?([0-9]{1,6}(?:\.[0-9]{1,6})?)", str(price).strip())
    if match is None or not Decimal(match[1]):
        raise ValueError(
            f'{price!r} is not a price above zero; write it like "$1.00", with at most six decimals'
        )
    return int(Decimal(match[1]) * USDC_UNIT)


def _address(value: object) -> str:
    from eth_utils.address import is_checksum_address

    # The value is not repeated in these messages: it might be a private key, pasted by mistake.
    if not isinstance(value, str) or not re.fullmatch("0x[0-9a-fA-F]{40}", value):
        raise ValueError("must be an address in quotes: 0x and 40 hex digits (never a private key)")
    digits = value[2:]
    if not int(digits, 16):
        raise ValueError("is the zero address; give the address that should receive the payments")
    if digits not in (digits.lower(), digits.upper()) and not is_checksum_address(value):
        raise ValueError("fails its EIP-55 checksum, so it is probably mistyped; copy it again")
    return value


def _is_web_url(url: str, *, credentials: bool = False) -> bool:
    try:
        check(url, credentials=credentials)
    except ValueError:
        return False
    return re.fullmatch("[!-~]+", url) is not None


def _node_url(url: SecretStr) -> SecretStr:
    if not _is_web_url(url.get_secret_value(), credentials=True):
        raise ValueError("must be a full http:// or https:// URL, in ASCII and without spaces")
    return url


def _base_url(url: str) -> str:
    if not _is_web_url(url) or re.search("[?#]", url):
        raise ValueError(
            "must be a full http:// or https:// URL in ASCII, without a login, query or fragment"
        )
    return url.rstrip("/")


Price = Annotated[int, BeforeValidator(_atomic)]
"""Written in dollars, held in atomic USDC units."""


class PaymentSettings(Section):
    pay_to: Annotated[str, BeforeValidator(_address)]
    price: Price = Field(default="$1.00")  # type: ignore[assignment]
    citation_price: Price | None = None
    network: Network = "eip155:8453"
    # No default: the SDK would silently use a public test facilitator.
    facilitator_url: Annotated[str, AfterValidator(_base_url)] = Field(repr=False)
    public_url: Annotated[str, Field(max_length=200), AfterValidator(_base_url)]
    rpc_url: Annotated[SecretStr, AfterValidator(_node_url)] | None = None
    verify_timeout: Duration = 10
    settle_timeout: Duration = 20
    resend_window: Duration = 3600
    failed_per_day: int = Field(default=5, ge=1, strict=True)
