import hashlib
import json
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from api.cli.main import app
from tests.api.http.console.scene import (
    GUIDE,
    HOSTILE,
    NEW_PROXY,
    PROXY,
    QUESTION,
    QUOTE,
    SPECIFICATION,
    fill_pages,
    opened,
)
from tests.rig.processes import run

ATOM = "{http://www.w3.org/2005/Atom}"


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with opened(tmp_path_factory.mktemp("filled")) as desk:
        desk.material, desk.minor, desk.brief = fill_pages(desk)
        yield desk


@pytest.fixture
def desk(tmp_path):
    with opened(tmp_path) as desk:
        yield desk


def command(desk, *arguments, **options):
    arguments = ["--config", str(desk.config), *map(str, arguments)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False, **options).stdout


def test_changes_are_listed_newest_first_and_suspect_versions_are_not_among_them(filled):
    listed = filled.client.get("/changes").json()
    assert [(c["kind"], c["weight"]) for c in listed[:3]] == [
        ("edited", weight) for weight in ("material", "minor", "material")
    ]
    assert [c["kind"] for c in listed[3:]] == ["added"] * 5
    assert json.loads(command(filled, "changes", "--json")) == listed
    assert [c["id"] for c in filled.client.get("/changes?weight=minor").json()] == [filled.minor]


def test_the_link_header_leads_through_every_change(filled):
    seen, address = [], "/changes?limit=3"
    while address:
        response = filled.client.get(address)
        seen += response.json()
        address = response.links.get("next", {}).get("url")
    assert seen == filled.client.get("/changes").json()


def test_a_change_names_the_facts_and_briefs_that_it_touched(filled):
    assert filled.brief.status == "pass"
    change = filled.client.get(f"/changes/{filled.material}").json()
    assert any("PAYMENT-RESPONSE" in fact for fact in change["facts"]["broke"])
    assert any("nonce" in fact for fact in change["facts"]["conflicted"])
    assert (filled.brief.id, QUOTE) in [(brief["id"], brief["quote"]) for brief in change["briefs"]]
    assert all("PAYMENT-SIGNATURE" not in brief["quote"] for brief in change["briefs"])
    added = [c["id"] for c in filled.client.get("/changes").json() if c["url"] == change["url"]][-1]
    assert any(
        "PAYMENT-RESPONSE" in f for f in filled.client.get(f"/changes/{added}").json()["facts"]["made"]
    )


def test_a_link_edit_touches_no_fact_and_no_brief(filled):
    change = filled.client.get(f"/changes/{filled.minor}").json()
    assert change["old"]["body_sha256"] == change["new"]["body_sha256"]
    assert change["briefs"] == [] and not any(change["facts"].values())
    assert "[-/refunds-] -> {+/guide/refunds.md+}" in command(filled, "diff", filled.minor)


def test_the_real_command_prints_the_routes_diff(filled):
    assert json.loads(run(filled.config, "diff", filled.material, "--json").stdout) == (
        filled.client.get(f"/changes/{filled.material}").json()
    )
    missing = run(filled.config, "diff", 10**30)
    assert missing.returncode == 2 and "There is no change" in missing.stderr


def test_the_terminal_marks_words_under_their_heading(filled):
    lines = command(filled, "diff", filled.material).splitlines()
    assert lines[3:7] == [
        "@@ Sample payment protocol > Verification",
        "  The facilitator checks the signature first.",
        "- It MUST accept an amount that [-meets or exceeds-] the price.",
        "+ It MUST accept an amount that {+exactly matches+} the price.",
    ]
    assert f'+     "spender": "{{+{NEW_PROXY}+}}",' in lines
    assert any(filled.brief.id in line for line in lines)


def test_in_colour_an_address_stays_whole(filled):
    shown = command(
        filled, "diff", filled.material, env={"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": None}
    )
    assert f"\x1b[7;31m{PROXY}\x1b[0m" in shown


def test_a_body_is_the_text_that_was_hashed(filled):
    sha256 = filled.client.get(f"/changes/{filled.material}").json()["old"]["body_sha256"]
    response = filled.client.get(f"/bodies/{sha256}")
    assert hashlib.sha256(response.content).hexdigest() == sha256
    assert response.headers["content-type"] == "text/plain; charset=utf-8"
    assert response.headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize(
    ("address", "status"),
    [
        (f"/changes/{10**30}", 404),
        ("/changes/-1", 404),
        ("/changes/one", 422),
        (f"/changes?before={10**30}", 422),
        ("/changes?weight=heavy", 422),
        ("/bodies/%00%E6%94%AF", 404),
    ],
)
def test_bad_addresses_are_explained(filled, address, status):
    response = filled.client.get(address)
    assert (response.status_code, set(response.json())) == (status, {"error", "message"})


def test_the_feed_has_each_change_with_its_diff(filled):
    def entries(address):
        return ElementTree.fromstring(filled.client.get(address).content).findall(f"{ATOM}entry")

    every = entries("/changes.atom")
    assert len({entry.findtext(f"{ATOM}id") for entry in every}) == 8
    assert "{+exactly matches+}" in every[0].findtext(f"{ATOM}content")
    assert every[0].find(f"{ATOM}link").get("href") == f"http://127.0.0.1/console/changes/{filled.material}"
    assert len(entries("/changes.atom?weight=minor")) == 1


def test_page_text_stays_text_in_the_feed_and_the_terminal(desk):
    desk.publish("/a.md", "# A\n\nThe fee is due at once, as it always was.")
    text = f"{HOSTILE} [red]x[/red] \x1b[2J \u202e ]]>"
    id = desk.publish("/a.md", f"# A\n\nThe fee is due at once, as it always was. `{text}`")
    content = ElementTree.fromstring(desk.client.get("/changes.atom").content).find(f".//{ATOM}content")
    assert HOSTILE in content.text and content.get("type") == "text"
    assert f"{HOSTILE} [red]x[/red] \\u001b[2J \\u202e" in command(desk, "diff", id)


def test_reviews_keep_who_said_what_and_move_the_start_of_the_next_diff(desk):
    ids = [desk.publish("/a.md", f"# Fees\n\nThe fee is {n} cents.", reindex=False) for n in (1, 2, 3, 4)]
    assert "[-1-]" in command(desk, "diff", ids[3], "--since-review")
    assert "3 still unread" in command(desk, "review", ids[1], "--note", "Expected \udcff", "--by", "ops")
    [review] = desk.client.get(f"/changes/{ids[1]}").json()["reviews"]
    assert (review["reviewer"], review["note"]) == ("ops", "Expected ?")
    assert [c["id"] for c in desk.client.get("/changes?unread=true").json()] == [ids[3], ids[2], ids[0]]
    since = command(desk, "diff", ids[3], "--since-review")
    assert "[-2-]" in since and "{+4+}" in since
    assert json.loads(command(desk, "review", "--all", "--json")) == {"count": 3, "unread": 0}
    assert "The text is the same." in command(desk, "diff", ids[3], "--since-review")
    assert "as unread; 1 still unread" in command(desk, "review", ids[1], "--undo")
    assert "by ops: Expected" in command(desk, "diff", ids[1]).partition("Reviews that were undone")[2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either"),
        ([1, "--all"], "either"),
        ([99], "no change 99"),
        ([1, "--note", "x" * 2001], "limit"),
        (["--all", "--undo"], "one change"),
        ([99, "--undo"], "no change 99"),
    ],
)
def test_a_bad_review_is_refused_and_marks_nothing(filled, arguments, cause):
    with pytest.raises(Exception, match=cause) as refused:
        command(filled, "review", *arguments)
    assert refused.value.exit_code == 2
    assert not any(change["reviewed"] for change in filled.client.get("/changes").json())


def test_a_change_that_the_fact_index_has_not_read_says_so(desk):
    desk.publish("/a.md", "# Fees\n\nThe fee is 1 cent.")
    id = desk.publish("/a.md", "# Fees\n\nThe fee is 2 cents.", reindex=False)
    assert "known after the next crawl" in command(desk, "diff", id)
    desk.publish("/b.md", "# Other\n\nNothing about that.")
    assert "known after the next crawl" not in command(desk, "diff", id)


def test_an_extractor_upgrade_does_not_show_as_an_edit(desk):
    desk.publish("/a.md", "# Fees\n\nThe fee is 1 cent. It is final.")
    desk.publish("/other.md", "# Fees\n\nText as an older extractor misread it.")
    id = desk.publish("/a.md", "# Fees\n\nThe fee is 2 cent. It is final.")
    with desk.store.write() as db:
        db.execute(
            "UPDATE versions SET extractor = '0', (body_sha256, layout_sha256) ="
            " (SELECT body_sha256, layout_sha256 FROM versions WHERE id = 2) WHERE id = 1"
        )
    [hunk] = desk.client.get(f"/changes/{id}").json()["diff"]
    assert [line["before"] for line in hunk["lines"] if line["op"] != "same"] == ["The fee is 1 cent."]


def test_a_moved_page_keeps_the_briefs_that_quoted_it_under_its_old_address(desk):
    desk.publish("/guide.md", GUIDE, reindex=False)
    desk.publish("/old.md", SPECIFICATION)
    brief = desk.ask(QUESTION)
    desk.publisher.put("/new.md", SPECIFICATION)
    moved = desk.publish("/old.md", "", status=301, headers={"Location": "/new.md"})
    assert "The text is the same." in command(desk, "diff", moved)
    # Only extended, so the quote's words are still in the body.
    extended = SPECIFICATION.replace("In the `PAYMENT-RESPONSE`", "Not so: In the `PAYMENT-RESPONSE`")
    change = desk.client.get(f"/changes/{desk.publish('/new.md', extended)}").json()
    assert [(entry["id"], entry["quote"]) for entry in change["briefs"]] == [(brief.id, QUOTE)]
