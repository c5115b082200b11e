"""What counts as a change. Most pages here go good, altered, good."""

import json

import pytest

from crawler.pages import finding, history
from crawler.pages.fetched import Fetched
from crawler.pages.finding import Visit
from crawler.text import extract
from store import snapshots
from store.errors import SecondsourceError
from tests.crawler.pages.conftest import ARTICLE, RULE, html
from tests.rig.places import shared

LANDING = html("<h1>Welcome</h1>" + "<p>Our company builds tools for many happy customers.</p>" * 60)
ACCENTED = "# Café\n\nThe café → 支払 flow costs one cent."


def pass_by(site, pages):
    """Serve each page in its second form and then its first again. Returns the states in between."""
    states = []
    for form in (0, 1, 0):
        for path, forms in pages.items():
            site.put(path, *forms[form] if isinstance(forms[form], tuple) else [forms[form]])
        site.crawl()
        states.append(site.states())
    assert states[0] == states[2] == dict.fromkeys(pages, "fresh")
    return states[1]


def test_edits_are_changes_and_are_weighed(site):
    pass_by(
        site,
        {
            "/rule": (html(), html(ARTICLE.replace("MUST", "MAY"))),
            "/link": (html(), html(ARTICLE.replace("/v1", "/v2"))),
            "/yaml": (html(), html(ARTICLE.replace("  network", "network"))),
        },
    )
    found = sorted(
        (change.url.removeprefix(site.url), change.kind, change.weight) for change in site.changes()
    )
    once = [("/link", "edited", "minor"), ("/rule", "edited", "material"), ("/yaml", "edited", "material")]
    assert found == sorted(once * 2)
    assert (
        len({version.body_sha256 for version in snapshots.versions(site.store, site.page("/yaml").id)}) == 1
    )


def test_chrome_wrapping_and_encoding_make_no_version(site):
    latin = "<html><body><p>The café costs one cent.</p></body></html>"
    pages = {
        "/footer": (html(), html(footer="deploy 1001")),
        "/title": (html(), html(title="Docs, build 7")),
        "/script": (html(), html(ARTICLE + "<script>nonce = 81</script>")),
        "/wrapped": (html(), html(ARTICLE.replace("MUST send", "MUST\n     send"))),
        "/wrapped.md": ("One rule that\nruns on.", "One rule\r\nthat runs on.\r\n"),
        "/charset.md": (ACCENTED, (ACCENTED, "text/markdown")),
        "/mislabelled.md": (ACCENTED, (ACCENTED, "text/plain; charset=iso-8859-1")),
        "/marked.md": (ACCENTED, ACCENTED.encode("utf-8-sig")),
        "/latin": (latin, (latin.encode("latin-1"), "text/html; charset=iso-8859-1")),
    }
    assert set(pass_by(site, pages).values()) == {"fresh"}
    assert site.changes() == []
    assert [len(snapshots.versions(site.store, site.page(path).id)) for path in pages] == [1] * len(pages)


def test_a_bad_fetch_never_replaces_a_good_snapshot(site):
    held = {
        "/not-found": html("Page not found"),
        "/busy": html("<h1>The server is busy</h1><p>Please try again later.</p>"),
        "/challenge": "<html><body>Checking your browser. Ray 81f</body></html>",
        "/login": html('<h1>Acme</h1><form><input type="password"></form>'),
        "/empty": "",
        "/shell": '<html><body><div id="root"></div><script src="a.js"></script></body></html>',
        "/cut": html()[:400],
    }
    failing = {
        "/503": (html("Down"), None, 503),
        "/403": (html("No"), None, 403),
        "/404": ("", None, 404),
        "/204": ("", None, 204),
        "/206": (html(), None, 206),
        "/binary": (b"%PDF-1.7", "application/pdf"),
    }
    states = pass_by(site, {path: (html(), bad) for path, bad in (held | failing).items()})
    assert states == dict.fromkeys(held, "suspect") | dict.fromkeys(failing, "failing")
    assert site.changes() == []
    assert all(RULE in site.body(path) and site.page(path).suspect_id is None for path in states)


def test_a_suspect_page_ages_and_fails_the_crawl(site):
    site.put("/spec", html())
    site.crawl()
    last_success = site.page("/spec").last_success_at
    site.put("/spec", html("Checking your browser."))
    outcomes = [site.crawl() for _ in range(4)]
    assert [(outcome.ok, outcome.suspect) for outcome in outcomes] == [(False, 1)] * 4
    assert outcomes[0].failures == [{"url": f"{site.url}/spec", "error": "it is a bot challenge"}]
    assert site.page("/spec").last_success_at == last_success
    assert (site.states(), site.states(later=4000)) == ({"/spec": "suspect"}, {"/spec": "stale"})
    assert len(snapshots.versions(site.store, site.page("/spec").id)) == 2


def test_the_operator_can_accept_a_real_rewrite(site):
    url = site.put("/spec", html())
    site.crawl()
    with pytest.raises(SecondsourceError, match="no suspect version"):
        history.accept(site.store, url)
    with pytest.raises(SecondsourceError, match="No page has the address"):
        history.accept(site.store, url + "x")
    site.put("/spec", html("<h1>Payments</h1><p>This scheme was withdrawn.</p>"))
    site.crawl()
    history.accept(site.store, url)
    assert site.crawl().ok
    assert (site.body("/spec"), site.kinds()) == ("Payments This scheme was withdrawn.", ["edited"])


def test_a_page_that_was_suspect_from_the_first_is_no_page_until_accepted(site):
    site.put("/spec", html())
    url = site.put("/404", html("<h1>Not found</h1><p>A server sends this for an unknown resource.</p>"))
    assert site.crawl().ok
    assert list(site.states()) == ["/spec"]
    history.accept(site.store, url)
    site.crawl()
    assert site.states()["/404"] == "fresh"


@pytest.mark.parametrize(("gone", "passes"), [(("", None, 404), 2), ((html("Page not found"),), 3)])
def test_removed_means_gone_on_repeated_passes(site, gone, passes):
    site.put("/other", LANDING)
    for form in [(html(),), gone, (html(),), *[gone] * (passes - 1)]:
        site.put("/spec", *form)
        site.crawl()
    assert site.kinds() == []
    assert [site.crawl().ok, site.crawl().ok] == [True, True]
    assert (site.kinds(), site.states(later=4000)["/spec"]) == (["removed"], "removed")
    assert snapshots.snapshot(site.store, f"{site.url}/spec") is None

    site.put("/spec", html())
    site.crawl()
    assert (site.kinds(), site.states()["/spec"]) == (["removed", "added"], "fresh")


def test_an_outage_or_a_shorter_listing_removes_nothing(site):
    site.put("/down", html())
    site.put("/unlisted", LANDING)
    site.crawl()
    site.put("/llms.txt", "- [Down](/down)")
    site.put("/down", "", status=503)
    for _ in range(4):
        site.crawl()
    assert (site.states(), site.kinds()) == ({"/down": "failing", "/unlisted": "fresh"}, [])


@pytest.mark.parametrize("status", [301, 307])
@pytest.mark.parametrize("landing_is_a_page", [True, False])
def test_a_redirect_to_an_unrelated_page_is_gone_not_rewritten(site, status, landing_is_a_page):
    site.put("/llms.txt", "- [Spec](/spec)\n" + "- [Home](/)" * landing_is_a_page)
    site.put("/", LANDING)
    site.put("/spec", html())
    site.crawl()
    site.publisher.redirect("/spec", "/", status)
    site.crawl()
    assert (site.states()["/spec"], site.kinds()) == ("suspect", [])
    site.crawl()
    site.crawl()
    assert site.kinds() == ["removed"]
    assert RULE in site.body("/spec")


@pytest.mark.parametrize("redirected", [True, False])
def test_a_moved_page_keeps_its_history(site, redirected):
    site.put("/old", html())
    site.crawl()
    page_id = site.page("/old").id
    site.put("/new", html())
    site.publisher.redirect("/old", "/new") if redirected else site.publisher.remove("/old")
    assert [site.crawl().ok, site.crawl().ok] == [True, True]
    assert (site.states(), site.kinds(), site.page("/new").id) == ({"/new": "fresh"}, ["moved"], page_id)


def test_a_page_can_move_and_be_edited_at_once(site):
    site.put("/old", html())
    site.crawl()
    site.put("/new", html(ARTICLE.replace("MUST", "MAY")))
    site.publisher.redirect("/old", "/new", 308)
    site.crawl()
    assert (list(site.states()), site.kinds()) == (["/new"], ["moved", "edited"])


def test_pages_that_come_to_share_an_address_do_not_stay_two(site):
    for path in ("/a", "/b", "/c"):
        site.put(path, html())
    site.crawl()
    site.publisher.redirect("/a", "/c", 301)
    site.publisher.redirect("/b", "/c", 302)
    site.crawl()
    site.crawl()
    assert (site.states(), site.kinds()) == ({"/a": "removed", "/b": "suspect", "/c": "fresh"}, ["moved"])


def test_a_temporary_redirect_to_the_same_text_is_nothing(site):
    site.put("/llms.txt", "- [Spec](/spec)")
    site.put("/spec", html())
    site.crawl()
    site.put("/mirror", html())
    site.publisher.redirect("/spec", "/mirror", 302)
    assert [site.crawl().ok, site.crawl().ok] == [True, True]
    assert (site.states(), site.kinds()) == ({"/spec": "fresh"}, [])


def test_an_extractor_upgrade_is_no_change_and_hides_none(site, monkeypatch):
    site.put("/same", html())
    site.put("/edited", html(ARTICLE + "<p>More.</p>"))
    site.crawl()
    before = extract.extract_with_links
    monkeypatch.setattr(extract, "EXTRACTOR_VERSION", "next")
    monkeypatch.setattr(
        extract, "extract_with_links", lambda raw, *rest: before(raw.replace(b"Step", b"Stage"), *rest)
    )
    site.put("/edited", html(ARTICLE + "<p>Less.</p>"))
    site.crawl()
    assert "Stage 1" in site.body("/same")
    [change] = site.changes()
    old, new = (
        finding.stored_text(site.store, id).body for id in (change.old_version_id, change.new_version_id)
    )
    assert old.replace("More.", "Less.") == new != old
    site.crawl()
    assert site.hits("/same")[-1].status == 304


@pytest.mark.parametrize(("module", "step"), [(extract, "extract_with_links"), (snapshots, "add_attempt")])
def test_a_validator_is_not_saved_without_its_snapshot(site, monkeypatch, module, step):
    site.put("/spec", html())
    site.crawl()
    site.put("/spec", html(ARTICLE.replace("MUST", "MAY")))
    with monkeypatch.context() as patch:
        patch.setattr(module, step, lambda *arguments: 1 / 0)
        if module is extract:
            assert site.crawl().failed == 1
        else:
            with pytest.raises(ZeroDivisionError):
                site.crawl()
    site.crawl()
    assert site.kinds() == ["edited"]


def test_pages_of_a_source_that_is_no_longer_configured_are_left_alone(site):
    site.put("/kept/a", html())
    site.put("/dropped/b", LANDING)
    site.crawl()
    site.configure(name="renamed", allow=[f"{site.url}/kept/"])
    assert site.crawl().ok
    assert len(site.hits("/dropped/b")) == 1
    assert (site.states()["/dropped/b"], site.page("/kept/a").source) == ("removed", "renamed")


def judged(store, text, at, via="crawl", url="http://127.0.0.1/page.md"):
    visit = Visit(url, "docs", via, snapshots.page(store, url))
    return finding.assess(store, visit, Fetched(url, 200, at, text.encode(), "text/markdown"))


def test_a_slow_crawl_does_not_undo_what_a_later_live_fetch_stored(store):
    history.record(store, judged(store, "The limit is one.", 1))
    slow, twin = judged(store, "The limit is two.", 2), judged(store, "The limit is three.", 4)
    newest = history.record(store, judged(store, "The limit is three.", 3, "live"))
    assert [history.record(store, found).outcome for found in (slow, twin)] == ["unchanged", "unchanged"]
    late = history.record(store, judged(store, "The limit is two.", 2, "live"))
    assert finding.stored_text(store, late.version_id).body == "The limit is two."
    assert snapshots.current(store)[0].version_id == newest.version_id


def test_real_revisions_are_edits_of_the_labelled_weight(store):
    for line in (shared("history") / "index.jsonl").read_text().splitlines():
        row = json.loads(line)
        after, before = sorted((shared("history") / row["commit"]).iterdir())
        url = f"http://127.0.0.1/{row['commit']}.md"
        history.record(store, judged(store, before.read_text(), 1, url=url))
        found = judged(store, after.read_text(), 2, url=url)
        assert (found.error, found.edit[0]) == (None, row["weight"]), row


def test_no_real_page_is_suspect_at_first_sight(store):
    pages = list(shared("corpus/x402").rglob("*.md*"))
    assert len(pages) > 50
    assert [page.name for page in pages if judged(store, page.read_text(), 1).error] == []
