"""Gather what others say now: publishers, the buyer's nodes, and the seller if the buyer names one.

This is all of the audit's I/O. No address in a brief is contacted unless a configured source allows it.
"""

import asyncio
import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from api.briefs._needs import Settings
from api.briefs.model import Brief, QuoteEvidence
from api.files import read_text
from crawler.chain import NodeAnswer, read_block
from crawler.pages import _asking
from crawler.pages.download import Ask, Downloader
from crawler.pages.fetched import Fetched, FetchFailed
from crawler.pages.settings import Source, source_of
from crawler.reading.models import Models, load
from crawler.text.extract import Unreadable, extract, extract_first_way
from crawler.text.model import Selection, Text
from crawler.text.passages import passages
from crawler.web.addresses import normal
from store.errors import SecondsourceError

_AT_ONCE = 4
_SHA256 = re.compile("[0-9a-f]{64}")
_LARGEST_BLOCK = 2**63 - 1


@dataclass(frozen=True)
class Absent:
    why: str


@dataclass(frozen=True)
class Witnesses:
    pages: dict[str, Text | Absent]  # by URL, for configured publishers only
    bodies: dict[str, str | Absent]  # by the hash that the brief cites, and only if they have it
    blocks: dict[tuple[str, int], list[NodeAnswer]]  # for configured chains only
    # Each URL with the hashes that it gives now, under the extractors and selectors that the brief names.
    unchanged: frozenset[tuple[str, str]] = frozenset()
    models: Models | None = None  # the buyer's own


async def gather(brief: Brief, settings: Settings, seller: str | None, folder: Path | None) -> Witnesses:
    if seller is not None and (normal(seller) is None or re.search("[?#]", seller)):
        raise SecondsourceError("invalid_seller", "--seller takes an address like https://briefs.example.")
    if folder is not None and not folder.is_dir():
        raise SecondsourceError("unreadable_file", f"--bodies takes a folder, and {folder} is not one.")
    evidence = [item for claim in brief.claims for item in claim.evidence]
    quotes = [item for item in evidence if item.kind == "quote"]
    urls = sorted({quote.url for quote in quotes if source_of(quote.url, settings.sources)})
    turn = asyncio.Semaphore(_AT_ONCE)
    async with Downloader(settings.crawl) as downloader:
        found = await asyncio.gather(*(_page(url, quotes, settings, downloader, turn) for url in urls))
        pages = {url: page for url, (page, _) in zip(urls, found, strict=True)}
        texts = [(url, text) for url, (_, cited) in zip(urls, found, strict=True) for text in cited]
        bodies: dict[str, str | Absent] = {text.sha256: text.body for _, text in texts}
        for sha256 in {quote.body_sha256 for quote in quotes if quote.url in pages} - bodies.keys():
            bodies[sha256] = await _cited_body(brief.id, sha256, seller, folder, downloader)
    chains = settings.chains.configured()
    blocks = {}
    for chain, number in sorted({(item.chain, item.block) for item in evidence if item.kind == "onchain"}):
        if chain in chains and 0 <= number <= _LARGEST_BLOCK:
            blocks[str(chain), number] = await read_block(chains[chain], chain, number)
    unchanged = frozenset((url, text.sha256) for url, text in texts)
    return Witnesses(pages, bodies, blocks, unchanged, load(settings.models) if quotes else None)


async def _page(
    url: str, quotes: list[QuoteEvidence], settings: Settings, downloader: Downloader, turn: asyncio.Semaphore
) -> tuple[Text | Absent, list[Text]]:
    source = source_of(url, settings.sources)
    assert source is not None
    try:
        async with turn:
            fetched = await downloader.get(_asking.page(source, url, source.allows))
        if failure := fetched.failure():
            raise failure
        return await asyncio.to_thread(_read, fetched, source, [each for each in quotes if each.url == url])
    except (FetchFailed, Unreadable) as error:
        return Absent(str(error)), []


def _read(fetched: Fetched, source: Source, quotes: list[QuoteEvidence]) -> tuple[Text, list[Text]]:
    """The page to judge the quotes by, and the texts that their hashes may be of.

    The brief's extractor and selectors serve for the hashes alone: a selector could drop a "not".
    """
    served = (fetched.body, fetched.content_type, fetched.url)
    page = extract(*served, source.selection)
    texts = [page]
    named = {
        Selection(tuple(q.selectors.keep), tuple(q.selectors.drop)) if q.selectors else None for q in quotes
    }
    others = named - {source.selection}
    for selection in others:
        with suppress(Unreadable):
            texts.append(extract(*served, selection))
    if any(quote.extractor == "1" and quote.body_sha256 != page.sha256 for quote in quotes):
        with suppress(Unreadable):
            texts.append(extract_first_way(*served))
    if others and not {quote.quote for quote in quotes} <= {passage.text for passage in passages(page)}:
        page = replace(extract(*served, Selection(keep=("body",))), notices=page.notices)
    return page, texts


async def _cited_body(
    brief_id: str, sha256: str, seller: str | None, folder: Path | None, downloader: Downloader
) -> str | Absent:
    # The hash becomes part of a path and of an address.
    if not _SHA256.fullmatch(sha256):
        return Absent("that is not a SHA-256")
    body: str | Absent = Absent("name its seller with --seller, or a folder of bodies with --bodies")
    if folder is not None:
        file = next((path for name in (sha256, f"{sha256}.txt") if (path := folder / name).is_file()), None)
        # A body has no space at either end, so an editor's last newline is no part of it.
        body = _hashed(read_text(file).strip("\n"), sha256) if file else Absent(f"{folder} does not hold it")
    if seller is not None and isinstance(body, Absent):
        address = f"{seller.rstrip('/')}/briefs/{brief_id}/bodies/{sha256}"
        try:
            fetched = await downloader.get(Ask(address, lambda _: False))
            if failure := fetched.failure():
                raise failure
        except FetchFailed as error:
            return Absent(f"the seller was asked, and {error}")
        body = _hashed(fetched.body.decode(errors="replace"), sha256)
    return body


def _hashed(body: str, sha256: str) -> str | Absent:
    matches = hashlib.sha256(body.encode()).hexdigest() == sha256
    return body if matches else Absent("the body that was supplied has another hash")
