"""Changed payment terms as the console shows them: by resource, and in the order that they held."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from store import terms
from store.database import Store
from store.offers import Offer


class Shown(NamedTuple):
    offer: Offer
    differs: set[str]  # its fields that the other side does not match


def by_resource(store: Store) -> dict[str, list[dict[str, Any]]]:
    """The latest change first, by the source's account: an import may bring old news."""
    found: dict[str, list[dict[str, Any]]] = {}
    for change in sorted(terms.changes(store, 0), key=lambda c: c["observed_at"] or "", reverse=True):
        before, after = ([Offer(**offer) for offer in change[side]] for side in ("before", "after"))
        sides = {"before": _against(before, after), "after": _against(after, before)}
        found.setdefault(change["url"], []).append(change | sides)
    return dict(sorted(found.items(), key=lambda entry: _when(entry[1][0]), reverse=True))


def _when(change: dict[str, Any]) -> str:
    return str(change["observed_at"] or change["detected_at"])


def _against(offers: Sequence[Offer], others: Sequence[Offer]) -> list[Shown]:
    def differences(ours: Offer, theirs: Offer) -> set[str]:
        pairs = zip(Offer._fields, ours.folded(), theirs.folded(), strict=True)
        found = {name for name, a, b in pairs if a != b}
        return found - {"asset"} if ours.usdc and theirs.usdc else found

    def nearest(offer: Offer) -> set[str]:
        each = (differences(offer, other) for other in others)
        return min(each, key=lambda found: ("network" in found, len(found)))

    return [Shown(offer, nearest(offer)) for offer in offers]
