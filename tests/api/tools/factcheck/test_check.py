"""The rules, on two model-labelled sets and on generated sentences."""

import json

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from api.tools.factcheck._judge import Judge
from api.tools.factcheck.check import check
from api.tools.factcheck.loading import inline
from store.errors import SecondsourceError
from tests.rig.places import ROOT

SETS = ["factcheck.jsonl", "factcheck-domains.jsonl"]
seeded = settings(max_examples=80, deadline=None, database=None)


def checked(text, *sources, required=()):
    return check(text, [inline(str(id), source) for id, source in enumerate(sources, 1)], required)


def reasons(findings):
    return [issue.reason for issue in findings.issues]


def labelled(name, models):
    for case in map(json.loads, (ROOT / "tests/data" / name).read_text("utf-8").splitlines()):
        sources = [inline(source["id"], source["text"]) for source in case["sources"]]
        yield case, check(case["text"], sources, judge=Judge(models))


@pytest.mark.parametrize("name", SETS)
def test_without_models_no_faulty_text_passes_and_the_findings_say_what_to_run(name):
    for case, findings in labelled(name, None):
        assert not (case["expect"] and findings.passed), case["id"]
        assert "secondsource models" in findings.notice


@pytest.mark.parametrize("name", SETS)
def test_no_faulty_text_passes_and_95_percent_get_the_right_result(name, models):
    cases = list(labelled(name, models))
    slipped, wrong = [], []
    for case, findings in cases:
        types = {issue.issue_type for issue in findings.issues}
        if case["expect"] and findings.passed:
            slipped.append(case["id"])
        if not (types & set(case["expect"]) if case["expect"] else findings.passed):
            wrong.append(case["id"])
    assert slipped == []
    assert len(wrong) <= 0.05 * len(cases), wrong


def test_a_finding_gives_the_passage_and_where_it_stands():
    source = "# Ferry\n\n## Fares\n\nChildren ride free. A ticket costs €12."
    findings = checked("Children ride free [1].  A ticket costs €21 [1].", source)
    [verified], [issue] = findings.verified_claims, findings.issues
    assert (verified.claim_text, verified.status) == ("Children ride free [1].", "VERIFIED")
    assert (issue.claim_text, issue.issue_type) == ("A ticket costs €21 [1].", "ERROR")
    assert (issue.expected_from_source, issue.found_in_output) == ("A ticket costs €12.", "€21")
    [citation] = issue.source_citations
    assert (citation.source, citation.section) == ("1", "Ferry > Fares")
    assert inline("1", source).text.body[citation.offset :] == citation.passage
    assert findings.summary_takeaway == "Fails fact-check due to material issues: 1 issue."


def test_a_conflict_cites_both_sides_however_many_passages_agree():
    findings = checked("The fee is $5 [1].", "The fee is $5.", "The fee is $5. " * 30 + "The fee is $6.")
    [issue] = findings.issues
    assert [citation.passage for citation in issue.source_citations] == ["The fee is $5.", "The fee is $6."]
    assert findings.verified_claims == []


@pytest.mark.parametrize(
    ("later", "expected"),
    [("The fee was later raised to $7.", ["conflict_not_flagged"]), ("The fee was raised by $2.", [])],
)
def test_an_amendment_conflicts_but_the_size_of_a_change_does_not(later, expected):
    assert reasons(checked("The fee is $5 [1].", f"The fee is $5. {later}")) == expected


def test_required_facts_are_missing_or_not_disclosed_and_do_not_fail_the_text():
    source = "The fee is $5. The deposit is $50."
    findings = checked("The fee is $5 [1].", source, required=["the fee", "deposit", "notice period"])
    gaps = [(gap.fact, gap.status) for gap in findings.coverage_gaps]
    assert gaps == [("deposit", "MISSING"), ("notice period", "NOT DISCLOSED")]
    assert findings.summary_takeaway == "Passes fact-check with no material issues."


def test_silence_is_a_gap_and_never_evidence():
    asserted = checked("The lease has no break clause [1].", "The lease runs for 3 years.")
    assert reasons(asserted) == ["absence_not_stated"]
    assert [gap.status for gap in asserted.coverage_gaps] == ["NOT DISCLOSED"]
    admitted = checked("The deposit is not disclosed.", "The lease runs for 3 years.")
    assert (admitted.passed, admitted.verified_claims, len(admitted.coverage_gaps)) == (True, [], 1)
    assert reasons(checked("The deposit is not disclosed.", "The deposit is $50.")) == ["may_be_disclosed"]


@pytest.mark.parametrize(
    "hidden",
    [
        "<del>The fee is $9.</del>",
        "<!-- The fee is $9. -->",
        "```\nThe fee is $9.\n```",
        "| Fee | $9 |",
        "## Fee $9",
    ],
)
def test_markup_hides_nothing_in_the_text_under_check(hidden):
    assert not checked(f"The fee is $5 [1].\n\n{hidden}", "The fee is $5.").passed


def test_a_short_title_is_no_claim():
    assert checked("# Fees\n\nKey facts:\n- The fee is $5 [1]", "The fee is $5.").passed


def test_a_total_with_a_name_needs_a_source_for_that_name():
    parts = "The loan was $5. The overdraft was $3."
    text = "Total debt was $8, comprising the loan of $5 [1] and the overdraft of $3 [1]."
    assert reasons(checked(text, parts))[-1:] == ["value_not_stated"]
    assert checked(text, f"{parts} Total debt was $8.").passed
    assert reasons(checked(text.replace("$8", "$9"), f"{parts} Total debt was $9.")) == ["total_differs"]


PARTS = {
    "subject": ["Aldane Works", "Aldane Mills", "The harbour board", "The tenant"],
    "verb": ["must send", "may send", "must not send", "sends", "sent", "never sent"],
    "bound": ["", "up to ", "at least ", "about "],
    "number": ["12", "1.2", "120", "12 thousand", "12-15"],
    "unit": ["kg", "g", "tonnes", "litres"],
    "object": ["to the depot", "from the depot", "to the mill"],
    "condition": [
        " if the road is open",
        " unless the road is open",
        " before 3 May 2027",
        " after 3 May 2027",
        "",
    ],
}
choices = st.fixed_dictionaries({name: st.sampled_from(options) for name, options in PARTS.items()})


def sentence(parts):
    return "{subject} {verb} {bound}{number} {unit} of salt {object}{condition}".format(**parts)


@seed(7)
@seeded
@given(choices, st.sampled_from(sorted(PARTS)))
def test_a_sentence_passes_as_written_and_with_no_part_changed(parts, changed):
    source = f"Salt is cheap. {sentence(parts)}."
    assert checked(f"{sentence(parts)} [1].", source).passed
    for other in PARTS[changed]:
        if other != parts[changed]:
            assert not checked(f"{sentence(parts | {changed: other})} [1].", source).passed


@seed(7)
@seeded
@given(choices, choices, st.sets(st.sampled_from(sorted(PARTS))))
def test_no_sentence_stitched_from_two_passes(one, other, taken):
    stitched = one | {name: other[name] for name in taken}
    findings = checked(f"{sentence(stitched)} [1].", f"{sentence(one)}. {sentence(other)}.")
    assert stitched in (one, other) or not findings.passed


PIECES = [
    *(
        "[1]",
        "[2]",
        "[1, 2]",
        "[",
        "]",
        "(",
        ")",
        ".",
        ",",
        ";",
        ":",
        "|",
        "\n",
        "\n\n- ",
        "# ",
        "-",
        "?",
        '"',
        "’",
    ),
    *(
        "The sources conflict:",
        "or",
        "and",
        "total",
        "comprising",
        "is",
        "was",
        "not",
        "by",
        "of",
        "on",
        "which",
    ),
    *(
        "It",
        "fee",
        "sold",
        "Acme",
        '("Acme")',
        "not disclosed",
        "in thousands of euros",
        "because",
        "a",
        "the",
    ),
    *(
        "5",
        "$5m",
        "0.0",
        "9" * 50,
        "2 per day",
        "$5 bar",
        "3 May 2020",
        "May",
        "2020",
        "1/2/2020",
        "İ",
        "²",
        "ſix",
    ),
]
noise = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=14).map(" ".join)


@seed(7)
@settings(seeded, max_examples=200)
@given(noise, noise, noise)
def test_any_input_gets_findings_that_quote_their_sources_or_a_named_error(text, one, other):
    try:
        findings = checked(f"{text} [1]. {one} [1][2]", one, other, required=[text])
    except SecondsourceError as error:
        assert error.code in ("invalid_input", "unreadable_source")
        return
    bodies = {"1": inline("1", one).text.body, "2": inline("2", other).text.body}
    for finding in (*findings.verified_claims, *findings.issues, *findings.coverage_gaps):
        for citation in finding.source_citations:
            assert bodies[citation.source].startswith(citation.passage or "", citation.offset or 0)
    assert findings.passed == findings.summary_takeaway.startswith("Passes") == (not findings.issues)
