"""Sort a node's HTTP response into results and faults. All pure.

A node's own words are read here and go no further, because they may repeat the key in its URL.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from crawler.web import _resting

MEANINGS = {
    "throttled": "is limiting the rate of requests",
    "quota_spent": "says that its quota is spent",
    "batch_refused": "refused a batch of calls",
    "pruned": "no longer holds the state of that block",
    "not_ready": "does not have that block yet",
    "refused": "refused access; check its URL and key",
    "unreachable": "could not be reached",
    "certificate": "has a TLS certificate that could not be verified (see network.ca_file)",
    "proxy": "could not be reached through the proxy (network.proxy)",
    "timeout": "did not answer in time",
    "garbled": "sent something that is not the reply to a call",
    "error": "answered with an error",
    "bad_header": "gave a header that does not have the hash it names",
    "wrong_chain": "serves another chain",
    "ignores_hash": "did not refuse an invented block hash, so its USDC supply is not used",
}

_QUOTA_PAUSE = 300.0
_LONGEST_WAIT = 3600.0
_THROTTLE_CODES = (429, -32005, -32007, -32011, -32016)
# Tried in order: providers' wordings overlap, and their codes mean little.
_WORDINGS = {
    "batch_refused": re.compile(r"batch.*(limit|max|more than|large|exceed|not |disabled)|max.*batch"),
    "quota_spent": re.compile(r"monthly|daily|quota(?!.*(second|minute))|out of credits"),
    "throttled": re.compile(r"rate.?limit|rate exceeded|request limit|too many requests|per second"),
    "pruned": re.compile(r"missing trie node|archive|pruned|state.*not available|historical|outofrange"),
    "not_ready": re.compile(r"(header|block|resource|hash).*not found|unknown block|canonical"),
}


@dataclass(frozen=True)
class Fault:
    kind: str  # a key of MEANINGS
    wait: float = 0.0  # how long the node asked to be left alone
    own: bool = False  # the node's answer to this very call, and not a failure of the whole request

    def __str__(self) -> str:
        return MEANINGS[self.kind]


def sort_response(ids: Sequence[int], status: int, wait: float, payload: Any) -> list[Any]:
    """For each id, its result or a Fault. `payload` is the decoded body, or its text if it is not JSON."""
    items = payload if isinstance(payload, list) else [payload]
    replies: dict[int, list[dict[str, Any]]] = {id: [] for id in ids}
    stray_error = payload if isinstance(payload, str) else None
    for item in items:
        if not isinstance(item, dict):
            continue
        if type(item.get("id")) is int and item["id"] in replies:
            replies[item["id"]].append(item)
        stray_error = stray_error or item.get("error")
    # Some nodes refuse a whole batch with one error, under the first call's id or none.
    unanswered = _fault(stray_error, status, wait, own=False)
    if unanswered.kind == "garbled" and len(ids) > 1 and isinstance(payload, dict) and status < 500:
        unanswered = Fault("batch_refused")

    results: list[Any] = []
    for id in ids:
        match replies[id]:
            case [{"error": error}] if error is not None:
                results.append(_fault(error, status, wait, own=status < 500))
            case [{"result": result}] if status == 200:
                results.append(result)
            case _:
                results.append(unanswered)
    return results


def retry_after(header: str | None, now: float) -> float:
    """The seconds that a Retry-After header asks for, or 0."""
    return _bounded(_resting.retry_after(header, now))


def _fault(error: Any, status: int, wait: float, *, own: bool) -> Fault:
    details = error if isinstance(error, dict) else {"message": error or ""}
    message = str(details.get("message"))[:300].lower()
    data = details.get("data")
    if isinstance(data, dict):
        rate = data.get("rate")
        wait = max(wait, _bounded((rate if isinstance(rate, dict) else data).get("backoff_seconds")))

    if kind := next((kind for kind, wording in _WORDINGS.items() if wording.search(message)), None):
        return Fault(kind, wait or (_QUOTA_PAUSE if kind == "quota_spent" else 0), own)
    if status == 429 or details.get("code") in _THROTTLE_CODES or wait:
        return Fault("throttled", wait)
    if status == 413:
        return Fault("batch_refused")
    if status in (401, 402, 403, 404):
        return Fault("refused")
    return Fault("error", own=True) if own else Fault("garbled")


def _bounded(seconds: object) -> float:
    if not isinstance(seconds, int | float) or not 0 < seconds < math.inf:
        return 0.0
    return float(min(seconds, _LONGEST_WAIT))
