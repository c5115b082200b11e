"""Which pages are copies of one document. Hashes cannot tell, since each copy is rendered differently."""

import re
import string
from array import array
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from crawler.pages.settings import Source
from crawler.text.model import Text

# Editions of one specification share 0.75 or more of their runs, and different documents under 0.3.
COPY_OVERLAP = 0.6
_EDITION_OVERLAP = 0.05  # is enough for two pages with one name and one title
_RUN = 5
_ENDING = re.compile(r"(?:/index|/readme)?(?:\.(?:mdx?|html?|txt))?/?$", re.IGNORECASE)
_EDITION = re.compile(r"(?<![A-Za-z0-9])v\d+(?![A-Za-z0-9.])")
_NOT_WORDS = string.punctuation.encode() + bytes(range(128, 256))


class Likeness(NamedTuple):
    """What tells one document from another."""

    declared: str
    title: str
    runs: "array[int]"


def likeness(url: str, text: Text, sources: Sequence[Source]) -> Likeness:
    return Likeness(declared_document(url, sources), text.title.casefold(), runs(text))


def are_one(a: Likeness, b: Likeness) -> bool:
    """Copies, or editions: a page that has been rewritten or moved keeps its title or its name."""
    if a.declared == b.declared:
        return True
    same_title = bool(a.title) and a.title == b.title
    same_name = len({re.sub(r".*/|[-_]", "", page.declared.lower()) for page in (a, b)}) == 1
    enough = (
        _EDITION_OVERLAP if same_title and same_name else COPY_OVERLAP / 2 if same_title else COPY_OVERLAP
    )
    return overlap(a.runs, b.runs) >= enough


def address(url: str) -> str:
    """One spelling for a page and its Markdown twin."""
    return _ENDING.sub("", re.sub(r"^https?://(?:www\.)?|[?#].*", "", url), count=1)


def originals(url: str, sources: Sequence[Source]) -> list[tuple[str, str]]:
    """The pages that this one is declared to copy, nearest first: each address, and its declared prefix."""
    copies = sorted(
        (copy for source in sources for copy in source.copies), key=lambda copy: -len(copy.prefix)
    )
    found: list[tuple[str, str]] = []
    for _ in copies:
        copy = next(
            (
                copy
                for copy in copies
                if url.startswith(copy.prefix) and not _is_own(url, copy.prefix, copy.of)
            ),
            None,
        )
        if copy is None:
            break
        url = copy.of + url.removeprefix(copy.prefix)
        found.append((address(url), copy.of))
    return found


def _is_own(url: str, prefix: str, of: str) -> bool:
    """An original may live inside the prefix of its copies."""
    return url.startswith(of) and len(of) > len(prefix)


def declared_document(url: str, sources: Sequence[Source]) -> str:
    """The same for twins, declared copies and the editions of one specification."""
    chain = originals(url, sources)
    return _EDITION.sub("v*", chain[-1][0] if chain else address(url))


def runs(text: Text) -> "array[int]":
    """A hash of each run of five words of prose. Code is left out: different guides share examples."""
    prose = " ".join(text.body[block.start : block.end] for block in text.blocks if block.kind != "code")
    ids = list(map(crc32, prose.lower().encode().translate(None, _NOT_WORDS).split()))
    return array("q", set(map(hash, zip(*(ids[shift:] for shift in range(_RUN)), strict=False))))


def overlap(a: "array[int]", b: "array[int]") -> float:
    """The share of the smaller page that the larger one holds. A page too short to tell counts as a copy."""
    smaller, larger = sorted((a, b), key=len)
    return len(set(smaller).intersection(larger)) / len(smaller) if smaller else 1.0
