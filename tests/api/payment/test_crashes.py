"""Real `serve` processes: killed between the steps of a sale, and sharing one store."""

import random
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager

from api.demo.nodes import SimulatedChain, serve_rpc
from tests.api.payment.buying import ETHEREUM, Pause, ask, ledger, outcome, send, sign
from tests.rig.facilitator import DOLLAR
from tests.rig.processes import serving, wait_for
from tests.rig.shop import client_for

DELIVERED, PENDING = (200, None, True), (504, "settlement_pending", None)


@contextmanager
def shop_process(config, *flags):
    with serving(config, *flags) as process, client_for(process.url) as client:
        client.process = process
        yield client


def kill(shop):
    shop.process.kill()
    shop.process.wait()


def sale_of(shop, buyer):
    return next((sale for sale in ledger(shop) if sale["payer"] == buyer.address.lower()), None)


def test_kill_9_between_any_two_steps(configure, market, chains, tmp_path):
    """Each buyer is brought to a different step and held there, and then one kill stops them all."""
    ethereum, asked, answer = SimulatedChain("ethereum"), threading.Event(), threading.Event()

    def slow_node(request):
        asked.set()
        answer.wait(120)
        return ethereum.respond(request)

    steps = ("claimed", "verified", "producing", "stored", "mined", "settled", "recorded")
    buyers = {step: market.buyer() for step in steps}
    with ExitStack() as stack:
        stack.callback(answer.set)
        nodes = [{"operator": name, "url": stack.enter_context(serve_rpc(slow_node))} for name in "ab"]
        config = configure(chains={"base": chains["base"], "ethereum": {"nodes": nodes}})
        shop = stack.enter_context(shop_process(config, "--no-jobs"))
        payments = {step: sign(shop, buyer) for step, buyer in buyers.items()}
        pauses = {}

        def bring(step, route, after_work):
            pauses[step] = market.faults[route] = Pause(after_work=after_work)
            stack.callback(pauses[step].release, drop=True)
            connection = stack.enter_context(send(shop.url, payments[step]))
            pauses[step].wait()
            market.faults.clear()
            return connection

        bring("claimed", "verify", after_work=False)
        bring("verified", "verify", after_work=True)
        bring("stored", "settle", after_work=False)
        bring("mined", "settle", after_work=True)
        bring("settled", "settle", after_work=True)
        bring("recorded", "settle", after_work=True).close()
        shop.get("/health")
        pauses["recorded"].release()
        wait_for(lambda: sale_of(shop, buyers["recorded"])["status"] == "undelivered")
        stack.enter_context(send(shop.url, payments["producing"], ETHEREUM))
        assert asked.wait(120)
        # With the store locked, "verified" goes on to make a brief that it cannot store, and
        # "settled" hears of its charge but cannot record it.
        with closing(sqlite3.connect(tmp_path / "evidence.db", timeout=60)) as lock:
            lock.execute("BEGIN IMMEDIATE")
            pauses["verified"].release()
            pauses["settled"].release()
            for _ in range(20):
                shop.get("/health")
            kill(shop)
        answer.set()

        charged = {step for step, buyer in buyers.items() if buyer.spent}
        assert charged == {"mined", "settled", "recorded"}
        shop = stack.enter_context(shop_process(config, "--no-jobs"))
        stored = {step: sale_of(shop, buyers[step])["brief_id"] for step in charged}
        replies = {
            step: ask(shop, payment, ETHEREUM) if step == "producing" else ask(shop, payment)
            for step, payment in payments.items()
        }
        assert outcome(replies.pop("stored")) == PENDING
        assert {step: outcome(reply) for step, reply in replies.items()} == dict.fromkeys(replies, DELIVERED)
        assert {step: replies[step].json()["id"] for step in charged} == stored
        market.outlive(payments["stored"])
        assert outcome(ask(shop, payments["stored"])) == (409, "payment_expired", False)
        spent = {step: buyer.spent for step, buyer in buyers.items()}
        assert spent == {**dict.fromkeys(steps, DOLLAR), "stored": 0}


def test_kill_9_at_random_moments_and_the_scheduled_look_up(configure, market):
    config, moments, purchases = configure(), random.Random(402), []
    for _ in range(2):
        with shop_process(config, "--no-jobs") as shop, ExitStack() as connections:
            assert (
                outcome(ask(shop, sign(shop, market.buyer()))) == DELIVERED
            )  # warm, so that the rest get far
            batch = [(buyer, sign(shop, buyer)) for buyer in [market.buyer() for _ in range(6)]]
            for _, payment in batch:
                connections.enter_context(send(shop.url, payment))
                time.sleep(moments.uniform(0, 0.1))
            kill(shop)
        purchases += batch
    market.outlive(purchases[-1][1])
    with shop_process(config) as shop:
        wait_for(lambda: not {"claimed", "pending"} & {sale["status"] for sale in ledger(shop)})
        for buyer, payment in purchases:
            status = (sale_of(shop, buyer) or {}).get("status")
            assert (status in ("delivered", "undelivered")) == (buyer.spent == DOLLAR)
            assert (ask(shop, payment).status_code == 200, buyer.spent) in ((True, DOLLAR), (False, 0))


def test_two_processes_on_one_store_charge_a_payment_once(configure, open_shop, market, buyer):
    with shop_process(configure(), "--no-jobs") as other:
        shops, together = [open_shop(), other] * 5, threading.Barrier(10)
        payment = sign(other, buyer)
        with ThreadPoolExecutor(10) as pool:
            replies = list(pool.map(lambda shop: (together.wait(), ask(shop, payment))[1], shops))
        assert {reply.status_code for reply in replies} - {409} == {200}
        replies += [ask(shop, payment) for shop in shops[:2]]
    assert len({reply.json()["id"] for reply in replies if reply.status_code == 200}) == 1
    assert (buyer.spent, market.count("verify"), market.count("settle")) == (DOLLAR, 1, 1)
