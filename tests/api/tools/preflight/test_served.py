import json
import logging

import pytest
from mcp import Client

from api.tools.preflight.proposal import PROPOSAL_SCHEMA
from store import terms
from tests.rig.places import ROOT
from tests.rig.processes import run, write_config
from tests.rig.shop import running_app
from tests.rig.terms import OTHER, RESOURCE, accept, capture

SAMPLE = ROOT / "data" / "preflight.json"
PROPOSAL = json.loads(SAMPLE.read_text())


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    path = write_config(tmp_path_factory.mktemp("preflight"))
    done = run(path, "observe", ROOT / "data" / "captures.jsonl", "--json")
    counts = {"captures": 4, "imported": 4, "already_known": 0, "without_terms": 1, "changes": 1}
    assert json.loads(done.stdout) == counts
    return path


@pytest.fixture(scope="module")
def app(config):
    with running_app(config) as client:
        yield client


def test_only_a_match_exits_0(config):
    matched = run(config, "preflight", SAMPLE)
    assert (matched.returncode, matched.stdout.partition(":")[0]) == (0, "HISTORICAL_CONTEXT")
    unknown = run(
        config, "preflight", "-", "--json", input=json.dumps(PROPOSAL | {"resource_url": RESOURCE + "s"})
    )
    assert (unknown.returncode, json.loads(unknown.stdout)["result_state"]) == (1, "UNKNOWN")


def test_one_bad_line_imports_nothing(tmp_path, store):
    done = run(write_config(tmp_path), "observe", "-", input=json.dumps(capture(1e9, accept())) + "\n{}\n")
    assert (done.returncode, terms.history(store, RESOURCE)) == (2, None)
    assert "line 2" in done.stderr


@pytest.mark.anyio
async def test_a_look_up_writes_nothing_and_never_repeats_the_payee(app, caplog):
    caplog.set_level(logging.INFO)
    writes = app.service.store.row("PRAGMA data_version")[0]
    moved = PROPOSAL | {"pay_to": OTHER}
    replies = []
    async with Client(f"{app.url}/mcp") as client:
        for sent in (moved, moved | {"amount": 0.02}, moved | {"more": 1}, moved | {"pay_to": OTHER + "0"}):
            over_http = app.post("/preflight", json=sent)
            over_mcp = await client.call_tool("preflight_machine_payment", sent)
            assert over_mcp.is_error == (over_http.status_code == 400)
            replies += [over_http.json(), over_mcp.structured_content]
    outcomes = ["MATERIAL_DIFFERENCE", "invalid_amount", "invalid_input", "invalid_pay_to"]
    found = [reply.get("result_state") or reply["error"] for reply in replies]
    assert found[::2] == found[1::2] == outcomes
    assert OTHER not in json.dumps(replies) + caplog.text
    assert app.service.store.row("PRAGMA data_version")[0] == writes


@pytest.mark.anyio
async def test_the_tool_is_listed_as_read_only_with_its_schemas(app):
    async with Client(f"{app.url}/mcp") as client:
        [tool] = [
            tool for tool in (await client.list_tools()).tools if tool.name == "preflight_machine_payment"
        ]
    assert tool.annotations.read_only_hint and tool.annotations.idempotent_hint
    assert tool.input_schema == PROPOSAL_SCHEMA
    assert set(tool.output_schema["properties"]) == set(app.post("/preflight", json=PROPOSAL).json())


@pytest.mark.parametrize("body", [b"", b"[]", b'{"amount": NaN}', b'"\\ud800"', b"\xff\xff"])
def test_a_malformed_request_is_explained(app, body):
    response = app.post("/preflight", content=body)
    assert response.status_code == 400
    assert response.json()["error"] in ("invalid_json", "invalid_encoding", "invalid_input")


@pytest.mark.parametrize("path", ["/freshness", "/console/terms"])
def test_the_operator_sees_the_changed_price(app, path):
    shown = app.get(path).text
    assert RESOURCE in shown
    assert "0.02" in shown
