"""Fill a store through the crawler's own recording, at any time that a test likes, with no network."""

from crawler.chain.agreement import judge
from crawler.chain.settings import ChainsSettings
from crawler.pages import finding, history
from crawler.pages.fetched import Fetched, FetchFailed
from crawler.pages.finding import Visit
from crawler.pages.settings import CrawlSettings, Source
from schedules.health import Watched
from schedules.settings import ReportSettings
from store import blocks, following, runs, snapshots
from store.blocks import Reply
from store.following import NodeState

SITE = "http://127.0.0.1:9/"
HOUR, DAY = 3600, 86400
RULE = "Clients MUST send the PAYMENT-SIGNATURE header with every paid request."
NODES = [{"operator": name, "url": f"http://127.0.0.1:{port}"} for name, port in (("one", 1), ("two", 2))]


def watched(*, docs=True, base=False, **more):
    sources = [Source(name="docs", publisher="docs", official=True, allow=[SITE])] if docs else []
    chains = ChainsSettings(base={"nodes": NODES}) if base else ChainsSettings()
    return Watched(
        **{"sources": sources, **more}, crawl=CrawlSettings(), chains=chains, report=ReportSettings()
    )


def page(name, rule=RULE):
    return (
        f"# Guide {name}\n\nThis is the guide called {name}, which is only a sample.\n\n## Rules\n\n{rule}\n"
    )


def fetch(store, name, at, text=None, *, site=SITE, source="docs"):
    visit = Visit(site + name, source, "crawl", snapshots.page(store, site + name))
    fetched = Fetched(visit.url, 200, at, (text or page(name)).encode(), "text/markdown")
    return history.record(store, finding.assess(store, visit, fetched))


def fail(store, name, at, reason="it answered HTTP 503"):
    visit = Visit(SITE + name, "docs", "crawl", snapshots.page(store, SITE + name))
    history.record(store, finding.failed(visit, FetchFailed(reason), at))


def ran(store, job, at, detail=None):
    run_id = runs.start(store, job)
    runs.finish(store, run_id, True, detail)
    with store.write() as db:
        db.execute("UPDATE runs SET started_at = ?, finished_at = ? WHERE id = ?", (at, at, run_id))


def crawled(store, names, at):
    for name in names:
        fetch(store, name, at)
    ran(store, "crawl", at, {"sources": [{"name": "docs", "failures": []}]})


def block(store, number, at, fees=(7, 7)):
    hashes = [f"0x{height:064x}" for height in (number, number - 1)]
    replies = [
        Reply(node["operator"], number, *hashes, int(at), fee, 30, 1000, "verified", at, at)
        for node, fee in zip(NODES, fees, strict=True)
    ]
    blocks.put(store, "base", [judge(number, replies)])
    following.advance(store, "base", 0)
    for node in NODES:
        following.put_node(store, "base", NodeState(node["operator"], at, None, number, None, None, None), {})
