"""The manual's recipes, run as they are printed, and the MCP tools through both official clients."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from mcp import Client

from api.service import _library
from tests.api.buying.conftest import ASKED, ENCODING, HEADER, LONE, TOKEN, edit
from tests.rig.facilitator import DOLLAR, Market
from tests.rig.places import ROOT, node_clients
from tests.rig.shop import running_app

READING = {"search_passages", "read_page", "list_changes"}


def recipe(page, language):
    [code] = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    return code


@pytest.fixture(scope="module")
def market():
    with Market() as opened:
        yield opened


@pytest.fixture
def paid(configure, market):
    with running_app(configure(payment=market.settings(), operator={"token": "sesame"})) as client:
        yield client


def execute(language, code, shop, buyer, **more):
    command = [sys.executable, "-"] if language == "python" else ["node", "--input-type=module"]
    done = subprocess.run(
        command,
        input=code,
        cwd=None if language == "python" else node_clients(),
        env={**os.environ, "SELLER": shop.url, "BUYER_KEY": buyer.account.key.to_0x_hex(), **more},
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("language", ["python", "js"])
def test_the_recipe_buys_a_brief(paid, market, language):
    buyer = market.buyer()
    brief = execute(language, recipe("buying.md", language), paid, buyer)
    assert (brief["status"], brief["charged"], buyer.spent) == ("pass", True, DOLLAR)


def test_the_typescript_mcp_client_pays_and_takes_every_result_and_refusal(paid, market, publisher):
    def sample(name):
        return json.loads((ROOT / "data" / f"{name}.json").read_text())

    calls = [
        ("brief", {"q": "Should I buy ETH?"}, "question_type_not_supported"),
        ("brief", {"q": "x"}, "invalid_q"),
        ("outlook", {"q": ASKED}, None),
        ("outlook", {"q": "Should I buy ETH?"}, None),
        ("outlook", {"q": "x"}, "invalid_q"),
        ("reopen_brief", None, None),
        ("reopen_brief", {"id": "none"}, "not_found"),
        ("chain_history", {"chain": "base"}, None),
        ("chain_history", {"chain": "base", "since": "soon"}, "invalid_range"),
        ("search_passages", {"q": "voucher"}, None),
        ("read_page", {"url": f"{publisher.url}/spec.md"}, None),
        ("read_page", {"url": "none"}, "not_found"),
        ("list_changes", {}, None),
        ("citation_table", sample("citations"), None),
        ("fact_check", sample("factcheck"), None),
        ("preflight_machine_payment", sample("preflight"), None),
    ]
    closed = [(name, {}) for name, *_ in calls[-3:]]
    code = (
        Path(__file__)
        .with_name("mcp_client.mjs")
        .read_text()
        .replace("// THE RECIPE", recipe("mcp.md", "js"))
    )
    buyer = market.buyer()
    output = execute("js", code, paid, buyer, CALLS=json.dumps([call[:2] for call in calls] + closed))
    challenge, brief, *results = output["results"]
    assert set(output["tools"]) == {name for name, *_ in calls}
    assert (challenge["isError"], challenge["structuredContent"]["error"]) == (True, "payment_required")
    assert (brief["_meta"]["x402/payment-response"]["success"], buyer.spent) == (True, DOLLAR)
    errors = [result["structuredContent"]["error"] if result.get("isError") else None for result in results]
    assert errors[: len(calls)] == [error for *_, error in calls]
    assert all(errors[len(calls) :])
    assert results[5]["structuredContent"]["brief"] == brief["structuredContent"]


def test_a_paid_service_keeps_its_pages_and_a_private_history_for_the_operator(configure, market):
    def send(method, headers, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        accept = {"Accept": "application/json, text/event-stream"}
        return shop.post("/mcp", json=message, headers=accept | headers).json()["result"]

    config = configure(payment=market.settings(), operator={"token": "sesame"}, public={"history": False})
    with running_app(config) as shop:
        for headers in (TOKEN, {}, {"Authorization": "Bearer wrong"}):
            tools = {tool["name"]: tool for tool in send("tools/list", headers)["tools"]}
            assert READING & set(tools) == (READING if headers is TOKEN else set())
            for name, arguments in (
                ("search_passages", {"q": "voucher"}),
                ("chain_history", {"chain": "base"}),
            ):
                result = send("tools/call", headers, name=name, arguments=arguments)
                assert result["isError"] == (headers is not TOKEN)
    schema = jsonschema.Draft202012Validator(tools["brief"]["outputSchema"])
    assert schema.is_valid({"error": "settlement_pending", "message": "", "charged": None})
    assert not schema.is_valid({"status": "pass"})


@pytest.mark.anyio
async def test_an_agent_reads_a_free_service(configure, publisher, monkeypatch):
    monkeypatch.setattr(_library, "PAGE_CHARACTERS", 500)
    with running_app(configure(operator={"token": "sesame"})) as shop:
        async with Client(f"{shop.url}/mcp") as client:

            async def call(name, **arguments):
                return (await client.call_tool(name, arguments)).structured_content

            best = (await call("search_passages", q="How long are ledgers archived?"))["passages"][0]
            assert best["text"] == LONE
            assert (await call("search_passages", q='zebra" OR *'))["passages"] == []
            first = await call("read_page", url=best["url"])
            rest = await call("read_page", url=best["url"], offset=first["next_offset"])
            body = shop.get(f"/bodies/{first['body_sha256']}", headers=TOKEN).text
            assert ((first["text"] + rest["text"]).replace("\n", " "), rest["next_offset"]) == (body, None)

            brief = await call("brief", q=ASKED)
            edit(shop.service, publisher, "guide.md", HEADER, "")
            reopened = await call("reopen_brief", id=brief["url"])
            assert reopened["brief"] == brief
            standings = {claim["text"]: claim["standing"] for claim in reopened["standing"]["claims"]}
            assert standings == {HEADER: "changed", ENCODING: "holds"}
            [change] = (await call("list_changes", limit=1))["changes"]
            assert (change["kind"], change["url"], "reviewed" in change) == (
                "edited",
                f"{publisher.url}/guide.md",
                False,
            )
