"""What a purchase costs, proved by token balances."""

import copy
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from x402.http.clients import x402HttpxClient

from tests.api.payment.buying import (
    ALSO_PASSES,
    FAILS,
    PASSES,
    REFUSED,
    UNANSWERED,
    ask,
    ledger,
    outcome,
    sign,
    statuses,
)
from tests.rig.facilitator import DOLLAR, decoded
from tests.rig.processes import wait_for


@pytest.mark.anyio
async def test_a_pass_costs_exactly_the_price(open_shop, market, buyer):
    shop = open_shop(price="$0.250001")
    async with x402HttpxClient(buyer.client(), timeout=120) as client:
        response = await client.get(f"{shop.url}/brief", params={"q": PASSES})
    brief, receipt = response.json(), decoded(response.headers["PAYMENT-RESPONSE"])
    assert (response.status_code, brief["status"], brief["charged"]) == (200, "pass", True)
    assert buyer.spent == market.balance(market.seller) == 250_001
    assert (receipt["success"], receipt["payer"]) == (True, buyer.address)
    assert market.chain.rpc("eth_getTransactionReceipt", receipt["transaction"])["status"] == "0x1"
    assert response.headers["Cache-Control"] == "no-store"
    assert shop.get(f"/briefs/{brief['id']}").json() == brief
    wait_for(lambda: statuses(shop) == ["delivered"])
    assert ledger(shop)[0].items() >= {"amount": "250001", "transaction": receipt["transaction"]}.items()


@pytest.mark.anyio
async def test_a_refusal_and_a_failure_cost_nothing(shop, market, buyer):
    async with x402HttpxClient(buyer.client(), timeout=120) as client:
        refused = await client.get(f"{shop.url}/brief", params={"q": REFUSED})
        assert market.calls == []
        failed = await client.get(f"{shop.url}/brief", params={"q": FAILS})
    assert outcome(refused) == (422, "question_type_not_supported", False)
    assert outcome(failed) == (422, "brief_not_verified", False)
    assert (failed.json()["brief"]["status"], failed.json()["brief"]["charged"]) == ("fail", False)
    assert outcome(ask(shop, sign(shop, buyer), REFUSED)) == (422, "question_type_not_supported", False)
    assert (buyer.spent, market.count("verify"), market.count("settle")) == (0, 1, 0)
    assert statuses(shop) == ["failed"]


def test_one_payment_sent_ten_times_at_once_is_one_charge_and_one_brief(shop, market, buyer):
    payment, together = sign(shop, buyer), threading.Barrier(10)
    with ThreadPoolExecutor(10) as pool:
        responses = list(pool.map(lambda _: (together.wait(), ask(shop, payment))[1], range(10)))
    assert {outcome(response) for response in responses} - {(409, "payment_in_use", False)} == {
        (200, None, True)
    }
    assert len({response.json()["id"] for response in responses if response.status_code == 200}) == 1
    assert (buyer.spent, market.count("verify"), market.count("settle")) == (DOLLAR, 1, 1)
    assert shop.service.store.row("SELECT count(*) FROM briefs")[0] == 1


def test_a_resend_returns_the_stored_brief_and_buys_nothing_else(open_shop, market, buyer):
    shop = open_shop()
    payment = sign(shop, buyer)
    first, again = ask(shop, payment), ask(shop, payment)
    assert (again.status_code, again.content) == (200, first.content)
    assert again.headers["PAYMENT-RESPONSE"] == first.headers["PAYMENT-RESPONSE"]

    respelt, unsigned = copy.deepcopy(payment), copy.deepcopy(payment)
    for name in ("from", "nonce"):
        respelt["payload"]["authorization"][name] = payment["payload"]["authorization"][name].upper()
    unsigned["payload"]["signature"] = "0x" + "11" * 65
    assert ask(shop, respelt).content == first.content
    for response in (ask(shop, payment, ALSO_PASSES), ask(shop, respelt, ALSO_PASSES), ask(shop, unsigned)):
        assert outcome(response) == (409, "payment_already_used", False)

    market.faults["supported"] = lambda work: (503, {})
    assert ask(open_shop(price="$0.50"), payment).content == first.content
    assert (buyer.spent, market.count("settle")) == (DOLLAR, 1)


def test_the_resend_window_closes(open_shop, buyer):
    shop = open_shop(resend_window="1ms")
    payment = sign(shop, buyer)
    brief = ask(shop, payment).json()
    time.sleep(0.002)
    late = ask(shop, payment)
    assert outcome(late) == (409, "resend_window_closed", True)
    assert brief["id"] not in late.text
    assert buyer.spent == DOLLAR


def test_failed_briefs_are_capped_for_each_payer_even_when_sent_at_once(open_shop, market, buyer, publisher):
    shop = open_shop(publisher=publisher)
    payments, together = [sign(shop, buyer) for _ in range(7)], threading.Barrier(7)
    market.faults["verify"] = lambda work: (work(), together.wait(120))[0]
    with ThreadPoolExecutor(7) as pool:
        responses = list(pool.map(lambda payment: ask(shop, payment, UNANSWERED), payments))
    market.faults.clear()
    assert sorted(response.status_code for response in responses) == [422] * 5 + [429] * 2
    capped = ask(shop, sign(shop, buyer), UNANSWERED)
    assert outcome(capped) == (429, "too_many_failed_briefs", False)
    assert 80_000 < int(capped.headers["Retry-After"]) <= 86_400
    assert not any("brief" in response.json() for response in responses if response.status_code == 429)
    assert buyer.spent == 0
    assert ask(shop, sign(shop, market.buyer()), UNANSWERED).status_code == 422


def test_resending_a_failed_payment_counts_towards_the_cap(open_shop, buyer, publisher):
    shop = open_shop(failed_per_day=2, publisher=publisher)
    payment = sign(shop, buyer)
    assert [ask(shop, payment, UNANSWERED).status_code for _ in range(3)] == [422, 422, 429]
    assert outcome(ask(shop, payment)) == (409, "payment_already_used", False)
    assert (statuses(shop), buyer.spent) == (["failed"], 0)


def test_payments_that_share_a_transaction_are_separate_sales(shop, market, buyer):
    market.faults["settle"] = lambda work: (200, {**work()[1], "transaction": "0x" + "ab" * 32})
    briefs = [ask(shop, sign(shop, buyer)).json() for _ in range(2)]
    assert briefs[0]["id"] != briefs[1]["id"]
    assert (len(ledger(shop)), buyer.spent) == (2, 2 * DOLLAR)
