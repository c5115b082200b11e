"""Outages, buyers who hang up, overdrawn wallets and a facilitator that turns us away."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from api.service.brief_sale import brief_purchase
from store import sales
from store.errors import SecondsourceError
from tests.api.payment.buying import ETHEREUM, PASSES, UNANSWERED, ask, ledger, outcome, sign, statuses
from tests.rig.facilitator import DOLLAR
from tests.rig.world import SAMPLES, SPEC_QUESTIONS

ANSWERED = next(iter(SPEC_QUESTIONS))
DELIVERED, DECLINED = (200, None, True), (409, "payment_declined", False)
FAILED, CAPPED = (422, "brief_not_verified", False), (429, "too_many_failed_briefs", False)


def report(shop):
    return shop.get("/freshness", headers={"Authorization": "Bearer sesame"}).json()


def held(shop):
    return shop.service.store.row("SELECT count(*) FROM briefs WHERE sale = 'held'")[0]


def hang_up_on(shop, payment, question):
    """The error's code, for a buyer who leaves while the brief is being made."""
    service, gone = shop.service, iter((False, True))

    async def hung_up():
        return next(gone)

    purchase = brief_purchase(service, service.briefs.route(question))
    with pytest.raises(SecondsourceError) as raised:
        shop.call(service.gate.sell(purchase, payment, "http", hung_up))
    return raised.value.code


def test_only_a_failure_that_the_question_caused_counts(open_shop, buyer, publisher):
    shop = open_shop(failed_per_day=1, publisher=publisher)
    waiting = sign(shop, buyer)
    publisher.put("guide/paying.md", "", status=500)
    try:
        assert [outcome(ask(shop, waiting, ANSWERED)) for _ in range(3)] == [FAILED] * 3
    finally:
        publisher.serve_folder(SAMPLES)
    assert [outcome(ask(shop, sign(shop, buyer), ETHEREUM)) for _ in range(2)] == [FAILED] * 2
    assert outcome(ask(shop, waiting, ANSWERED)) == DELIVERED

    assert outcome(ask(shop, sign(shop, buyer), UNANSWERED)) == FAILED
    assert outcome(ask(shop, sign(shop, buyer), ANSWERED)) == CAPPED
    assert outcome(ask(shop, sign(shop, buyer), PASSES)) == DELIVERED


def test_hanging_up_is_counted_and_leaves_no_brief(open_shop, buyer, publisher):
    shop = open_shop(failed_per_day=2, publisher=publisher)
    payment = sign(shop, buyer)
    assert [hang_up_on(shop, payment, PASSES) for _ in range(3)] == ["buyer_gone"] * 2 + ["too_many_hang_ups"]
    codes = [hang_up_on(shop, sign(shop, buyer), ANSWERED) for _ in range(3)]
    assert codes == ["buyer_gone"] * 2 + ["too_many_failed_briefs"]
    assert (held(shop), buyer.spent, {sale["reason"] for sale in ledger(shop)}) == (0, 0, {"buyer_gone"})
    assert outcome(ask(shop, sign(shop, buyer))) == DELIVERED


def test_a_wallet_with_one_dollar_buys_one_of_twenty_and_leaves_nothing_pending(shop, market):
    buyer, together, in_turn = market.buyer(DOLLAR), threading.Barrier(20), threading.Lock()
    payments = [sign(shop, buyer) for _ in range(20)]

    def settle(work):
        with in_turn:
            return work()

    market.faults.update(verify=lambda work: (work(), together.wait(120))[0], settle=settle)
    with ThreadPoolExecutor(20) as pool:
        replies = list(pool.map(lambda payment: outcome(ask(shop, payment)), payments))
    assert (replies.count(DELIVERED), replies.count(DECLINED), buyer.spent) == (1, 19, DOLLAR)
    assert (statuses(shop).count("declined"), report(shop)["sales"]["pending"]) == (19, 0)

    market.outlive(payments[-1])
    assert shop.call(shop.service.gate.reconcile())["expired"] == 19
    sales.prune(shop.service.store, time.time())
    assert (held(shop), len(ledger(shop))) == (0, 20)


def test_a_vague_failure_is_declined_once_the_chain_shows_the_cause(shop, market):
    buyer = market.buyer(DOLLAR)
    vague, unanswered, other = (sign(shop, buyer) for _ in range(3))
    for payment, reply in (
        (vague, (200, {"success": False, "errorReason": "transaction_failed"})),
        (unanswered, None),
    ):
        market.faults["settle"] = lambda work, reply=reply: reply
        assert ask(shop, payment).status_code == 504
    market.settle(other)
    assert shop.call(shop.service.gate.reconcile())["pending"] == 1
    assert (outcome(ask(shop, vague)), statuses(shop)) == (DECLINED, ["pending", "declined"])


def test_a_declined_payment_that_is_mined_after_all_gets_its_brief(shop, market, buyer):
    payment = sign(shop, buyer)
    market.faults["settle"] = lambda work: (400, {"success": False, "errorReason": "insufficient_funds"})
    assert outcome(ask(shop, payment)) == DECLINED
    market.settle(payment)
    assert shop.call(shop.service.gate.reconcile())["settled"] == 1
    assert (outcome(ask(shop, payment)), buyer.spent) == (DELIVERED, DOLLAR)


def test_a_facilitator_that_turns_us_away_is_named_and_the_payment_stays_good(shop, market, buyer):
    payment = sign(shop, buyer)
    for status, cause in (
        (402, "payment_method_required"),
        (401, "unauthorized"),
        (429, "rate_limit_exceeded"),
    ):
        reply = status, {"errorType": cause, "errorMessage": "https://node.example/5ec2e7"}
        market.faults["settle"] = lambda work, reply=reply: reply
        response = ask(shop, payment)
        assert outcome(response) == (503, "facilitator_unavailable", False)
        (problem,) = shop.call(shop.service.gate.problems())
        for text in (response.text, problem, report(shop)["sales"]["facilitator_error"]):
            assert (cause in text, "5ec2e7" in text) == (True, False)
        assert (statuses(shop), held(shop), buyer.spent) == (["failed"], 0, 0)
    market.faults["settle"] = lambda work: (work(), reply)[1]  # a transfer outranks any reply
    assert (outcome(ask(shop, payment)), buyer.spent) == (DELIVERED, DOLLAR)
    assert report(shop)["sales"]["facilitator_error"] is None
