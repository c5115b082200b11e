"""Hold a claim's readings against the buyer's own nodes."""

from collections.abc import Iterator

from api.briefs.contract import is_cut
from api.briefs.model import Claim, OnchainEvidence
from api.briefs.onchain import MEASURES, claim_text, exact
from api.briefs.verify.terms import Fault
from api.briefs.verify.witnesses import Witnesses
from crawler.chain.networks import NETWORKS
from store.blocks import Reply

_BY_METHOD = {measure.method: name for name, measure in MEASURES.items()}


def own_replies(evidence: OnchainEvidence, seen: Witnesses) -> list[Reply]:
    """What the buyer's nodes gave for the block, without any header that fails its own hash."""
    answers = seen.blocks.get((evidence.chain, evidence.block), [])
    return [answer.reply for answer in answers if answer.reply and answer.reply.header_check != "failed"]


def reading_faults(evidence: OnchainEvidence, seen: Witnesses) -> Iterator[Fault]:
    name = _BY_METHOD.get(evidence.method)
    if name is None:
        yield Fault("ERROR", "method_unknown", f"One of {', '.join(_BY_METHOD)}.", evidence.method)
        return
    measure = MEASURES[name]
    if evidence.unit != measure.unit:
        yield Fault("UNIT_MISMATCH", "unit_or_scale_changed", measure.unit, evidence.unit)
    contract = NETWORKS[evidence.chain].usdc if name == "usdc_supply" else ""
    if (evidence.contract or "").lower() != contract.lower():
        yield Fault("ERROR", "contract_differs", contract or "No contract.", evidence.contract or "none")
    replies = [reply for reply in own_replies(evidence, seen) if getattr(reply, name) is not None]
    said = {reply.operator: (reply.hash, exact(getattr(reply, name), measure.decimals)) for reply in replies}
    if len(set(said.values())) > 1:
        sides = "; ".join(f"{node} gives {value} in {block}" for node, (block, value) in said.items())
        yield Fault("CONFLICT", "own_nodes_disagree", f"{sides}.", evidence.value)
    elif len(said) < 2:
        yield _unread(evidence, seen)
    else:
        block_hash, value = said[replies[0].operator]
        if evidence.block_hash.lower() != block_hash:
            yield Fault("ERROR", "block_hash_differs", block_hash, evidence.block_hash)
        if evidence.value != value:
            yield Fault(
                "ERROR", "value_differs", f"{value} {measure.unit}", f"{evidence.value} {evidence.unit}"
            )


def _unread(evidence: OnchainEvidence, seen: Witnesses) -> Fault:
    block = f"{evidence.chain} block {evidence.block}"
    answers = seen.blocks.get((evidence.chain, evidence.block))
    if answers is None:
        expected = f"A block number, and two nodes of your own under [[chains.{evidence.chain}.nodes]]."
        return Fault("UNSUPPORTED", "block_not_read", expected, block)
    problems = "; ".join(f"{answer.operator} {answer.problem}" for answer in answers if answer.problem)
    expected = f"The value from two of your nodes, but {problems or 'they did not give it'}."
    return Fault("UNSUPPORTED", "block_not_read", expected, block)


def wording_faults(claim: Claim) -> Iterator[Fault]:
    """Code writes an on-chain claim from its evidence, so it can be written again."""
    readings = [item for item in claim.evidence if item.kind == "onchain"]
    if not readings:
        if not is_cut(claim.text, [item for item in claim.evidence if item.kind == "quote"]):
            yield Fault(
                "ERROR", "text_differs", "One of the claim's quotes, or a part that stands alone.", claim.text
            )
    elif name := _BY_METHOD.get(readings[0].method):
        text = claim_text(NETWORKS[readings[0].chain], name, readings)
        if claim.text != text:
            yield Fault("ERROR", "text_differs", text, claim.text)
