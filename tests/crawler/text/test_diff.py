import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.text.align import Budget, gaps
from crawler.text.diff import Relink, diff
from crawler.text.extract import extract

ADDRESS = "0x" + "ab12" * 10


def page(markdown):
    return extract(markdown.encode(), "text/markdown", "http://127.0.0.1/page.md")


def marked(line):
    return "".join(
        {"same": "{}", "removed": "[-{}-]", "added": "[+{}+]"}[op].format(t) for op, t in line.spans
    )


def test_one_sentence_is_marked_by_word_under_its_headings():
    template = "# Guide\n\n## Intro\n\nHello.\n\n## Fees\n\nOne. Two. The fee is {} cents. Three. Four.\n"
    [hunk] = diff(page(template.format(5)), page(template.format(7))).hunks
    assert hunk.section == ("Guide", "Fees")
    assert [marked(line) for line in hunk.lines] == ["Two.", "The fee is [-5-][+7+] cents.", "Three."]


def test_an_address_is_marked_whole():
    other = ADDRESS[:20] + "f" + ADDRESS[21:]
    [edit] = diff(page(f"Pay `{ADDRESS}`."), page(f"Pay `{other}`.")).edits
    assert marked(edit) == f"Pay [-{ADDRESS}-][+{other}+]."


def test_code_keeps_its_lines_and_indentation():
    template = "```yaml\nserver:\n  port: 80\n{}tls: true\n```"
    [hunk] = diff(page(template.format("  ")), page(template.format(""))).hunks
    assert [marked(line) for line in hunk.lines] == ["server:", "  port: 80", "[-  -]tls: true"]


def test_a_changed_link_target_is_shown_although_the_body_is_the_same():
    old, new = page("See [the list](/a) and [this](/c)."), page("See [the list](/b) and [this](/c).")
    assert old.sha256 == new.sha256
    assert [edit.links for edit in diff(old, new).edits] == [(Relink("the list", "/a", "/b"),)]


def test_a_row_is_shown_with_its_header():
    rows = "| Chain | Id |\n|---|---|\n" + "".join(f"| chain{n} | {n} |\n" for n in range(9))
    [hunk] = diff(page(rows), page(rows.replace("| 6 |", "| 66 |"))).hunks
    assert [marked(line) for line in hunk.lines] == [
        "Chain | Id",
        "chain5 | 5",
        "chain6 | [-6-][+66+]",
        "chain7 | 7",
    ]


def test_a_rewording_is_paired_past_an_insertion():
    old = page("- Alpha stays.\n- The payer signs the whole payload.\n- Omega stays.")
    new = page("- Alpha stays.\n- Brand new.\n- The payer signs the full payload.\n- Omega stays.")
    assert [edit.op for edit in diff(old, new).edits] == ["added", "changed"]


def test_a_removed_section_is_under_its_own_heading():
    [hunk] = diff(page("# A\n\nOne.\n\n## Old\n\nGone."), page("# A\n\nOne.")).hunks
    assert (hunk.section, [line.before for line in hunk.lines]) == (("A", "Old"), ["Old", "Gone."])


def test_text_without_spaces_is_marked_by_character():
    [edit] = diff(page("支払は五円です"), page("支払は七円です")).edits
    assert marked(edit) == "支払は[-五-][+七+]円です"


def test_the_same_edit_looks_the_same_on_different_pages():
    def edits(intro):
        found = diff(page(f"# {intro}\n\n{intro}. Pay 1 cent."), page(f"# {intro}\n\n{intro}. Pay 2 cents."))
        return found.edits

    assert edits("First") == edits("Second") != []


PIECES = ["One two.", "One three.", " ", "\n\n", "\n\n", "\n- ", "\n  - ", "\n# ", "\n## ", "\n```\n", "\n"]
PIECES += ["[x](/a)", "[x](/b)", "x", "\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"]
documents = st.lists(st.sampled_from(PIECES), max_size=12)


@settings(max_examples=200, deadline=None)
@given(documents, documents, documents, documents)
def test_a_diff_is_empty_only_for_one_version_and_rebuilds_both_sides(head, left, right, tail):
    old, new = page("".join(head + left[:3] + tail)), page("".join(head + right[:3] + tail))
    found = diff(old, new)
    assert bool(found.edits) == ((old.body, old.layout()) != (new.body, new.layout()))
    for line in found.edits:
        assert "".join(text for op, text in line.spans if op != "added") == line.before
        assert "".join(text for op, text in line.spans if op != "removed") == line.after


@settings(deadline=None)
@given(st.lists(st.integers(0, 6)), st.lists(st.integers(0, 6)), st.integers(0, 200))
def test_the_gaps_turn_one_sequence_into_the_other_whatever_the_budget(old, new, steps):
    rebuilt, done = [], 0
    for gone, come in gaps(old, new, Budget(steps)):
        rebuilt += old[done : gone.start] + new[come.start : come.stop]
        done = gone.stop
    assert rebuilt + old[done:] == new


@pytest.mark.parametrize("kinds", [2, 30, 10**9])
def test_the_work_of_aligning_grows_with_the_input_and_not_its_square(kinds):
    comparisons = 0

    class Counted(int):
        __hash__ = int.__hash__

        def __eq__(self, other):
            nonlocal comparisons
            comparisons += 1
            return int(self) == int(other)

    chance = random.Random(1)
    old = [Counted(chance.randrange(kinds)) for _ in range(5000)]
    new = chance.sample(old, len(old))
    assert list(gaps(old, new, Budget(50_000)))
    assert comparisons < 500_000


def test_a_small_edit_to_a_long_page_stays_exact():
    lines = [f"Rule {n} holds." for n in range(3000)]
    old = page("\n\n".join(lines))
    lines[10], lines[2900] = "Rule 10 fails.", "Rule 2900 fails."
    found = diff(old, page("\n\n".join(lines)))
    assert [edit.after for edit in found.edits] == ["Rule 10 fails.", "Rule 2900 fails."]
    assert not found.coarse


def test_past_the_work_limit_nothing_is_lost_and_the_diff_says_so(monkeypatch):
    monkeypatch.setattr("crawler.text.diff._STEPS", 10)
    old, new = (page("\n\n".join(f"Rule {n} is {word}." for n in range(20))) for word in ("on", "off"))
    found = diff(old, new)
    assert found.coarse
    assert " ".join(edit.after for edit in found.edits if edit.after) == new.body
