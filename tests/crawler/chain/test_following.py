"""Restarts, reorgs, failover, and which block a brief is given."""

import asyncio
import json
import time

import pytest

from api.demo.nodes import SimulatedChain
from crawler.chain.poller import Poller
from store import blocks, readings
from store.errors import StoreError
from tests.rig import faults
from tests.rig.faults import LIES, PASSING, truthful


def cited(draft):
    assert draft.problems == []
    [block] = {(evidence.block, evidence.block_hash) for claim in draft.claims for evidence in claim.evidence}
    return block


def test_what_each_node_said_is_stored_with_its_time(still):
    still.latency["b"] = 0.25
    started = time.time()
    still.follow(5)
    a, b = blocks.get(still.store, "base", 5).replies
    assert (a.operator, b.operator, a.header_check) == ("a", "b", "verified")
    assert started < a.header_at < a.supply_at < b.header_at < b.supply_at < time.time()
    assert b.supply_at - b.header_at == pytest.approx(0.25, abs=0.01)


def test_after_a_restart_the_head_comes_first_and_the_rest_is_backfilled(world):
    world.follow(2)
    stopped_at = world.health()["confirmed_block"]
    world.stop()
    world.wait(200)
    world.follow(0.7)
    assert world.health()["lag_seconds"] < 3
    assert blocks.get(world.store, "base", stopped_at + 1) is None
    world.stop()
    world.follow(10)
    world.assert_complete(last=world.head - 10)


@pytest.mark.parametrize("brief_meanwhile", [False, True])
def test_what_lies_beyond_the_bound_is_a_gap_with_its_cause(make_world, brief_meanwhile):
    world = make_world(settings={"backfill": "20s"}, live=False)
    world.follow(2)
    world.stop()
    world.chain.roll_back(2)
    world.chain.mine(302, time.time())
    if brief_meanwhile:
        world.ask()
    world.follow(10)
    health = world.health()
    assert health["gaps"] == [{"first_block": 21, "last_block": 219, "operator": "a", "cause": "not_running"}]
    assert health["coverage"] == (320 - 199) / 320
    world.assert_complete(220)
    # The old head was orphaned while no poller ran.
    world.assert_complete(1, 20)


def test_a_first_poll_continues_from_what_briefs_have_read(world):
    world.ask()
    world.wait(60)
    world.follow(10)
    world.assert_complete(last=world.head - 10)


def test_a_head_with_a_corrupt_number_opens_no_gap(still):
    still.nodes["a"].fault = faults.each_result(lambda b: {**b, "number": hex(10**9)}, "eth_getBlockByNumber")
    still.follow(3)
    still.nodes["a"].fault = truthful
    still.follow(3)
    assert (still.health()["coverage"], still.health()["gaps"]) == (1, [])


def test_an_outage_longer_than_the_bound_is_a_gap_that_names_the_node(make_world):
    world = make_world(settings={"backfill": "10s"})
    world.follow(2)
    world.latency["b"] = 60
    world.follow(30)
    world.latency["b"] = 0.03
    world.follow(15)
    [gap] = world.health()["gaps"]
    assert (gap["operator"], gap["cause"]) == ("b", "timeout")
    world.assert_complete(gap["last_block"] + 1, world.head - 10)


@pytest.mark.parametrize(("depth", "mined"), [(1, 1), (3, 3), (3, 9), (5, 1), (15, 16)])
def test_a_reorg_orphans_the_old_rows_and_reads_the_new(still, depth, mined):
    still.follow(2)
    old = [block["hash"] for block in still.chain.blocks[-depth:]]
    still.chain.roll_back(depth)
    still.chain.mine(mined, time.time())
    still.follow(4)
    still.assert_complete()
    assert still.readings()[-1].number == still.head
    assert [orphan.hash for orphan in blocks.orphans(still.store, "base")] == old
    assert cited(still.ask()) == (still.head, still.chain.blocks[-1]["hash"])


def test_a_brief_uses_no_block_below_a_reorg_that_is_still_being_read(still):
    still.follow(1.5)
    assert cited(still.ask())[0] == 20
    still.chain.roll_back(5)
    still.chain.mine(6, time.time())

    def head_only(call, reply):
        return reply if call["params"][0] == "latest" else {**reply, "result": None}

    still.nodes["a"].fault = faults.each(head_only, "eth_getBlockByNumber")
    still.nodes["b"].fault = PASSING["dropped connection"]
    still.follow(1.5)
    assert blocks.get(still.store, "base", 19).confirmed
    assert still.ask().problems


def test_a_reorg_that_another_process_saw_is_read_again_by_the_poller(make_world):
    world = make_world(settings={"poll_every": "30s"}, live=False)
    world.follow(12)
    world.chain.roll_back(4)
    world.chain.mine(4, time.time())
    other = Poller(world.store, world.settings)
    assert cited(world.ask("base_gas", other))[1] == world.chain.blocks[-1]["hash"]
    world.loop.run_until_complete(other.close())
    world.follow(30)
    world.assert_complete()


def test_nodes_on_different_branches_confirm_nothing_until_one_returns(still):
    fork = SimulatedChain("base", live=False)
    fork.roll_back(3)
    fork.mine(3)
    still.nodes["b"].honest = fork.answer
    still.follow(1)
    assert [set(reading.statuses.values()) for reading in still.readings(18)] == [{"disputed"}] * 3
    assert blocks.get(still.store, "base", 20).hash is None
    still.nodes["b"].honest = still.chain.answer
    still.follow(3)
    still.assert_complete()
    assert [orphan.hash for orphan in blocks.orphans(still.store, "base")] == [
        b["hash"] for b in fork.blocks[18:]
    ]


def test_finality_is_recorded_apart_from_confirmation(make_world):
    world = make_world(history=100, live=False)
    world.follow(3)
    rows, _ = readings.page(world.store, "base", 1, 100)
    assert [row["finality"] for row in rows] == ["finalized"] * 36 + ["safe"] * 32 + ["unsafe"] * 32
    assert {row["base_fee"]["status"] for row in rows} == {"confirmed"}


@pytest.mark.parametrize("failure", ["hangs", "drops", "lags"])
def test_with_three_nodes_one_may_fail(make_world, failure):
    world = make_world(count=3)
    world.latency["a"] = 60 if failure == "hangs" else 0.03
    world.nodes["a"].fault = faults.behind(80) if failure == "lags" else PASSING["dropped connection"]
    assert {evidence.node for evidence in world.ask().claims[0].evidence} == {"b", "c"}
    world.follow(30)
    world.assert_complete(last=world.head - 15)
    assert world.poller.stored("base", blocks.VALUES)
    assert world.health()["gaps"] == []


@pytest.mark.parametrize("blocks_behind", [0, 7])
def test_two_against_one_is_a_dispute_even_if_the_dissenter_lags(make_world, blocks_behind):
    world = make_world(count=3)
    lagging = faults.Faulty(world.chain.answer, faults.behind(blocks_behind))
    world.nodes["c"].honest = lambda request: json.loads(lagging(request)[2])
    world.nodes["c"].fault = LIES["wrong supply"]
    world.follow(5)
    assert world.supply() is None
    claim = world.ask("usdc_supply").claims[0]
    assert claim.status == "unconfirmed"
    a, b, c = claim.evidence
    assert (c.node, a.block) == ("c", c.block)
    assert a.value == b.value != c.value
    assert world.ask().problems == []


def test_two_nodes_cannot_agree_on_a_base_fee_that_is_not_in_the_block(still):
    for node in still.nodes.values():
        node.fault = LIES["forged base fee"]
    still.follow(2)
    assert {reading.statuses["base_fee"] for reading in still.readings()} == {"unconfirmed"}
    assert any("does not have the hash" in problem for problem in still.ask().problems)


def test_a_header_from_a_future_fork_is_unchecked_and_still_confirmed(still):
    for block in still.chain.blocks:
        block |= {"futureRoot": "0x" + "11" * 32, "extraData": "0x"}
    still.follow(2)
    still.assert_complete()
    assert {reply.header_check for reading in still.readings() for reply in reading.replies} == {"unchecked"}


@pytest.mark.parametrize(("chain", "limit"), [("base", 10), ("ethereum", 36)])
def test_freshness_is_by_block_time(make_world, chain, limit):
    world = make_world(chain, live=False)
    world.follow(limit - 1)
    assert cited(world.ask())[0] == 20
    world.follow(2)
    draft = world.ask()
    assert "stale" in draft.problems[-1]
    assert [(claim.status, len(claim.evidence)) for claim in draft.claims] == [("unconfirmed", 2)] * 2


def test_a_stale_store_makes_a_brief_read_the_nodes(world):
    first = cited(world.ask())[0]
    asked = len(world.nodes["a"].requests)
    world.wait(5)
    assert (cited(world.ask())[0], len(world.nodes["a"].requests)) == (first, asked)
    world.wait(6)
    assert cited(world.ask())[0] > first + 50


def test_a_block_stamped_in_the_future_does_not_outlive_its_nodes(still):
    still.chain.mine(1, time.time() + 3600)
    assert cited(still.ask())[0] == 21
    still.wait(11)
    assert cited(still.ask())[0] == 21
    still.nodes["a"].fault = PASSING["dropped connection"]
    still.wait(11)
    assert still.ask().problems


def test_a_brief_finds_the_block_that_a_lagging_node_shares(still):
    still.nodes["b"].fault = faults.behind(4)
    assert cited(still.ask())[0] == 16


def test_a_brief_tries_a_node_that_was_down_at_once(world):
    world.nodes["a"].fault = PASSING["dropped connection"]
    world.follow(30)
    world.nodes["a"].fault = truthful
    assert world.ask().problems == []


@pytest.mark.parametrize(("apart", "status"), [(1, "consistent"), (15, "unconfirmed")])
def test_nearby_blocks_are_at_most_consistent(still, apart, status):
    def own_head_only(call, reply):
        return reply if call["params"][0] == "latest" else {**reply, "result": None}

    still.nodes["a"].fault = faults.each(own_head_only, "eth_getBlockByNumber")
    still.nodes["b"].fault = faults.behind(apart)
    draft = still.ask()
    fee = draft.claims[0]
    assert (fee.status, fee.tier) == (status, None)
    assert [evidence.block for evidence in fee.evidence] == [20, 20 - apart]
    assert "1% and 25 blocks" in fee.note
    assert draft.problems


def test_concurrent_briefs_share_one_read_of_the_nodes(still):
    async def crowd():
        return await asyncio.gather(*(still.draft() for _ in range(200)))

    assert {cited(draft)[0] for draft in still.loop.run_until_complete(crowd())} == {20}
    assert len(still.nodes["a"].calls("eth_getBlockByNumber")) == 1


def test_nodes_that_hang_cannot_hold_a_brief_past_its_deadline(still):
    still.latency = dict.fromkeys(still.nodes, 60)
    started = time.time()
    asking = still.poller.confirmed("base", ("base_fee",), time.monotonic() + 3)
    assert still.loop.run_until_complete(asking) is None
    assert time.time() - started <= 3.01


def test_a_process_that_shares_the_store_asks_no_node_and_stands_by_to_follow(world):
    world.follow(3)
    other = Poller(world.store, world.settings)
    standing_by = world.loop.create_task(other.follow())
    for _ in range(3):
        world.follow(4)
        assert cited(world.ask("base_gas", other))[0] == world.health()["confirmed_block"]
    assert len(world.nodes["a"].calls("eth_chainId")) == 1
    world.stop()
    world.wait(10)
    world.assert_complete(last=world.head - 10)
    standing_by.cancel()
    world.loop.run_until_complete(other.close())


def test_a_locked_store_loses_no_block(world, monkeypatch, caplog):
    async def locked(*arguments):
        raise StoreError("store_locked", "The store is locked.")

    world.follow(2)
    with monkeypatch.context() as patch:
        patch.setattr(world.store, "submit", locked)
        world.follow(20)
    world.follow(10)
    world.assert_complete(last=world.head - 10)
    assert caplog.text.count("The store is locked.") == 1


def test_a_chain_that_is_not_configured_fails_the_brief_with_the_reason(world):
    draft = world.ask("usdc_supply")
    assert draft.problems == ["Ethereum is not configured: list two nodes under [[chains.ethereum.nodes]]."]
    assert [claim.evidence[0].chain for claim in draft.claims] == ["base"]
