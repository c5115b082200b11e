import json

import pytest
from jsonschema import Draft202012Validator
from mcp import Client
from x402.extensions.bazaar import validate_discovery_extension
from x402.http.clients import x402HttpxClient

from api.tools.citations.table import cite, delivered
from tests.api.tools.citations.packets import packet
from tests.rig.facilitator import Market, header
from tests.rig.processes import write_config
from tests.rig.shop import running_app

pytestmark = pytest.mark.anyio
PACKET = packet({}, {"brandName": "Météo"})
BAD = packet({"observedAt": "2026-02-30T00:00:00Z"})
PRICE = 10_000


@pytest.fixture(scope="module")
def free(tmp_path_factory):
    with running_app(write_config(tmp_path_factory.mktemp("free"))) as app:
        yield app


@pytest.fixture(scope="module")
def market():
    with Market() as opened:
        yield opened


@pytest.fixture
def shop(tmp_path, market):
    market.faults.clear()
    with running_app(write_config(tmp_path, payment=market.settings(citation_price="$0.01"))) as app:
        yield app


def test_the_route_delivers_the_report_and_publishes_its_schema(free):
    assert free.post("/citations", json=PACKET).json() == delivered(cite(PACKET))
    schema = free.get("/citations/schema").json()
    Draft202012Validator.check_schema(schema)
    assert [Draft202012Validator(schema).is_valid(value) for value in (PACKET, {})] == [True, False]


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        (b"", 400, "invalid_input"),
        (b"\xff\xff\xff", 400, "invalid_input"),
        (b"[" * 50_000, 400, "invalid_input"),
        (b'{"rows": [], "rows": []}', 400, "invalid_input"),
        (b"null", 400, "invalid_input_shape"),
        (json.dumps(BAD), 400, "invalid_observed_at"),
        (b" " * 2**21, 413, "input_too_large"),
        (json.dumps(packet(*[{"excerpt": "x" * 2000}] * 20)), 422, "output_too_large"),
    ],
    ids=range(8),
)
def test_the_route_fails_closed(free, body, status, code):
    response = free.post("/citations", content=body)
    error = response.json()
    assert (response.status_code, error["error"], error["run"]["fatalError"]) == (status, code, code)
    assert error["report"] is None


async def test_the_tool_keeps_the_contract_closed(free):
    async with Client(f"{free.url}/mcp") as client:
        [tool] = [tool for tool in (await client.list_tools()).tools if tool.name == "citation_table"]
        assert tool.input_schema == free.get("/citations/schema").json()
        assert (await client.call_tool(tool.name, PACKET)).structured_content == delivered(cite(PACKET))
        for arguments in ({**PACKET, "more": 1}, {**PACKET, "rows": json.dumps(PACKET["rows"])}, {}):
            refused = await client.call_tool(tool.name, arguments)
            assert (refused.is_error, refused.structured_content["error"]) == (True, "invalid_input_shape")


def test_tables_stay_free_until_they_have_a_price(tmp_path, market):
    with running_app(write_config(tmp_path, payment=market.settings())) as app:
        assert app.post("/citations", json=PACKET).json()["run"]["freeRowCount"] == 1


async def test_the_official_client_pays_for_the_same_report(shop, market):
    buyer = market.buyer()
    async with x402HttpxClient(buyer.client(), timeout=120) as client:
        assert (await client.post(f"{shop.url}/citations", json=BAD)).json()["charged"] is False
        output = (await client.post(f"{shop.url}/citations", json=PACKET)).json()
    assert output["report"] == cite(PACKET).model_dump()
    assert (output["run"]["paidRowCount"], output["run"]["freeRowCount"], buyer.spent) == (1, 0, PRICE)


def test_one_payment_buys_one_report(shop, market):
    buyer, challenge = market.buyer(), shop.post("/citations")
    assert challenge.status_code == shop.post("/citations", json=PACKET).status_code == 402
    assert validate_discovery_extension(challenge.json()["extensions"]["bazaar"]).valid
    assert cite(challenge.json()["extensions"]["bazaar"]["info"]["input"]["body"]).total_rows == 1
    paid = header(buyer.pay(challenge.json()))
    assert (shop.post("/citations", json=BAD, headers=paid).status_code, buyer.spent) == (400, 0)

    first = shop.post("/citations", json=PACKET, headers=paid).json()
    assert first["delivery"] == {"status": "delivered", "charged": True}
    assert (
        shop.post("/citations", json={**PACKET, "rows": PACKET["rows"][::-1]}, headers=paid).json() == first
    )
    other = shop.post("/citations", json=packet(), headers=paid).json()
    assert (other["error"], other["report"], other["run"]["withheldRowCount"]) == (
        "payment_already_used",
        None,
        1,
    )
    assert buyer.spent == PRICE


def test_an_unclear_settlement_withholds_the_report_until_it_is_mined(shop, market):
    buyer = market.buyer()
    payment = buyer.pay(shop.post("/citations").json())
    market.faults["settle"] = lambda work: None
    response = shop.post("/citations", json=PACKET, headers=header(payment))
    error, run = response.json(), response.json()["run"]
    assert (response.status_code, error["error"], error["report"]) == (504, "delivery_unknown", None)
    assert (run["status"], run["ambiguousDeliveryCount"], run["replaySafe"]) == ("AMBIGUOUS", 1, False)
    assert (error["delivery"], buyer.spent) == ({"status": "unknown", "charged": None}, 0)

    market.settle(payment)
    assert shop.post("/citations", json=PACKET, headers=header(payment)).json()["run"]["paidRowCount"] == 1
    assert buyer.spent == PRICE


async def test_the_tool_is_sold_through_the_same_gate(shop, market):
    buyer = market.buyer()
    async with Client(f"{shop.url}/mcp") as client:
        challenge = (await client.call_tool("citation_table", PACKET)).structured_content
        assert (challenge["error"], "report" in challenge) == ("payment_required", False)
        meta = {"x402/payment": buyer.pay(challenge)}
        assert ((await client.call_tool("citation_table", BAD, meta=meta)).is_error, buyer.spent) == (True, 0)
        for _ in range(2):
            paid = await client.call_tool("citation_table", PACKET, meta=meta)
            assert paid.structured_content == delivered(cite(PACKET), paid=True)
    assert (paid.meta["x402/payment-response"]["payer"], buyer.spent) == (buyer.address, PRICE)
