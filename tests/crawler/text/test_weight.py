import json

import pytest

from crawler.text.extract import extract
from crawler.text.weight import weigh
from tests.crawler.text.test_diff import ADDRESS, page
from tests.rig.places import shared


def code(text):
    return f"```\n{text}\n```"


MATERIAL = [
    ("Clients MUST retry.", "Clients SHOULD retry.", "requirement"),
    ("Clients MUST retry.", "Clients must retry.", "requirement"),
    (f"Pay {ADDRESS}.", f"Pay {ADDRESS[:-9]}000000000.", "address"),
    (f"[Token](/at/{ADDRESS})", f"[Token](/at/{ADDRESS[:-1]}0)", "address in a link"),
    ("Use eip155:8453 here.", "Use eip155:84532 here.", "network"),
    ("Send X-PAYMENT now.", "Send PAYMENT-SIGNATURE now.", "header"),
    ("Set payTo first.", "Set payto first.", "identifier"),
    ("It costs 1.50 dollars.", "It costs 150 dollars.", "number"),
    ("It costs 1,500 euros.", "It costs 1.500 euros.", "number"),
    ("The offset is -1 here.", "The offset is 1 here.", "a number changed: -1 → 1"),
    ("An id has 16-128 characters.", "An id has 16-256 characters.", "a number changed: 16-128 → 16-256"),
    ("The wait is 30s.", "The wait is 300s.", "a number changed: 30s → 300s"),
    ("It costs $5 (or 2%).", "It costs €5 (or 2.5%).", "$5 → €5, 2% → 2.5%"),
    ("Clients MUST retry.", "Clients MUST NOT retry.", "MUST → MUST NOT"),
    (code('"open": true,'), code('"open": false,'), "true → false"),
    ("Updated 1 May 2026\n\nWait 3 days.", "Updated 2 May 2026\n\nWait 4 days.", "a number changed: 3 → 4"),
    ("Expires 3 March 2026", "Expires 4 March 2026", "3 → 4"),
    ("Updated to 30 seconds", "Updated to 60 seconds", "30 → 60"),
    ("The limit was updated on 3 May.", "The limit was updated on 4 May.", "3 → 4"),
    ("You get 100 downloads a day.", "You get 200 downloads a day.", "100 → 200"),
    ("- 100 downloads", "- 200 downloads", "100 → 200"),
    ("Reads: 100", "Reads: 200", "100 → 200"),
    ("It is paid.", "<Deprecated>It is paid.</Deprecated>", "box"),
    ("It holds if a < b.", "It holds if a > b.", "wording"),
    ("It is refunded.", "It is not refunded.", "wording"),
    ("No, fees apply.", "No fees apply.", "wording"),
    ("Network: Base", "Network: base", "wording"),
    ("It is signed.", "It is signed. It is also logged.", "added"),
    ("It is signed. It is also logged.", "It is signed.", "removed"),
    ("1. Verify\n2. Settle", "1. Settle\n2. Verify", "order"),
    ("- Solana\n- Needs a payer", "- Solana\n  - Needs a payer", "structure"),
    ("## Old\n\n### Fees\n\nNone.", "## Old\n\n## Fees\n\nNone.", "structure"),
    (code("a:\n  b: 1"), code("a:\nb: 1"), "indentation"),
    (code("x = f(a)"), code("x = f(a),"), "code"),
    (code('{\n  "a": "b c"\n}'), code('{\n  "a": "b, c"\n}'), "code"),
    (code('{"a": [1,5]}'), code('{"a": [15]}'), "number"),
]
MINOR = [
    ("See [this](/a).", "See [this](https://other.example/b).", "link targets"),
    ("See this.", "See [this](/b).", "link targets"),
    ("If so it is paid", "If so, it is paid.", "punctuation"),
    ('It\'s "paid".', "It’s “paid”.", "punctuation"),
    ("It is paid. Then it is sent.", "It is paid; then it is sent.", "punctuation"),
    ("It is paid. It is sent.", "It is paid.\n\nIt is sent.", "layout"),
    ("It is paid.", "- It is paid.", "layout"),
    ("# A\n\n### Fees\n\nNone.", "# A\n\n## Fees\n\nNone.", "layout"),
    (code('{"a": 1, "b": 2}'), code('{\n    "a": 1,\n    "b": 2\n}'), "layout"),
    (
        code('HTTP/1.1 200\n\n{\n "a": 1\n "b": 2\n}'),
        code('HTTP/1.1 200\n\n{\n "a": 1,\n "b": 2\n}'),
        "example",
    ),
    ("Last updated 3 March 2026", "Last updated 14 April 2026", "date stamp"),
    ("Updated: 2026-03-03T10:00:00Z", "Updated: 2026-03-04T11:30:00Z", "date stamp"),
    ("Last modified 2 days ago by Sam · 5 min read", "Last modified yesterday by Kim · 6 min read", "stamp"),
    ("This page was last edited on Mar 3, 2026.", "This page was last edited on Dec 1, 2026.", "stamp"),
    ("Zuletzt aktualisiert am 3. März 2026", "Zuletzt aktualisiert am 4. Mai 2026", "stamp"),
    ("© 2025 Acme", "© 2025-2026 Acme", "stamp"),
    ("1201 people found this helpful", "1,202 people found this helpful", "counter"),
    ("Useful? 3 out of 4 found this helpful", "Useful? 4 out of 5 found this helpful", "counter"),
    ("Viewed 12 times today", "Viewed 13 times today", "counter"),
    ("👍 12 👎 1", "👍 14 👎 1", "counter"),
    ("- Last updated: Jan. 3, 2026", "- Last updated: Feb. 4, 2026", "stamp"),
    ("Page generated in 0.031 seconds", "Page generated in 0.045 seconds", "stamp"),
    ("1.2k views | 3 comments", "1.3k views | 4 comments", "counter"),
    (code("a()\nb()"), code("a()\n\nb()"), "layout"),
]


@pytest.mark.parametrize(
    ("expected", "old", "new", "cause"),
    [("material", *case) for case in MATERIAL] + [("minor", *case) for case in MINOR],
)
def test_an_edit_is_weighed_with_its_reason(expected, old, new, cause):
    weight, reason = weigh(page(old), page(new))
    assert weight == expected
    assert cause in reason


def test_a_minor_edit_does_not_hide_a_material_one():
    assert weigh(page("[A](/a) is due"), page("[A](/b) is not due."))[0] == "material"


def test_what_a_source_ignores_does_not_count():
    old, ignore = page("Node 7 says: wait 3 days."), [r"Node \d+"]
    assert weigh(old, page("Node 8 says: wait 3 days."), ignore) == ("minor", "only ignored text changed")
    assert weigh(old, page("Node 8 says: wait 4 days."), ignore)[0] == "material"


def test_a_new_title_alone_is_minor():
    old, new = (extract(f"<html><title>{n}</title><p>Same.".encode(), "text/html", "/") for n in "ab")
    assert weigh(old, new) == ("minor", "only the page's title changed")


def test_real_revisions_are_weighed_as_labelled():
    history = shared("history")
    rows = [json.loads(line) for line in (history / "index.jsonl").read_text().splitlines()]
    weights = {}
    for row in rows:
        files = (next((history / row["commit"]).glob(f"{side}.*")) for side in ("before", "after"))
        weights[row["commit"]] = weigh(*(extract(f.read_bytes(), "text/plain", row["path"]) for f in files))[
            0
        ]
    assert weights == {row["commit"]: row["weight"] for row in rows} != {}
