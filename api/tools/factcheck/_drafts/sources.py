"""The files and addresses that a draft is checked against."""

import asyncio
import re
import time
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from api.briefs.findings import Citation
from api.files import decode, read_bytes
from api.tools.factcheck._drafts.formats import is_html, is_pdf
from api.tools.factcheck.documents import Document
from api.tools.factcheck.loading import inline
from api.tools.factcheck.request import too_large
from crawler.pages.settings import CrawlSettings
from crawler.text.extract import extract
from crawler.text.model import Text, Unreadable
from crawler.web import addresses
from crawler.web._client import Client, NoReply
from store.clock import iso
from store.errors import SecondsourceError

MAX_SOURCES = 50
MAX_CHARS = 2_000_000  # of text, all sources together
MAX_FILE_CHARS = 10_000_000  # with its markup
MAX_FETCHED_BYTES = 30 * 2**20
_AT_ONCE = 4


class Source(NamedTuple):
    name: str  # its id in the findings
    given: str

    @property
    def url(self) -> str | None:
        return addresses.normal(self.given)


def is_address(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))


def file_name(target: str) -> str:
    path = re.split("[?#]", target)[0]
    return PurePosixPath(unquote(path).replace("\\", "/")).name


def named(given: Sequence[str]) -> list[Source]:
    if len(given) > MAX_SOURCES:
        raise too_large(f"There are {len(given)} sources; the limit is {MAX_SOURCES}.")
    found: list[Source] = []
    for place, target in enumerate(map(str.strip, given), 1):
        name = Path(target).name
        if is_address(target):
            if not (url := addresses.normal(target)):
                raise SecondsourceError(
                    "invalid_input", f"Source {place} is not a valid URL, or holds a password."
                )
            name = file_name(url) or urlsplit(url).hostname or ""
        name = re.sub(r"[^\w.-]+|_", "-", name)[:60].strip("-.")
        # A bare number would be mistaken for a citation by position.
        taken = not re.search(r"[^\W\d]", name) or name in [source.name for source in found]
        found.append(Source(f"source{place}-{name}".rstrip("-") if taken else name, target))
    return found


async def documents(sources: Sequence[Source], settings: CrawlSettings) -> list[Document]:
    turns = asyncio.Semaphore(_AT_ONCE)

    async def read(source: Source) -> Document:
        try:
            async with turns:
                document = await _fetched(source, client, settings) if source.url else _opened(source)
            if not document.text.body:
                raise Unreadable("it has no text")
        except (Unreadable, NoReply) as error:
            shown = source.given.partition("?")[0]  # a query may hold a key
            raise SecondsourceError("unreadable_source", f"Source {shown}: {error}.") from error
        return document

    async with Client() as client:
        found = await asyncio.gather(*map(read, sources))
    if (size := sum(len(document.text.body) for document in found)) > MAX_CHARS:
        raise too_large(f"The sources hold {size:,} characters of text; the limit is {MAX_CHARS:,}.")
    return found


def _opened(source: Source) -> Document:
    path = Path(source.given).absolute()
    if is_pdf(raw := read_bytes(path)):
        text = extract(raw, "", "")
    elif len(written := decode(raw, source.given)) > MAX_FILE_CHARS:
        raise too_large(f"{source.given} has {len(written):,} characters; the limit is {MAX_FILE_CHARS:,}.")
    else:
        text = inline(source.name, written, ".html" if is_html(written, path) else "").text
    return _document(source, text, None)


async def _fetched(source: Source, client: Client, settings: CrawlSettings) -> Document:
    url = first = str(source.url)
    for _ in range(settings.max_redirects + 1):
        # The user chose the first host. Any other is the page's choice.
        elsewhere = urlsplit(url).hostname != urlsplit(first).hostname
        reply = await client.send(
            "GET",
            url,
            seconds=settings.timeout,
            max_bytes=MAX_FETCHED_BYTES,
            wanted=200,
            public_only=elsewhere,
        )
        if reply.status == 200:
            return _document(source, extract(reply.body, reply.headers.get("Content-Type", ""), url), url)
        moved = reply.headers.get("Location") if reply.status in (301, 302, 303, 307, 308) else None
        if not (moved and (url := addresses.resolve(url, moved) or "")):
            raise Unreadable(f"HTTP {reply.status}. If a browser opens it, save the page and give the file")
    raise Unreadable(f"it redirects more than {settings.max_redirects} times")


def _document(source: Source, text: Text, url: str | None) -> Document:
    origin = Citation(source=source.name, url=url, body_sha256=text.sha256, retrieved_at=iso(time.time()))
    return Document(origin, text)
