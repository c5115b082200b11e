import itertools

import pytest

from store import terms
from store.offers import Offer, differences
from store.terms import Observation
from tests.rig.terms import BASE, OTHER, RESOURCE, SELLER, USDC

CHEAP = Offer("exact", BASE, USDC, SELLER, "10000")
DEAR = CHEAP._replace(amount_atomic="20000")
POLYGON_USDC = "0x3c499c542cef5e3811e1192ce70d8cc03d5c3359"
SOLANA = Offer("exact", "solana:main", "Mint", "Payee", "10000")


def seen(at, *offers, resource=RESOURCE, read=1000):
    return Observation(resource, "capture", resource, at, read, "402" if offers else "503", offers)


def listed(offer, read):
    return Observation(RESOURCE, "catalogue", "https://bazaar.example/", 5, read, None, (offer,))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([CHEAP, SOLANA], [SOLANA, CHEAP._replace(pay_to=SELLER.lower()), SOLANA], []),
        ([CHEAP], [DEAR], ["price"]),
        ([CHEAP], [CHEAP._replace(scheme="upto")], ["price"]),
        ([CHEAP], [CHEAP._replace(pay_to=OTHER)], ["payee"]),
        ([SOLANA], [SOLANA._replace(pay_to="payee")], ["payee"]),
        ([CHEAP], [DEAR._replace(pay_to=OTHER)], ["price", "payee"]),
        ([CHEAP, DEAR._replace(pay_to=OTHER)], [DEAR, CHEAP._replace(pay_to=OTHER)], ["price"]),
        ([CHEAP], [CHEAP, SOLANA], ["offers"]),
        ([CHEAP], [CHEAP._replace(network="eip155:137", asset=POLYGON_USDC)], ["network"]),
        ([CHEAP], [DEAR._replace(network="eip155:137", asset=POLYGON_USDC)], ["network", "price"]),
        ([CHEAP], [CHEAP._replace(network="eip155:10")], ["network"]),
        ([CHEAP], [SOLANA], ["network", "price", "payee"]),
    ],
)
def test_what_counts_as_a_change(before, after, expected):
    assert differences(before, after) == expected


def test_the_order_of_arrival_does_not_change_the_history(store):
    story = [(1, CHEAP), (2, DEAR), (3, DEAR), (4, CHEAP)]
    for number, order in enumerate(itertools.permutations(story)):
        resource = f"{RESOURCE}/{number}"
        for at, offer in order:
            terms.record(store, [seen(at, offer, resource=resource)])
        history = terms.history(store, resource)
        assert (history.latest_terms.observed_at, history.changes) == (4, 2)
        changes = [change for change in terms.changes(store, 0) if change["url"] == resource]
        assert sorted((c["observed_at"][17:19], c["after"][0]["amount_atomic"]) for c in changes) == [
            ("02", "20000"),
            ("04", "10000"),
        ]


def test_a_change_is_found_across_an_outage_and_dated_by_when_we_learnt_of_it(store):
    story = [seen(1, CHEAP), seen(2), seen(3, DEAR)]
    assert terms.record(store, story) == (3, 1)
    assert terms.record(store, [observation._replace(retrieved_at=2000) for observation in story]) == (0, 0)
    [change] = terms.changes(store, since=1000)
    assert change["summary"] == (
        f"The price changed. Before: 0.01 USDC to {SELLER} on {BASE}. Now: 0.02 USDC to {SELLER} on {BASE}."
    )
    assert terms.changes(store, since=1001) == []
    assert [row["amount_atomic"] for row in store.rows("SELECT * FROM offers_view")] == ["10000", "20000"]
    assert len(store.rows("SELECT * FROM term_changes_view")) == 1


def test_reading_a_listing_again_does_not_make_it_newer(store):
    assert [terms.record(store, [listed(CHEAP, read)]).added for read in (100, 200)] == [1, 0]
    latest = terms.history(store, RESOURCE).latest
    assert (latest.observed_at, latest.retrieved_at) == (5, 200)


def test_a_listing_can_change_back_under_one_date(store):
    for read, offer in enumerate([CHEAP, DEAR, CHEAP]):
        terms.record(store, [listed(offer, read)])
    history = terms.history(store, RESOURCE)
    assert (history.latest.offers, history.changes) == ((CHEAP,), 2)


def test_pruning_keeps_changes_and_the_latest_terms(store):
    offers = [[CHEAP], [CHEAP], [DEAR], [DEAR], [DEAR], [], []]
    terms.record(store, [seen(at, *some) for at, some in enumerate(offers, 1)])
    before = terms.changes(store, 0)
    assert (terms.prune(store, 1000), terms.prune(store, 1001)) == (0, 3)
    history = terms.history(store, RESOURCE)
    assert (history.latest.observed_at, history.latest_terms.observed_at) == (7, 5)
    assert terms.changes(store, 0) == before != []
