"""200 clients at once get right answers, or are told when to come back."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.rig.crowd import CLIENTS, busy_service, crowd, paid_service
from tests.rig.facilitator import Market
from tests.rig.processes import wait_for, write_config
from tests.rig.shop import client_for, running_app
from tests.rig.world import QUESTIONS, SAMPLES, SPEC_QUESTIONS, unverified

QUESTION = next(iter(SPEC_QUESTIONS))
PAGE = "guide/paying.md"
PATIENT = {"limits": {"brief_deadline": 120}, "crawl": {"timeout": 120}}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with busy_service(tmp_path_factory.mktemp("load"), **PATIENT) as served:
        yield served


def test_a_mixed_crowd_gets_briefs_that_verify_and_are_stored(server):
    replies = crowd(server.url, QUESTIONS)
    assert [reply for reply in replies if not (reply.is_right or reply.is_turned_away)] == []
    briefs = [reply.json for reply in replies if reply.is_right]
    assert {brief["question"] for brief in briefs} == set(QUESTIONS)
    assert len({brief["id"] for brief in briefs}) == len(briefs)
    with client_for(server.url) as client:
        assert [client.get(f"/briefs/{brief['id']}").json() for brief in briefs] == briefs
    assert unverified(briefs[::11], server.settings, server.url) == []
    assert "Traceback" not in server.log.read_text()


def test_a_paying_crowd_gets_one_brief_and_one_settlement_for_each_payment(tmp_path):
    """The facilitator approves unseen, to save time. The benchmark settles each payment on chain."""
    with (
        Market() as market,
        paid_service(tmp_path, market, 48, brief_deadline=120, briefs_in_flight=32) as server,
    ):
        market.faults["verify"] = lambda work: (200, {"isValid": True})
        market.faults["settle"] = lambda work: (200, {"success": True, "transaction": "0x" + "ab" * 32})
        replies = crowd(server.url, QUESTIONS, 48, payments=server.payments)
        assert [reply for reply in replies if not (reply.is_right or reply.is_turned_away)] == []
        bought = sorted(reply.json["id"] for reply in replies if reply.is_right)
        assert (len(bought), market.count("settle")) == (48, 48)
        assert sorted(sale["brief_id"] for sale in server.ledger()) == bought
        wait_for(lambda: {sale["status"] for sale in server.ledger()} == {"delivered"}, "every delivery")
        assert "Traceback" not in server.log.read_text()


def test_a_stalled_origin_sees_few_requests_and_the_overflow_is_turned_away_meanwhile(server):
    publisher, admitted = server.publisher, server.settings.limits.briefs_in_flight
    page, released = (SAMPLES / PAGE).read_text(), threading.Event()
    publisher.put(PAGE, lambda: released.wait(120) and page)
    publisher.requests.clear()
    replies = []
    with ThreadPoolExecutor() as pool, client_for(server.url) as client:
        asking = pool.submit(crowd, server.url, [QUESTION], replies=replies)
        try:
            wait_for(lambda: len(replies) >= CLIENTS - admitted, "the overflow's replies")
            assert all(reply.is_turned_away for reply in replies)
            assert client.get("/health").is_success
        finally:
            released.set()
    assert sum(reply.is_right for reply in asking.result()) == admitted
    assert publisher.most_at_once <= server.settings.crawl.per_host
    assert 0 < len(publisher.hits(f"/{PAGE}")) < admitted / 2


def test_a_dripping_origin_cannot_hold_a_brief(server, tmp_path):
    """The drip and the fetch's own time-out both outlast the client, so only the deadline can end it."""
    stopped = threading.Event()

    def drip():
        while not stopped.wait(0.05):
            yield b"x"

    config = write_config(
        tmp_path,
        store={"path": server.settings.store.path},
        sources=[server.publisher.source()],
        crawl={"timeout": "1h"},
        limits={"brief_deadline": 1},
    )
    server.publisher.put(PAGE, drip)
    try:
        with running_app(config) as client:
            replies = crowd(client.url, [QUESTION], 20)
    finally:
        stopped.set()
        server.publisher.serve_folder(SAMPLES)
    assert {(reply.status, reply.json["error"]) for reply in replies} == {(422, "brief_not_verified")}
    assert all("deadline" in reply.json["message"] for reply in replies)
