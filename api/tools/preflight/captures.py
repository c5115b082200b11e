"""Captured replies, one JSON object a line. One bad line refuses the whole file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from api.files import parse_json
from crawler.terms.challenge import parse_challenge
from crawler.terms.dates import read_date
from crawler.web.addresses import split_url
from store.errors import SecondsourceError
from store.terms import Observation

_FIELDS = ("resource_url", "observed_at", "status", "headers", "body")


def read_captures(text: str, name: str, now: float) -> list[Observation]:
    observations = []
    for place, capture in _entries(text, name):
        try:
            observations.append(_observation(capture, now))
        except ValueError as error:
            raise SecondsourceError("invalid_capture", f"{place}: {error}. Nothing was imported.") from None
    if not observations:
        raise SecondsourceError("invalid_capture", f"{name} holds no captures.")
    return observations


def _entries(text: str, name: str) -> Iterator[tuple[str, Any]]:
    if text.lstrip().startswith("["):
        for number, capture in enumerate(parse_json(text, name), 1):
            yield f"{name}, capture {number}", capture
        return
    # Not splitlines(), which also splits at separators that a JSON string may hold.
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.lstrip("\ufeff").strip():
            place = f"{name}, line {number}"
            yield place, parse_json(line, place)


def _observation(capture: Any, now: float) -> Observation:
    if not isinstance(capture, dict):
        raise ValueError(f"a capture is an object with {', '.join(_FIELDS)}")
    if missing := [field for field in _FIELDS if field not in capture]:
        raise ValueError(f"the capture lacks {', '.join(missing)}")
    url, status = capture["resource_url"], str(capture["status"]).removesuffix(".0")
    try:
        split_url(url if isinstance(url, str) else "")
    except ValueError as error:
        raise ValueError(f"resource_url {error}") from None
    try:
        observed_at = read_date(capture["observed_at"], now)
    except ValueError as error:
        raise ValueError(f"observed_at {error}") from None
    if not re.fullmatch(r"[1-5][0-9][0-9]", status):
        raise ValueError("status must be an HTTP status, from 100 to 599")
    offers = parse_challenge(int(status), _headers(capture["headers"]), _body(capture["body"]))
    return Observation(url, "capture", url, observed_at, now, status, offers)


def _headers(headers: Any) -> dict[str, str]:
    if not isinstance(headers, dict | None):
        raise ValueError("headers must be an object of names and values")
    # Some HTTP clients give each header as a list of its values.
    return {
        name: ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in (headers or {}).items()
    }


def _body(body: Any) -> str:
    if not isinstance(body, str | dict | None):
        raise ValueError("body must be a string, or the JSON object that it held")
    return body if isinstance(body, str) else json.dumps(body)
