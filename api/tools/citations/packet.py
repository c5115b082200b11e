"""The closed input contract. Nothing is trimmed, normalised or dropped to make a packet pass."""

import ipaddress
import json
import re
import unicodedata
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from api.tools.citations.model import Citation
from store.errors import SecondsourceError

VERSION = "1.0"
MAX_INPUT_BYTES = 128 * 1024
MAX_ROWS = 100

# 2,000 characters are at most 8,000 bytes, so the excerpt's limit of 8 KiB needs no check of its own.
LENGTHS = {
    "evidenceId": (1, 64),
    "brandName": (1, 128),
    "eventType": (1, 64),
    "observedAt": (20, 20),
    "sourceName": (1, 128),
    "sourceUrl": (12, 2048),
    "excerpt": (1, 2000),
}
FIELDS = tuple(LENGTHS)

# The published schema uses these too, so they keep to what Python and ECMAScript read alike.
SPACE = r" \u00a0\u1680\u2000-\u200a\u202f\u205f\u3000\ufeff"
CONTROL = r"[\u0000-\u001f\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]"
TOKEN = r"[!-~]+"
TIME = r"[0-9]{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])T(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]Z"
_LABEL = r"[A-Za-z0-9](?:[A-Za-z0-9_-]{0,61}[A-Za-z0-9])?"
_HOST = rf"({_LABEL}(?:\.{_LABEL})*\.?|\[[0-9A-Fa-f:.]+\])"
_REST = rf"(?:[/?][^#\\{SPACE}]*)?"
URL = rf"[Hh][Tt][Tt][Pp][Ss]://{_HOST}(?::443)?{_REST}"
_CONFIGURED_URL = rf"(?i:https?)://{_HOST}(?::[0-9]{{1,5}})?{_REST}"
_LOCAL_URL = rf"(?:file:///|urn:source:){TOKEN}"

_CODES = {
    "observedAt": "invalid_observed_at",
    "sourceUrl": "invalid_source_url",
    "excerpt": "invalid_excerpt",
}


def validate(packet: Any, lines: Sequence[int] = (), *, configured_urls: bool = False) -> list[Citation]:
    """The rows, or the first fault. `lines` says where each row stood in a sheet.

    `configured_urls` is for a brief's or a check's quotes, whose sources may be on HTTP, or not on the web.
    """
    rows = _rows(packet)
    rules = {**_RULES, "sourceUrl": _configured_url} if configured_urls else _RULES
    first_use: dict[str, int] = {}
    for number, row in enumerate(rows, 1):
        line = lines[number - 1] if lines else None
        if not isinstance(row, dict):
            raise row_fault("invalid_row_shape", number, line, None, "must be an object")
        for field in (*FIELDS, *row):
            if field not in row or field not in FIELDS:
                problem = "is missing" if field in FIELDS else f"is not one of {', '.join(FIELDS)}"
                raise row_fault("invalid_row_shape", number, line, field[:80], problem)
        for field in FIELDS:
            if fault := _text(row[field]) or rules[field](row[field]) or _length(field, row[field]):
                raise row_fault(_CODES.get(field, "invalid_row_shape"), number, line, field, fault)
        if (first := first_use.setdefault(row["evidenceId"], number)) != number:
            problem = f"{row['evidenceId']!r} is also the ID of row {first}; give each row its own"
            raise row_fault("duplicate_evidence_id", number, line, "evidenceId", problem)
    return [Citation.model_validate(row) for row in rows]


def row_fault(code: str, row: int, line: int | None, field: str | None, problem: str) -> SecondsourceError:
    place = f"Row {row} (line {line})" if line else f"Row {row}"
    details: dict[str, Any] = {"row": row, "field": field, **({"line": line} if line else {})}
    return SecondsourceError(code, f"{place}: {field or 'the row'} {problem}.", **details)


def is_evidence_id(value: Any) -> bool:
    return not (_text(value) or _token(value) or _length("evidenceId", value))


def too_large(size: int) -> SecondsourceError:
    message = f"The packet is {size:,} bytes and the limit is {MAX_INPUT_BYTES:,}; split it into several."
    return SecondsourceError("input_too_large", message, status=413)


def _rows(packet: Any) -> list[Any]:
    if not isinstance(packet, dict):
        raise SecondsourceError("invalid_input_shape", "Send one object, with schemaVersion and rows.")
    if odd := sorted(packet.keys() ^ {"schemaVersion", "rows"}):
        problem = f"has the unknown key {odd[0][:80]!r}" if odd[0] in packet else f"lacks {odd[0]}"
        raise SecondsourceError("invalid_input_shape", f"The packet {problem}; send schemaVersion and rows.")
    if packet["schemaVersion"] != VERSION:
        raise SecondsourceError("invalid_schema_version", f'schemaVersion must be the string "{VERSION}".')
    # Measured as compact JSON, so that a packet has one size however it was indented or carried.
    compact = json.dumps(packet, ensure_ascii=False, separators=(",", ":"))
    if (size := len(compact.encode(errors="surrogatepass"))) > MAX_INPUT_BYTES:
        raise too_large(size)
    rows = packet["rows"]
    if not isinstance(rows, list):
        raise SecondsourceError("invalid_input_shape", "rows must be an array.")
    if not 1 <= len(rows) <= MAX_ROWS:
        raise SecondsourceError("invalid_row_count", f"There are {len(rows)} rows; send 1 to {MAX_ROWS}.")
    return rows


def _text(value: Any) -> str | None:
    if not isinstance(value, str):
        return "must be a string"
    if not value:
        return "is empty"
    if found := re.search(rf"{CONTROL}|[\ud800-\udfff]", value):
        return f"holds a line break or control character (U+{ord(found[0]):04X}, at {found.start() + 1})"
    if re.search(f"[{SPACE}]", value[0] + value[-1]):
        return "starts or ends with white space"
    if not unicodedata.is_normalized("NFC", value):
        return "is not in Unicode normal form C (NFC); it may hold an accent apart from its letter"
    return None


def _length(field: str, value: str) -> str | None:
    least, most = LENGTHS[field]
    if least <= len(value) <= most:
        return None
    return f"has {len(value):,} characters, and must have {least} to {most:,}"


def _token(value: str) -> str | None:
    return None if re.fullmatch(TOKEN, value) else "must be ASCII, with no spaces"


def _time(value: str) -> str | None:
    if not re.fullmatch(TIME, value):
        return f"{value[:40]!r} is not a UTC time written like 2026-01-31T09:30:00Z"
    try:
        datetime.fromisoformat(value)
    except ValueError:
        return f"{value!r} names a day that the calendar does not have"
    return None


def _url(value: str) -> str | None:
    # The value is never repeated, because it may hold a password.
    if not value.lower().startswith("https://"):
        return "must start with https://"
    if "#" in value:
        return "must not have a fragment"
    authority = re.split(r"[/?]", value)[2]
    if "@" in authority:
        return "must not hold credentials"
    if re.search(r":[0-9]*$", authority) and not authority.endswith(":443"):
        return "must not name a port other than 443"
    if re.search(rf"[\\{SPACE}]", value):
        return "must not hold a space or a backslash"
    match = re.fullmatch(URL, value)
    return None if match and _is_host(match[1]) else "needs a valid host, in its ASCII (xn--) form"


def _configured_url(value: str) -> str | None:
    if re.fullmatch(_LOCAL_URL, value):
        return None
    match = re.fullmatch(_CONFIGURED_URL, value, re.ASCII)
    return None if match and _is_host(match[1]) else _url(value)


def _is_host(host: str) -> bool:
    try:
        if host.startswith("["):
            ipaddress.IPv6Address(host[1:-1])
        elif re.search(r"(?:^|\.)(?:[0-9]+|0x[0-9a-f]*)\.?$", host.lower()):
            # Browsers read a name that ends in a number as an address.
            ipaddress.IPv4Address(host)
    except ValueError:
        return False
    return len(host.rstrip(".")) <= 253


_RULES: dict[str, Callable[[str], str | None]] = {
    **dict.fromkeys(FIELDS, lambda value: None),
    "evidenceId": _token,
    "eventType": _token,
    "observedAt": _time,
    "sourceUrl": _url,
}
