import gzip
import tomllib
from importlib.resources import files

import pytest
from pydantic import ValidationError

from crawler.pages.fetched import Fetched
from crawler.pages.listings import listed
from crawler.pages.settings import Source, source_of
from tests.crawler.pages.conftest import html
from tests.rig.publisher import Publisher


def sitemap(*urls, root="urlset"):
    entries = "".join(f"<url><loc>\n {url} </loc></url>" for url in urls)
    return f'<?xml version="1.0"?>\n<!-- made today --><{root} xmlns="urn:sitemap">{entries}</{root}>'


def test_sitemap_indexes_gzip_and_links_are_followed_inside_allow(site):
    site.configure(
        start=[f"{site.url}/map"], allow=[f"{site.url}/docs/"], exclude=[f"{site.url}/docs/private"]
    )
    pages = [site.put(path, f"The page at {path}.") for path in ("/docs/q?a=1&b=2", "/blog", "/docs/private")]
    links = [
        "b#part",
        "../blog",
        "/docs/%2e%2e/blog",
        "/docs/..%2fblog",
        "logo.png",
        "llms-full.txt",
        "file:///a",
    ]
    first = site.put(
        "/docs/a", html("<p>A page.</p>", footer="".join(f'<a href="{to}">x</a>' for to in links))
    )
    site.put("/docs/b", "The linked page.")
    packed = gzip.compress(sitemap(first, *(url.replace("&", "&amp;") for url in pages)).encode())
    site.put("/map", sitemap(site.put("/docs/1.gz", packed, "application/gzip"), root="sitemapindex"))
    assert site.crawl().ok
    assert list(site.states()) == ["/docs/a", "/docs/b", "/docs/q?a=1&b=2"]
    asked = {request.path for request in site.publisher.requests}
    assert asked == {"/robots.txt", "/map", "/docs/1.gz", *site.states()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("listing", ["# Docs\r\n\r\n- [A](/a.md): about a\r\n", sitemap("<![CDATA[/a.md]]>")])
def test_a_listing_is_known_by_its_content(listing, encoding):
    fetched = Fetched("http://h/anything", 200, 0, listing.encode(encoding))
    assert listed(fetched, 9999, is_start=True) == ["http://h/a.md"]


def test_a_start_page_is_a_page_unless_it_is_only_navigation_or_outside_allow(site):
    starts = [
        site.put("/docs/intro.md", "# Intro\n\nPayments are made over HTTP. See [a](a)."),
        site.put("/docs/", '<html><body><nav><a href="b">B</a></nav></body></html>'),
        site.put("/", html('<p>Read <a href="/docs/c">this</a> first.</p>')),
    ]
    for name in "abc":
        site.put(f"/docs/{name}", f"This is page {name}.")
    site.configure(start=starts, allow=[f"{site.url}/docs/"])
    assert site.crawl().ok
    assert list(site.states()) == ["/docs/a", "/docs/b", "/docs/c", "/docs/intro.md"]


def test_a_link_that_never_worked_is_no_failure_and_is_tried_again(site):
    site.configure(start=[site.put("/a", "The first page leads to [another](/b).")])
    outcome = site.crawl()
    assert (outcome.ok, outcome.skipped, list(site.states())) == (True, 1, ["/a"])
    site.put("/b", "The second page.")
    site.crawl()
    assert (site.hits("/a")[-1].status, list(site.states())) == (304, ["/a", "/b"])


def test_twins_are_fetched_in_place_of_pages(site):
    site.configure(twin=".md")
    site.put("/llms.txt", "- [A](/a)\n- [A](/a.md)")
    site.put("/a.md", "See [b](/b/#part).")
    site.put("/b.md", "The second page.")
    assert (site.crawl().skipped, list(site.states())) == (0, ["/a.md", "/b.md"])


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (("", None, 404), "HTTP 404"),
        (("",), "lists no pages"),
        ((html("Checking your browser"),), "lists no pages"),
        (("- [Elsewhere](https://example.org/)",), "no page that the source allows"),
        ((gzip.compress(b" " * 6_000_000),), "unpacks to more than"),
        ((b"\x1f\x8b not gzip at all",), "damaged gzip"),
    ],
)
def test_a_start_address_that_gives_nothing_fails_the_source(site, answer, error):
    site.put("/llms.txt", *answer)
    outcome = site.crawl()
    assert not outcome.ok
    assert error in outcome.failures[0]["error"]


def test_a_redirect_is_not_followed_off_the_list_or_into_another_source(site):
    with Publisher() as outside:
        site.configure(allow=[f"{site.url}/docs/"])
        site.sources.append(Source(name="other", publisher="other", allow=[f"{site.url}/other/"]))
        site.put("/llms.txt", "- [A](/docs/a)\n- [B](/docs/b)")
        targets = {"/docs/a": outside.put("/a", html()), "/docs/b": site.put("/other/b", html())}
        for path in targets:
            site.put(path, html())
        site.crawl()
        for path, target in targets.items():
            site.publisher.redirect(path, target)
        assert site.crawl().failed == 2
        assert outside.requests == site.hits("/other/b") == []


@pytest.mark.parametrize(("limit", "pages"), [({"max_pages": 4}, 4), ({"max_depth": 2}, 2)])
def test_an_endless_site_is_capped_and_the_outcome_says_so(site, limit, pages):
    site.put("/llms.txt", "- [First](/0)")
    for n in range(20):
        site.put(f"/{n}", f"Page {n} leads to the [next](/{n + 1}).")
    outcome = site.crawl(**limit)
    assert outcome.pages == pages
    assert next(iter(limit)) in outcome.notes[0]


@pytest.mark.parametrize(
    "url",
    [
        "https://docs.example.evil.example/x402/",
        "https://docs.example@evil.example/x402/",
        "https://docs.example:444/x402/",
        "http://docs.example/x402/",
        "https://docs.example/x402/../admin",
        "https://docs.example/x402/%2E%2E/admin",
        "https://docs.example/x402/..\\admin",
        "https://docs.example/x402/%70rivate",
        "https://[docs.example/x402/",
        "https://docs.example/x402/\ud800",
    ],
)
def test_no_spelling_escapes_allow(url):
    base = "https://docs.example/x402/"
    source = Source(name="a", publisher="a", start=[base + "llms.txt"], exclude=[base + "private"])
    assert source.allows("HTTPS://Docs.Example:443/x402/page#part")
    assert not source.allows(url)


def test_the_closest_source_owns_a_page():
    wide, narrow = (Source(name=url, publisher="p", allow=[url]) for url in ("http://h", "http://h/docs/"))
    assert [source_of(url, [wide, narrow]) for url in ("http://h/docs/a", "http://h/b", "http://hh/")] == [
        narrow,
        wide,
        None,
    ]


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"start": ["file:///etc/hosts"]},
        {"start": ["docs.example"]},
        {"start": ["http://h/"], "exclude": ["/private"]},
        {"start": ["http://h/"], "repository": "a/b"},
        {"repository": "https://github.com/a/b"},
        {"repository": "a/b", "ref": "main/../x"},
        {"repository": "a/b", "token": "two\nlines"},
    ],
)
def test_a_source_that_cannot_work_is_refused(fields):
    with pytest.raises(ValidationError):
        Source(name="a", publisher="a", **fields)


def test_the_built_in_copies_point_at_pages_that_official_sources_allow():
    written = tomllib.loads((files("crawler.pages") / "defaults.toml").read_text("utf-8"))
    sources = [Source(**source) for source in written["sources"]]
    copies = [(source, copy) for source in sources for copy in source.copies]
    assert (sum(source.official for source in sources), len(copies)) == (5, 4)
    for source, copy in copies:
        assert source.allows(f"{copy.prefix}specs/a.md")
        assert source_of(f"{copy.of}specs/a.md", sources).official
