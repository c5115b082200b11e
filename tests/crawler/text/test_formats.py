import pytest

from crawler.text.diff import diff
from crawler.text.extract import Unreadable, extract
from crawler.text.model import Selection, Text
from crawler.text.passages import passages
from tests.rig.pdf import pdf

API = '{"paths": {"/pay": {"limit": 60, "tags": ["a", "b"], "open": true}}, "info": {"title": "Relay"}}'


def data(source, form="json"):
    return extract(source.encode(), "text/plain", f"http://h/api.{form}")


def test_key_order_and_layout_are_no_part_of_data():
    same = "# a comment\ninfo: {title: 'Relay'}\npaths:\n  /pay:\n"
    same += "    open: True\n    tags:\n    - a\n    - b\n    limit: 60"
    assert data(API) == data(same, "yaml") == extract(API.encode(), "application/schema+json", "p")
    assert data(API).title == "Relay"
    assert passages(data(API)) == []


def test_a_diff_of_data_names_the_value():
    (hunk,) = diff(data(API), data(API.replace("60", "30"))).hunks
    assert hunk.section == ("paths./pay",)
    assert [line.after for line in hunk.lines if line.op != "same"] == ["paths./pay.limit: 30"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('{"a": 1}', '{"a": "1"}'),
        ('{"a": 0.10000000000000001}', '{"a": 0.1}'),
        ('{"a": {"b": 1}}', '{"a.b": 1}'),
        ('[{"a": 1}, {"b": 2}]', '[{"a": 1, "b": 2}]'),
        ("[1, 2]", "[2, 1]"),
        ('{"a": []}', '{"a": {}}'),
    ],
)
def test_different_data_reads_differently(one, other):
    assert data(one).body != data(other).body


@pytest.mark.parametrize(
    ("source", "form", "cause"),
    [
        ('{"a":\n', "json", "JSON .line 2"),
        ("a: [\nb", "yaml", "not valid YAML"),
        ("Back soon", "yml", "keys"),
    ],
)
def test_broken_data_is_refused(source, form, cause):
    with pytest.raises(Unreadable, match=cause):
        data(source, form)


def test_a_pdf_gives_whole_sentences():
    first = [
        ("Fees", 16, 50, 0),
        "Each payment is settled once, by a relay that is chain-",
        "agnostic and <cheap>. The relay keeps 2 percent of a pay-",
        "1",
    ]
    second = [
        "ment as its fee.",
        "",
        "One token is 10",
        ("6", 7, 120, 4),
        (" units.", 10, 124, 0),
        "• No refunds",
        "2",
    ]
    assert [(p.text, p.headings) for p in passages(extract(pdf(first, second), "", "p"))] == [
        ("Each payment is settled once, by a relay that is chain-agnostic and <cheap>.", ("Fees",)),
        ("The relay keeps 2 percent of a payment as its fee.", ("Fees",)),
        ("One token is 10^6 units.", ("Fees",)),
        ("No refunds", ("Fees",)),
    ]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [(pdf([]), "no text"), (pdf(["a"], password="x"), "password"), (pdf(["a"])[:200], "damaged")],
    ids=range(3),
)
def test_an_unreadable_pdf_says_why(raw, cause):
    with pytest.raises(Unreadable, match=cause):
        extract(raw, "application/pdf", "p")


PAGE = b"""<p>This page is obsolete.</p><main><p>Intro.</p><p class=ad>Buy.</p></main>
<details><summary>Old</summary><b>5</b><b>6</b> other</details>"""


def test_selectors_choose_the_content_but_keep_its_context():
    assert extract(PAGE, "text/html", "p", Selection(drop=(".ad",))).body == "Intro."
    kept = extract(PAGE, "text/html", "p", Selection(keep=("b",)))
    assert (kept.body, kept.blocks[0].frame) == ("5 6", ("Old",))
    assert "This page is obsolete." in kept.notices
    assert Text.restore(kept.body, kept.layout()).selection == Selection(keep=("b",))


@pytest.mark.parametrize(
    ("selector", "cause"), [("#gone", "nothing in it matches #gone"), ("p[", "not a CSS")]
)
def test_a_selector_that_keeps_nothing_is_a_failure(selector, cause):
    with pytest.raises(Unreadable, match=cause):
        extract(PAGE, "text/html", "p", Selection(keep=(selector,)))
