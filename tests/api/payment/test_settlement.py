"""When settlement is unclear, the buyer ends with the brief and one charge, or with no charge."""

import json
import time

import pytest
from x402.mechanisms.evm.exact import client as sdk_client

from api.demo.nodes import serve_rpc
from store import sales
from store.errors import StoreError
from tests.api.payment.buying import (
    PASSES,
    Pause,
    ask,
    header,
    ledger,
    lose_reply,
    lose_request,
    outcome,
    send,
    sign,
    statuses,
)
from tests.rig.facilitator import DOLLAR, Market, decoded
from tests.rig.processes import wait_for, write_config
from tests.rig.shop import running_app

DELIVERED, PENDING = (200, None, True), (504, "settlement_pending", None)
EXPIRED = (409, "payment_expired", False)


def reconcile(shop):
    return shop.call(shop.service.gate.reconcile())


def test_a_mined_transfer_is_delivered_whatever_the_facilitator_says(shop, market, buyer):
    replies = [
        None,
        (500, "<html>"),
        (200, {"success": False, "errorReason": "transaction_failed", "transaction": "", "network": ""}),
        (400, {"success": False, "errorReason": "settle_exact_node_failure"}),
        (200, {"success": False, "transaction": "0x" + "ab" * 32}),
        (200, {"success": True}),
    ]
    for count, reply in enumerate(replies, 1):
        real = []
        market.faults["settle"] = lambda work, reply=reply, real=real: real.append(work()[1]) or reply
        response = ask(shop, sign(shop, buyer))
        assert outcome(response) == DELIVERED, reply
        assert decoded(response.headers["PAYMENT-RESPONSE"])["transaction"] == real[0]["transaction"]
        assert buyer.spent == market.balance(market.seller) == count * DOLLAR


def test_a_bug_after_the_settlement_does_not_deny_the_charge(shop, buyer, monkeypatch):
    payment = sign(shop, buyer)
    with monkeypatch.context() as patch:
        patch.setattr("api.payment.gate._delivery", lambda sale, result: 1 / 0)
        # The server drops the connection after a bug, so it must not be kept for the resend.
        reply = shop.get("/brief", params={"q": PASSES}, headers={**header(payment), "Connection": "close"})
    assert outcome(reply) == (500, "internal_error", None)
    assert buyer.spent == DOLLAR
    assert outcome(ask(shop, payment)) == DELIVERED
    assert buyer.spent == DOLLAR


def test_a_settle_request_that_times_out_is_pending_and_then_found(open_shop, market, buyer):
    shop = open_shop(settle_timeout="300ms")
    payment = sign(shop, buyer)
    pause = market.faults["settle"] = Pause(after_work=False)
    assert outcome(ask(shop, payment)) == PENDING
    pause.release()
    assert wait_for(lambda: outcome(ask(shop, payment)) == DELIVERED)
    assert buyer.spent == DOLLAR


def test_nothing_is_delivered_without_a_transfer(shop, market, buyer):
    replies = [None, (200, {"success": False, "errorReason": "transaction_failed"}), (500, {"success": True})]
    payments = [sign(shop, buyer) for _ in replies]
    for payment, reply in zip(payments, replies, strict=True):
        market.faults["settle"] = lambda work, reply=reply: reply
        for response in (ask(shop, payment), ask(shop, payment)):
            brief_id = ledger(shop)[0]["brief_id"]
            assert outcome(response) == PENDING
            assert brief_id not in response.text
            assert not {"payment-required", "payment-response"} & set(response.headers)
            assert shop.get(f"/briefs/{brief_id}").status_code == 404
    assert reconcile(shop) == {"settled": 0, "expired": 0, "pending": 3}

    market.outlive(payments[-1])
    assert outcome(ask(shop, payments[0])) == EXPIRED
    assert reconcile(shop) == {"settled": 0, "expired": 2, "pending": 0}
    assert outcome(ask(shop, payments[1])) == EXPIRED
    assert shop.get(f"/briefs/{brief_id}").status_code == 404
    assert (statuses(shop), buyer.spent, market.count("settle")) == (["expired"] * 3, 0, 3)


def test_a_transaction_mined_later_keeps_its_hash_and_is_delivered_on_resend(tmp_path, chains):
    with Market(confirmation_seconds=0.05) as market:
        buyer = market.buyer()
        market.chain.rpc("evm_setAutomine", False)
        # As Coinbase sends it, with 400. The SDK's second request is then lost.
        market.faults["settle"] = lambda work: (400, work()[1]) if market.count("settle") == 1 else None
        with running_app(write_config(tmp_path, chains=chains, payment=market.settings())) as shop:
            payment = sign(shop, buyer)
            pending = ask(shop, payment)
            assert (outcome(pending), buyer.spent) == (PENDING, 0)
            market.chain.rpc("evm_mine")
            response = ask(shop, payment)
        assert (outcome(response), buyer.spent) == (DELIVERED, DOLLAR)
        assert decoded(response.headers["PAYMENT-RESPONSE"])["transaction"] == pending.json()["transaction"]


def test_reconciling_finds_an_old_transfer_and_the_window_starts_then(open_shop, market, buyer):
    shop = open_shop()
    payment = sign(shop, buyer)
    market.faults["settle"] = lose_request
    assert outcome(ask(shop, payment)) == PENDING
    transaction = market.settle(payment)
    market.chain.rpc("anvil_mine", hex(100), hex(600))
    with shop.service.store.write() as db:
        db.execute("UPDATE sales SET created_at = created_at - 7200")

    def narrow_ranges_only(request):
        wanted = request["params"][0] if request["method"] == "eth_getLogs" else None
        if wanted and int(wanted["toBlock"], 16) - int(wanted["fromBlock"], 16) >= 10:
            return 400, {}, b"{}"
        return 200, {}, json.dumps(market.chain.post(request)).encode()

    with serve_rpc(narrow_ranges_only) as url:
        later = open_shop(rpc_url=url)
        assert reconcile(later) == {"settled": 1, "expired": 0, "pending": 0}
    assert [(sale["status"], sale["transaction"]) for sale in ledger(later)] == [("undelivered", transaction)]
    assert outcome(ask(later, payment)) == DELIVERED
    wait_for(lambda: statuses(later) == ["delivered"])


@pytest.mark.parametrize("other_terms", [{"payTo": "0x" + "22" * 20}, {"amount": "1"}])
def test_a_nonce_spent_on_something_else_is_not_a_payment(shop, market, buyer, monkeypatch, other_terms):
    assert outcome(ask(shop, sign(shop, buyer))) == DELIVERED  # an earlier transfer that looks the same
    monkeypatch.setattr(sdk_client, "create_nonce", lambda: "0x" + "77" * 32)
    payment, other = sign(shop, buyer), sign(shop, buyer, **other_terms)
    market.faults["settle"] = lambda work: (200, {"success": False, "transaction": market.settle(other)})
    assert outcome(ask(shop, payment)) == PENDING
    market.outlive(payment)
    assert outcome(ask(shop, payment)) == EXPIRED


def test_without_a_node_that_answers_a_sale_stays_pending(open_shop, market, buyer, chains):
    with serve_rpc(lambda request: None) as dead:
        blind = open_shop(rpc_url=f"{dead}/secret-key")
        payment = sign(blind, buyer)
        market.faults["settle"] = lose_reply
        assert outcome(ask(blind, payment)) == PENDING
        market.outlive(payment)
        assert outcome(ask(blind, payment)) == PENDING
        (problem,) = blind.call(blind.service.gate.problems())
        assert "payment.rpc_url" in problem
        assert "secret-key" not in problem

        # The chain's own nodes are the default, and one that shows the transfer is enough.
        nodes = [{"operator": "dead", "url": dead}, {"operator": "live", "url": market.chain.url}]
        sighted = open_shop(rpc_url=None, chains={"base": {"nodes": nodes}})
        assert (outcome(ask(sighted, payment)), buyer.spent) == (DELIVERED, DOLLAR)


def test_a_node_that_lags_cannot_expire_a_sale(shop, market, buyer):
    market.faults["settle"] = lose_request
    assert outcome(ask(shop, sign(shop, buyer))) == PENDING
    head_time = int(market.chain.rpc("eth_getBlockByNumber", "latest", False)["timestamp"], 16)
    with shop.service.store.write() as db:
        db.execute("UPDATE sales SET valid_before = ?", [head_time + 1])
    wait_for(lambda: time.time() > head_time + 1)
    assert reconcile(shop)["pending"] == 1


def hang_up(shop, connection):
    connection.close()
    shop.get("/health")  # the server has seen the close by the time that it answers a later request


def test_a_buyer_who_hangs_up_before_settlement_is_not_charged(shop, market, buyer):
    payment = sign(shop, buyer)
    pause = market.faults["verify"] = Pause(after_work=True)
    connection = send(shop.url, payment)
    pause.wait()
    assert outcome(ask(shop, payment)) == (409, "payment_in_use", False)
    hang_up(shop, connection)
    pause.release()
    wait_for(lambda: ledger(shop) == [])
    assert (buyer.spent, market.count("settle")) == (0, 0)
    assert (outcome(ask(shop, payment)), buyer.spent) == (DELIVERED, DOLLAR)


def test_a_buyer_who_hangs_up_during_settlement_gets_the_brief_on_resend(shop, market, buyer):
    payment = sign(shop, buyer)
    pause = market.faults["settle"] = Pause(after_work=False)
    connection = send(shop.url, payment)
    pause.wait()
    assert outcome(ask(shop, payment)) == (409, "payment_in_use", False)
    hang_up(shop, connection)
    pause.release()
    wait_for(lambda: statuses(shop) != ["pending"])
    (sale,) = ledger(shop)
    assert sale["status"] == "undelivered"
    assert ask(shop, payment).json()["id"] == sale["brief_id"]
    assert (buyer.spent, market.count("settle")) == (DOLLAR, 1)


def full_disk(*arguments):
    raise StoreError("store_full", "The disk is full.")


def test_a_brief_that_cannot_be_stored_is_not_settled(shop, market, buyer, monkeypatch):
    monkeypatch.setattr(sales, "hold", full_disk)
    assert outcome(ask(shop, sign(shop, buyer))) == (503, "store_full", False)
    assert (buyer.spent, market.count("settle"), ledger(shop)) == (0, 0, [])


def test_a_charge_that_cannot_be_recorded_is_still_delivered(shop, buyer, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sales, "settle", full_disk)
        assert outcome(ask(shop, sign(shop, buyer))) == DELIVERED
    assert reconcile(shop)["settled"] == 1
    wait_for(lambda: statuses(shop) == ["delivered"])
