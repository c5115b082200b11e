"""Compare a proposal with whole offers. One offer's payee at another's price was never on offer."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from api.tools.preflight.model import ObservedTerms
from api.tools.preflight.proposal import ASSET, Proposal
from store.offers import Offer, fold


class Comparison(NamedTuple):
    offer: Offer
    network: bool
    asset: bool
    pay_to: bool
    amount: bool | None  # None when the offer is in another asset

    @property
    def matches(self) -> bool:
        return all(self[1:])


def closest(proposal: Proposal, offers: Sequence[Offer]) -> Comparison:
    """The offer that matches, else the nearest by network, asset, payee and amount, in that order."""
    return max(
        (_compare(proposal, offer) for offer in offers),
        key=lambda found: (*map(bool, found[1:]), not found.offer.is_ceiling),
    )


def observed_terms(offer: Offer, offers: Sequence[Offer]) -> ObservedTerms:
    amount = offer.usdc
    return ObservedTerms(
        networks=list(dict.fromkeys(other.network for other in (offer, *offers))),
        asset=ASSET if amount else offer.asset,
        amount_min="0" if offer.is_ceiling else amount or "UNKNOWN",
        amount_max=amount or "UNKNOWN",
        payTo=offer.pay_to,
    )


def _compare(proposal: Proposal, offer: Offer) -> Comparison:
    amount = None
    if (price := offer.usdc) is not None:
        # Comparing decimals is exact at any length; arithmetic on them would round.
        amount = proposal.amount <= Decimal(price) if offer.is_ceiling else proposal.amount == Decimal(price)
    return Comparison(
        offer,
        network=offer.network == proposal.network,
        asset=price is not None,
        pay_to=fold(offer.network, offer.pay_to) == fold(offer.network, proposal.pay_to),
        amount=amount,
    )
