import base64
import json

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from crawler.terms.challenge import parse_challenge
from store.offers import Offer
from tests.rig.places import shared
from tests.rig.terms import BASE, SELLER, USDC, accept, header

OFFER = Offer("exact", BASE, USDC, SELLER, "10000")
WRAPPED = header(accept())["payment-required"]
steady = settings(max_examples=200, deadline=None, database=None, suppress_health_check=list(HealthCheck))


def body(*accepts):
    return json.dumps({"accepts": accepts})


def test_real_replies_parse_as_expected():
    rows = list(map(json.loads, shared("payments/challenges.jsonl").read_text().splitlines()))
    assert rows
    for row in rows:
        offers = parse_challenge(row["status"], row["headers"], row["body"])
        assert ([offer._asdict() for offer in offers] or "unparseable") == row["expect"], row["id"]


@pytest.mark.parametrize(
    ("headers", "text"),
    [
        ({"PAYMENT-REQUIRED": WRAPPED}, body(accept("1"))),
        ({"payment-required": WRAPPED.rstrip("="), "x-payment-required": "true"}, ""),
        ({"X-Payment-Required": WRAPPED}, "<html>"),
        ({"www-authenticate": f'X402 requirements="{WRAPPED}"'}, ""),
        ({"payment-required": body(accept())}, ""),
        ({"x-payment-required": "true"}, body(accept(None, network="base", maxAmountRequired="10000"))),
        ({}, body(accept(payTo=""), accept(10000), "noise").encode()),
    ],
)
def test_the_places_where_sellers_put_their_terms(headers, text):
    assert parse_challenge(402, headers, text) == (OFFER,)


@pytest.mark.parametrize(
    ("status", "headers", "text"),
    [
        (200, header(accept()), body(accept())),
        (402, {"payment-required": WRAPPED[:41]}, "{}"),
        (402, header(accept(payTo="")), body(accept())),
        (402, {}, body(accept(payTo="0x12"), accept(network=None), accept(scheme="\x1b[2J"))),
        (402, {}, body(*map(accept, ["0.01", "-1", "1e3", "١٢", "9" * 5000, 1.0, True, None]))),
        (402, {}, "[" * 100_000),
        (402, {"payment-required": "é"}, b"\xff"),
    ],
    ids=range(7),
)
def test_no_terms_are_guessed(status, headers, text):
    assert parse_challenge(status, headers, text) == ()


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)
damaged = st.dictionaries(st.sampled_from([*accept(), "maxAmountRequired"]), anything, max_size=2)


@seed(402)
@steady
@given(
    st.lists(damaged.map(lambda changes: accept() | changes) | anything, max_size=3), st.binary(max_size=20)
)
def test_damaged_offers_never_raise_and_never_gain_a_part(accepts, noise):
    sent = [entry for entry in accepts if isinstance(entry, dict)]
    for offer in parse_challenge(402, {"x-payment-required": noise.decode("latin-1")}, body(*accepts)):
        assert offer.amount_atomic.isascii() and offer.amount_atomic.isdigit() and str(offer).isprintable()
        assert any(
            offer[:4] == tuple(map(entry.get, ("scheme", "network", "asset", "payTo"))) for entry in sent
        )


@seed(402)
@steady
@given(st.lists(st.integers(0, 2**256), min_size=1, max_size=4), st.text(), st.booleans(), st.data())
def test_a_header_gives_all_its_offers_or_none(amounts, note, url_safe, data):
    document = json.dumps({"accepts": [accept(str(n)) for n in amounts], "note": note}, ensure_ascii=False)
    wrapped = (
        (base64.urlsafe_b64encode if url_safe else base64.b64encode)(document.encode()).decode().rstrip("=")
    )
    offers = parse_challenge(402, {"payment-required": wrapped}, "")
    assert offers == tuple(OFFER._replace(amount_atomic=str(n)) for n in amounts)
    cut = data.draw(st.integers(0, len(wrapped) - 1))
    assert parse_challenge(402, {"payment-required": wrapped[:cut]}, "") == ()
