import random
import statistics
import time

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from api.cli.main import app
from api.config import load
from api.http.app import create_app
from api.service._history import history
from crawler.chain.agreement import judge
from store import blocks, following, readings
from store.database import Store
from tests.rig.processes import write_config
from tests.store.test_readings import reply

FIRST = 20_000_000
TOKEN = {"Authorization": "Bearer a-long-enough-token"}


def put(store, fees, start, first=FIRST, **second):
    """One Ethereum block for each fee; `second` alters what the second node says."""
    made = []
    for step, fee in enumerate(fees):
        said = reply("a", first + step, start + 12 * step, base_fee=fee)
        made.append(judge(said.number, [said, said._replace(operator="b", **second)]))
    blocks.put(store, "ethereum", made)
    following.advance(store, "ethereum", 0)


@pytest.fixture
def start():
    return int(time.time()) // 3600 * 3600 - 6 * 3600


@pytest.fixture
def fees(store, start):
    """Five hours of them."""
    values = random.Random(1).sample(range(10**6, 10**9), 1500)
    put(store, values, start)
    return values


def test_only_confirmed_readings_count_and_each_value_has_its_own_coverage(store, start):
    put(store, [50, 10, 30, 90, 70], start)
    put(store, [10**6], start + 60, FIRST + 5, base_fee=1)
    put(store, [60], start + 108, FIRST + 9, usdc_supply=None, supply_at=None)
    found = history(store, "ethereum", str(start), str(start + 108))
    fee, supply = found.base_fee, found.usdc_supply
    assert (fee.low, fee.median, fee.high, fee.change, fee.change_percent) == ("10", "50", "90", "10", 20)
    assert (supply.high, supply.change) == (str(2**200 + FIRST + 5), "5")
    assert (found.blocks, found.coverage, fee.coverage, found.gas_limit.coverage) == (10, 0.5, 0.6, 0.7)


def test_a_short_record_does_not_pass_for_the_whole_period(store, fees):
    found = history(store, "ethereum", "24h", None)
    assert found.coverage == pytest.approx(5 / 24, abs=0.002)
    assert (found.base_fee.median, found.base_fee.exact) == (str(statistics.median_low(fees)), True)
    empty = history(store, "base", "24h", None)
    assert (empty.coverage, empty.base_fee.low, empty.base_fee.median) == (0, None, None)


def test_a_long_period_is_read_from_summaries_that_follow_later_corrections(store, start, fees, monkeypatch):
    monkeypatch.setattr(readings, "EXACT_BLOCKS", 100)

    def steps():
        counted = []
        store.db.conn.set_progress_handler(lambda: counted.append(1), 100)
        found = history(store, "ethereum", "24h", None).base_fee
        store.db.conn.set_progress_handler(None, 0)
        return len(counted), found

    (cold, _), (warm, fee) = steps(), steps()
    assert warm < cold / 5
    assert (fee.low, fee.high, fee.confirmed, fee.exact) == (str(min(fees)), str(max(fees)), 1500, False)
    assert abs(sorted(fees).index(int(fee.median)) - 750) <= 1500 / 128 + 1
    put(store, [7], start + 12 * 400, FIRST + 400)
    assert history(store, "ethereum", "24h", None).base_fee.low == "7"
    part = history(store, "ethereum", str(start + 12 * 450), str(start + 12 * 1250)).base_fee
    assert (part.low, part.first, part.last) == tuple(map(str, (min(fees[450:1251]), fees[450], fees[1250])))


def test_history_outlives_the_readings(store, start, fees):
    before = history(store, "ethereum", "24h", None)
    assert readings.prune(store, start + 3 * 3600) == 900
    after = history(store, "ethereum", "24h", None)
    for name in ("base_fee", "gas_limit", "usdc_supply"):
        old, new = (getattr(each, name).model_dump() for each in (before, after))
        assert all(old[key] == new[key] for key in ("low", "high", "change", "confirmed"))


def serve(folder, **sections):
    config = write_config(folder, operator={"token": TOKEN["Authorization"][7:]}, **sections)
    return TestClient(create_app(load(config)))


def test_the_route_is_public_and_names_a_bad_request(tmp_path, fees):
    with serve(tmp_path) as client:
        assert client.get("/history/Ethereum").json()["base_fee"]["high"] == str(max(fees))
        assert client.get("/history/ethereum?since=30m").json()["base_fee"]["high"] is None
        assert client.get("/history/solana").json()["error"] == "unknown_chain"
        for query in ("since=soon", "since=-1h", "since=1h&until=2h", "since=2999-01-01", "until=0001-01-01"):
            assert client.get(f"/history/base?{query}").json()["error"] == "invalid_range", query


def test_the_operator_can_keep_it_private(tmp_path):
    with serve(tmp_path, public={"history": False}) as client:
        assert client.get("/history/base").json()["error"] == "history_off"
        assert client.get("/history/base", headers=TOKEN).status_code == 200


def test_readings_takes_an_age(tmp_path):
    with Store(tmp_path / "evidence.db") as store:
        put(store, [1], int(time.time()) - 25 * 3600)
        put(store, [2], int(time.time()) - 23 * 3600, FIRST + 600)
    words = ["--config", str(write_config(tmp_path)), "readings", "ethereum", "--since", "24h", "--csv"]
    assert [line[:8] for line in CliRunner().invoke(app, words).stdout.splitlines()[1:]] == ["20000600"]
