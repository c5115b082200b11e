"""What a brief can be held to without asking anyone: the contract, and its own dates and words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from api.briefs import contract, routing, spelling, subjects
from api.briefs.findings import IssueType
from api.briefs.model import Brief, OnchainEvidence, QuoteEvidence
from api.briefs.onchain import onchain_answer
from crawler.chain.networks import NETWORKS
from crawler.pages.settings import Source, source_of
from store.clock import iso, parse_iso
from store.errors import SecondsourceError

CLOCK_SKEW = 300  # seconds by which two machines' clocks may differ
LONGEST_MAKING = 3600  # seconds from a request to its last fetch


class Fault(NamedTuple):
    issue_type: IssueType
    reason: str
    expected: str
    found: str


def brief_faults(brief: Brief, sources: Sequence[Source], now: float) -> Iterator[Fault]:
    def is_official(quote: QuoteEvidence) -> bool:
        source = source_of(quote.url, sources)
        # A publisher that the buyer does not know is reported once, with its quote.
        return source is None or source.official

    if brief.status != "pass" or brief.fail_reasons:
        yield Fault(
            "UNSUPPORTED",
            "brief_failed",
            "A brief that passed.",
            " ".join([brief.status, *brief.fail_reasons]),
        )
    for reason in contract.judge_claims(brief.type, brief.answer, brief.claims, is_official=is_official):
        yield Fault("ERROR", "contract_broken", "A brief that meets brief-verified/1.", reason)
    if brief.counts != (counts := contract.count(brief.claims)):
        yield Fault("ERROR", "counts_differ", str(counts), str(brief.counts))
    if not _between(brief.created_at, 0, now + CLOCK_SKEW):
        yield Fault("ERROR", "time_impossible", "A time in the past, as created_at.", brief.created_at)
    yield from _question_faults(brief)
    if brief.type != "x402_spec" and brief.status == "pass":
        yield from _answer_faults(brief)


def _question_faults(brief: Brief) -> Iterator[Fault]:
    try:
        routing.route(brief.question, brief.type)
    except SecondsourceError as error:
        # Earlier releases sold the current reading for wordings that today's grammar does not know.
        unknown_wording = error.details.get("reason") == "not_current_value"
        if not unknown_wording or subjects.asks_the_past(spelling.plain(brief.question)):
            yield Fault("ERROR", "question_out_of_scope", error.message, brief.question)
        return
    try:
        asked = routing.route(brief.question).type
    except SecondsourceError:
        return  # its buyer must have named the type
    if asked != brief.type:
        yield Fault("AMBIGUOUS", "other_question", f"A brief of the type {asked}.", brief.type)


def _answer_faults(brief: Brief) -> Iterator[Fault]:
    confirmed = [claim for claim in brief.claims if claim.status == "confirmed" and claim.evidence]
    if brief.answer != (answer := onchain_answer(brief.type, confirmed)):
        yield Fault("ERROR", "answer_differs", answer or "Two confirmed values.", brief.answer)
    blocks = {(e.chain, e.block) for claim in confirmed for e in claim.evidence if e.kind == "onchain"}
    if len(blocks) > len({chain for chain, _ in blocks}):
        yield Fault("ERROR", "answer_differs", "Values from one block of each chain.", brief.answer)


def quote_time_faults(quote: QuoteEvidence, created_at: str, now: float) -> Iterator[Fault]:
    """Clause 5: the page was fetched for this brief."""
    if (start := _seconds(created_at)) is not None and not _between(
        quote.retrieved_at, start, min(start + LONGEST_MAKING, now + CLOCK_SKEW)
    ):
        expected = f"A fetch made for this brief, which was asked for at {created_at}."
        yield Fault("ERROR", "time_impossible", expected, quote.retrieved_at)


def block_time_faults(
    reply: OnchainEvidence, timestamp: int, created_at: str, now: float, *, confirmed: bool
) -> Iterator[Fault]:
    """`timestamp` is the block's, as the buyer's nodes give it."""
    if _seconds(reply.block_timestamp) != timestamp:
        yield Fault("ERROR", "block_time_differs", iso(timestamp), reply.block_timestamp)
    if (start := _seconds(created_at)) is None:
        return
    if not _between(
        reply.retrieved_at, timestamp - CLOCK_SKEW, min(start + LONGEST_MAKING, now + CLOCK_SKEW)
    ):
        expected = "A time after the block was made, and before the brief was."
        yield Fault("ERROR", "time_impossible", expected, reply.retrieved_at)
    fresh = NETWORKS[reply.chain].fresh_seconds
    if confirmed and start - timestamp > fresh:
        expected = f"A block at most {fresh} s old at {created_at}."
        yield Fault("ERROR", "block_was_stale", expected, iso(timestamp))


def _seconds(time: str) -> float | None:
    try:
        return parse_iso(time)
    except (ValueError, OverflowError):
        return None


def _between(time: str, earliest: float, latest: float) -> bool:
    seconds = _seconds(time)
    return seconds is not None and earliest <= seconds <= latest
