"""Which change gets the blame for a fact."""

import sqlite3
from importlib.resources import files

import pytest

from api.service.changes import reading
from store import changes, facts
from tests.api.http.console.scene import GUIDE, QUESTION, SPECIFICATION, opened

SPEC, NONCE = "/spec/protocol.md", "The nonce field is 32 bytes long."
WITHOUT = SPECIFICATION.replace("The `nonce` field is 32 bytes long.\n", "")


@pytest.fixture
def desk(tmp_path):
    with opened(tmp_path) as desk:
        desk.publish("/guide/paying.md", GUIDE, reindex=False)
        desk.publish(SPEC, SPECIFICATION)
        yield desk


def effects(desk, *ids):
    return [reading.detail(desk.store, id).facts.model_dump(exclude_defaults=True) for id in ids]


def test_each_swing_of_a_page_keeps_its_own_effect(desk):
    ids = [desk.publish(SPEC, text) for text in (WITHOUT, SPECIFICATION)]
    desk.publish("/guide/paying.md", GUIDE.replace("The `nonce` field is 32 bytes long.\n", ""))
    ids.append(desk.publish(SPEC, WITHOUT, reindex=False))
    assert effects(desk, *ids) == [{"broke": [NONCE]}, {"made": [NONCE]}, {"pending": True}]
    desk.publish("/guide/paying.md", GUIDE.replace("The `nonce` field is 32 bytes long.\n", ""))
    assert effects(desk, *ids) == [{"broke": [NONCE]}, {"made": [NONCE]}, {}]
    assert facts.events(
        desk.store, desk.publisher.url + SPEC, reading.detail(desk.store, ids[1]).new.body_sha256
    ) == [("made", NONCE)]


def test_a_swing_is_not_blamed_for_a_brief_that_came_after_it(desk):
    renamed = SPECIFICATION.replace("PAYMENT-RESPONSE", "PAYMENT-RECEIPT")
    early = desk.publish(SPEC, renamed, reindex=False)
    desk.publish(SPEC, SPECIFICATION)
    brief = desk.ask(QUESTION)
    late = desk.publish(SPEC, renamed, reindex=False)
    assert [{b.id for b in reading.detail(desk.store, id).briefs} for id in (early, late)] == [
        set(),
        {brief.id},
    ]


def test_of_changes_that_are_indexed_together_the_one_that_took_the_quote_is_blamed(desk):
    culprit = desk.publish(SPEC, WITHOUT, reindex=False)
    later = desk.publish(SPEC, WITHOUT.replace("10000", "20000"), reindex=False)
    other = desk.publish("/guide/paying.md", GUIDE.replace("almanac", "atlas"))
    assert effects(desk, culprit, later, other) == [{"broke": [NONCE], "overtaken": True}, {}, {}]


def test_a_version_that_the_index_never_read_gets_no_all_clear(desk):
    brief_lived = desk.publish(SPEC, WITHOUT, reindex=False)
    desk.publish(SPEC, SPECIFICATION)
    page = desk.client.get(f"/console/changes/{brief_lived}").text
    assert "changed again" in page and "No confirmed fact" not in page


def test_events_kept_by_body_move_to_the_last_change_that_the_index_read():
    db = sqlite3.connect(":memory:")
    scripts = {entry.name[:3]: entry.read_text() for entry in (files("store") / "schema").glob("*.sql")}
    db.executescript("".join(scripts[f"00{n}"] for n in range(1, 9)))
    for id, body in enumerate("ABABA", 1):
        db.execute("INSERT INTO versions VALUES (?, 1, 'u', 0, ?, '', '', '', '', NULL)", [id, body])
        db.execute("INSERT INTO changes VALUES (?, 1, 'u', 'edited', 'minor', '', NULL, ?, 0)", [id, id])
    db.execute("INSERT INTO fact_pages VALUES ('u', 4, 'B', '')")
    db.execute("INSERT INTO fact_events VALUES ('u', 'A', 'made', 'x'), ('u', 'B', 'broke', 'x')")
    db.executescript(scripts["013"])
    assert db.execute("SELECT * FROM fact_events").fetchall() == [
        changes.Event(3, "made", "x"),
        changes.Event(4, "broke", "x"),
    ]
    assert db.execute("SELECT * FROM indexed_changes").fetchall() == [(1, 1), (2, 1), (3, 0), (4, 0)]
