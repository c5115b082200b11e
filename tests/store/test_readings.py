import pytest

from crawler.chain.agreement import judge
from store import blocks, following, readings
from store.blocks import Reply
from store.following import Gap

HOUR = 1_800_000_000


def reply(operator, number, timestamp, **changes):
    fields = {"base_fee": number, "gas_limit": 40, "usdc_supply": 2**200 + number, "header_check": "verified"}
    fields |= {"hash": f"0x{number:064x}", "parent": f"0x{number - 1:064x}", "timestamp": timestamp}
    fields |= {"header_at": timestamp + 0.5, "supply_at": timestamp + 0.75}
    return Reply(operator=operator, number=number, **fields | changes)


def record(store, numbers, seconds=12, **changes):
    """Both nodes give each block; `changes` alter what the second says."""
    moments = {number: HOUR + int((number - 1) * seconds) for number in numbers}
    found = [judge(n, [reply("a", n, at), reply("b", n, at, **changes)]) for n, at in moments.items()]
    blocks.put(store, "base", found)
    following.advance(store, "base", 0)
    return found


@pytest.mark.parametrize(
    ("changes", "statuses"),
    [
        ({}, ("confirmed", "confirmed", "confirmed")),
        ({"usdc_supply": 0}, ("confirmed", "confirmed", "disputed")),
        ({"usdc_supply": None, "supply_at": None}, ("confirmed", "confirmed", "unconfirmed")),
        ({"base_fee": 9, "header_check": "failed"}, ("disputed", "confirmed", "confirmed")),
        ({"hash": "0x" + "ab" * 32}, ("disputed", "disputed", "disputed")),
    ],
)
def test_each_value_is_judged_apart_and_every_reply_is_kept(store, changes, statuses):
    [reading] = record(store, [1], **changes)
    assert tuple(reading.statuses.values()) == statuses
    assert blocks.get(store, "base", 1) == reading
    view = store.row("SELECT * FROM readings_view")
    assert (view["usdc_supply_status"], view["usdc_supply_atomic"] is None) == (
        statuses[2],
        statuses[2] == "disputed",
    )


def test_a_node_cannot_confirm_itself():
    assert set(judge(1, [reply("a", 1, HOUR)] * 2).statuses.values()) == {"unconfirmed"}


def test_a_time_range_takes_every_block_that_shares_a_second(store):
    record(store, [*range(1, 21), *range(41, 61)], seconds=0.2)
    assert readings.heights(store, "base", None, None, HOUR + 1, HOUR + 2) == (6, 15)
    rows, _ = readings.page(store, "base", *readings.heights(store, "base", None, 43, HOUR + 5, None))
    assert [row["block"] for row in rows] == [41, 42, 43]


def test_a_gap_leaves_out_confirmed_blocks_and_closes_as_it_is_filled(store):
    record(store, [5])
    following.open_gap(store, "base", Gap(1, 7, "a", "pruned"), HOUR)
    following.open_gap(store, "base", Gap(7, 9, "a", "pruned"), HOUR)
    following.open_gap(store, "base", Gap(9, 10, "b", "timeout"), HOUR)
    following.close_gaps(store, "base", [1, 8])
    assert [gap[:3] for gap in following.gaps(store, "base", 0, 99)] == [
        (2, 4, "a"),
        (6, 7, "a"),
        (9, 9, "a"),
        (10, 10, "b"),
    ]


def test_health_and_charts_show_gaps_and_disputes(store):
    record(store, [*range(1, 11), *range(21, 30)])
    record(store, [30], usdc_supply=1)
    following.open_gap(store, "base", Gap(11, 20, "a", "throttled"), HOUR)
    health = readings.health(store, "base", HOUR, HOUR + 400)
    assert (health["coverage"], health["disputed_blocks"], health["gap_blocks"]) == (19 / 30, [30], 10)
    assert (health["confirmed_block"], health["lag_seconds"]) == (29, 64)
    points = readings.series(store, "base", HOUR, HOUR + 360, 3)
    assert [(p["base_fee"], p["disputed"]) for p in points] == [(10, 0), (None, 0), (30, 1)]
    assert [point["gap"] for point in points][:2] == [False, True]
    assert points[2]["usdc_supply"] == 2**200 + 29


def test_old_hours_become_summaries_and_cited_readings_stay(store):
    record(store, range(1, 751))
    record(store, [300], base_fee=10**6)
    readings.keep(store, "base", 7, f"0x{7:064x}")
    readings.keep(store, "base", 7, f"0x{7:064x}", free_brief_at=HOUR)
    readings.keep(store, "base", 8, f"0x{8:064x}", free_brief_at=HOUR)
    assert readings.prune(store, HOUR + 2.4 * 3600) == 598
    assert readings.prune(store, HOUR + 2.4 * 3600) == 0
    assert [reading.number for reading in blocks.between(store, "base")] == [7, 8, *range(601, 751)]
    first, second = store.rows("SELECT * FROM reading_hours ORDER BY hour")
    assert first[:12] == ("base", HOUR, 1, 300, 300, 299, 1, "1", "150", "299", "40", str(2**200 + 300))
    assert second["blocks"] == 300
    points = readings.series(store, "base", HOUR, HOUR + 3 * 3600, 3)
    assert [(point["base_fee"], point["blocks"]) for point in points] == [(150, 300), (450, 300), (750, 150)]
    assert readings.health(store, "base", 0, HOUR)["coverage"] == 1

    readings.release(store, HOUR + 1)
    readings.prune(store, HOUR + 2.4 * 3600)
    assert [reading.number for reading in blocks.between(store, "base", 0, 600)] == [7]


def test_an_old_block_that_was_just_read_is_kept(store):
    blocks.put(store, "base", [judge(1, [reply("a", 1, HOUR, header_at=HOUR + 10**6)])])
    following.advance(store, "base", 0)
    assert readings.prune(store, HOUR + 7200) == 0
    assert readings.prune(store, HOUR + 10**6 + 7200) == 1
