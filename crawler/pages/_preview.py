"""What a crawl would store for one address. Nothing is written."""

import asyncio
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crawler.pages import _asking, finding
from crawler.pages.fetched import Fetched, FetchFailed
from crawler.pages.manners import PoliteDownloader
from crawler.pages.settings import CrawlSettings, Source, check_selector, scope_of, source_of
from crawler.text.model import Selection, Text
from crawler.web.addresses import normal, origin
from store import snapshots
from store.database import Store
from store.errors import SecondsourceError


@dataclass(frozen=True)
class Preview:
    url: str  # after redirects
    source: str | None  # None if no configured source allows it
    outcome: str  # added, edited, unchanged, suspect or failed
    reason: str | None = None
    text: Text | None = None


def preview(
    url: str, store_path: Path, settings: CrawlSettings, sources: Sequence[Source], selection: Selection
) -> Preview:
    """Selectors in `selection` are tried in place of the source's."""
    address = normal(url)
    if address is None:
        raise SecondsourceError("invalid_url", 'Give an address with no password, like "https://host/page".')
    own = source_of(address, sources)
    source = own or Source(name="preview", publisher="preview", allow=(f"{origin(address)}/",))
    allows = scope_of(own, sources) if own else source.allows
    try:
        tried = {
            key: tuple(map(check_selector, value)) for key, value in selection._asdict().items() if value
        }
    except ValueError as error:
        raise SecondsourceError("invalid_selector", f"{error}.") from None
    source = source.model_copy(update=tried)
    name = own.name if own else None
    # The downloader keeps robots.txt and holds in a store, so it gets one of its own.
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder) / "preview.db") as scratch:

        async def fetch() -> Fetched:
            downloader = PoliteDownloader(scratch, settings, crawling=True)
            try:
                return await downloader.get(_asking.page(source, address, allows))
            finally:
                await downloader.close()

        try:
            fetched = asyncio.run(fetch())
        except FetchFailed as failure:
            return Preview(address, name, "failed", str(failure))
        if not store_path.exists():
            return _judged(scratch, source, name, address, fetched)
    with Store(store_path) as store:
        return _judged(store, source, name, address, fetched)


def _judged(store: Store, source: Source, name: str | None, url: str, fetched: Fetched) -> Preview:
    page = snapshots.page(store, url) or snapshots.page(store, fetched.url)
    visit = finding.Visit(page.url if page else fetched.url, source.name, "crawl", page, source)
    found = finding.assess(store, visit, fetched)
    if found.error:
        return Preview(fetched.url, name, "suspect" if found.suspect else "failed", found.error, found.text)
    if page is None or page.version_id is None or page.status == "removed":
        return Preview(
            fetched.url, name, "added", None, found.text or finding.read(fetched, source.selection)[0]
        )
    text = found.text or finding.stored_text(store, page.version_id)
    return Preview(
        fetched.url, name, "edited" if found.edit else "unchanged", found.edit and ": ".join(found.edit), text
    )
