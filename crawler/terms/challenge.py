"""Read the offers in a 402 reply. More lenient than the x402 SDK about wrapping, stricter about content."""

import base64
import json
import re
from collections.abc import Mapping
from typing import Any

from crawler._decoding import decode
from crawler.nesting import deeper_than
from store.offers import Offer, is_evm

MAX_OFFERS = 100
_MAX_NESTING = 200  # listings carry their sellers' JSON Schemas

EVM_ADDRESS = re.compile(r"0x[0-9a-fA-F]{40}")
_TOKEN = re.compile(r"[A-Za-z0-9:._/@$+=-]{1,128}")
_DIGITS = re.compile(r"[0-9]{1,78}")
_REQUIREMENTS = re.compile(r'x402\s+requirements="([^"]*)"', re.IGNORECASE)

# Version 1 names networks; version 2 uses CAIP-2. An unknown name is kept as it is.
_NETWORKS = {
    "ethereum": "eip155:1",
    "base": "eip155:8453",
    "base-sepolia": "eip155:84532",
    "polygon": "eip155:137",
    "polygon-amoy": "eip155:80002",
    "avalanche": "eip155:43114",
    "avalanche-fuji": "eip155:43113",
    "sei": "eip155:1329",
    "sei-testnet": "eip155:1328",
    "iotex": "eip155:4689",
    "solana": "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp",
    "solana-devnet": "solana:EtWTRABZaYq6iMfeYKouRu166VU2xqa1",
}


def parse_challenge(status: int, headers: Mapping[str, str], body: str | bytes) -> tuple[Offer, ...]:
    """The offers, in order and with repeats. Empty when there are none to read; it never raises."""
    challenge = find_challenge(headers, body) if status == 402 else None
    return parse_offers(challenge["accepts"]) if challenge else ()


def find_challenge(headers: Mapping[str, str], body: str | bytes) -> dict[str, Any] | None:
    named = {name.lower(): value for name, value in headers.items()}
    requirements = _REQUIREMENTS.search(named.get("www-authenticate", ""))
    # A client signs the header's terms, and some bodies advertise others. So the first place that
    # lists offers decides, even when none of them is usable.
    wrapped = (
        named.get("payment-required"),
        named.get("x-payment-required"),
        requirements and requirements[1],
    )
    for text in (*(_unwrap(value) for value in wrapped if value), body):
        document = load_json(text)
        if isinstance(document, dict) and isinstance(document.get("accepts"), list):
            return document
    return None


def parse_offers(accepts: Any) -> tuple[Offer, ...]:
    """An offer that lacks a part is left out, since nobody could pay it."""
    if not isinstance(accepts, list):
        return ()
    return tuple(offer for entry in accepts[:MAX_OFFERS] if (offer := _offer(entry)))


def load_json(text: str | bytes) -> Any:
    try:
        text = text if isinstance(text, str) else decode(text, "utf-8")
        return None if deeper_than(text, _MAX_NESTING) else json.loads(text)
    except ValueError:
        return None


def _unwrap(value: str) -> str | bytes:
    value = value.strip()
    if value.startswith("{"):
        return value
    value = value.rstrip("=")
    try:
        return base64.b64decode(value + "=" * (-len(value) % 4), altchars=b"-_", validate=True)
    except ValueError:
        return ""


def _offer(entry: Any) -> Offer | None:
    if not isinstance(entry, dict):
        return None
    names = [entry.get(key) for key in ("scheme", "network", "asset", "payTo")]
    if not all(isinstance(name, str) and _TOKEN.fullmatch(name) for name in names):
        return None
    scheme, network, asset, pay_to = map(str, names)
    network = _NETWORKS.get(network, network)
    amount = entry.get("amount")
    if amount is None:
        amount = entry.get("maxAmountRequired")
    # "0.01" is refused: whether it meant whole or atomic units would be a guess.
    if not isinstance(amount, str | int) or not _DIGITS.fullmatch(str(amount)):
        return None
    if is_evm(network) and not EVM_ADDRESS.fullmatch(pay_to):
        return None
    return Offer(scheme, network, asset, pay_to, str(int(amount)))
