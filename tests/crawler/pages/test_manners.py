"""Politeness, and the caps on what a publisher can cost us."""

import gzip
import itertools
import time
from email.utils import formatdate

import pytest

from crawler.pages import manners
from crawler.pages.settings import Source
from crawler.web import _resting
from tests.crawler.pages.conftest import html
from tests.rig.network import private_tls
from tests.rig.publisher import Publisher


def dripping():
    while True:
        yield b"x"
        time.sleep(0.05)


def test_requests_are_honest_conditional_and_free_of_cookies(site):
    site.publisher.etags = False
    yesterday = formatdate(time.time() - 86400, usegmt=True)
    site.put("/tagged", html(), headers={"ETag": '"a"', "Set-Cookie": "seen=1"})
    site.put("/dated", html(), headers={"Last-Modified": yesterday})
    site.put("/bare", html())
    site.crawl()
    assert site.crawl().unchanged == 3
    assert site.hits("/tagged")[-1].status == 304
    assert site.hits("/dated")[-1].headers["if-modified-since"] == yesterday
    for request in site.publisher.requests:
        assert request.headers["user-agent"].startswith("secondsource/")
        assert "cookie" not in request.headers


def test_robots_txt_is_obeyed_also_through_a_redirect(site):
    site.put("/robots.txt", "User-agent: secondsource\nDisallow: /secret\n\nUser-agent: *\nAllow: /")
    site.put("/open", html())
    site.put("/secret", html())
    site.publisher.redirect("/door", "/secret")
    assert site.crawl().ok
    assert (list(site.states()), site.hits("/secret"), len(site.hits("/robots.txt"))) == (["/open"], [], 1)


def test_a_robots_txt_on_another_host_is_followed(site):
    site.put("/open", html())
    site.put("/secret", html())
    with Publisher() as other:
        rules = other.put("/rules.txt", "User-agent: *\nDisallow: /secret")
        site.publisher.redirect("/robots.txt", rules.replace("127.0.0.1", "localhost"))
        assert site.crawl().ok
    assert (list(site.states()), site.hits("/secret")) == (["/open"], [])


def test_a_public_sites_robots_txt_cannot_lead_into_a_private_network(site, monkeypatch):
    monkeypatch.setattr(manners, "is_loopback", lambda host: False)  # so that this site counts as remote
    site.put("/open", html())
    with Publisher() as private:
        site.publisher.redirect("/robots.txt", private.put("/x", "").replace("127.0.0.1", "localhost"))
        assert "not public (asking for robots.txt)" in site.crawl().failures[0]["error"]
    assert (private.requests, site.hits("/open")) == ([], [])


@pytest.mark.parametrize(
    ("status", "words"), [(301, "has moved to"), (308, "has moved to"), (302, "redirects to")]
)
def test_a_source_that_has_moved_says_where_to(site, status, words):
    site.configure(start=[f"{site.url}/old/"], allow=[f"{site.url}/old/"])
    site.publisher.redirect("/old/", "/new/", status)
    assert f"{words} {site.url}/new/," in site.crawl().failures[0]["error"]
    assert site.hits("/new/") == []


def test_a_crawl_pauses_after_a_bare_429_and_then_rests_the_host(site, monkeypatch):
    monkeypatch.setattr(_resting, "_RESTS", (0.2, 600))
    for n in range(30):
        site.put(f"/{n}", "", status=429)
    assert not site.crawl(per_host=1, delay=0.001).ok
    first, second = [request for request in site.publisher.requests if request.status == 429]
    assert second.at >= first.at + 0.19


def test_an_unreachable_robots_txt_allows_only_what_its_last_copy_did(site):
    site.put("/open", html())
    site.put("/secret", html())
    site.put("/robots.txt", "", status=503)
    assert "robots.txt" in site.crawl().failures[0]["error"]
    assert {request.path for request in site.publisher.requests} == {"/robots.txt"}
    site.put("/robots.txt", "User-agent: *\nDisallow: /secret")
    site.crawl()
    site.put("/robots.txt", "", status=503)
    assert site.crawl().ok
    assert (len(site.hits("/open")), site.hits("/secret")) == (2, [])


def test_a_short_retry_after_is_waited_out(site):
    answers = iter([(429, {"Retry-After": "1"}, ""), html()])
    site.put("/spec", lambda: next(answers))
    assert site.crawl().added == 1
    first, second = site.hits("/spec")
    assert second.at >= first.at + 0.9  # a lower bound, which load cannot break


@pytest.mark.parametrize("wait", ["3600", "9" * 400, formatdate(time.time() + 9000, usegmt=True)], ids=len)
def test_a_long_retry_after_outlasts_the_crawl(site, wait):
    site.put("/spec", html())
    site.put("/other", html())
    site.crawl()
    site.put("/spec", "", status=503, headers={"Retry-After": wait})
    site.crawl()
    assert "Retry-After" in site.crawl().failures[0]["error"]
    assert (len(site.hits("/spec")), site.states()) == (2, {"/other": "fresh", "/spec": "failing"})


@pytest.mark.parametrize(("robots", "delay"), [("", 0.2), ("User-agent: *\nCrawl-delay: 0.2", 0)])
def test_requests_to_one_host_are_spaced(site, robots, delay):
    site.put("/robots.txt", robots)
    for n in range(4):
        site.put(f"/{n}", html())
    started = time.monotonic()
    assert site.crawl(delay=delay).added == 4
    assert site.publisher.requests[-1].at >= started + 0.75


def test_size_redirects_and_broken_answers_are_capped(site):
    site.publisher.etags = False
    bad = {
        "/large": ("larger than", ("x " * 60_000,)),
        "/endless": ("larger than", (lambda: itertools.repeat(b"x" * 4096),)),
        "/bomb": ("larger than", (gzip.compress(b" " * 30_000_000), None, 200, {"Content-Encoding": "gzip"})),
        "/garbled": ("garbled", (html(), None, 200, {"Content-Encoding": "gzip"})),
        "/cut": ("cut short", (lambda: iter([html().encode()]), None, 200, {"Content-Length": "90000"})),
        "/loop": ("redirects more than 5", ("", None, 302, {"Location": "/loop"})),
        "/file": ("not a web address", ("", None, 302, {"Location": "file:///nothing"})),
        "/nowhere": ("not a web address", ("", None, 302)),
    }
    for path in bad:
        site.put(path, html())
    site.crawl()
    for path, (_, answer) in bad.items():
        site.put(path, *answer)
    errors = {failure["url"]: failure["error"] for failure in site.crawl(max_bytes=100_000).failures}
    assert [path for path, (error, _) in bad.items() if error not in errors[site.url + path]] == []
    assert site.changes() == []


def test_a_dripping_page_cannot_hold_a_crawl(site):
    site.put("/llms.txt", dripping)
    assert "crawl.timeout" in site.crawl(timeout=0.3).failures[0]["error"]


def test_a_crawl_that_runs_out_of_time_stops_and_fails(site):
    site.publisher.delay = 0.1
    for n in range(100):
        site.put(f"/{n}", html())
    outcome = site.crawl(max_duration=0.3, per_host=1)
    assert "crawl.max_duration" in outcome.failures[0]["error"]
    assert outcome.pages < 100


def test_a_certificate_that_nobody_vouches_for_is_refused(site, tmp_path):
    with Publisher(private_tls(tmp_path)[0]) as publisher:
        site.sources = [Source(**publisher.source())]
        assert "certificate" in site.crawl().failures[0]["error"]
        assert publisher.requests == []


def test_a_server_error_is_tried_twice_and_reported_only_in_the_outcome(site, caplog):
    site.put("/llms.txt", "", status=503)
    assert "HTTP 503" in site.crawl().failures[0]["error"]
    assert (len(site.hits("/llms.txt")), caplog.messages) == (2, [])


def test_a_crawl_with_no_delay_keeps_to_the_cap_per_host(site):
    site.publisher.delay = 0.03
    for n in range(16):
        site.put(f"/{n}", f"Page {n}.")
    assert site.crawl(per_host=2).ok
    assert site.publisher.most_at_once == 2
