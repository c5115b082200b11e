import time

import pytest
from markdown_it import MarkdownIt
from prometheus_client.parser import text_string_to_metric_families
from pydantic import TypeAdapter
from selectolax.lexbor import LexborHTMLParser

from crawler.reading.settings import ModelSettings
from schedules import freshness, jobs, metrics, render, retention
from schedules._report import Report
from schedules.settings import BackupSettings, NotifySettings, RetentionSettings
from store import bodies, briefs, facts, following, reports, runs, sales, snapshots, terms
from store.clock import iso
from store.facts import Fact, Tables
from store.following import NodeState
from store.offers import Offer
from tests.schedules.evidence import DAY, HOUR, RULE, SITE, block, crawled, fail, fetch, page, ran, watched

NOW = float(int(time.time()))
NEW_RULE = RULE.replace("MUST", "MAY")


def verdict(report, kind):
    return next(
        (found["ok"], found["reason"]) for found in report["briefs_can_pass"] if found["type"] == kind
    )


def index(store, *found):
    facts.replace(store, "test", Tables(facts=list(found)), {}, [])


def fact(status, *names):
    return Fact(
        status, "A fact.", None, {}, [{"quote": f"Said {name}.", "url": SITE + name} for name in names]
    )


def test_age_is_that_of_the_last_success_not_the_last_attempt(store):
    crawled(store, ["a", "b"], NOW - 30 * HOUR)
    fetch(store, "b", NOW - 2 * HOUR)
    fail(store, "a", NOW - 60)
    fail(store, "b", NOW - HOUR)
    fail(store, "b", NOW - 60)
    report = freshness.build(store, watched(), NOW)
    assert [(entry["state"], entry["since"], entry["last_success_at"]) for entry in report["pages"]] == [
        ("stale", iso(NOW - 6 * HOUR), iso(NOW - 30 * HOUR)),
        ("failing", iso(NOW - HOUR), iso(NOW - 2 * HOUR)),
    ]
    assert report["sources"][0]["last_success_at"] == iso(NOW - 2 * HOUR)
    assert report["status"] == "stale"
    fetch(store, "a", NOW)
    assert freshness.build(store, watched(), NOW)["status"] == "degraded"
    fetch(store, "b", NOW)
    assert freshness.build(store, watched(), NOW)["status"] == "fresh"


def test_a_source_with_no_page_is_stale_not_quietly_fresh(store):
    report = freshness.build(store, watched(), NOW)
    assert (report["status"], report["sources"][0]["error"]) == ("stale", "it has not been crawled")
    assert verdict(report, "x402_spec") == (False, "No page has been fetched yet.")


def test_one_edit_on_twelve_pages_shows_once(store):
    """https://github.com/dgtlmoon/changedetection.io/issues/3927"""
    names = [f"page{number}" for number in range(12)]
    crawled(store, names, NOW - HOUR)
    for name in names:
        extra = "\n\nServers MUST answer within 60 seconds." if name == "page3" else ""
        fetch(store, name, NOW - 60, page(name, NEW_RULE + extra))
    report = freshness.build(store, watched(), NOW)
    assert sorted(len(group["pages"]) for group in report["changes"]) == [1, 12]
    assert (report["change_counts"], report["first_found"]) == ({"material": 12, "minor": 0}, 12)
    for text in (render.as_markdown(report), render.as_html(report), render.as_text(report)):
        assert text.count(NEW_RULE) == text.count(RULE) == text.count("within 60 seconds") == 1
        assert all(f"{SITE}{name} " in text for name in names)


def test_an_edit_at_the_end_of_a_long_passage_is_shown(store):
    address, filler = "0x" + "ab" * 20, "word " * 600
    fetch(store, "a", NOW - 60, page("a", f"{filler}pay nobody."))
    fetch(store, "a", NOW, page("a", f"{filler}pay {address}."))
    text = render.as_text(freshness.build(store, watched(), NOW))
    assert "pay nobody" in text and address in text and filler not in text


def test_page_text_stays_text(store):
    hostile = "MUST <script>x</script> ![a](b) | **c** &amp; `d` \\"
    crawled(store, ["a"], NOW - HOUR)
    fetch(store, "a", NOW - 60, page("a", f"{RULE}\n\n```\n{hostile}\n```"))
    fail(store, "a", NOW, "# odd\n\x1b[2J\u202e")
    report = freshness.build(store, watched(), NOW)
    from_markdown = MarkdownIt("commonmark").enable("table").render(render.as_markdown(report))
    for html in (render.as_html(report), from_markdown):
        tree = LexborHTMLParser(html)
        assert hostile in tree.body.text()
        assert not tree.css("script, img, a, strong, code, li h1")
    assert "# odd \\u001b[2J\\u202e" in render.as_text(report)


def test_chains_show_lag_coverage_and_disputes(store):
    scope = watched(docs=False, base=True)
    report = freshness.build(store, scope, NOW)
    assert (report["status"], report["chains"]["base"]["state"]) == ("degraded", "unpolled")
    for number in (1, 2, 3):
        block(store, number, NOW - 100 + number)
    block(store, 4, NOW - 1, fees=(7, 8))
    following.put_node(store, "base", NodeState("one", NOW, "timed out", 4, None, None, None), {})
    report = freshness.build(store, scope, NOW)
    base = report["chains"]["base"]
    assert (base["lag_seconds"], base["coverage"], base["disputed"], base["state"]) == (
        97,
        0.75,
        1,
        "failing",
    )
    ok, reason = verdict(report, "base_gas")
    assert not ok and "97 s old" in reason and "disagree on block 4" in reason and "one timed out" in reason
    assert verdict(report, "eth_gas") == (False, "No Ethereum nodes are configured.")
    assert freshness.build(store, scope, NOW + 300)["summary"].startswith("Stale: Base.")


def test_a_fresh_confirmed_block_lets_briefs_pass(store, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: NOW)
    block(store, 1, NOW - 1)
    assert verdict(freshness.build(store, watched(base=True), NOW), "base_gas") == (True, None)


def test_x402_briefs_need_two_facts_on_pages_that_work(store):
    crawled(store, "abc", NOW - HOUR)
    assert not verdict(freshness.build(store, watched(), NOW), "x402_spec")[0]
    index(store, fact("confirmed", "a", "b"), fact("confirmed", "a", "c"), fact("conflict", "b", "c"))
    report = freshness.build(store, watched(), NOW)
    assert verdict(report, "x402_spec") == (True, None)
    assert "1 conflict" in report["summary"] and f"“Said c.” {SITE}c" in render.as_text(report)
    fail(store, "c", NOW)
    ok, reason = verdict(freshness.build(store, watched(), NOW), "x402_spec")
    assert not ok and reason.startswith("1 of 2 confirmed facts")


def test_briefs_sales_and_terms_reach_the_report_and_the_metrics(store):
    for number, status in enumerate(["pass", "pass", "pass", "fail"], 1):
        briefs.add(store, briefs.NewBrief(str(number), NOW - 5, "base_gas", status, number / 10, "{}"))
    order = sales.Order("0xpayer", "1", "p", "r", "brief", "eip155:8453", "0xusdc", "0xus", 10_000_000, NOW)
    sales.hold(store, sales.claim(store, order, NOW - 3 * DAY, 0, lambda sale: False), "{}", None, 0)
    for at, payee in ((NOW - 20, "0xaa"), (NOW - 10, "0xbb")):
        offer = Offer(scheme="exact", network="eip155:8453", asset="0xusdc", amount_atomic="1", pay_to=payee)
        terms.record(store, [terms.Observation(f"{SITE}paid", "probe", SITE, at, at, "402", (offer,))])
    report = freshness.build(store, watched(docs=False), NOW)
    text = render.as_text(report)
    assert "3 of 4 passed (75%). Half took up to 200.0 ms, and 95% up to 400.0 ms." in text
    assert "Sale 1, 10 USDC: its settlement is not known yet" in text
    assert "Changed payment terms" in text and "0xbb" in text
    assert report["status"] == "degraded"
    assert_typed(report)
    samples = {
        (sample.name.removeprefix("secondsource_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(metrics.exposition(report, 1).decode())
        for sample in family.samples
    }
    assert samples["briefs", "fail", "base_gas"] == samples["unresolved_sales", "pending"] == 1
    assert (samples["brief_seconds", "p95"], samples[("stale",)]) == (0.4, 0)


def test_stored_reports_cover_each_change_once_and_quiet_days_too(store):
    settings = NotifySettings(urls=["json://127.0.0.1:9/"])
    crawled(store, ["a"], NOW - HOUR)
    jobs.publish_report(store, watched(), settings)
    # Fetched before that report was made, and recorded after it.
    fetch(store, "a", NOW - 60, page("a", NEW_RULE))
    busy, quiet = (jobs.publish_report(store, watched(), settings) for _ in range(2))
    assert len(reports.get(store, busy["id"])["changes"]) == 1
    assert (quiet["summary"], quiet["since"]) == ("Nothing is stale. No changes.", busy["generated_at"])
    assert reports.delivery(store, 0)["waiting"] == len(reports.listing(store)) == 3


def assert_typed(report):
    assert TypeAdapter(Report).validate_python(report, strict=True, extra="forbid") == report


def test_the_report_has_the_fields_of_its_type_and_no_others(store):
    crawled(store, ["a"], NOW - HOUR)
    fetch(store, "a", NOW - 60, page("a", NEW_RULE))
    block(store, 1, NOW)
    runs.plan(store, {"retention": "1d"}, NOW - 3 * DAY)
    report = freshness.build(store, watched(base=True, backup=BackupSettings(folder=store.path.parent)), NOW)
    assert all(report[name] for name in ("sources", "changes", "chains", "jobs", "missed_jobs", "backups"))
    assert_typed(report)


def test_the_report_says_whether_the_models_are_in_place(store, tmp_path, models_folder):
    report = freshness.build(store, watched(models=ModelSettings(folder=tmp_path)), NOW)
    assert not report["models"]["ready"] and "secondsource models" in render.as_text(report)
    report = freshness.build(store, watched(models=ModelSettings(folder=models_folder)), NOW)
    assert report["models"]["ready"] and f"In place, in {models_folder}" in render.as_text(report)
    assert b"secondsource_models_ready 1.0" in metrics.exposition(report, 1)


def test_a_missed_job_is_named(store):
    runs.plan(store, {"retention": "1d"}, NOW - 3 * DAY)
    report = freshness.build(store, watched(docs=False), NOW)
    assert "1 overdue job" in report["summary"] and "and has not run." in render.as_text(report)


@pytest.mark.parametrize("view", ["runs_view", "reports_view", "notifications_view"])
def test_views_have_rows(store, view):
    jobs.publish_report(store, watched(), NotifySettings(urls=["json://127.0.0.1:9/"]))
    assert len(store.rows(f"SELECT * FROM {view}")) == 1


def test_retention_bounds_history_and_keeps_what_a_paid_brief_cites(store):
    long_ago = NOW - 400 * DAY
    crawled(store, ["a"], long_ago)
    cited = snapshots.snapshot(store, f"{SITE}a")
    fetch(store, "a", NOW, page("a", NEW_RULE))
    ran(store, "crawl", long_ago + 1)
    quotes = [briefs.Quote(cited.url, cited.body_sha256, RULE)]
    for name, at in (("paid", long_ago), ("old", long_ago), ("new", NOW)):
        briefs.add(
            store, briefs.NewBrief(name, at, "x402_spec", "pass", 1, "{}", quotes), paid=name == "paid"
        )
        reports.add(store, {"status": "fresh"}, at, 0)
    briefs.release(store, "paid")
    block(store, 1, long_ago)
    removed = retention.sweep(store, RetentionSettings(), NOW)
    assert removed == {"attempts": 1, "free_briefs": 1, "readings": 1, "terms": 0, "reports": 2, "runs": 1}
    assert [name for name in ("paid", "old", "new") if briefs.get(store, name) is not None] == ["paid", "new"]
    assert RULE in bodies.body(store, cited.body_sha256)
    assert runs.last(store, "crawl", finished=True).started_at == long_ago + 1
