"""Each test starts from a draft that passes, and spoils one thing while still calling it confirmed."""

import hashlib

import pytest

from api.briefs.contract import conclude, judge, judge_claims
from api.briefs.model import Claim, Draft, OnchainEvidence, Question, QuoteEvidence

ARRIVED = "2026-01-01T00:00:00.500Z"
FIRST, SECOND = "The 🧾 header holds the terms.", "The terms are JSON."
GAS_ANSWER = "Base gas: the base fee is 0.005 gwei and the gas limit is 40000000 gas."


def is_official(quote):
    return quote.publisher != "blog"


def quoted(draft, text, page, publisher="docs"):
    body = f"Page {page}: é. {text} The end."
    sha256 = hashlib.sha256(body.encode()).hexdigest()
    url = f"https://{publisher}.example/{page}"
    draft.bodies[sha256], draft.documents[url] = body, page
    where = {"url": url, "publisher": publisher, "body_sha256": sha256, "offset": body.index(text)}
    return QuoteEvidence(quote=text, retrieved_at=ARRIVED, extractor="1", **where)


def spec_draft(*texts, publishers=("docs", "docs"), tier="official"):
    draft = Draft()
    for text in texts or (FIRST, SECOND):
        evidence = [quoted(draft, text, page, name) for page, name in zip("ab", publishers, strict=True)]
        draft.claims.append(Claim(text=text, status="confirmed", tier=tier, evidence=evidence))
    return draft


def gas_draft():
    claims = []
    for method, value, unit in (("baseFeePerGas", "0.005", "gwei"), ("gasLimit", "40000000", "gas")):
        block = {"chain": "base", "block": 7, "block_hash": "0x77", "block_timestamp": ARRIVED}
        evidence = [
            OnchainEvidence(method=method, value=value, unit=unit, node=node, retrieved_at=ARRIVED, **block)
            for node in ("one", "two")
        ]
        text = f"{method} is {value} {unit}."
        claims.append(Claim(text=text, status="confirmed", tier="onchain-confirmed", evidence=evidence))
    return Draft(claims)


def reasons(draft, type="x402_spec", answer=None):
    answer = answer or (draft.claims[0].text if type == "x402_spec" else GAS_ANSWER)
    return " ".join(judge(type, answer, draft, arrived_at=ARRIVED, is_official=is_official))


def with_claim(draft, index, **changes):
    draft.claims[index] = draft.claims[index].model_copy(update=changes)
    return draft


def with_evidence(draft, **changes):
    first, second = draft.claims[1].evidence
    return with_claim(draft, 1, evidence=[first, second.model_copy(update=changes)])


def concluded(draft):
    question = Question("x402?", "x402_spec")
    return conclude("id", question, FIRST, draft, arrived_at=ARRIVED, is_official=is_official)


def test_sound_drafts_pass():
    assert reasons(spec_draft()) == ""
    assert reasons(spec_draft(*(f"Fact {n}." for n in range(7)), "x" * 300)) == ""
    assert reasons(spec_draft(publishers=("docs", "blog"), tier="publisher-confirmed")) == ""
    assert reasons(gas_draft(), "base_gas") == ""
    brief = concluded(spec_draft())
    assert (brief.status, brief.answer, brief.counts.confirmed, brief.charged) == ("pass", FIRST, 2, False)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"offset": 0}, "not at its offset"),
        ({"offset": -len(SECOND + " The end.")}, "not at its offset"),
        ({"quote": "The terms are XML."}, "not at its offset"),
        ({"quote": ""}, "outside 1 to 300"),
        ({"body_sha256": "0" * 64}, "has the hash"),
        ({"retrieved_at": "2026-01-01T00:00:00.499Z"}, "before this request"),
        ({"url": "https://docs.example/a"}, "two different documents"),
        ({"url": "https://docs.example/unlisted"}, "two different documents"),
        ({"publisher": "blog"}, "official publishers"),
    ],
)
def test_a_spoilt_quote_fails(changes, reason):
    assert reason in reasons(with_evidence(spec_draft(), **changes))


@pytest.mark.parametrize(
    "changes",
    [
        {"node": "ONE"},
        {"block": 8},
        {"block_hash": "0x88"},
        {"value": "40000001"},
        {"chain": "ethereum"},
        {"method": "gasUsed"},
    ],
)
def test_nodes_that_differ_or_are_one_fail(changes):
    assert "Claim 2 is not confirmed" in reasons(with_evidence(gas_draft(), **changes), "base_gas")


def test_two_nodes_against_one_fail():
    draft = gas_draft()
    agreeing = draft.claims[1].evidence
    dissent = agreeing[0].model_copy(update={"node": "three", "value": "1"})
    assert "differ" in reasons(with_claim(draft, 1, evidence=[*agreeing, dissent]), "base_gas")


def test_the_hash_is_recomputed():
    draft = spec_draft()
    draft.bodies = {sha256: body + " More." for sha256, body in draft.bodies.items()}
    assert "has the hash" in reasons(draft)


def test_copies_are_one_document():
    draft = spec_draft()
    draft.documents = dict.fromkeys(draft.documents, "the same")
    assert "two different documents" in reasons(draft)
    draft = spec_draft()
    assert "two different" in reasons(
        with_evidence(draft, body_sha256=draft.claims[1].evidence[0].body_sha256)
    )


def test_publisher_confirmed_needs_two_publishers():
    assert "two different publishers" in reasons(spec_draft(tier="publisher-confirmed"))


def test_the_number_of_claims():
    assert "this one has 0" in reasons(Draft(), answer="Anything.")
    assert "this one has 1" in reasons(spec_draft(FIRST))
    assert "this one has 1" in reasons(spec_draft(FIRST, FIRST))
    assert "this one has 1" in reasons(with_claim(spec_draft(), 1, status="consistent"))
    assert "at most 8" in reasons(spec_draft(*(f"Fact {n}." for n in range(9))))
    assert "outside 1 to 300" in reasons(spec_draft(FIRST, "x" * 301))


def test_an_unconfirmed_claims_quote_must_stand_too():
    draft = with_claim(spec_draft(FIRST, SECOND, "A third."), 1, status="unconfirmed", tier=None)
    assert reasons(draft) == ""
    assert "not at its offset" in reasons(with_evidence(draft, offset=1))
    assert "no evidence" in reasons(with_claim(draft, 1, evidence=[]))


def test_the_answer_comes_from_the_confirmed_first_claim():
    assert "not the text of the first" in reasons(spec_draft(), answer=SECOND)
    assert "not cut from one of its quotes" in reasons(with_claim(spec_draft(), 0, text="Our own words."))
    assert "names no tier" in reasons(with_claim(spec_draft(), 0, tier=None))
    assert "first claim" in reasons(
        with_claim(spec_draft(FIRST, SECOND, "A third."), 0, status="unconfirmed")
    )
    assert "baseFeePerGas" in reasons(gas_draft(), "base_gas", GAS_ANSWER.replace("0.005", "10.005"))
    assert "does not state" in reasons(with_claim(gas_draft(), 0, text="It is 0.0051 gwei."), "base_gas")


def test_the_evidence_must_be_of_the_kind_that_was_asked_for():
    assert "on ethereum" in reasons(gas_draft(), "eth_gas")
    assert "totalSupply()" in reasons(gas_draft(), "usdc_supply")
    assert "not by nodes" in reasons(gas_draft(), "x402_spec")
    assert "on base" in reasons(spec_draft(), "base_gas")


def test_a_problem_fails_a_sound_draft_and_the_answer_is_withheld():
    draft = spec_draft()
    draft.problems.append("It answers another question.")
    brief = concluded(draft)
    assert (brief.status, brief.fail_reasons) == ("fail", draft.problems)
    assert brief.answer.startswith("Not verified")
    assert FIRST not in brief.answer


def test_a_failed_brief_shows_no_unearned_confirmation_and_no_missing_quote():
    brief = concluded(with_evidence(spec_draft(), publisher="blog"))
    assert [(c.status, c.tier) for c in brief.claims] == [("confirmed", "official"), ("unconfirmed", None)]
    assert (brief.counts.confirmed, brief.counts.unconfirmed) == (1, 1)
    assert SECOND not in concluded(with_evidence(spec_draft(), offset=0)).model_dump_json()


def test_a_holder_can_judge_the_claims_without_bodies():
    assert judge_claims("x402_spec", FIRST, spec_draft().claims) == []
    assert judge_claims("x402_spec", FIRST, with_evidence(spec_draft(), url="https://docs.example/a").claims)
