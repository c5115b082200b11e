"""How the console writes times, amounts and addresses. Each function is a template filter."""

import re
import time
from datetime import UTC, datetime
from urllib.parse import urlsplit

from markupsafe import Markup

from store.clock import iso, parse_iso

_UNITS = ((2 * 86400, 86400, "d"), (2 * 3600, 3600, "h"), (120, 60, "min"), (0, 1, "s"))
# Not the digits of a date, a fraction, an address or an identifier.
_WHOLE_NUMBER = re.compile(r"(?<![\w.,:/=-])[1-9][0-9]{3,77}(?![\w/-]|[:,][0-9])")


def duration(seconds: float) -> str:
    seconds = max(seconds, 0)
    return next(f"{seconds // size:.0f}\u00a0{unit}" for least, size, unit in _UNITS if seconds >= least)


def stamp(moment: float | str, pattern: str = "%Y-%m-%d %H:%M:%S UTC") -> str:
    return datetime.fromtimestamp(_seconds(moment), UTC).strftime(pattern)


def age(moment: float) -> str:
    return duration(time.time() - moment)


def ago(moment: float | str | None) -> str:
    if moment is None:
        return "never"
    seconds = _seconds(moment)
    words = "just now" if time.time() - seconds < 5 else f"{age(seconds)}\u00a0ago"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(iso(seconds), stamp(seconds), words)


def share(part: float | None) -> str:
    # Rounded down, so that only everything is 100%.
    return "–" if part is None else f"{int(part * 1000 + 1e-9) / 10:g}%"


def lines(value: object) -> str:
    """A browser posts line breaks as CRLF, and the CR would be shown as a control character."""
    return str(value).replace("\r\n", "\n")


def digits(text: str) -> str:
    """Groups the digits of our own figures. Never for a page's text, which is shown as it was written."""
    return _WHOLE_NUMBER.sub(lambda number: f"{int(number[0]):,}", text)


def host(url: str) -> str:
    return urlsplit(url).netloc


def path(url: str) -> str:
    return url.partition(host(url))[2] or "/"


def is_web(url: str) -> bool:
    """Whether it is safe as a link: an address from outside could be `javascript:`."""
    return url.lower().startswith(("http://", "https://"))


def _seconds(moment: float | str) -> float:
    return parse_iso(moment) if isinstance(moment, str) else moment
