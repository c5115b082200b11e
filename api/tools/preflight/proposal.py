"""The payment that a caller is about to make. No message here repeats `pay_to`."""

import re
from decimal import Decimal
from typing import Any, NamedTuple

from crawler.terms.challenge import EVM_ADDRESS
from crawler.web.addresses import MAX_URL_LENGTH, check_public_resource
from store.errors import SecondsourceError
from store.offers import Offer, is_evm

NETWORK = "eip155:8453"
ASSET = "USDC"

_FIELDS: dict[str, dict[str, Any]] = {
    "resource_url": {
        "format": "uri",
        "maxLength": MAX_URL_LENGTH,
        "description": "a public HTTPS URL with no query, credentials or fragment",
    },
    "pay_to": {
        "minLength": 1,
        "maxLength": 128,
        "description": "the payee's address; on an EVM network, 0x and 40 hexadecimal digits",
    },
    "network": {
        "minLength": 1,
        "maxLength": 64,
        "pattern": r"^[a-z0-9-]+:[a-zA-Z0-9_-]+$",
        "description": f"a CAIP-2 network, such as {NETWORK}",
    },
    "asset": {
        "minLength": 1,
        "maxLength": 128,
        "pattern": r"^[A-Za-z0-9:._/-]+$",
        "description": f"an asset's label, such as {ASSET}",
    },
    "amount": {
        "pattern": r"^(0|[1-9][0-9]{0,23})(\.[0-9]{1,6})?$",
        "description": 'whole units, not atomic ones, with at most six decimals, such as "0.011"',
    },
}
PROPOSAL_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {name: {"type": "string", **rules} for name, rules in _FIELDS.items()},
    "required": list(_FIELDS),
    "additionalProperties": False,
}


class Proposal(NamedTuple):
    resource_url: str
    pay_to: str
    network: str
    asset: str
    amount: Decimal


def read_proposal(value: Any) -> Proposal:
    names = ", ".join(_FIELDS)
    if not isinstance(value, dict):
        raise SecondsourceError("invalid_input", f"Send one object, with {names}.")
    if value.keys() != _FIELDS.keys():
        problems = [f"{name} is missing" for name in _FIELDS if name not in value]
        problems += [f"{name[:32]!r} is unknown" for name in value if name not in _FIELDS][:5]
        raise SecondsourceError("invalid_input", f"The fields are {names}, but {' and '.join(problems)}.")
    for name, rules in _FIELDS.items():
        text = value[name]
        if not isinstance(text, str):
            raise _fault(name, f"must be a string: {rules['description']}")
        if len(text) > rules.get("maxLength", len(text)):
            raise _fault(name, f"has {len(text)} characters, and the limit is {rules['maxLength']}")
        if not text or ("pattern" in rules and not re.fullmatch(rules["pattern"], text)):
            raise _fault(name, f"must be {rules['description']}")
    check_resource(value["resource_url"])
    if is_evm(value["network"]) and not EVM_ADDRESS.fullmatch(value["pay_to"]):
        raise _fault("pay_to", "must be 0x and 40 hexadecimal digits on an EVM network")
    return Proposal(**{**value, "amount": Decimal(value["amount"])})


def check_resource(url: str) -> None:
    bare, query, _ = url.partition("?")
    try:
        check_public_resource(bare)
    except ValueError as error:
        raise _fault("resource_url", str(error)) from None
    if query:
        raise _fault("resource_url", f"must not have a query; send {bare} instead")


def is_usdc(network: str, contract: str) -> bool:
    return Offer("exact", network, contract, "", "0").usdc is not None


def _fault(name: str, problem: str) -> SecondsourceError:
    return SecondsourceError(f"invalid_{name}", f"{name} {problem}.", field=name)
