"""Unpaid requests, payments that buy nothing, and what the service publishes."""

import base64
import copy

import pytest
from x402.extensions.bazaar import extract_discovery_info, validate_discovery_extension
from x402.http.utils import decode_payment_required_header

from tests.api.payment.buying import PASSES, ask, ledger, outcome, sign
from tests.rig.facilitator import DOLLAR, NETWORK, USDC, decoded, header


def test_the_challenge_is_in_the_header_and_the_body(shop, market):
    proxied = {"Host": "inner:8000", "Accept": "text/html", "User-Agent": "Mozilla/5.0"}
    response = shop.get("/brief", params={"q": PASSES}, headers=proxied)
    value = response.headers["PAYMENT-REQUIRED"]
    assert outcome(response) == (402, "payment_required", False)
    assert decoded(value) == response.json()
    assert len(value) < 3000
    challenge = decode_payment_required_header(value)
    (terms,) = challenge.accepts
    assert (terms.scheme, terms.network, terms.asset) == ("exact", NETWORK, USDC)
    assert (terms.amount, terms.pay_to) == (str(DOLLAR), market.seller)
    assert challenge.resource.url == "https://briefs.example/brief"
    assert validate_discovery_extension(challenge.extensions["bazaar"]).valid
    assert response.headers["Cache-Control"] == "no-store"
    assert response.headers["Access-Control-Expose-Headers"].startswith("PAYMENT-REQUIRED, PAYMENT-RESPONSE")
    allowed = shop.options("/brief").headers["Access-Control-Allow-Headers"].split(", ")
    assert {"PAYMENT-SIGNATURE", "Access-Control-Expose-Headers"} <= set(allowed)


def test_probes_and_bad_questions(shop, market, buyer):
    paid = header(sign(shop, buyer))
    assert outcome(shop.get("/brief")) == (402, "payment_required", False)
    assert outcome(shop.get("/brief", headers=paid)) == (400, "invalid_q", False)
    for query in ({"q": PASSES, "block": 20}, {"q": "at block 20", "type": "base_gas"}):
        assert outcome(shop.get("/brief", params=query)) == (422, "question_type_not_supported", False)
    assert outcome(shop.get("/brief?q=x")) == (400, "invalid_q", False)
    assert outcome(shop.get("/brief", params={"q": PASSES, "type": "gold"})) == (400, "invalid_type", False)
    for method in ("HEAD", "POST"):
        for headers in ({}, paid):
            assert shop.request(method, "/brief", params={"q": PASSES}, headers=headers).status_code == 405
    assert (market.count("verify"), shop.service.store.row("SELECT count(*) FROM briefs")[0]) == (0, 0)


def test_a_v1_client_is_told_what_is_expected(shop):
    v1 = header({"x402Version": 1, "scheme": "exact", "network": "base", "payload": {}})
    for name in ("X-PAYMENT", "PAYMENT-SIGNATURE"):
        response = shop.get("/brief", params={"q": PASSES}, headers={name: v1["PAYMENT-SIGNATURE"]})
        assert outcome(response) == (402, "unsupported_x402_version", False)
        assert "version 2" in response.json()["message"]
        assert "PAYMENT-SIGNATURE" in response.json()["message"]
        assert len(response.headers["PAYMENT-REQUIRED"]) < 3000


def changed(payment, **authorization):
    payment = copy.deepcopy(payment)
    payment["payload"]["authorization"].update(authorization)
    return payment


def test_a_broken_payment_has_its_own_code(shop, market, buyer):
    payment = sign(shop, buyer)
    documents = [
        *([], None, {}, {"x402Version": 2}, {**payment, "accepted": 7}, {**payment, "payload": []}),
        {**payment, "payload": {"authorization": payment["payload"]["authorization"]}},
        *(changed(payment, nonce=nonce) for nonce in ("0x12", None, ["0x"], "\ud800")),
        *(changed(payment, validBefore=time) for time in ("-1", "1e99", "9" * 100, 1.5, True, "١٢")),
    ]
    values = [b"", b"!!!", b"\xff\xfe", base64.b64encode(b"\xff"), base64.b64encode(b"[" * 5000)]
    for value in values + [header(document)["PAYMENT-SIGNATURE"] for document in documents]:
        response = shop.get("/brief", params={"q": PASSES}, headers={"PAYMENT-SIGNATURE": value})
        assert outcome(response) == (402, "invalid_payment_header", False), value
    assert market.count("verify") == 0


def test_other_terms_are_refused_before_the_facilitator_is_asked(shop, market, buyer):
    offered = shop.get("/brief").json()["accepts"][0]
    cheap, elsewhere = sign(shop, buyer, amount="1"), sign(shop, buyer, payTo=buyer.address)
    for payment in (cheap, elsewhere, {**cheap, "accepted": offered}, {**elsewhere, "accepted": offered}):
        assert outcome(ask(shop, payment)) == (402, "payment_terms_mismatch", False)
    brief_lived = {**sign(shop, buyer, maxTimeoutSeconds=100), "accepted": offered}
    assert outcome(ask(shop, brief_lived)) == (402, "payment_expires_too_soon", False)
    assert (market.count("verify"), ledger(shop)) == (0, [])


@pytest.mark.parametrize("status", [200, 400])
def test_an_empty_wallet_is_a_402_with_the_reason(shop, market, status):
    market.faults["verify"] = lambda work: (status, work()[1])
    response = ask(shop, sign(shop, market.buyer(DOLLAR - 1)))
    assert outcome(response) == (402, "payment_invalid", False)
    assert "insufficient_balance" in response.json()["reason"]
    assert (market.count("settle"), ledger(shop)) == (0, [])


def test_a_wrong_signature_does_not_use_up_the_nonce(shop, buyer):
    payment = sign(shop, buyer)
    assert outcome(ask(shop, changed(payment, validBefore="9" * 78))) == (402, "payment_invalid", False)
    assert outcome(ask(shop, payment)) == (200, None, True)


def test_a_facilitator_outage_is_a_503_and_passes(open_shop, market, buyer):
    market.faults["supported"] = lambda work: None
    shop = open_shop()
    assert outcome(shop.get("/brief")) == (503, "facilitator_unavailable", False)
    market.faults["supported"] = lambda work: (200, {"kinds": [{"x402Version": 1, "network": "base"}]})
    assert NETWORK in shop.get("/brief").json()["message"]
    assert len(shop.call(shop.service.gate.problems())) == 1
    market.faults.clear()
    payment = sign(shop, buyer)
    for reply in (None, (503, "internal detail"), (500, {"isValid": True}), (200, {"isValid": "true"})):
        market.faults["verify"] = lambda work, reply=reply: reply
        response = ask(shop, payment)
        assert outcome(response) == (503, "facilitator_unavailable", False)
        assert "Retry-After" in response.headers
        assert "internal detail" not in response.text
    market.faults.clear()
    assert outcome(ask(shop, payment)) == (200, None, True)
    assert (buyer.spent, shop.call(shop.service.gate.problems())) == (DOLLAR, [])


def test_the_facilitator_gets_our_listing_and_only_the_checked_authorization(shop, market, buyer):
    payment = sign(shop, buyer)
    payment["resource"] = {"url": "https://other.example/"}
    payment["payload"]["permit2Authorization"] = {}
    assert ask(shop, payment).status_code == 200
    sent = market.calls[-1].body
    listed = extract_discovery_info(sent["paymentPayload"], sent["paymentRequirements"])
    assert (listed.resource_url, listed.method) == ("https://briefs.example/brief", "GET")
    assert set(sent["paymentPayload"]["payload"]) == {"signature", "authorization"}


def test_discovery_and_terms_are_published(open_shop, market):
    shop = open_shop(citation_price="$0.01", resend_window="90m")
    resources = shop.get("/.well-known/x402").json()["resources"]
    assert resources == ["https://briefs.example/brief", "https://briefs.example/citations"]
    terms = shop.get("/premium-terms").text
    for fact in ("$1.00", "$0.01", market.seller, "90 minutes", "Refunds", "ops@briefs.example"):
        assert fact in terms
    assert shop.get("/contracts/brief-verified").status_code == 200
    assert shop.get("/sales").status_code == 401
    assert market.calls == []


@pytest.mark.parametrize("citation_price", [None, "$0.005"])
def test_the_openapi_document_gives_catalogues_each_price(open_shop, citation_price):
    paths = open_shop(price="$0.25", citation_price=citation_price).get("/openapi.json").json()["paths"]
    operations = {path: each for path, methods in paths.items() for each in methods.values()}
    priced = {path: each for path, each in operations.items() if "x-payment-info" in each}
    amounts = {path: each["x-payment-info"]["price"]["amount"] for path, each in priced.items()}
    assert amounts == {"/brief": "0.25", **({"/citations": "0.005"} if citation_price else {})}
    assert all("402" in each["responses"] and each["security"] == [] for each in priced.values())
    assert all({"operator": []} in operations[path]["security"] for path in ("/sales", "/freshness"))
