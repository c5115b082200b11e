import asyncio
import time

import pytest

from crawler.pages.crawl import crawl_pages
from crawler.pages.finding import stored_text
from crawler.pages.settings import CrawlSettings, Source
from store import changes, snapshots
from tests.rig.publisher import Publisher

RULE = "The client MUST send the amount in atomic units."
ARTICLE = (
    f"<h1>Payments</h1><p>{RULE}</p>"
    '<p>See <a href="https://example.org/v1">the schema</a> for every field.</p>'
    "<pre><code>payment:\n  scheme: exact\n  network: base</code></pre>"
    + "".join(
        f"<p>Step {n} of settlement is recorded in ledger {n * 7} by the server.</p>" for n in range(40)
    )
)


def html(main=ARTICLE, footer="deploy 1000", title="Docs"):
    return (
        f"<!doctype html><html><head><title>{title}</title></head><body>"
        f'<nav><a href="https://example.org/">Home</a></nav><main>{main}</main>'
        f"<footer>{footer}</footer></body></html>"
    )


class Site:
    """A publisher, and a store that crawls of it fill. They run in this process, which is far cheaper."""

    def __init__(self, publisher, store):
        self.publisher, self.store = publisher, store
        self.url, self.put, self.hits = publisher.url, publisher.put, publisher.hits
        self.sources = [Source(**publisher.source())]

    def configure(self, **source):
        self.sources = [Source(**self.publisher.source(**source))]

    async def crawling(self, **settings):
        settings = CrawlSettings(**{"delay": 0, **settings})
        return (await crawl_pages(self.store, settings, self.sources, lambda progress: None)).sources[0]

    def crawl(self, **settings):
        return asyncio.run(self.crawling(**settings))

    def states(self, later=0):
        pages = snapshots.page_states(self.store, time.time() + later, 3600)
        return {page.url.removeprefix(self.url): page.state for page in pages}

    def changes(self):
        """All but the first sight of each page, oldest first."""
        return [change for change in reversed(changes.listing(self.store)) if change.reason != "a new page"]

    def kinds(self):
        return [change.kind for change in self.changes()]

    def page(self, path):
        return snapshots.page(self.store, self.url + path)

    def body(self, path):
        return stored_text(self.store, self.page(path).version_id).body


@pytest.fixture
def site(store):
    with Publisher() as publisher:
        yield Site(publisher, store)
