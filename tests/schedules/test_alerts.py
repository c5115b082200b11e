import time

import pytest

from schedules import alerts, jobs
from schedules.settings import NotifySettings
from store import reports, runs
from store.database import Store
from tests.schedules.evidence import DAY, HOUR, RULE, block, crawled, fail, fetch, page, ran, watched

NOW = time.time()
SETTINGS = NotifySettings(urls=["json://127.0.0.1:9/"], console_url="http://127.0.0.1:8000/console/")


def titles(store, now, scope=None):
    return [message.title for message in alerts.check(store, scope or watched(), SETTINGS, now)]


def test_stale_alerts_once_and_recovers_once_across_restarts(tmp_path):
    def after_restart(now):
        with Store(tmp_path / "evidence.db") as reopened:
            return titles(reopened, now)

    with Store(tmp_path / "evidence.db") as store:
        crawled(store, "abc", NOW - 2 * DAY)
        assert after_restart(NOW - 2 * DAY) == []
        assert after_restart(NOW) == ["Stale: 3 pages of docs"]
        fail(store, "a", NOW)
        assert after_restart(NOW) == []
        crawled(store, "abc", NOW)
        assert after_restart(NOW) == ["Recovered: 3 pages of docs"]
        assert after_restart(NOW) == []
        assert reports.delivery(store, 0)["waiting"] == 2


def test_pages_of_one_slow_crawl_go_stale_in_one_alert(store):
    for minute, name in enumerate("abc"):
        fetch(store, name, NOW - DAY + 60 * minute)
    assert [titles(store, NOW + 60 * minute + 1) for minute in range(3)] == [
        [],
        [],
        ["Stale: 3 pages of docs"],
    ]


def test_a_page_that_is_already_stale_does_not_hide_the_next(store):
    crawled(store, "ab", NOW - 2 * DAY)
    fetch(store, "b", NOW - HOUR)
    assert titles(store, NOW) == titles(store, NOW + DAY) == ["Stale: 1 page of docs"]


def test_a_source_that_never_worked_alerts_after_its_first_crawl(store):
    assert titles(store, NOW) == []
    ran(
        store,
        "crawl",
        NOW - 1,
        {"sources": [{"name": "docs", "failures": [{"url": "u", "error": "refused"}]}]},
    )
    assert titles(store, NOW) == ["Stale: docs"]
    crawled(store, "a", NOW)
    assert titles(store, NOW) == ["Recovered: docs"]


def test_one_edit_on_twelve_pages_is_one_alert_when_the_crawl_ends(store):
    """https://github.com/dgtlmoon/changedetection.io/issues/3927"""
    names, edited = [f"page{number}" for number in range(12)], RULE.replace("MUST", "MAY")
    crawled(store, names, NOW - HOUR)
    crawl = runs.start(store, "crawl")
    for name in names:
        fetch(store, name, NOW, page(name, edited))
        assert titles(store, NOW) == []
    runs.finish(store, crawl, True)
    (message,) = alerts.check(store, watched(), SETTINGS, NOW)
    assert message.title == "Material change on 12 pages"
    assert message.body.count(edited) == 1 and "8000/console/changes/13" in message.body
    assert titles(store, NOW) == []


def test_a_first_crawl_and_a_minor_edit_are_not_news_but_a_later_page_is(store):
    crawled(store, "a", NOW - HOUR)
    assert fetch(store, "a", NOW - 60, page("a").replace("sample.", "sample!")).outcome == "edited"
    assert titles(store, NOW) == []
    crawled(store, "b", NOW)
    assert titles(store, NOW) == ["Material change on 1 page"]


def test_a_chain_alerts_and_recovers(store):
    scope = watched(docs=False, base=True)
    block(store, 1, NOW - 600)
    assert [titles(store, NOW, scope) for _ in range(2)] == [["Stale: Base"], []]
    block(store, 2, NOW)
    assert [titles(store, NOW, scope) for _ in range(2)] == [["Recovered: Base"], []]


@pytest.mark.anyio
async def test_downtime_alone_raises_no_alert(store):
    crawled(store, "a", NOW - 2 * DAY)
    block(store, 1, NOW - 2 * DAY)
    chore = jobs.alerts_chore(store, watched(base=True), SETTINGS)
    await chore.work()
    assert not reports.open_alerts(store)
    ran(store, "crawl", time.time())
    await chore.work()
    assert reports.open_alerts(store) == {"page:1"}
