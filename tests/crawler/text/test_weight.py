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
    ("The offset is -1 here.", "The offset is 1 here.", "wording"),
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
