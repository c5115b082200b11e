"""Make whole rows of a sheet that has only url, quote and date, typed as people type them."""

import hashlib
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime

from api.tools.citations.packet import MAX_ROWS, row_fault

SHORT_HEADINGS = {"url": "sourceUrl", "link": "sourceUrl", "quote": "excerpt", "date": "observedAt"}

_CLOCKS = ("", " %H %M", " %H %M %S", " %I %M %p", " %I %M %S %p")
_PLAIN_DAYS = ("%Y %m %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %b %y")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")


def completed(rows: list[dict[str, str]], lines: list[int]) -> list[dict[str, str]]:
    if len(rows) > MAX_ROWS:  # refused later, and reading dates is slow
        return rows
    rows = [{field: tidy(row.get(field, "")) for field in SHORT_HEADINGS.values()} for row in rows]
    numeric = [row["observedAt"] for row in rows if not _read(row["observedAt"], ())]
    # One 14/03/2026 settles what 02/03/2026 means in the same column.
    orders = [order for order in (_DAY_FIRST, _MONTH_FIRST) if all(_read(date, order) for date in numeric)]
    first_use: dict[str, int] = {}
    for number, (row, line) in enumerate(zip(rows, lines, strict=True), 1):
        written = row["observedAt"]
        times = {_read(written, order) for order in orders or (_DAY_FIRST, _MONTH_FIRST)} - {""}
        if len(times) != 1:
            problem = "could be day first or month first" if times else "is not a date"
            problem = f"{written[:40]!r} {problem}; write it like 2026-01-31"
            raise row_fault("invalid_observed_at", number, line, "date", problem)
        row["observedAt"] = times.pop()
        # From the content, so that sorting the sheet does not change the report.
        name = hashlib.sha256("\n".join(row.values()).encode(errors="replace")).hexdigest()[:12]
        if (first := first_use.setdefault(name, number)) != number:
            raise row_fault("duplicate_evidence_id", number, line, None, f"repeats row {first}")
        host = re.match(r"\w+://([^/?#:@]{1,128})", row["sourceUrl"])
        label = host[1].lower().strip() if host else ""
        row |= {"evidenceId": f"quote-{name}", "eventType": "quote"}
        row |= dict.fromkeys(("brandName", "sourceName"), label or "unknown")
    return rows


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def in_utc(moment: str) -> str:
    """As it was, if it is no time, so that the packet's rule names it."""
    return _read(moment, ()) or moment


def _read(date: str, order: tuple[str, ...]) -> str:
    """The UTC second, or nothing. A time without a zone is taken as UTC, and a day as its start."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(date)
        return _written(moment.astimezone(UTC) if moment.tzinfo else moment)
    words = " ".join(re.findall(r"[^\s,./:-]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", date[:60])))
    for day in (*_PLAIN_DAYS, *order):
        for clock in _CLOCKS:
            with suppress(ValueError):
                return _written(datetime.strptime(words, day + clock))
    return ""


def _written(moment: datetime) -> str:
    return f"{moment.isoformat()[:19]}Z"
