import pytest

from tests.rig.faults import rate_limit

DAILY = 200 * 10**6


def test_paced_nodes_are_not_throttled_and_the_head_stays_confirmed(make_world):
    limits = [{"calls_per_second": 4}, {"bytes_per_day": DAILY}]
    world = make_world(count=3, settings={"limits": limits, "backfill": 30})
    world.follow(5)
    world.nodes["a"].fault = rate_limit(5)
    for _ in range(8):
        world.follow(10)
        assert world.poller.stored("base", ("base_fee", "usdc_supply"))
    assert "throttled" not in str(world.health()["nodes"])
    assert 3 * 85 < len(world.nodes["a"].calls()) <= 4 * 85 + 10


@pytest.mark.parametrize(
    ("chain", "daily", "seconds"), [("base", 20 * 10**6, 100), ("ethereum", 3 * 10**6, 1200)]
)
def test_a_daily_allowance_is_kept(make_world, chain, daily, seconds):
    world = make_world(chain, settings={"limits": [{"bytes_per_day": daily}], "backfill": 24})
    world.follow(seconds / 3)  # what was saved up is spent
    before = world.sent["a"]
    world.follow(seconds)
    assert 0.5 < (world.sent["a"] - before) / (daily * seconds / 86400) < 1.2
    assert "allowance" in {gap["cause"] for gap in world.health()["gaps"]}
    assert world.ask().problems == []  # a brief does not wait for the allowance
