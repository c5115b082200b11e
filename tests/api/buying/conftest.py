"""A small publisher, crawled once. Each test gets a copy of the store, and may edit the pages."""

import shutil
import time

import pytest

from api.demo.nodes import simulated_nodes
from crawler.facts import index
from crawler.pages import finding, history
from crawler.pages.fetched import Fetched
from store import snapshots
from tests.rig.library import page
from tests.rig.processes import run, write_config
from tests.rig.publisher import Publisher
from tests.rig.shop import running_app

HEADER = "Clients send the signed voucher in the TOLL-VOUCHER header."
ENCODING = "The TOLL-VOUCHER header is encoded as base58 text."
MARKUP = 'Never paste `<img src=x onerror=alert(1)> & "so on"` into a till.'
LONE = "The clearer archives each ledger for 14 days."
ASKED = "Which header carries the x402 voucher?"
PAGES = {
    "spec.md": ("# Toll specification", "## Vouchers", f"{MARKUP} {HEADER}", ENCODING, LONE),
    "guide.md": ("# Toll guide", "## Paying", HEADER, "Keep your own copy of it.", ENCODING),
    "faq.md": ("# Questions", "Ledgers are kept on paper in a locked drawer."),
}
TOKEN = {"Authorization": "Bearer sesame"}
BROWSER = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}


@pytest.fixture(scope="package")
def chains():
    with simulated_nodes() as section:
        yield {"base": section["base"]}


@pytest.fixture(scope="package")
def crawled_once(tmp_path_factory):
    with Publisher() as publisher:
        for path, lines in PAGES.items():
            publisher.put(path, page(path, *lines))
        config = write_config(tmp_path_factory.mktemp("buying"), sources=[publisher.source()])
        assert run(config, "crawl").returncode == 0
        yield publisher, config.parent


@pytest.fixture
def publisher(crawled_once):
    yield crawled_once[0]
    for path, lines in PAGES.items():
        crawled_once[0].put(path, page(path, *lines))


@pytest.fixture
def configure(crawled_once, publisher, chains, tmp_path):
    shutil.copytree(crawled_once[1], tmp_path, dirs_exist_ok=True)
    usual = {"sources": [publisher.source()], "chains": chains, "limits": {"brief_deadline": 60}}
    return lambda **sections: write_config(tmp_path, **usual | sections)


@pytest.fixture
def shop(configure):
    with running_app(configure()) as client:
        yield client


def bought(shop, question=ASKED):
    brief = shop.get("/brief", params={"q": question}).json()
    assert brief.get("status") == "pass", brief
    return brief


def visit(service, url, body="", status=200, moved_to=None):
    """Record a fetch as a crawl would, without the second that its process takes to start."""
    store = service.store
    fetched = Fetched(
        moved_to or url, status, time.time(), body.encode(), "text/markdown", moved=bool(moved_to)
    )
    visited = finding.Visit(url, "docs", "crawl", snapshots.page(store, url))
    outcome = history.record(store, finding.assess(store, visited, fetched)).outcome
    index.rebuild(store, service.settings.sources)
    return outcome


def edit(service, publisher, path, old, new):
    body = page(path, *PAGES[path])
    assert old in body
    body = body.replace(old, new)
    return visit(service, publisher.put(path, body), body)
