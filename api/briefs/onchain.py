"""Claims about gas and USDC supply, from what the nodes said."""

import asyncio
import re
from collections.abc import Sequence
from typing import NamedTuple

from api.briefs.model import Claim, Draft, OnchainEvidence
from crawler.chain.agreement import made_at
from crawler.chain.networks import NETWORKS, Network
from crawler.chain.poller import Poller
from store.blocks import Reading, Reply
from store.clock import iso


class Measure(NamedTuple):
    subject: str
    method: str
    unit: str
    decimals: int


MEASURES = {
    "base_fee": Measure("base fee", "baseFeePerGas", "gwei", 9),
    "gas_limit": Measure("gas limit", "gasLimit", "gas", 0),
    "usdc_supply": Measure("USDC supply", "totalSupply()", "USDC", 6),
}
_GAS, _SUPPLY = ("base_fee", "gas_limit"), ("usdc_supply",)
_TOLERANCE_PERCENT = 1

_BASE = re.compile(r"\bbase\b|\b8453\b", re.IGNORECASE)
_ETHEREUM = re.compile(r"\b(?:ethereum|eth|l1)\b", re.IGNORECASE)

# The claims last made from a confirmed reading. Between two blocks, every brief makes the same ones.
_last_claims: dict[tuple[str, tuple[str, ...]], tuple[Reading, list[Claim]]] = {}


async def onchain_draft(question_type: str, poller: Poller, *, deadline: float, question: str = "") -> Draft:
    """`deadline` is by time.monotonic()."""
    wanted = _wanted(question_type, question)
    readings = [poller.stored(chain, names) for chain, names in wanted]
    if None in readings:
        readings = await asyncio.gather(*(poller.confirmed(*each, deadline) for each in wanted))
    draft = Draft()
    for (chain, names), reading in zip(wanted, readings, strict=True):
        if reading is None:
            _explain_failure(draft, NETWORKS[chain], names, poller)
            continue
        draft.claims += _confirmed_claims(NETWORKS[chain], names, reading)
        checks = ", ".join(f"{reply.operator} (header {reply.header_check})" for reply in reading.replies)
        draft.explanation.append(f"{NETWORKS[chain].title} block {reading.number} was read from {checks}.")
    return draft


def onchain_answer(question_type: str, claims: Sequence[Claim]) -> str:
    """Contract clause 10: both values read. Empty unless both are confirmed."""
    values = [claim.evidence[0] for claim in claims if claim.status == "confirmed"]
    match values:
        case [OnchainEvidence() as first, OnchainEvidence() as second] if question_type == "usdc_supply":
            one, other = (
                f"{read.value} USDC on {NETWORKS[read.chain].title} (block {read.block})"
                for read in (first, second)
            )
            return f"USDC total supply is {one} and {other}."
        case [OnchainEvidence() as fee, OnchainEvidence() as limit]:
            return (
                f"{NETWORKS[fee.chain].title} gas at block {fee.block}: "
                f"the base fee is {fee.value} gwei and the gas limit is {limit.value} gas."
            )
    return ""


def exact(amount: int, decimals: int) -> str:
    """An atomic amount as a decimal string, with no rounding and no trailing zeros."""
    whole, fraction = divmod(amount, 10**decimals)
    return f"{whole}.{fraction:0{decimals}d}".rstrip("0") if fraction else str(whole)


def _wanted(question_type: str, question: str) -> list[tuple[str, tuple[str, ...]]]:
    if question_type != "usdc_supply":
        return [("base" if question_type == "base_gas" else "ethereum", _GAS)]
    base, ethereum = _BASE.search(question), _ETHEREUM.search(question)
    base_first = base and (not ethereum or base.start() < ethereum.start())
    return [(chain, _SUPPLY) for chain in (("base", "ethereum") if base_first else ("ethereum", "base"))]


def _confirmed_claims(network: Network, names: tuple[str, ...], reading: Reading) -> list[Claim]:
    last = _last_claims.get((network.name, names))
    if last is None or last[0] is not reading:
        claims = []
        for name in names:
            evidence = _evidence(network, name, reading.replies)
            text = claim_text(network, name, evidence)
            claims.append(
                Claim(text=text, status="confirmed", tier="onchain-confirmed", evidence=[*evidence])
            )
        last = _last_claims[network.name, names] = reading, claims
    return last[1]


def _explain_failure(draft: Draft, network: Network, names: tuple[str, ...], poller: Poller) -> None:
    """Fail the brief, and still show what each node said."""
    if not poller.operators(network.name):
        draft.problems.append(
            f"{network.title} is not configured: list two nodes under [[chains.{network.name}.nodes]]."
        )
        return
    fresh = poller.fresh(network.name)
    readings = fresh or poller.last_known(network.name)
    subjects = " and ".join(MEASURES[name].subject for name in names)
    draft.problems.append(
        f"No {network.title} block of the last {network.fresh_seconds} s has its {subjects} confirmed "
        "by two independent nodes, with none against."
    )
    for operator, problem in poller.problems(network.name).items():
        draft.problems.append(f"The {network.title} node {operator} {problem}.")
    disputed = next((each for each in readings if "disputed" in map(each.statuses.get, names)), None)
    for name in names:
        if claim := _unconfirmed_claim(network, name, [disputed] if disputed else readings, bool(fresh)):
            draft.claims.append(claim)
            if claim.note and claim.note not in draft.problems:
                draft.problems.append(claim.note)


def _unconfirmed_claim(network: Network, name: str, readings: list[Reading], fresh: bool) -> Claim | None:
    """Each node's newest reply among `readings`."""
    replies: list[Reply] = []
    for reading in readings:
        heard = {reply.operator for reply in replies}
        replies += [r for r in reading.replies if r.operator not in heard and getattr(r, name) is not None]
    if not replies:
        return None
    evidence = _evidence(network, name, replies)
    text, consistent = claim_text(network, name, evidence), False
    subject = f"{network.title}'s {MEASURES[name].subject}"
    if readings[0].statuses[name] == "disputed":
        about = subject if readings[0].hash else f"{network.title}'s block hash"
        note = f"The nodes disagree on {about} at block {readings[0].number}."
    elif not fresh:
        note = f"The newest {network.title} block read is stale: it dates from {iso(made_at(readings[0]))}."
    elif any(reply.header_check == "failed" for reply in replies):
        note = f"A header read for {network.title} does not have the hash that it names."
    elif len(replies) < 2:
        note = f"Only the node {replies[0].operator} gave {subject}."
    elif len({reply.number for reply in replies}) == 1:
        note = f"The nodes gave {subject} for a block that is not confirmed in full."
    else:
        consistent = _within_tolerance(network, name, replies)
        note = (
            f"The nodes gave {subject} for different blocks, {'within' if consistent else 'outside'} the "
            f"tolerance of {_TOLERANCE_PERCENT}% and {network.nearby_blocks} blocks. That confirms nothing."
        )
    return Claim(
        text=text,
        status="consistent" if consistent else "unconfirmed",
        tier=None,
        evidence=[*evidence],
        note=note,
    )


def _within_tolerance(network: Network, name: str, replies: Sequence[Reply]) -> bool:
    values: list[int] = [getattr(reply, name) for reply in replies]
    numbers = [reply.number for reply in replies]
    close = (max(values) - min(values)) * 100 <= max(values) * _TOLERANCE_PERCENT
    return close and max(numbers) - min(numbers) <= network.nearby_blocks


def claim_text(network: Network, name: str, evidence: Sequence[OnchainEvidence]) -> str:
    subject = f"The {MEASURES[name].subject} on {network.title}"
    first = evidence[0]
    if all((each.block_hash, each.value) == (first.block_hash, first.value) for each in evidence):
        return f"{subject} at block {first.block} is {first.value} {first.unit}."
    said = (f"{each.value} {each.unit} at block {each.block} according to {each.node}" for each in evidence)
    return f"{subject} is {', and '.join(said)}."


def _evidence(network: Network, name: str, replies: Sequence[Reply]) -> list[OnchainEvidence]:
    measure, is_supply = MEASURES[name], name == "usdc_supply"
    return [
        OnchainEvidence(
            chain=network.name,
            block=reply.number,
            block_hash=reply.hash,
            block_timestamp=iso(reply.timestamp),
            method=measure.method,
            contract=network.usdc if is_supply else None,
            value=exact(value, measure.decimals),
            unit=measure.unit,
            node=reply.operator,
            retrieved_at=iso(reply.supply_at if is_supply and reply.supply_at else reply.header_at),
        )
        for reply in replies
        if (value := getattr(reply, name)) is not None
    ]
