"""Suspect versions: accepting one, and the end of its page."""

import time

import pytest

from crawler.facts import index
from crawler.pages import history
from crawler.pages.fetched import Gone
from crawler.pages.finding import Finding, Visit
from crawler.pages.outcome import CrawlOutcome, SourceOutcome
from store import lookups, runs, snapshots
from tests.api.http.console import scene
from tests.api.http.console.scene import submit

CHALLENGE = "# Just a moment\n\nChecking your browser. Ray 81f"


@pytest.fixture
def held(desk):
    desk.publish("/a.md", scene.WALLETS, reindex=False)
    desk.publish("/a.md", CHALLENGE, reindex=False)
    assert len(lookups.held(desk.store)) == 1
    return desk.page("/a.md")


def test_after_accepting_a_long_held_version_its_page_and_source_are_fresh(desk, held):
    with desk.store.write() as db:
        db.execute("UPDATE versions SET fetched_at = fetched_at - 3 * 86400")
    outcome = SourceOutcome("docs", suspect=1, failures=[{"url": held.url, "error": held.error}])
    runs.finish(desk.store, runs.start(desk.store, "crawl"), False, CrawlOutcome([outcome]).as_json())
    submit(desk.client, "/console/pages/1/suspect", "/accept")
    report = desk.client.get("/freshness").json()
    assert [entry["state"] for entry in report["pages"] + report["sources"]] == ["fresh", "fresh"]
    assert (report["status"], report["sources"][0]["error"]) == ("fresh", None)
    assert "fresh since" in desk.client.get("/console/crawl").text


def test_facts_are_read_after_the_reply_and_a_second_click_is_harmless(desk, held, monkeypatch):
    meanwhile, rebuild = [], index.rebuild

    def watched(*arguments):
        meanwhile.append(desk.client.get("/console/pages/1").text)
        return rebuild(*arguments)

    monkeypatch.setattr(index, "rebuild", watched)
    action, fields = scene.form_on(desk.client, "/console/pages/1/suspect", "/accept")
    first, second = (desk.client.post(action, data=fields) for _ in range(2))
    assert (first.status_code, second.status_code) == (200, 200)
    assert ["facts are being read" in page for page in (*meanwhile, second.text)] == [True, False]
    assert len(desk.client.get("/changes").json()) == 2
    assert not desk.client.get("/changes/2").json()["facts"]["pending"]


def test_accepting_does_not_hide_that_the_page_has_failed_since(desk, held):
    desk.publish("/a.md", "Busy", status=500, reindex=False)
    submit(desk.client, "/console/pages/1/suspect", "/accept")
    assert (desk.page("/a.md").status, desk.page("/a.md").version_id) == ("failing", held.suspect_id)


@pytest.mark.parametrize("says_so_in_its_text", [False, True])
def test_a_deleted_pages_held_version_leaves_the_queue(desk, held, says_so_in_its_text):
    while (page := snapshots.page_by_id(desk.store, held.id)).status != "removed":
        visit = Visit(page.url, page.source, "crawl", page)
        gone = Finding(visit, time.time(), error="not found", gone=Gone.MAYBE, suspect=says_so_in_its_text)
        history.record(desk.store, gone)
    for address in ("", "/changes", "/pages?state=held", "/pages/1"):
        assert "/pages/1/suspect" not in desk.client.get(f"/console{address}").text, address


def test_a_removed_page_that_comes_back_suspect_is_queued_again(desk, held):
    history.retire_unlisted(desk.store, [])
    assert lookups.held(desk.store) == []
    desk.publish("/a.md", "Not found", status=404, reindex=False)
    desk.publish("/a.md", CHALLENGE, reindex=False)
    assert [version.page_id for version in lookups.held(desk.store)] == [held.id]
