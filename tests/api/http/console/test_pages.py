import re
from html import unescape

import pytest

from crawler.pages import history
from store import reviews, runs
from tests.api.http.console import scene
from tests.api.http.console.scene import HOSTILE, NEW_PROXY, PROXY, QUESTION, submit, words
from tests.rig.processes import wait_for


def text_of(desk, path):
    response = desk.client.get(f"/console{path}")
    assert response.status_code == 200
    return words(response.text)


def edit_twice(desk):
    return [desk.publish("/a.md", f"# Fees\n\nThe fee is {n} cents.", reindex=False) for n in (1, 2, 3)]


def unread(desk):
    return [entry.change.id for entry in reviews.queue(desk.store, reviews.Choice(unread=True))]


def test_every_link_leads_to_a_page_under_the_strict_policy(filled):
    seen, waiting = set(), {"/console"}
    while waiting:
        seen.add(address := waiting.pop())
        response = filled.client.get(address)
        assert response.status_code == 200, address
        if address.startswith("/console") and "/static/" not in address:
            policy = response.headers["content-security-policy"]
            assert policy.startswith("default-src 'none'") and "unsafe" not in policy and "http" not in policy
            assert response.headers["cache-control"] == "no-store"
            for link in map(unescape, re.findall(r'(?:href|src)="([/?][^"#]*)', response.text)):
                waiting |= {link if link[0] == "/" else address.partition("?")[0] + link} - seen
    assert {address for address in scene.addresses(filled) if "?" not in address} <= seen


def test_an_empty_store_shows_every_section_and_says_why_no_brief_can_pass(desk):
    for section in (
        "changes",
        "pages",
        "conflicts",
        "chains",
        "ask",
        "reports",
        "reports/now",
        "sales",
        "terms",
    ):
        assert text_of(desk, f"/{section}")
    overview = text_of(desk, "")
    assert "No brief can pass right now" in overview
    kinds = desk.client.get("/freshness").json()["briefs_can_pass"]
    assert len(kinds) == 4 and all(kind["reason"] in overview for kind in kinds)


def test_the_overview_names_what_needs_attention(filled):
    overview = text_of(filled, "")
    for expected in ("x402 can pass", "Review 8 unread", "bot challenge", "503", "not received by the buyer"):
        assert expected in overview
    assert "The price and payee changed" in overview


def test_the_queue_says_where_each_edit_is_and_how_large(filled):
    queue = text_of(filled, "/changes")
    assert "4 edits under Verification · Settlement · Example" in queue
    assert "Unread 8 Material 7 Minor 1" in queue


def test_the_console_shows_the_same_diff_as_the_json(filled):
    html = filled.client.get(f"/console/changes/{filled.material}").text
    hunks = filled.client.get(f"/changes/{filled.material}").json()["diff"]
    spans = [span for hunk in hunks for line in hunk["lines"] for span in line["spans"]]
    for tag, op, address in (("del", "removed", PROXY), ("ins", "added", NEW_PROXY)):
        marked = re.findall(f"<{tag}>(.*?)</{tag}>", html)
        assert marked == [span["text"] for span in spans if span["op"] == op] and address in marked
    assert f"/console/briefs/{filled.brief.id}" in html


def test_sales_terms_conflicts_and_reports_are_shown(filled):
    attention = text_of(filled, "/sales").partition("Need attention")[2].partition("Ledger")[0]
    assert "pending" in attention and "settled, undelivered" in attention and "Sale 1:" not in attention
    terms = filled.client.get("/console/terms").text
    assert re.findall("<mark>(.*?)</mark>", terms) == ["0.01", PROXY, "0.025", NEW_PROXY]
    conflicts = filled.client.get("/console/conflicts").text
    assert "<mark>32</mark> bytes" in conflicts and "<mark>16</mark> bytes" in conflicts
    assert "/guide/faq.md" in text_of(filled, "/reports/1")


def test_the_charts_mark_the_gap_and_the_dispute(filled):
    html = filled.client.get("/console/chains").text
    assert re.search(r'aria-label="Base fee: latest 0\.\d+ gwei; 1 gap, 1 dispute"', html)
    assert "Gas limit: latest 45,000,000 gas" in html and "USDC supply: latest no confirmed value" in html


def test_pages_are_filtered_by_state_and_address(filled):
    def listed(query):
        return re.findall(r"/(?:guide|spec)/(\w+)\.md", text_of(filled, f"/pages?{query}"))

    assert listed("")[:2] == ["faq", "wallets"]
    assert listed("state=failing") == ["faq"]
    assert listed("q=PROTO") == ["protocol"]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        (f"/changes/{10**30}", 404),
        (f"/pages/{10**30}/unreviewed", 404),
        ("/compare?old=1", 400),
        (f"/compare?old={10**30}&new=1", 404),
        ("/reports/77", 404),
        ("/briefs/nothing", 404),
        ("/bodies/%00", 404),
        ("/chains?period=1y", 400),
        ("/static/routes.py", 404),
        ("/chains/base/7", 404),
        (f"/chains/base/{10**30}", 400),
        ("/no/such/page", 404),
        ("/changes/1/review", 404),
    ],
)
def test_a_bad_address_gets_a_page_that_says_so(filled, path, status):
    response = filled.client.get(f"/console{path}")
    assert response.status_code == status and 'role="alert"' in response.text


def test_each_quote_opens_highlighted_in_its_stored_body(filled):
    answered = submit(
        filled.client, "/console", "/ask", q="In x402, which header carries the signed payment payload?"
    )
    assert "The brief passed" in answered.text
    brief = filled.client.get(answered.url.path.removeprefix("/console")).json()
    links = [unescape(link) for link in re.findall(r'href="(/console/bodies/[^"]*)#quote"', answered.text)]
    marks = [re.findall('<mark id="quote">(.*?)</mark>', filled.client.get(link).text)[0] for link in links]
    assert list(map(unescape, marks)) == [e["quote"] for claim in brief["claims"] for e in claim["evidence"]]
    misplaced = filled.client.get(re.sub(r"offset=\d+", "offset=1", links[0])).text
    assert "<mark" not in misplaced and "does not stand" in misplaced


def test_a_refused_or_failed_question_says_why(desk):
    refused = submit(desk.client, "/console/ask", "/ask", q="Will it rain?")
    assert refused.status_code == 422 and 'value="Will it rain?"' in refused.text
    assert "The brief did not pass" in submit(desk.client, "/console/ask", "/ask", q=QUESTION).text


def test_a_review_keeps_its_note_and_opens_the_next_change(desk):
    first, second, third = edit_twice(desk)
    fields = {"note": "As announced", "reviewer": "ops", "then": "next"}
    assert submit(desk.client, f"/console/changes/{third}", "/review", **fields).url.path.endswith(
        f"/{second}"
    )
    assert unread(desk) == [second, first]
    assert re.search("ops .* As announced", text_of(desk, f"/changes/{third}"))


def test_marking_all_spares_a_change_that_landed_after_the_page_was_shown(desk):
    _, second, third = edit_twice(desk)
    submit(desk.client, "/console/changes", "/changes/review", newest=second)
    assert unread(desk) == [third]
    since = desk.client.get("/console/pages/1/unreviewed").text
    assert "<del>2</del>" in since and "<ins>3</ins>" in since
    desk.publish("/other.md", "# Other\n\nUnrelated.", reindex=False)
    submit(desk.client, "/console/pages/1/unreviewed", "/changes/review", newest=third + 1)
    assert unread(desk) == [third + 1]


def test_any_two_versions_are_compared(desk):
    edit_twice(desk)
    assert "− Before:The fee is 3 cents. + After:The fee is 1 cents.".replace(" ", "") in (
        text_of(desk, "/compare?old=3&new=1").replace(" ", "")
    )


def test_only_the_suspect_version_that_was_shown_is_accepted(desk):
    desk.publish("/a.md", scene.WALLETS)
    desk.publish("/a.md", "# Gone\n\nWe withdrew this.")
    shown = desk.page("/a.md").suspect_id
    assert "It says: “Gone We withdrew this.”" in text_of(desk, "/pages/1/suspect")
    desk.publish("/a.md", scene.WALLETS)
    desk.publish("/a.md", "# Log in\n\nPlease log in to continue.")
    assert submit(desk.client, "/console/pages/1/suspect", "/accept", version=shown).status_code == 409
    held = desk.page("/a.md")
    assert held.status == "suspect"
    assert submit(desk.client, "/console/pages/1/suspect", "/accept").status_code == 200
    assert (desk.page("/a.md").status, desk.page("/a.md").version_id) == ("fresh", held.suspect_id)


def test_crawl_now_works_twice_in_one_process(desk):
    for cents in (1, 2):
        desk.publisher.put("/a.md", f"# Fees\n\nThe fee is {cents} cents. See [more](/nowhere.md).")
        assert "A crawl is running" in submit(desk.client, "/console", "/crawl").text
        wait_for(lambda: "A crawl is running" not in text_of(desk, "/crawl"), "the crawl to end")
        assert re.search(r"no failures.* 1 link skipped in docs \S+/nowhere.md", text_of(desk, "/crawl"))
    assert [change["kind"] for change in desk.client.get("/changes").json()] == ["edited", "added"]


def test_during_a_crawl_no_page_offers_another_and_a_late_click_is_explained(desk):
    action, fields = scene.form_on(desk.client, "/console", "/crawl")
    run = runs.start(desk.store, "crawl")
    assert "No new crawl was started" in desk.client.post(action, data=fields).text
    for path in ("", "/pages", "/crawl"):
        assert "Crawl now" not in text_of(desk, path) and "A crawl is running" in text_of(desk, path)
    assert runs.last(desk.store, "crawl").id == run


def test_a_removed_page_is_never_drawn_green(desk):
    *_, last = edit_twice(desk)
    history.retire_unlisted(desk.store, [])
    for path in ("pages", "pages/1", "pages/1/unreviewed", f"changes/{last + 1}"):
        assert not re.search(r'class="[^"]*good|<ins', desk.client.get(f"/console/{path}").text), path


def test_a_closing_slash_changes_nothing(desk):
    for path in ("/console", "/console/pages"):
        assert desk.client.get(f"{path}/").url.path == path


@pytest.mark.parametrize(
    ("headers", "fields"),
    [
        ({"origin": "https://other.example"}, {}),
        ({"origin": "http://127.0.0.1:9"}, {}),
        ({"origin": "null"}, {}),
        ({"sec-fetch-site": "same-site"}, {}),
        ({"sec-fetch-site": "cross-site", "origin": "http://127.0.0.1"}, {}),
        ({}, {"form_token": ""}),
        ({"sec-fetch-site": "same-origin"}, {"form_token": "é" * 64}),
    ],
)
def test_a_post_from_elsewhere_does_nothing(filled, headers, fields):
    held = filled.page("/guide/wallets.md")
    for page, action in (
        (f"/console/changes/{filled.material}", "/review"),
        ("/console/changes", "/changes/review"),
        (f"/console/pages/{held.id}/suspect", "/accept"),
        ("/console/ask", "/ask"),
        ("/console/pages", "/crawl"),
    ):
        assert submit(filled.client, page, action, headers, **fields).status_code == 403
    assert len(unread(filled)) == 8 and runs.last(filled.store, "crawl") is None
    assert filled.page("/guide/wallets.md").suspect_id == held.suspect_id


def test_text_from_pages_and_people_stays_text(desk):
    desk.publish("/a.md", f"# `{HOSTILE}`\n\nSee [this](/a) for the fee.")
    id = desk.publish("/a.md", f"# `{HOSTILE}`\n\nSee [this](/b) for the fee. `{HOSTILE}` \u202eback")
    submit(desk.client, f"/console/changes/{id}", "/review", note=HOSTILE, reviewer=HOSTILE)
    pages = [desk.client.get(f"/console/{path}") for path in (f"changes/{id}", "versions/2", "reports/now")]
    pages.append(desk.client.get("/console/pages", params={"q": f'">{HOSTILE}'}))
    pages.append(submit(desk.client, "/console/ask", "/ask", q=f'">{HOSTILE}'))
    for response in pages:
        assert "&lt;script&gt;window.hacked" in response.text, response.url
        assert "<script>" not in response.text and "<img src=x" not in response.text
        assert "\u202e" not in response.text


def test_a_huge_diff_is_cut_and_says_so(desk):
    id = desk.publish("/a.md", "\n\n".join(f"Rule {n} holds." for n in range(2100)), reindex=False)
    shown = text_of(desk, f"/changes/{id}")
    assert "first 2,000 of 2,100 lines" in shown and "Rule 1999 " in shown and "Rule 2000 " not in shown
