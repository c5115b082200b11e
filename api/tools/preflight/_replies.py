"""What the command takes beyond the strict proposal: a saved 402 reply, and USDC by its contract."""

import re
import time
import uuid
from decimal import Decimal
from email.parser import Parser
from typing import Any

from api.files import parse_json
from api.tools.preflight.assess import assess, look_up
from api.tools.preflight.model import Preflight
from api.tools.preflight.proposal import ASSET, NETWORK, Proposal, check_resource, is_usdc
from crawler.terms.challenge import find_challenge, parse_offers
from store import terms
from store.database import Store
from store.errors import SecondsourceError
from store.offers import Offer

_STATUS_LINE = re.compile(r"^HTTP/[0-9.]+ ([0-9]{3})\b.*\n?", re.MULTILINE)


def look_up_file(store: Store, text: str, name: str, url: str | None = None) -> Preflight:
    """`url` is the address that was asked, and takes the place of the one in the file."""
    if not text.lstrip().startswith(("{", "[")):
        return _look_up_reply(store, *_split_reply(text, name), name, url)
    value = parse_json(text, name)
    if isinstance(value, dict):
        if "accepts" in value or "x402Version" in value:
            return _look_up_reply(store, {}, text, name, url)
        if is_usdc(str(value.get("network")), str(value.get("asset"))):
            value["asset"] = ASSET
        if url:
            value["resource_url"] = url
    return look_up(store, value)


def _split_reply(text: str, name: str) -> tuple[dict[str, str], str]:
    status = _STATUS_LINE.match(text := text.lstrip())
    if status is None:
        problem = f"{name} is neither a JSON proposal nor an HTTP reply. Save a reply with: curl -si URL"
        raise SecondsourceError("invalid_json", problem)
    reply = Parser().parsestr(text[status.end() :], headersonly=True)
    body = str(reply.get_payload())
    # curl also saves the heads of a proxy's tunnel, of 100 Continue and of each redirect.
    while following := _STATUS_LINE.match(body := body.lstrip()):
        status, reply = following, Parser().parsestr(body[following.end() :], headersonly=True)
        body = str(reply.get_payload())
    if status[1] != "402":
        raise SecondsourceError("invalid_input", f"{name} is a reply with status {status[1]}, not 402.")
    return {key: str(value).replace("\n", "") for key, value in reply.items()}, body


def _look_up_reply(store: Store, headers: dict[str, str], body: str, name: str, url: str | None) -> Preflight:
    challenge = find_challenge(headers, body) or {}
    if not (offers := parse_offers(challenge.get("accepts"))):
        problem = f"{name} holds no readable x402 offer. Terms may be in a header: save it with curl -si URL"
        raise SecondsourceError("invalid_input", problem)
    notes = (
        [] if url else ["The resource is the one that the reply names; --url gives the one that you asked."]
    )
    if not (url := url or _resource(challenge)):
        raise SecondsourceError("invalid_resource_url", f"{name} names no resource; give it with --url.")
    bare = url.partition("?")[0]
    check_resource(bare)
    history = terms.history(store, url)
    if history is None and bare != url:
        history = terms.history(store, bare)
        notes.append(f"The URL was looked up without its query, as {bare}. A price may depend on the query.")
    payable = [offer for offer in dict.fromkeys(offers) if offer.network == NETWORK and offer.usdc]
    results = [
        (offer, assess(_proposal(bare, offer), history, time.time(), str(uuid.uuid4())))
        for offer in payable or offers[:1]
    ]
    # A client may pick any of them, so one that differs decides.
    offer, result = min(results, key=lambda pair: pair[1].result_state == "HISTORICAL_CONTEXT")
    notes.insert(0, f"The proposal is the reply's offer of {offer}.")
    if others := len(set(offers)) - len(results):
        notes.append(f"Offers that are not {ASSET} on {NETWORK} were not compared: {others}.")
    return result.model_copy(update={"limitations": [*notes, *result.limitations]})


def _resource(challenge: dict[str, Any]) -> str | None:
    """Version 2 names it once, and version 1 in each offer."""
    for holder in (challenge, *challenge["accepts"]):
        named = holder.get("resource") if isinstance(holder, dict) else None
        named = named.get("url") if isinstance(named, dict) else named
        if named and isinstance(named, str):
            return str(named)
    return None


def _proposal(url: str, offer: Offer) -> Proposal:
    # Another token's "address" could be the very word USDC.
    asset = ASSET if offer.usdc else f"contract:{offer.asset}"
    return Proposal(url, offer.pay_to, offer.network, asset, Decimal(offer.usdc or 0))
