import json
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from api.briefs.routing import REASONS, SUPPORTED, route
from api.briefs.spelling import one_slip
from store.errors import SecondsourceError
from tests.rig.places import shared


def own_questions():
    """(question, its type or the reason for refusing it)"""
    for line in Path(__file__).with_name("scope_questions.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            expected = line[1:-1]
        elif line and not line.startswith("#"):
            yield line, expected


OWN = list(own_questions())


def outcome(question, type=None):
    try:
        return route(question, type).type
    except SecondsourceError as error:
        return error.details.get("reason", error.code)


def decision(question, type=None):
    return found if (found := outcome(question, type)) in SUPPORTED else "refuse"


def shared_rows(name):
    return [json.loads(line) for line in shared(f"questions/{name}").read_text().splitlines()]


def test_our_questions_are_routed_or_refused():
    wrong = [
        (q, outcome(q)) for q, label in OWN if decision(q) != (label if label in SUPPORTED else "refuse")
    ]
    assert len(OWN) > 500
    assert wrong == []


def test_a_refusal_names_its_category():
    # An unrelated question may well look like a personal one; it is refused either way.
    refused = [(q, label) for q, label in OWN if label in REASONS and label != "unrelated"]
    wrong = [(q, outcome(q)) for q, label in refused if outcome(q) != label]
    assert {label for _, label in OWN} == {*SUPPORTED, *REASONS}
    assert wrong == []


def test_the_shared_scope_set():
    rows = shared_rows("scope.jsonl")
    assert [(row["q"], outcome(row["q"])) for row in rows if decision(row["q"]) != row["expect"]] == []


def test_every_shared_specification_question_gets_through():
    assert {outcome(row["q"]) for row in shared_rows("spec.jsonl")} == {"x402_spec"}


@pytest.mark.parametrize("type", SUPPORTED)
def test_type_skips_phrase_matching_but_never_a_refusal(type):
    assert outcome("the usual, please", type) == type
    assert outcome("gas on Base and Ethereum", type) == type
    firm = [q for q, label in OWN if label in REASONS and label not in ("unrelated", "ambiguous")]
    assert [q for q in [*firm, "What is a safe dose of aspirin?"] if decision(q, type) != "refuse"] == []


def test_type_lends_x402s_vocabulary_to_a_question_that_lacks_the_name():
    assert outcome("Which header tells the buyer the price?") != "x402_spec"
    assert outcome("Which header tells the buyer the price?", "x402_spec") == "x402_spec"


def test_a_refusal_lists_what_can_be_asked_and_does_not_repeat_the_question():
    with pytest.raises(SecondsourceError) as refused:
        route("What is Zebedee's home address?")
    reply = refused.value.as_json()
    assert (refused.value.status, refused.value.exit_code, reply["charged"]) == (422, 1, False)
    assert reply["error"] == "question_type_not_supported"
    assert "Zebedee" not in json.dumps(reply)
    assert [outcome(offer["example"]) for offer in reply["supported"]] == list(SUPPORTED)


@pytest.mark.parametrize("question", [None, "", "ab", "      ", "x402 " + "a" * 496, "x402 \udcff"])
def test_a_malformed_question(question):
    assert outcome(question) == "invalid_q"


def test_the_limits_are_inclusive_and_an_empty_type_is_none():
    assert outcome("abc", "eth_gas") == "eth_gas"
    assert outcome("x402 " + "é" * 495, "") == "x402_spec"
    assert outcome("gas on Base", "BASE_GAS") == "invalid_type"


def test_one_slip():
    assert all(one_slip("supply", word) for word in ("suply", "suppply", "supplu", "uspply"))
    assert not any(one_slip("supply", word) for word in ("apply", "sup", "uspplx", "supplies"))


STEADY = settings(max_examples=300, deadline=None, database=None)
VOCABULARY = sorted({word for question, _ in OWN for word in question.split()})


@seed(402)
@STEADY
@given(st.text(max_size=520) | st.lists(st.sampled_from(VOCABULARY), max_size=60).map(" ".join))
def test_any_text_is_routed_or_refused_and_no_type_lifts_a_refusal(text):
    found = outcome(text)
    assert found in {*SUPPORTED, *REASONS, "invalid_q"}
    if found not in {*SUPPORTED, "unrelated", "ambiguous"}:
        assert outcome(text, "base_gas") == found


@pytest.mark.parametrize(
    ("case", "space", "apostrophe", "ending"),
    [
        (str.upper, "  ", "'", "?"),
        (str.lower, "\t", "’", "??"),
        (str.title, "\n", "'", "!"),
        (str.swapcase, "\N{NO-BREAK SPACE}", "’", " ."),
    ],
)
def test_case_spacing_and_punctuation_change_nothing(case, space, apostrophe, ending):
    for question, _ in OWN:
        retyped = case(question).replace(" ", space).replace("'", apostrophe) + ending
        assert outcome(retyped) == outcome(question), retyped
