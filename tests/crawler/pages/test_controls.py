"""What a source can set for itself, and the kinds of file that it can watch."""

import asyncio
import json
import time

import pytest
from pydantic import ValidationError

from crawler.pages import finding, history
from crawler.pages.fetched import Fetched
from crawler.pages.live import LiveFetcher
from crawler.pages.settings import CrawlSettings, Source
from crawler.text import extract
from crawler.text.model import Selection
from schedules import jobs
from store import runs, snapshots
from tests.crawler.pages.conftest import ARTICLE, html
from tests.rig.pdf import pdf
from tests.rig.processes import run, write_config
from tests.schedules.evidence import watched

PAGE = html("<p class=fee>The fee is 5.</p><p class=ad>Buy shoes.</p><p>Served by node 7.</p>")


def live(site, path):
    async def fetch():
        fetcher, now = LiveFetcher(site.store, CrawlSettings(), site.sources), time.monotonic()
        try:
            return await fetcher.fetch(site.url + path, arrived=now, deadline=now + 30)
        finally:
            await fetcher.close()

    return asyncio.run(fetch())


def test_a_new_selector_changes_the_body_but_is_no_change(site):
    site.put("/a", PAGE)
    site.put("/b.md", "Markdown has no site around it.")
    site.crawl()
    site.configure(keep="main p", drop=[".ad"], ignore=[r"node \d+"])
    assert site.crawl().ok
    assert (site.body("/a"), site.changes()) == ("The fee is 5. Served by node 7.", [])
    assert live(site, "/a").text.selection == Selection(("main p",), (".ad",))
    site.put("/a", PAGE.replace("shoes", "hats").replace("node 7", "node 8"))
    site.crawl()
    assert [(change.weight, change.reason) for change in site.changes()] == [
        ("minor", "only ignored text changed")
    ]
    assert site.hits("/b.md")[-1].status == 304


def test_a_selector_that_stops_matching_fails_the_page(site):
    site.configure(keep=[".fee"], start=[site.put("/", html("<a href=/a>Fees</a>"))])
    site.put("/a", PAGE)
    assert site.crawl().ok
    site.put("/a", PAGE.replace("class=fee", "class=price"))
    assert site.crawl().failures[0]["error"] == "nothing in it matches .fee (keep)"
    assert (site.states(), site.body("/a")) == ({"/a": "failing"}, "The fee is 5.")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"keep": ["p["]}, "not a CSS selector"),
        ({"ignore": ["("]}, "not a regular expression"),
        ({"headers": {"Range": "hush"}}, "not a header that a source can set"),
        ({"headers": {"X-Key": "hush\r\nHost: b"}}, "line break"),
        ({"headers": "X-Key: hush"}, "must be a table"),
    ],
)
def test_a_bad_control_is_refused_with_its_cause(setting, cause):
    with pytest.raises(ValidationError, match=cause) as refused:
        Source(name="a", publisher="a", start=["http://127.0.0.1/"], **setting)
    assert "hush" not in str(refused.value)


def test_headers_come_from_the_environment_and_preview_stores_nothing(site, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("DOCS_KEY", "hush\n")
    url = site.put("/a", PAGE)
    config = write_config(
        tmp_path_factory.mktemp("own"), sources=[site.publisher.source(headers={"X-Key": "${DOCS_KEY}"})]
    )
    shown = json.loads(run(config, "preview", url, "--keep", ".fee", "--json").stdout)
    assert (shown["outcome"], shown["body"]) == ("added", "The fee is 5.")
    assert not list(config.parent.rglob("*.db"))
    assert run(config, "crawl").returncode == 0
    site.put("/a", PAGE.replace("is 5", "is 6"))
    assert "edited (material: a number changed: 5 → 6)" in run(config, "preview", url).stdout
    site.configure(headers={"X-Key": "hush"})
    live(site, "/a")
    assert [hit.headers.get("x-key") for hit in site.hits("/a")] == ["hush"] * 4
    assert "hush" not in repr(site.sources)


def test_data_and_pdf_files_are_watched_and_the_rest_is_reported(site):
    def publish(data, limit):
        site.put("/api.yaml", data, "application/yaml")
        site.put("/paper.pdf", pdf([f"A payer may send {limit} vouchers a day."]), "application/pdf")
        return site.crawl()

    site.put("/logo.png", b"\x89PNG", "image/png")
    site.put("/slides", b"PK", "application/zip")
    site.put("/private/a", PAGE)
    site.configure(exclude=[f"{site.url}/private/"])
    skipped = publish("a: 1\nb: [2]", 60).skipped_links
    assert [link["url"].removeprefix(site.url) for link in skipped] == ["/logo.png", "/slides", "/private/a"]
    assert publish("b:\n  - 2\na: 1", 30).ok
    assert [(change.url, change.reason) for change in site.changes()] == [
        (f"{site.url}/paper.pdf", "a number changed: 60 → 30")
    ]


def test_a_meta_refresh_moves_a_page_unless_it_is_slow_or_for_no_script(site):
    refresh = '<meta http-equiv="Refresh" content="{}; URL=/new">'
    for path in ("/old", "/slow", "/noscript"):
        site.put(path, html(ARTICLE + path))
    site.crawl()
    site.put("/new", html(ARTICLE + "/old"))
    site.put("/old", refresh.format(0))
    site.put("/slow", html(f"{ARTICLE}/slow{refresh.format(600)}"))
    site.put("/noscript", html(f"{ARTICLE}/noscript<noscript>{refresh.format(0)}</noscript>"))
    assert site.crawl().ok
    assert (list(site.states()), site.kinds()) == (["/new", "/noscript", "/slow"], ["moved"])


def test_the_upgrade_from_the_first_extractor_is_no_change(site, monkeypatch):
    pages = {
        "/a": html("<p>A token is 10<sup>6</sup> units.<details><summary>Old</summary>It was 5.</details>"),
        "/b.md": "---\nstatus: draft\n---\n:::note\nIt is paid.\n:::",
        "/stub": "<meta http-equiv=refresh content='0;url=/a'><p>Follow the link to its new home.",
    }
    with monkeypatch.context() as patch:
        patch.setattr(extract, "EXTRACTOR_VERSION", "1")
        patch.setattr(extract, "extract_with_links", lambda *how: (extract.extract_first_way(*how[:3]), []))
        for path, page in pages.items():
            url, kind = site.put(path, page), "text/markdown" if path.endswith(".md") else "text/html"
            visit = finding.Visit(url, "docs", "crawl", None)
            history.record(
                site.store, finding.assess(site.store, visit, Fetched(url, 200, 1, page.encode(), kind))
            )
    assert "106" in site.body("/a")
    assert site.crawl().ok
    assert ("10^6" in site.body("/a"), site.changes()) == (True, [])
    assert (len(snapshots.current(site.store)), snapshots.read_by(site.store, "1")) == (2, [])


def test_a_banner_is_a_change_unless_only_its_numbers_differ(site):
    for banner in ("Build 17 of these docs", "Build 18 of these docs", "These docs are obsolete"):
        site.put("/a", PAGE.replace("<nav>", f"<div class=banner>{banner}</div><nav>"))
        site.crawl()
        assert live(site, "/a").text.notices == (banner,)
    assert [(c.weight, c.reason) for c in site.changes()] == [
        ("material", "a banner or front matter changed")
    ]


def test_each_source_is_crawled_on_its_own_schedule(site):
    def source(name, **more):
        url = site.put(f"/{name}/a", html(f"<p>{name}</p><a href=/usual/a>a</a><a href=/usual/b>b</a>"))
        return Source(name=name, publisher=name, start=[url], **more)

    settings = watched(sources=[source("usual"), source("often", every="5m")])
    usual, often = (jobs.crawl_job(site.store, settings, None, each.job) for each in settings.sources)
    runs.plan(site.store, {job.name: job.every for job in (usual, often)}, time.time())
    asyncio.run(often.work(0))
    assert [(job.every, job.due_now()) for job in (usual, often)] == [("1h", True), ("5m", False)]
    assert [hit.path for hit in site.publisher.requests] == ["/robots.txt", "/often/a"]
    assert runs.last(site.store, "crawl") is None
