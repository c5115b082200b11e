"""The preflight's rules. No result means "safe": the best one says that the terms were seen before."""

import hashlib
import time
import uuid
from typing import Any
from urllib.parse import urlsplit

from api.tools.preflight import model
from api.tools.preflight.compare import Comparison, closest, observed_terms
from api.tools.preflight.proposal import ASSET, NETWORK, Proposal, is_usdc, read_proposal
from store import terms
from store.clock import iso
from store.database import Store
from store.terms import UNDATED, History, Observation

_LIMITS = [
    "This compares records. It does not approve or make a payment, and the resource was not contacted.",
    "Settlements, buyers, present activity and who controls the payee's address are unknown.",
]
_NO_TERMS = "No payment terms are on record for this exact URL. That says nothing about its safety."
_ORIGINS = {
    "catalogue": "The terms came from a catalogue listing, and have the date that the catalogue gave them.",
    "probe": "The terms came from our own unpaid probe of the resource.",
    "capture": "The terms came from a probe made elsewhere, whose capture the operator imported.",
}
_MATCH: dict[bool, model.Match] = {True: "MATCH", False: "DIFFERENT_FROM_OBSERVED"}
_AMOUNT: dict[bool | None, model.AmountMatch] = {
    True: "WITHIN_OBSERVED_RANGE",
    False: "OUTSIDE_OBSERVED_RANGE",
    None: "UNKNOWN",
}
_STALE_AFTER = model.EvidenceFreshness().stale_after_seconds


def look_up(store: Store, request: Any) -> model.Preflight:
    """One indexed read and no write, so it may run on the event loop."""
    proposal = read_proposal(request)
    return assess(proposal, terms.history(store, proposal.resource_url), time.time(), str(uuid.uuid4()))


def assess(proposal: Proposal, history: History | None, now: float, request_id: str) -> model.Preflight:
    unsupported = _unsupported(proposal)
    state: model.ResultState = "UNSUPPORTED" if unsupported else "UNKNOWN"
    if history is None:
        return model.Preflight(
            request_id=request_id,
            result_state=state,
            material_findings=unsupported,
            limitations=[_NO_TERMS, *_LIMITS],
        )

    # Freshness is that of the terms: a recent error page does not renew an old price.
    basis = history.latest_terms or history.latest
    freshness = _freshness(basis, now)
    comparison, comparisons = None, model.TermComparisons()
    if basis.offers and not unsupported:
        comparison = closest(proposal, basis.offers)
        comparisons = _comparisons(comparison, basis, freshness.latest_observed_at)
        state = "HISTORICAL_CONTEXT" if comparison.matches else "MATERIAL_DIFFERENCE"
    reply = history.latest_reply
    return model.Preflight(
        request_id=request_id,
        result_state=state,
        match_status="EXACT_RESOURCE",
        resolved_service=model.ResolvedService(
            id=_fingerprint(basis.resource),
            name=urlsplit(basis.resource).netloc,  # not a listing's name, which the seller chooses
            resource=basis.resource,
        ),
        economic_history=_economic_history(history),
        current_activity=model.CurrentActivity(
            last_reported_status=reply.status if reply else None,
            observed_at=iso(reply.observed_at) if reply else None,
        ),
        material_findings=[*unsupported, *_differences(comparison), *_events(history)],
        payment_term_comparisons=comparisons,
        evidence_freshness=freshness,
        evidence_confidence=model.EvidenceConfidence(
            strength="LIMITED", basis="SINGLE_THIRD_PARTY_SOURCE_UNVERIFIED"
        ),
        evidence=model.EvidenceSources(
            snapshot_id=_fingerprint(f"{basis.resource} {basis.source} {basis.observed_at} {basis.offers}"),
            sources=[basis.source],
        ),
        limitations=[*_caveats(basis, freshness, comparison), *_LIMITS],
    )


def _unsupported(proposal: Proposal) -> list[str]:
    findings = []
    if proposal.network != NETWORK:
        findings.append(f"Nothing was compared: the only supported network is {NETWORK}.")
    if proposal.asset != ASSET:
        findings.append(f'Nothing was compared: the only supported asset is the label "{ASSET}".')
    if is_usdc(proposal.network, proposal.asset):
        findings.append(f'That address is the contract of {ASSET}; send "{ASSET}" as the asset instead.')
    return findings


def _freshness(basis: Observation, now: float) -> model.EvidenceFreshness:
    if basis.observed_at == UNDATED:
        return model.EvidenceFreshness(retrieved_at=iso(basis.retrieved_at))
    age = max(0, int(now - basis.observed_at))
    return model.EvidenceFreshness(
        state="STALE" if age > _STALE_AFTER else "RECENT_SNAPSHOT",
        latest_observed_at=iso(basis.observed_at),
        retrieved_at=iso(basis.retrieved_at),
        age_seconds=age,
    )


def _comparisons(found: Comparison, basis: Observation, observed_at: str | None) -> model.TermComparisons:
    return model.TermComparisons(
        network=_MATCH[found.network],
        asset=_MATCH[found.asset],
        amount=_AMOUNT[found.amount],
        payTo=_MATCH[found.pay_to],
        observed_terms=observed_terms(found.offer, basis.offers),
        observed_at=observed_at,
    )


def _economic_history(history: History) -> model.EconomicHistory:
    # One sighting cannot show that nothing changed.
    unchanged: model.ChangeState = "NO_CHANGE_IN_CAPTURED_TERMS" if history.with_terms > 1 else "UNKNOWN"
    return model.EconomicHistory(
        state="PAYMENT_TERMS_OBSERVED" if history.with_terms else "UNKNOWN",
        observation_count=history.observations,
        payment_term_observation_count=history.with_terms,
        history_change_state="CHANGE_OBSERVED" if history.changes else unchanged,
    )


def _differences(found: Comparison | None) -> list[str]:
    if found is None:
        return []
    parts = {"network": found.network, "asset": found.asset, "payee": found.pay_to, "amount": found.amount}
    return [
        f"The {part} differs from the closest observed offer: {found.offer}."
        for part, same in parts.items()
        if same is False
    ]


def _events(history: History) -> list[str]:
    findings = []
    if history.changes:
        times = "once" if history.changes == 1 else f"{history.changes} times"
        findings.append(f"The terms on record have changed {times}. Only the latest were compared.")
    if not history.latest.offers:
        status = f" (status: {history.latest.status})" if history.latest.status else ""
        findings.append(f"The latest observation held no readable terms{status}.")
    return findings


def _caveats(basis: Observation, freshness: model.EvidenceFreshness, found: Comparison | None) -> list[str]:
    if not basis.offers:
        return [_NO_TERMS]
    caveats = [_ORIGINS[basis.kind]]
    if freshness.state == "STALE":
        caveats.append("The terms are stale: they are more than a day old, and may have changed.")
    if freshness.state == "UNKNOWN":
        caveats.append("The listing had no believable date, so the terms may be of any age.")
    if found and found.offer.is_ceiling:
        caveats.append("The offer's scheme is upto: its amount is a ceiling, and the price may be lower.")
    if len(basis.offers) > 1:
        caveats.append("There were several offers. observed_terms shows the closest, but all their networks.")
    return caveats


def _fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
