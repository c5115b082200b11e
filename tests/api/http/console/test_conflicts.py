import re
from html import unescape

import pytest

from api.http.console._conflicts import Quote, sides
from tests.api.http.console.scene import GUIDE, SPECIFICATION, submit, words


@pytest.mark.parametrize(
    ("quotes", "expected"),
    [
        (["The client MUST retry.", "The client MUST NOT retry."], [("MUST", 1), ("MUST NOT", 1)]),
        (
            ["A payer MAY sign twice.", "A payer SHOULD sign twice.", "Payers can sign twice."],
            [("MAY", 2), ("SHOULD", 1)],
        ),
        (["It is signed.", "It is not signed."], [("", 1), ("not", 1)]),
        (["It waits 30 seconds.", "It waits 30 minutes."], [("seconds", 1), ("minutes", 1)]),
        (["The cap is 1,000 bytes.", "Cap | 1000 bytes", "The cap is 64 bytes."], [("1,000", 2), ("64", 1)]),
        (
            [
                "Aptos | aptos:main",
                "Aptos | aptos:1 | 6 decimals",
                "Aptos is aptos:1, and its testnet is aptos:2.",
                "Aptos has the identifier aptos:1.",
                "aptos:1 - Aptos",
            ],
            [("aptos:1", 4), ("aptos:main", 1)],
        ),
    ],
)
def test_quotes_that_agree_are_one_side_and_what_is_at_issue_is_marked(quotes, expected):
    found = sides([Quote(text, "", "", True) for text in quotes])
    assert [(side.says, len(side.quotes)) for side in found] == expected
    assert all("".join(run for run, _ in runs) == quote.text for side in found for quote, runs in side.quotes)


@pytest.fixture
def disputed(desk):
    desk.publish("/guide.md", GUIDE, reindex=False)
    desk.publish("/spec.md", SPECIFICATION.replace("32 bytes", "16 bytes"))
    return desk


def test_a_brief_that_fails_on_a_conflict_links_to_its_card(disputed):
    failed = submit(disputed.client, "/console/ask", "/ask", q="In x402, how long is the nonce field?").text
    [anchor] = re.findall(r'href="/console/conflicts#([\w-]+)"', failed)
    card = disputed.client.get("/console/conflicts").text.partition(f'id="{anchor}"')[2]
    assert "<h2>The nonce field is … bytes long.</h2>" in card


def test_a_mended_conflict_says_so_before_the_next_crawl_and_its_links_work(disputed):
    assert "Documents disagree" in disputed.client.get("/console").text
    disputed.publish("/spec.md", SPECIFICATION, reindex=False)
    html = disputed.client.get("/console/conflicts").text
    assert "edited since" in html and f"No longer on {disputed.publisher.url}/spec.md" in words(html)
    opened = [
        disputed.client.get(unescape(link)).text for link in re.findall(r'"(/console/bodies/.*?)"', html)
    ]
    assert sorted(re.search(r'id="quote">[^<]*?(\d+)', page)[1] for page in opened) == ["16", "32"]
    assert "Documents disagree" not in disputed.client.get("/console").text
