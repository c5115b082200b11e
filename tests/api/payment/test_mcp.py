"""The official MCP client, over stdio and over HTTP."""

import json
import os
from functools import partial

import anyio
import pytest
from mcp import Client, StdioServerParameters
from x402.extensions.bazaar import validate_discovery_extension

from tests.api.payment.buying import (
    ALSO_PASSES,
    FAILS,
    PASSES,
    REFUSED,
    Pause,
    ask,
    lose_request,
    sign,
    statuses,
)
from tests.rig.facilitator import DOLLAR
from tests.rig.processes import COMMAND, wait_for, write_config
from tests.rig.shop import running_app

pytestmark = pytest.mark.anyio

DEEP = "[" * 200_000


def error_of(result):
    assert result.is_error
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content["error"], result.structured_content["charged"]


async def get_a_free_brief(client):
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert tools["brief"].input_schema["required"] == ["q"]
    assert {"schema", "claims", "charged"} <= set(tools["brief"].output_schema["properties"])
    result = await client.call_tool("brief", {"q": PASSES})
    assert not result.is_error
    assert (result.structured_content["status"], result.structured_content["charged"]) == ("pass", False)
    assert error_of(await client.call_tool("brief", {"q": REFUSED})) == ("question_type_not_supported", False)
    assert error_of(await client.call_tool("brief", {"q": PASSES, "type": DEEP})) == ("invalid_type", False)
    assert not (await client.call_tool("brief", {"q": PASSES, "type": None})).is_error
    assert error_of(await client.call_tool("brief", {"q": PASSES, "block": 20}))[0].endswith("not_supported")
    assert error_of(await client.call_tool("brief", {"q": "x"})) == ("invalid_q", False)
    assert error_of(await client.call_tool("brief", {"q": FAILS})) == ("brief_not_verified", False)


async def test_a_free_brief_over_stdio(tmp_path, chains):
    arguments = ["--config", str(write_config(tmp_path, chains=chains)), "mcp"]
    guard = {name: os.environ[name] for name in ("PYTHONPATH", "LOOPBACK_GUARD_LOG")}
    async with Client(StdioServerParameters(command=COMMAND, args=arguments, env=guard)) as client:
        await get_a_free_brief(client)


async def test_a_free_brief_over_http(tmp_path, chains):
    with running_app(write_config(tmp_path, chains=chains)) as app:
        async with Client(f"{app.url}/mcp") as client:
            await get_a_free_brief(client)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_paid_brief_goes_through_the_same_gate(shop, market, buyer, mode):
    async with Client(f"{shop.url}/mcp", mode=mode) as client:

        async def call(question, payment):
            return await client.call_tool("brief", {"q": question}, meta={"x402/payment": payment})

        assert error_of(await client.call_tool("brief", {"q": REFUSED}))[0] == "question_type_not_supported"
        challenge = await client.call_tool("brief", {"q": PASSES})
        assert error_of(challenge) == ("payment_required", False)
        assert validate_discovery_extension(challenge.structured_content["extensions"]["bazaar"]).valid
        payment, for_failure, unsettled = (buyer.pay(challenge.structured_content) for _ in range(3))

        paid = await call(PASSES, payment)
        assert (paid.is_error, paid.structured_content["charged"]) == (False, True)
        assert paid.meta["x402/payment-response"]["payer"] == buyer.address
        assert statuses(shop) == ["delivered"]
        assert ask(shop, payment).json() == paid.structured_content
        assert error_of(await call(ALSO_PASSES, payment)) == ("payment_already_used", False)
        assert error_of(await call(FAILS, for_failure)) == ("brief_not_verified", False)
        assert error_of(await call(PASSES, 7)) == ("invalid_payment_header", False)

        market.faults["settle"] = lose_request
        pending = await call(PASSES, unsettled)
        assert error_of(pending) == ("settlement_pending", None)
        assert not {"accepts", "claims"} & set(pending.structured_content)
    assert buyer.spent == market.balance(market.seller) == DOLLAR


def test_mcp_answers_behind_a_proxy_without_a_redirect(shop):
    def post(**headers):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        return shop.post(
            "/mcp", json=call, headers={"Accept": "application/json, text/event-stream", **headers}
        )

    response = post(Host="briefs.example", Origin="https://briefs.example")
    assert (response.status_code, response.headers["Cache-Control"]) == (200, "no-store")
    names = {tool["name"] for tool in response.json()["result"]["tools"]}
    assert {"brief", "preflight_machine_payment"} <= names
    assert post(Origin="https://other.example").status_code == 403
    for body in (DEEP.encode(), DEEP.encode("utf-16")):
        refused = shop.post("/mcp", content=body, headers={"Content-Type": "application/json"})
        assert (refused.status_code, refused.json()["error"]["code"]) == (400, -32700)
    assert shop.get("/mcp").status_code == 405


async def test_a_call_that_is_cancelled_during_settlement_is_recorded_as_undelivered(shop, market, buyer):
    payment = sign(shop, buyer)
    pause = market.faults["settle"] = Pause(after_work=True)
    async with Client(f"{shop.url}/mcp") as client, anyio.create_task_group() as calls:
        calls.start_soon(partial(client.call_tool, "brief", {"q": PASSES}, meta={"x402/payment": payment}))
        await anyio.to_thread.run_sync(pause.wait)
        calls.cancel_scope.cancel()
    shop.get("/health")  # the server has seen the close by the time that it answers a later request
    pause.release()
    wait_for(lambda: statuses(shop) != ["pending"])
    assert statuses(shop) == ["undelivered"]
    assert (ask(shop, payment).status_code, buyer.spent) == (200, DOLLAR)
