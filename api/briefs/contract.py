"""The contract brief-verified/1 as pure functions. `judge` alone decides whether a brief passes.

It believes no claim's `status`: the evidence of each one marked confirmed must have the form that its tier
needs. Whether two quotes state one fact takes their pages, and is for `crawler.facts` to judge.
"""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

from api.briefs.model import Brief, Claim, Counts, Draft, OnchainEvidence, Question, QuoteEvidence
from store.clock import parse_iso

MIN_CONFIRMED = 2
MAX_CLAIMS = 8
MAX_QUOTE = 300

IsOfficial = Callable[[QuoteEvidence], bool]

# The chain, method and unit of each value that an on-chain brief must confirm.
_READINGS = {
    "base_gas": (("base", "baseFeePerGas", "gwei"), ("base", "gasLimit", "gas")),
    "eth_gas": (("ethereum", "baseFeePerGas", "gwei"), ("ethereum", "gasLimit", "gas")),
    "usdc_supply": (("ethereum", "totalSupply()", "USDC"), ("base", "totalSupply()", "USDC")),
}
_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)*")


def judge(
    question_type: str, answer: str, draft: Draft, *, arrived_at: str, is_official: IsOfficial
) -> list[str]:
    """Why the brief fails; nothing if it passes. `arrived_at` is when its request arrived."""
    reasons = list(draft.problems)
    for claim in draft.claims:
        reasons += _unfetched(claim, draft.bodies, arrived_at)
    reasons += judge_claims(question_type, answer, draft.claims, draft.documents, is_official)
    return list(dict.fromkeys(reasons))


def judge_claims(
    question_type: str,
    answer: str,
    claims: Sequence[Claim],
    documents: Mapping[str, str] | None = None,
    is_official: IsOfficial | None = None,
) -> list[str]:
    """The part of `judge` that needs no bodies, so that the holder of a brief can run it.

    Without `documents`, each URL is a document; without `is_official`, any publisher may be official.
    """
    reasons, confirmed = [], []
    for number, claim in enumerate(claims, 1):
        if any(not 0 < len(quote.quote) <= MAX_QUOTE for quote in _quotes(claim)):
            reasons.append(f"Claim {number} has a quote outside 1 to {MAX_QUOTE} characters.")
        if claim.status == "confirmed":
            if lack := lacks(claim, documents, is_official):
                reasons.append(f"Claim {number} is not confirmed: {lack}.")
            else:
                confirmed.append(claim)
    distinct = len({claim.text.casefold() for claim in confirmed})
    if distinct < MIN_CONFIRMED:
        return [*reasons, f"A brief needs {MIN_CONFIRMED} confirmed claims, and this one has {distinct}."]
    if len(claims) > MAX_CLAIMS:
        reasons.append(f"A brief holds at most {MAX_CLAIMS} claims, and this one has {len(claims)}.")
    if not all(claim.evidence for claim in claims):
        reasons.append("A claim carries no evidence.")
    if confirmed[0] is not claims[0]:
        reasons.append("The first claim, which gives the answer, is not confirmed.")
    elif question_type in _READINGS:
        reasons += _unanswered(_READINGS[question_type], answer, confirmed)
    elif not all(_quotes(claim) for claim in confirmed):
        reasons.append("A claim about x402 is confirmed by quotes, not by nodes.")
    elif answer != claims[0].text:
        reasons.append("The answer is not the text of the first claim.")
    return reasons


def lacks(claim: Claim, documents: Mapping[str, str] | None, is_official: IsOfficial | None) -> str | None:
    """What the claim's evidence lacks to earn its tier under clause 3, if anything."""
    if claim.tier is None:
        return "it names no tier"
    if claim.tier == "onchain-confirmed":
        return _nodes_lack(claim)
    quotes = _quotes(claim)
    if len(quotes) != len(claim.evidence) or not is_cut(claim.text, quotes):
        return "its text is not cut from one of its quotes"
    pairs = [(a, b) for a, b in combinations(quotes, 2) if _two_documents(a, b, documents)]
    if not pairs:
        return "it is not quoted from two different documents"
    if claim.tier == "official":
        if is_official and not any(is_official(a) and is_official(b) for a, b in pairs):
            return "it is not quoted from two documents of official publishers"
    elif not any(a.publisher.casefold() != b.publisher.casefold() for a, b in pairs):
        return "it is not quoted from two different publishers"
    return None


def conclude(
    id: str, question: Question, answer: str, draft: Draft, *, arrived_at: str, is_official: IsOfficial
) -> Brief:
    """The only place where a Brief is made. A failed one shows nothing as surer than it is."""
    reasons = judge(question.type, answer, draft, arrived_at=arrived_at, is_official=is_official)
    claims = draft.claims
    if reasons:
        answer = "Not verified: no confirmed answer to this question."
        claims = [
            _as_earned(claim, draft.documents, is_official)
            for claim in claims[:MAX_CLAIMS]
            if not _unfetched(claim, draft.bodies, arrived_at)
            and all(len(quote.quote) <= MAX_QUOTE for quote in _quotes(claim))
        ]
    return Brief(
        id=id,
        question=question.text,
        type=question.type,
        answer=answer,
        status="fail" if reasons else "pass",
        fail_reasons=reasons,
        claims=claims,
        counts=count(claims),
        charged=False,
        created_at=arrived_at,
        models=draft.models,
        notice=draft.notice,
        suggestions=(draft.suggestions or None) if reasons else None,
    )


def count(claims: Sequence[Claim]) -> Counts:
    statuses = [claim.status for claim in claims]
    return Counts(
        claims=len(claims),
        confirmed=statuses.count("confirmed"),
        consistent=statuses.count("consistent"),
        unconfirmed=statuses.count("unconfirmed"),
    )


def stands_in(quote: QuoteEvidence, body: str) -> bool:
    return quote.offset >= 0 and body[quote.offset : quote.offset + len(quote.quote)] == quote.quote


def _quotes(claim: Claim) -> list[QuoteEvidence]:
    return [evidence for evidence in claim.evidence if evidence.kind == "quote"]


def is_cut(text: str, quotes: Sequence[QuoteEvidence]) -> bool:
    from crawler.reading import _cuts  # on-chain briefs need none of its imports

    return any(text == quote.quote or _cuts.is_from(text, quote.quote) for quote in quotes)


def _unfetched(claim: Claim, bodies: Mapping[str, str], arrived_at: str) -> list[str]:
    """Clause 5: every quote, confirmed or not, stands in its page as fetched for this brief."""
    reasons = []
    for quote in _quotes(claim):
        body = bodies.get(quote.body_sha256)
        if body is None or hashlib.sha256(body.encode()).hexdigest() != quote.body_sha256:
            reasons.append(f"No text fetched from {quote.url} has the hash that its quote names.")
        elif not stands_in(quote, body):
            reasons.append(f"A quote is not at its offset in the text of {quote.url}.")
        elif parse_iso(quote.retrieved_at) < parse_iso(arrived_at):
            reasons.append(f"{quote.url} was fetched before this request arrived.")
    return reasons


def _two_documents(a: QuoteEvidence, b: QuoteEvidence, documents: Mapping[str, str] | None) -> bool:
    if a.url == b.url or a.body_sha256 == b.body_sha256:
        return False
    # A page whose document is unknown could be a copy of the other.
    return documents is None or (
        a.url in documents and b.url in documents and documents[a.url] != documents[b.url]
    )


def _nodes_lack(claim: Claim) -> str | None:
    replies = [evidence for evidence in claim.evidence if evidence.kind == "onchain"]
    if len(replies) != len(claim.evidence) or len({reply.node.casefold() for reply in replies}) < 2:
        return "it was not read from two different nodes"
    if len({_reading(reply) for reply in replies}) > 1:
        return "its nodes differ on the block or the value"
    if not _states(claim.text, replies[0].value):
        return "its text does not state the value that was read"
    return None


def _reading(reply: OnchainEvidence) -> tuple[object, ...]:
    return reply.chain, reply.block, reply.block_hash, reply.method, reply.contract, reply.value, reply.unit


def _unanswered(wanted: Sequence[tuple[str, str, str]], answer: str, confirmed: Sequence[Claim]) -> list[str]:
    firsts = [claim.evidence[0] for claim in confirmed]
    values: dict[tuple[str, str, str], str]
    values = {(e.chain, e.method, e.unit): e.value for e in firsts if e.kind == "onchain"}
    return [
        f"The answer does not state a confirmed {method} on {chain}."
        for chain, method, unit in wanted
        if (chain, method, unit) not in values or not _states(answer, values[chain, method, unit])
    ]


def _states(text: str, value: str) -> bool:
    return value in _NUMBER.findall(text)


def _as_earned(claim: Claim, documents: Mapping[str, str], is_official: IsOfficial) -> Claim:
    if claim.status == "confirmed" and (lack := lacks(claim, documents, is_official)):
        note = f"{lack.capitalize()}."
        return claim.model_copy(update={"status": "unconfirmed", "tier": None, "note": note})
    return claim
