"""Reviews: what the next diff covers, that nothing typed is lost, and undoing one."""

import re
from html import unescape

import pytest
from fastapi.testclient import TestClient

from api.http.app import create_app
from api.service.changes import reviewing
from store import reviews
from tests.api.http.console.scene import form_on, submit, words


@pytest.fixture
def ids(desk):
    """A page's first sighting, and two edits."""
    return [desk.publish("/a.md", f"# Fees\n\nThe fee is {n} cents.", reindex=False) for n in (1, 2, 3)]


def notes(desk, id):
    return [review.note for review in reviews.of_change(desk.store, id)]


def unread(desk):
    return [change["id"] for change in desk.client.get("/changes?unread=true").json()]


def since_review(desk):
    return re.findall(r"<(?:del|ins)>(\d)<", desk.client.get("/console/pages/1/unreviewed").text)


@pytest.mark.parametrize(
    ("reviewed", "shown"),
    [([2], ["1", "3"]), ([0, 2], ["1", "3"]), ([0, 1], ["2", "3"]), ([1], ["2", "3"]), ([2, 1], [])],
)
def test_the_diff_since_the_last_review_covers_every_unread_edit(desk, ids, reviewed, shown):
    for at in reviewed:
        reviewing.review(desk.store, ids[at], "", "")
    assert since_review(desk) == shown


def test_edits_that_cancel_out_are_not_passed_off_as_nothing(desk, ids):
    desk.publish("/a.md", "# Fees\n\nThe fee is 1 cents.", reindex=False)
    assert "it changed in between" in desk.client.get("/console/pages/1/unreviewed").text


def test_a_form_from_before_a_restart_is_taken(desk, ids):
    action, fields = form_on(desk.client, f"/console/changes/{ids[1]}", "/review")
    with TestClient(create_app(desk.settings), base_url="http://127.0.0.1") as restarted:
        assert restarted.post(action, data=fields | {"note": "Seen"}).status_code == 200
    assert notes(desk, ids[1]) == ["Seen"]


@pytest.mark.parametrize("page", ["/console/changes", "/console/pages/1/unreviewed"])
def test_a_second_operators_note_is_kept_once(desk, ids, page):
    reviewing.review(desk.store, ids[0], "early", "Long ago")
    action, fields = form_on(desk.client, page, "/changes/review")
    reviewing.review(desk.store, ids[2], "first", "Mine")
    for _ in range(2):
        desk.client.post(action, data=fields | {"note": "Also mine", "reviewer": "second"})
    assert [notes(desk, id) for id in ids] == [["Long ago"], ["Also mine"], ["Mine", "Also mine"]]


@pytest.mark.parametrize("line_break", ["\r\n", "\r", "\n"])
def test_a_line_break_is_one_character(desk, ids, line_break):
    lines = ["x" * 19] * 100
    submit(desk.client, f"/console/changes/{ids[1]}", "/review", note=line_break.join(lines))
    assert notes(desk, ids[1]) == ["\n".join(lines)]


@pytest.mark.parametrize(
    ("wrong", "cause"), [({"form_token": "old"}, "out of date"), ({"reviewer": "x" * 81}, "limit is 80")]
)
def test_a_refused_review_comes_back_as_it_was_typed(desk, ids, wrong, cause):
    refused = submit(desk.client, "/console/changes", "/changes/review", note="One\r\n<two>", **wrong).text
    assert cause in refused and unread(desk) == ids[::-1]
    assert unescape(re.search(r"<textarea[^>]*>(.*)</textarea>", refused, re.S)[1]) == "One\n<two>"
    assert f'name="newest" value="{ids[2]}"' in refused


def test_another_sites_words_are_never_offered_for_sending(desk, ids):
    headers = {"sec-fetch-site": "cross-site"}
    refused = submit(desk.client, "/console/changes", "/changes/review", headers, note="Planted")
    assert refused.status_code == 403 and "Planted" not in refused.text


def test_an_undone_review_keeps_its_note(desk, ids):
    for id in ids:
        reviewing.review(desk.store, id, "ops", f"Note {id}")
    shown = words(submit(desk.client, f"/console/changes/{ids[2]}", "/undo").text)
    assert re.search(f"undone Note {ids[2]}.*Mark reviewed", shown)
    assert unread(desk) == [ids[2]] and since_review(desk) == ["2", "3"]


def test_marking_all_is_undone_in_one_step(desk, ids):
    reviewing.review(desk.store, ids[1], "ops", "")
    assert "operator reviewed 2 changes" in submit(desk.client, "/console/changes", "/changes/review").text
    submit(desk.client, "/console/changes", "/changes/undo")
    assert unread(desk) == [ids[2], ids[0]]


def test_a_row_of_the_queue_says_which_facts_its_change_broke(filled):
    html = filled.client.get("/console/changes?show=all").text
    material, minor = (
        words(re.search(rf'href="/console/changes/{id}".*?</a>', html, re.S)[0])
        for id in (filled.material, filled.minor)
    )
    assert "PAYMENT-RESPONSE" in material.partition("Broke:")[2]
    assert "Broke" not in minor
