"""Real sockets, real anvil processes and the real command."""

import json
import logging
import random
import subprocess
import time
from contextlib import ExitStack
from decimal import Decimal

import pytest
from fastapi.testclient import TestClient

from api.config import load
from api.demo.nodes import SimulatedChain
from api.http.app import create_app
from crawler.chain import probe_nodes, read_block
from crawler.chain.settings import ChainsSettings
from store import blocks
from store.database import Store
from tests.rig import faults
from tests.rig.anvil import Twins
from tests.rig.processes import COMMAND, free_port, run, wait_for, write_config

KEY = "k3y0fTheN0de"


def test_every_block_is_confirmed_through_faults_a_reorg_and_a_kill(tmp_path):
    with ExitStack() as stack:
        twins = stack.enter_context(Twins("base"))
        nodes = []
        for seed, anvil in enumerate(twins.nodes):
            fault = faults.at_random(random.Random(seed), faults.PASSING.values(), 0.2)
            proxy = stack.enter_context(faults.proxy(anvil.post, fault))
            nodes.append({"operator": f"anvil-{seed}", "url": f"{proxy.url}/{KEY}"})
        config = write_config(tmp_path, chains={"base": {"nodes": nodes}})
        store = stack.enter_context(Store(tmp_path / "evidence.db"))
        log = stack.enter_context((tmp_path / "poll.log").open("w"))

        def start_polling():
            process = subprocess.Popen([COMMAND, "--config", config, "poll"], stdout=log, stderr=log)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        def confirmed():
            return {r.number: r.hash for r in blocks.between(store, "base") if r.confirmed}

        def caught_up():
            return confirmed().get(twins.head) == twins.truth(twins.head)["hash"]

        poller = start_polling()
        wait_for(confirmed, "the first block")
        with twins.mining(every=0.2):
            wait_for(lambda: len(confirmed()) >= 10, "ten blocks")
        wait_for(caught_up, "the block that will be orphaned")
        orphan = twins.truth(twins.head)["hash"]
        twins.reorg(3)
        with twins.mining(every=0.2):
            wait_for(lambda: blocks.orphans(store, "base"), "the reorg to be seen")
            poller.kill()
            poller.wait()
            killed_at = twins.head
            poller = start_polling()
            wait_for(lambda: max(confirmed(), default=0) > killed_at + 15, "the second poller")
        chain = {number: twins.truth(number) for number in range(1, twins.head + 1)}
        wait_for(lambda: confirmed() == {n: block["hash"] for n, block in chain.items()}, "every block")
        poller.terminate()
        assert poller.wait(60) == 0

        rows = json.loads(run(config, "readings", "base", "--json").stdout)
        assert [row["block"] for row in rows] == list(chain)
        for row in rows:
            for name in blocks.VALUES:
                assert row[name] == {"status": "confirmed", "value": str(chain[row["block"]][name])}
        assert orphan in [reading.hash for reading in blocks.orphans(store, "base")]
        assert store.row("PRAGMA integrity_check")[0] == "ok"
    output = (tmp_path / "poll.log").read_text()
    assert "blocks confirmed" in output
    assert "Traceback" not in output and KEY not in output


def test_briefs_equal_the_chain_to_the_last_digit_until_a_node_dissents(tmp_path):
    with Twins("base") as base, Twins("ethereum") as ethereum:
        config = write_config(tmp_path, chains={"base": base.config, "ethereum": ethereum.config})
        # Stamped ahead, so that a slow machine cannot make them stale.
        later = time.time() + 600
        base.mine(base_fee=5_000_001, gas_limit=40_000_003, supply=2**70 + 1, timestamp=later)
        ethereum.mine(supply=50_000_000_000_000_000, timestamp=later)
        with TestClient(create_app(load(config)), base_url="http://127.0.0.1") as client:
            gas = client.get("/brief", params={"q": "What is gas on Base right now?"}).json()
            supply = client.get("/brief", params={"q": "What is the USDC supply on Base?"}).json()
        assert gas["answer"] == (
            "Base gas at block 2: the base fee is 0.005000001 gwei and the gas limit is 40000003 gas."
        )
        assert [evidence["node"] for evidence in gas["claims"][0]["evidence"]] == ["anvil-0", "anvil-1"]
        on_base, on_ethereum = (claim["evidence"][0] for claim in supply["claims"])
        assert (supply["status"], on_ethereum["value"]) == ("pass", "50000000000")
        assert Decimal(on_base["value"]).scaleb(6) == 2**70 + 1
        assert (on_base["contract"], on_base["block_hash"]) == (base.network.usdc, base.truth(2)["hash"])

        base.nodes[1].rpc("anvil_setStorageAt", base.network.usdc, "0xb", f"0x{7:064x}")
        (tmp_path / "again").mkdir()
        config = write_config(tmp_path / "again", chains={"base": base.config, "ethereum": ethereum.config})
        with TestClient(create_app(load(config)), base_url="http://127.0.0.1") as client:
            failed = client.get("/brief", params={"q": "What is the USDC supply on Base?"}).json()["brief"]
        assert "The nodes disagree on Base's USDC supply at block 2." in failed["fail_reasons"]
        assert [evidence["value"] for evidence in failed["claims"][0]["evidence"]][1] == "0.000007"


def test_a_key_in_a_url_goes_nowhere(tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    chain = SimulatedChain("base")
    echo = faults.each_error(-32000, f"bad request to /v2/{KEY}", "eth_call")
    with (
        faults.proxy(chain.answer, echo) as echoing,
        faults.proxy(chain.answer, faults.raw(401, f"<p>unknown key {KEY}</p>".encode())) as refusing,
        faults.proxy(
            chain.answer, lambda *_: (307, {"Location": f"{echoing.url}/{KEY}"}, b"")
        ) as redirecting,
    ):
        urls = [echoing.url, refusing.url, redirecting.url, f"http://127.0.0.1:{free_port()}"]
        nodes = [{"operator": f"node-{n}", "url": f"{url}/v2/{KEY}?key={KEY}"} for n, url in enumerate(urls)]
        settings = load(write_config(tmp_path, chains={"base": {"nodes": nodes}}))
        with TestClient(create_app(settings), base_url="http://127.0.0.1") as client:
            paths = (
                "/brief?q=base+gas&type=base_gas",
                "/readings/base",
                "/freshness",
                "/metrics",
                "/console",
            )
            responses = [client.get(path) for path in paths]
    assert [response.status_code for response in responses] == [422, 200, 200, 200, 200]
    reasons = responses[0].json()["brief"]["fail_reasons"]
    assert "The Base node node-1 refused access; check its URL and key." in reasons
    assert "The Base node node-3 could not be reached." in reasons
    # A redirect was not followed, or the first node would have confirmed itself.
    assert {node["operator"] for row in responses[1].json() for node in row["nodes"]} == {"node-0"}
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("evidence.db*")).decode("latin-1")
    for text in (*(response.text for response in responses), caplog.text, stored, repr(settings)):
        assert KEY not in text


@pytest.mark.anyio
async def test_nodes_can_be_probed_and_read_without_a_store():
    base = SimulatedChain("base", live=False)
    with faults.proxy(base.answer) as good, faults.proxy(SimulatedChain("ethereum").answer) as misplaced:
        nodes = [{"operator": "good", "url": good.url}, {"operator": "misplaced", "url": misplaced.url}]
        settings = ChainsSettings.model_validate({"base": {"nodes": nodes, "timeout": 60}})
        probed = await probe_nodes(settings)
        answer, refused = await read_block(settings.base, "base", 7)
    assert [(each.operator, each.problem) for each in probed] == [
        ("good", None),
        ("misplaced", "serves another chain"),
    ]
    assert answer.reply.usdc_supply == base.supplies[base.blocks[7]["hash"]]
    assert refused.reply is None
