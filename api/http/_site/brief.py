"""A brief as a page that can be shared: each quote in its surroundings, and how each claim stands."""

from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote as escaped

from fastapi import Response

from api.briefs import _trail
from api.briefs.model import QuoteEvidence
from api.http._site.frame import page
from api.service import Service
from api.service._delivered import with_standing
from crawler.text.diff import WORD
from crawler.text.model import Block, Text
from crawler.text.passages import passages
from store import briefs, snapshots
from store.clock import parse_iso
from store.database import Store

_AROUND = 200  # characters on each side of a quote
_PAID_ON = {
    "eip155:8453": ("Base", "https://basescan.org/tx/"),
    "eip155:84532": ("Base Sepolia", "https://sepolia.basescan.org/tx/"),
}


class Excerpt(NamedTuple):
    section: tuple[str, ...] = ()
    above: str = ""  # the paragraph before, or a table's column names
    before: str = ""
    after: str = ""
    below: str = ""


def brief_page(service: Service, id: str, origin: str) -> Response:
    """Call this off the event loop."""
    brief, standing = with_standing(service, id)
    receipt = briefs.receipt(service.store, id)
    chain, explorer = _PAID_ON.get(receipt.network if receipt else "", (None, None))
    return page(
        "brief.html",
        brief=brief,
        standing=standing,
        address=f"{origin}/briefs/{brief.id}",
        receipt=receipt,
        chain=chain,
        explorer=explorer,
        excerpt=lambda quote: _excerpt(service.store, quote),
        link=_link,
        marked=_marked,
    )


@lru_cache(maxsize=256)
def _excerpt(store: Store, quote: QuoteEvidence) -> Excerpt:
    """From the text that the brief cites, whatever the page says today."""
    known = _trail.page_of(store, quote.url)
    version = known and _trail.version_at(store, known, parse_iso(quote.retrieved_at), quote.body_sha256)
    if version is None:
        return Excerpt()
    text = Text.restore(*snapshots.text_parts(store, version.id))
    start, end = quote.offset, quote.offset + len(quote.quote)
    touched = [n for n, block in enumerate(text.blocks) if block.start < end and start < block.end]
    first, last = touched[0], touched[-1]
    place = next((each for each in reversed(passages(text)) if each.offset <= start), None)
    before, after = text.body[text.blocks[first].start : start], text.body[end : text.blocks[last].end]

    def prose(beside: tuple[Block, ...], shown: str) -> str:
        fits = beside and beside[0].kind in ("paragraph", "item", "row") and len(shown) < _AROUND / 2
        return text.body[beside[0].start : beside[0].end] if fits else ""

    above = place.lead if place and place.kind == "row" else prose(text.blocks[:first][-1:], before)
    below = prose(text.blocks[last + 1 : last + 2], after)
    return Excerpt(place.headings if place else (), _tail(above), _tail(before), _head(after), _head(below))


def _head(words: str) -> str:
    return words if len(words) <= _AROUND else f"{words[:_AROUND].rsplit(' ', 1)[0]} …"


def _tail(words: str) -> str:
    return words if len(words) <= _AROUND else f"… {words[-_AROUND:].split(' ', 1)[-1]}"


def _link(url: str, words: str | None = None) -> str:
    """With a text fragment, which makes a browser scroll to the words and mark them."""
    if not words or " | " in words:  # the cells of a row are not one run of text on the page
        return url
    return f"{url}#:~:text={escaped(words, safe='').replace('-', '%2D')}"


def _marked(words: str, other: str) -> list[tuple[bool, str]]:
    """`words` in pieces, each with whether `other` lacks it."""
    ours, theirs = WORD.findall(words), WORD.findall(other)
    steps = SequenceMatcher(str.isspace, ours, theirs, autojunk=False).get_opcodes()
    return [(step != "equal", "".join(ours[start:end])) for step, start, end, _, _ in steps if start < end]
