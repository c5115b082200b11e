"""The main job, through the real command and server: crawl, poll, store and answer."""

import hashlib
import json
import socket
from contextlib import ExitStack
from decimal import Decimal

import httpx2
import pytest

from api.demo.nodes import simulated_nodes
from crawler.chain.networks import NETWORKS
from tests.rig.anvil import Twins
from tests.rig.places import ROOT, shared
from tests.rig.processes import free_port, run, serving, wait_for, write_config
from tests.rig.publisher import Publisher

QUESTION = "Which header holds the payment requirements in an x402 v2 402 response?"
SAMPLES = ROOT / "api" / "demo" / "pages"
UNITS = {
    "baseFeePerGas": ("base_fee", "gwei", 9),
    "gasLimit": ("gas_limit", "gas", 0),
    "totalSupply()": ("usdc_supply", "USDC", 6),
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """One `serve`, which has crawled the x402 documents by itself and follows two anvils for each chain."""
    with ExitStack() as stack:
        publisher = stack.enter_context(Publisher())
        publisher.serve_folder(shared("corpus/x402"))
        chains = {name: stack.enter_context(Twins(name)) for name in NETWORKS}
        config = write_config(
            tmp_path_factory.mktemp("world"),
            sources=[publisher.source()],
            chains={name: twins.config for name, twins in chains.items()},
            limits={"brief_deadline": 60},
        )
        server = stack.enter_context(serving(config))
        client = stack.enter_context(httpx2.Client(base_url=server.url, timeout=90))
        wait_for(lambda: client.get("/brief", params={"q": QUESTION}).is_success, "the first crawl", 240)
        yield client, publisher, chains


def passing(client, question):
    reply = client.get("/brief", params={"q": question})
    assert reply.status_code == 200, reply.text
    brief = reply.json()
    assert (brief["schema"], brief["status"], brief["charged"]) == ("brief-verified/1", "pass", False)
    assert client.get(f"/briefs/{brief['id']}").json() == brief
    return brief


def audit_quotes(client, publisher):
    publisher.requests.clear()
    brief = passing(client, QUESTION)
    assert brief["type"] == "x402_spec"
    assert "PAYMENT-REQUIRED" in brief["answer"] == brief["claims"][0]["text"]
    assert 2 <= brief["counts"]["confirmed"] <= len(brief["claims"]) <= 8
    fetched = {publisher.url + request.path for request in publisher.requests if request.status == 200}
    for quote in (quote for claim in brief["claims"] for quote in claim["evidence"]):
        body = client.get(f"/bodies/{quote['body_sha256']}").content
        assert hashlib.sha256(body).hexdigest() == quote["body_sha256"]
        assert body.decode()[quote["offset"] : quote["offset"] + len(quote["quote"])] == quote["quote"]
        assert client.get(f"/briefs/{brief['id']}/bodies/{quote['body_sha256']}").content == body
        assert quote["url"] in fetched


def test_an_x402_brief_passes_and_its_hashes_and_offsets_recompute(world):
    audit_quotes(*world[:2])


@pytest.mark.parametrize(
    ("question", "type", "wanted"),
    [
        ("gas price on Base", "base_gas", {("base", "baseFeePerGas"), ("base", "gasLimit")}),
        ("base fee on Ethereum", "eth_gas", {("ethereum", "baseFeePerGas"), ("ethereum", "gasLimit")}),
        ("USDC supply", "usdc_supply", {("ethereum", "totalSupply()"), ("base", "totalSupply()")}),
    ],
)
def test_an_onchain_brief_matches_the_chain_to_the_last_digit(world, question, type, wanted):
    client, _, chains = world
    with chains["base"].mining(), chains["ethereum"].mining():
        wait_for(lambda: client.get("/brief", params={"q": question}).is_success, "a fresh block")
        brief = passing(client, question)
    assert brief["type"] == type
    replies = [reply for claim in brief["claims"] for reply in claim["evidence"]]
    assert sorted((r["chain"], r["method"], r["node"]) for r in replies) == sorted(
        (*reading, node) for reading in wanted for node in ("anvil-0", "anvil-1")
    )
    for reply in replies:
        truth = chains[reply["chain"]].truth(reply["block"])
        name, unit, decimals = UNITS[reply["method"]]
        assert Decimal(reply["value"]).scaleb(decimals) == truth[name]
        assert (reply["block_hash"], reply["unit"]) == (truth["hash"], unit)
        assert f"{reply['value']} {unit}" in brief["answer"]


def test_ask_crawls_an_empty_store_once_and_its_brief_can_be_audited(tmp_path):
    with Publisher() as publisher:
        publisher.serve_folder(SAMPLES)
        config = write_config(tmp_path, sources=[publisher.source()], limits={"brief_deadline": 60})
        first = run(config, "ask", QUESTION, "--json", "--explain")
        assert first.returncode == 0, first.stdout + first.stderr
        assert "crawled first" in first.stderr
        assert "Routed to x402_spec" in first.stderr
        second = run(config, "ask", QUESTION)
        assert (second.returncode, second.stderr) == (0, "")
        brief = json.loads(first.stdout)
        assert second.stdout.startswith(brief["answer"])
        for quote in brief["claims"][0]["evidence"]:
            assert quote["url"] in second.stdout
        with serving(config, "--no-jobs") as server, httpx2.Client(base_url=server.url, timeout=90) as client:
            assert client.get(f"/briefs/{brief['id']}").json() == brief
            audit_quotes(client, publisher)


def test_ask_reads_the_nodes_itself(tmp_path):
    with simulated_nodes() as chains:
        result = run(write_config(tmp_path, chains=chains), "ask", "the usual", "--type", "eth_gas")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("Ethereum gas")
    assert "simulated-node-b: gasLimit = 60000000 gas" in result.stdout


def one_message(result, exit_code, *words):
    assert result.returncode == exit_code
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert all(word in result.stderr for word in words), result.stderr


def test_a_refusal_exits_1_and_bad_input_exits_2(tmp_path):
    config = write_config(tmp_path)
    refused = run(config, "ask", "Should I buy ETH?", "--json")
    one_message(refused, 1, "You can ask for")
    assert json.loads(refused.stdout)["reason"] == "recommendation"
    one_message(run(config, "ask", "hi"), 2, "3 to 500")


def test_bad_configuration_gives_one_message(tmp_path):
    one_message(run(write_config(tmp_path, crawl={"evry": "1h"}), "crawl"), 2, "did you mean every?")


def test_a_port_in_use_gives_one_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        one_message(run(write_config(tmp_path), "serve", "--port", port), 2, str(port), "in use")


def test_an_unwritable_store_gives_one_message(tmp_path):
    config = write_config(tmp_path, store={"path": "secondsource.toml/evidence.db"})
    one_message(run(config, "ask", "gas on Base"), 2, "cannot be written", "store.path")


def test_unreachable_sources_are_named_and_the_brief_fails(tmp_path):
    url = f"http://127.0.0.1:{free_port()}/llms.txt"
    config = write_config(tmp_path, sources=[{"name": "gone", "publisher": "gone", "start": [url]}])
    result = run(config, "ask", QUESTION)
    assert result.returncode == 1
    assert result.stdout.startswith("Not verified")
    assert url in result.stderr
    assert "Traceback" not in result.stderr
