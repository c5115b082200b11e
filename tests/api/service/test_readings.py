import csv
import json

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from api.briefs.onchain import exact
from api.cli.main import app
from api.config import load
from api.http.app import create_app
from api.service.readings import Block
from store.database import Store
from tests.rig.processes import write_config
from tests.store.test_readings import HOUR, record


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readings")
    with Store(folder / "evidence.db") as store:
        record(store, range(1, 1200))
        record(store, [1200], usdc_supply=1)
    return write_config(folder, operator={"token": "a-long-enough-token"})


@pytest.fixture(scope="module")
def client(config):
    with TestClient(
        create_app(load(config)), headers={"Authorization": "Bearer a-long-enough-token"}
    ) as client:
        yield client


def command(config, *arguments):
    return CliRunner().invoke(app, ["--config", str(config), *arguments])


def test_the_route_is_paged_and_keeps_its_bounds(client):
    first = client.get("/readings/base?from=50&to=1100")
    second = client.get(first.links["next"]["url"])
    assert len(first.json()) == 1000
    assert [row["block"] for row in first.json() + second.json()] == list(range(50, 1101))
    assert "link" not in second.headers


def test_a_dispute_has_no_value_and_shows_each_node(client):
    [row] = client.get("/readings/base?from=1200").json()
    assert Block.model_validate(row).model_dump() == row
    assert row["usdc_supply"] == {"status": "disputed", "value": None}
    assert [node["usdc_supply"] for node in row["nodes"]] == [str(2**200 + 1200), "1"]


def test_the_route_and_the_command_give_the_same_csv_for_a_time_range(client, config):
    since, until = str(HOUR + 12), "2027-01-15T09:00:24+01:00"
    served = client.get(f"/readings/base?since={since}&until={until}", headers={"Accept": "text/csv"}).text
    assert served == command(config, "readings", "base", "--since", since, "--until", until, "--csv").stdout
    assert [(row["block"], row["base_fee_status"]) for row in csv.DictReader(served.splitlines())] == [
        ("2", "confirmed"),
        ("3", "confirmed"),
    ]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("solana", "unknown_chain"),
        ("base?from=9&to=1", "invalid_range"),
        ("base?since=yesterday", "invalid_range"),
        (f"base?from={2**70}", "invalid_request"),
    ],
)
def test_a_bad_request_is_named(client, path, code):
    assert client.get(f"/readings/{path}").json()["error"] == code


def test_the_route_is_the_operators(client):
    assert client.get("/readings/base", headers={"Authorization": ""}).status_code == 401


def test_the_command_prints_every_page_as_json_and_the_newest_as_a_table(config):
    assert len(json.loads(command(config, "readings", "base", "--json").stdout)) == 1200
    assert json.loads(command(config, "readings", "ethereum", "--json").stdout) == []
    table = command(config, "readings", "base").stdout.splitlines()
    assert len(table) == 21
    assert table[-1].split()[:5] == ["1200", "2027-01-15T11:59:48Z", "0.0000012", "40", "disputed"]


def test_poll_needs_a_chain(config):
    assert "No chain is configured" in str(command(config, "poll").exception)


@pytest.mark.parametrize(
    ("amount", "decimals", "text"), [(0, 9, "0"), (100, 0, "100"), (10**10, 9, "10"), (1_050, 6, "0.00105")]
)
def test_amounts_are_exact(amount, decimals, text):
    assert exact(amount, decimals) == text
