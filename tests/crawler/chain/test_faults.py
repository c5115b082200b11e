"""The faults that users of public nodes have reported."""

import random
import time
from itertools import pairwise

import pytest

from store import blocks
from tests.crawler.chain.conftest import simulated
from tests.rig import faults
from tests.rig.faults import LIES, PASSING, calls_of, truthful, whole


def pauses(node):
    return [later - earlier for (earlier, _), (later, _) in pairwise(node.requests)]


def statuses(world, name):
    return {reading.statuses[name] for reading in world.readings()}


@pytest.mark.parametrize("name", PASSING)
def test_a_passing_fault_is_no_dispute_and_loses_no_block(world, name):
    world.follow(1)
    for node in world.nodes.values():
        node.fault = PASSING[name]
    world.follow(6)
    assert world.health()["disputed"] == world.health()["orphaned"] == 0
    for node in world.nodes.values():
        node.fault = truthful
    world.follow(12)
    world.assert_complete(last=world.head - 10)
    assert world.health()["gaps"] == []


@pytest.mark.parametrize("name", [name for name in PASSING if "batch" in name and name != "short batch"])
def test_a_node_that_always_limits_or_reorders_batches_is_followed_in_full(make_world, name):
    world = make_world(history=100)
    world.nodes["a"].fault = PASSING[name]
    world.follow(20)
    world.assert_complete(last=world.head - 10)
    largest = {
        operator: max(len(calls_of(r)) for _, r in node.requests) for operator, node in world.nodes.items()
    }
    assert largest["b"] > 10
    assert sum(world.health()["nodes"][0]["faults"].values()) <= 3


def test_a_node_that_takes_no_batches_is_read_a_call_at_a_time(still):
    def lone_calls_only(request, honest):
        return (whole(-32600, "invalid request") if isinstance(request, list) else truthful)(request, honest)

    still.nodes["a"].fault = lone_calls_only
    still.follow(10)
    still.assert_complete()


def test_two_empty_results_are_not_agreement_on_zero(still):
    for node in still.nodes.values():
        node.fault = PASSING["empty result"]
    still.follow(300)
    assert statuses(still, "usdc_supply") == {"unavailable"}
    assert statuses(still, "base_fee") == {"confirmed"}
    assert [(gap["first_block"], gap["last_block"], gap["cause"]) for gap in still.health()["gaps"]] == [
        (1, 20, "not_ready")
    ]


@pytest.mark.parametrize(
    "fault",
    [
        whole(-32005, "project ID request rate exceeded", 429, data={"backoff_seconds": 30.0}),
        whole(-32016, "over rate limit", 429, {"Retry-After": "30"}),
    ],
)
def test_a_wait_that_the_node_asks_for_is_honoured_even_by_briefs(world, fault):
    world.nodes["a"].fault = fault
    for _ in range(7):
        world.follow(10)
        assert "The Base node a is limiting the rate of requests." in world.ask().problems
    assert len(pauses(world.nodes["a"])) == 2
    assert all(30 <= pause < 32 for pause in pauses(world.nodes["a"]))


@pytest.mark.parametrize("name", ["429 with no Retry-After", "HTML", "dropped connection"])
def test_the_back_off_grows_to_five_seconds_and_no_further(world, name):
    world.nodes["a"].fault = PASSING[name]
    world.follow(60)
    # The node is asked in the first round after its back-off, and rounds are a second apart.
    assert all(5 <= pause < 6.2 for pause in pauses(world.nodes["a"])[-5:])


def test_a_spent_quota_gets_a_long_pause_and_the_operator_is_told(world, caplog):
    world.nodes["a"].fault = whole(429, "Monthly capacity limit exceeded.", 429)
    world.follow(60)
    assert len(world.nodes["a"].requests) == 1
    assert caplog.text.count("the node a says that its quota is spent") == 1
    assert world.health()["nodes"][0]["problem"] == "says that its quota is spent"


@pytest.mark.parametrize(
    "refusal",
    [PASSING["missing trie node"], whole(-32602, "Archive requests require a personal token.", 403)],
)
def test_pruned_state_is_a_recorded_gap_and_the_head_is_still_followed(world, refusal):
    def pruned(request, honest):
        old = {block["hash"] for block in world.chain.blocks[:-128]}
        asked = {call["params"][1]["blockHash"] for call in calls_of(request) if call["method"] == "eth_call"}
        return (refusal if asked & old else truthful)(request, honest)

    world.nodes["a"].fault = pruned
    world.follow(2)
    world.stop()
    world.wait(120)
    world.follow(30)
    [gap] = world.health()["gaps"]
    assert (gap["operator"], gap["cause"]) == ("a", "pruned")
    world.assert_complete(gap["last_block"] + 1, world.head - 10)
    inside = world.readings(gap["first_block"], gap["last_block"])
    assert len(inside) == gap["last_block"] - gap["first_block"] + 1 > 400
    assert {tuple(reading.statuses.values()) for reading in inside} == {
        ("confirmed", "confirmed", "unconfirmed")
    }
    # The state that is known to be gone is not asked for block by block.
    assert len(world.nodes["a"].calls("eth_call")) < world.head - 300


def test_a_node_that_ignores_the_block_hash_gives_no_supply(still):
    newest = f"0x{still.chain.supplies[still.chain.blocks[-1]['hash']]:064x}"
    for node in still.nodes.values():
        node.fault = faults.each(lambda call, _: {"id": call["id"], "result": newest}, "eth_call")
    still.follow(4)
    assert statuses(still, "usdc_supply") == {"unavailable"}
    assert still.supply() is None
    assert "invented block hash" in still.poller.problems("base")["a"]
    assert still.ask().problems == []


def test_throttling_does_not_pass_for_the_refusal_of_an_invented_hash(still):
    def throttles_twice_then_ignores(request, honest):
        if len(still.nodes["a"].calls("eth_call")) <= 4:
            return faults.each_error(-32007, "request limit reached", "eth_call")(request, honest)
        return faults.each(lambda call, _: {"id": call["id"], "result": "0x" + "0" * 64}, "eth_call")(
            request, honest
        )

    still.nodes["a"].fault = throttles_twice_then_ignores
    still.follow(10)
    assert statuses(still, "usdc_supply") == {"unconfirmed"}


def test_a_node_on_another_chain_is_refused_at_start_and_after_an_outage(world):
    other_chain = faults.each_result(lambda _: "0xa", "eth_chainId")
    node = world.nodes["a"]
    node.fault = other_chain
    world.follow(3)
    assert statuses(world, "base_fee") == {"unconfirmed"}
    assert "The Base node a serves another chain." in world.ask().problems
    node.fault = truthful
    world.follow(5)
    world.assert_complete(last=world.head - 10)
    node.fault = PASSING["dropped connection"]
    world.follow(3)
    node.fault, last_good = other_chain, world.health()["confirmed_block"]
    world.follow(15)
    assert world.health()["confirmed_block"] == last_good


def test_a_block_costs_two_calls_and_nothing_is_read_through_a_contract_or_a_proof(world):
    world.follow(30)
    node = world.nodes["a"]
    assert {call["method"] for call in node.calls()} == {"eth_chainId", "eth_getBlockByNumber", "eth_call"}
    assert len(node.calls("eth_chainId")) == 1
    assert len(node.calls()) <= 2 * world.head + 6
    for call, block in (call["params"] for call in node.calls("eth_call")):
        assert call == {"to": "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913", "data": "0x18160ddd"}
        assert set(block) == {"blockHash", "requireCanonical"}


def test_ethereum_is_asked_at_its_own_pace(make_world):
    world = make_world("ethereum")
    world.follow(20)
    world.nodes["a"].requests.clear()
    world.follow(600)
    world.assert_complete(last=world.head - 1)
    heads = [call for call in world.nodes["a"].calls() if call["params"][:1] == ["latest"]]
    assert len(heads) <= 2.5 * 50


@pytest.mark.parametrize("limits", [(5, 5), (5, 1000), (3, 8)])
def test_throttled_nodes_keep_briefs_passing_and_coverage_is_reported_as_it_is(make_world, limits):
    world = make_world(settings={"backfill": "30s"})
    for node, limit in zip(world.nodes.values(), limits, strict=True):
        node.fault = faults.rate_limit(limit)
    world.follow(20)
    for _ in range(30):
        world.follow(2.3)
        assert world.ask().problems == []
        assert world.supply()
    health = world.health()
    confirmed = sum(reading.confirmed for reading in world.readings())
    assert 0.05 < health["coverage"] < 0.6
    assert health["coverage"] == pytest.approx(confirmed / world.head, abs=0.02)
    assert {gap["cause"] for gap in health["gaps"]} == {"throttled"}
    assert health["disputed"] == 0


@pytest.mark.parametrize("seed", range(10))
def test_no_sequence_of_faults_confirms_a_wrong_value(tmp_path, seed):
    """One node may lie, all may forge one header alike, and reorgs and crashes come at any time."""
    rng = random.Random(seed)
    lying = seed % 2
    with simulated(tmp_path, count=rng.choice([2, 3]), live=False) as world:
        truths = {}
        for operator, node in world.nodes.items():
            lies = LIES.values() if lying and operator == "a" else [LIES["forged base fee"]]
            node.fault = faults.at_random(rng, [*PASSING.values(), *lies, *lies], rng.uniform(0.1, 0.6))
        for _ in range(25):
            truths |= {block["hash"]: world.truth(block) for block in world.chain.blocks}
            world.follow(rng.uniform(0.1, 2))
            if rng.random() < 0.2:
                world.ask()
            for reading in world.readings():
                for name in blocks.VALUES:
                    if reading.statuses[name] == "confirmed":
                        assert reading.value(name) == truths[reading.hash][name]
            if rng.random() < 0.1:
                world.stop()
            if rng.random() < 0.15:
                world.chain.roll_back(rng.randint(1, 6))
            world.chain.mine(rng.randint(1, 6), time.time())

        for node in world.nodes.values():
            node.fault = truthful
        world.chain.mine(8, time.time())
        world.follow(60)
        if lying:
            assert {reading.hash for reading in world.readings()} == {
                b["hash"] for b in world.chain.blocks[1:]
            }
        else:
            world.assert_complete()
