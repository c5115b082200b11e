"""`doctor` finds what would stop a sale or a restore."""

import asyncio
import json
import time

from api.config import load
from api.demo.nodes import serve_rpc
from api.service.doctor import _payment, examine
from schedules import _backups
from store.database import Store
from tests.api.payment.buying import ask, sign
from tests.rig.facilitator import USDC
from tests.rig.processes import write_config


def troubles(config, *subjects):
    checks = asyncio.run(examine(config))
    return {
        check.subject: f"{check.status}: {check.finding}"
        for check in checks
        if check.status != "ok" and check.subject.startswith(subjects or ("payment", "settlements"))
    }


def test_each_fault_of_the_facilitator_or_node_is_named(configure, shop, market, buyer, monkeypatch):
    assert (troubles(configure()), buyer.spent) == ({}, 0)

    def without_logs(request):
        refusal = {"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32601, "message": "not allowed"}}
        reply = refusal if request["method"] == "eth_getLogs" else market.chain.post(request)
        return 200, {}, json.dumps(reply).encode()

    with serve_rpc(without_logs) as url:
        assert "eth_getLogs" in troubles(configure(rpc_url=url))["payment"]

    market.faults["settle"] = lambda work: (402, {"errorType": "payment_method_required"})
    assert "payment_method_required" in troubles(configure())["payment"]
    ask(shop, sign(shop, buyer))
    market.faults.clear()
    assert "payment_method_required" in troubles(configure())["settlements"]
    ask(shop, sign(shop, buyer))
    assert troubles(configure()) == {}

    monkeypatch.setenv("CDP_API_KEY_ID", "key-1")
    monkeypatch.setenv("CDP_API_KEY_SECRET", "5ec2e7")
    assert troubles(configure())["payment"].startswith("failed: CDP_API_KEY_SECRET is not")


def test_terms_that_would_lose_sales_are_named(configure):
    config = configure(price="$0.0009", citation_price="$2", pay_to=USDC, public_url="http://briefs.example")
    assert {
        subject: found.partition(":")[0] for subject, found in troubles(config, "payment.", "backups").items()
    } == {
        "payment.price": "warning",
        "payment.citation_price": "warning",
        "payment.pay_to": "failed",
        "payment.public_url": "warning",
        "backups": "warning",
    }
    for price, statuses in (("$0.0009", ["failed"]), ("$0.001", [])):
        payment = load(configure(price=price, facilitator_url="https://api.cdp.coinbase.com/x402")).payment
        assert [check.status for check in _payment._terms(payment)] == statuses


def test_each_fault_of_the_backups_is_named(tmp_path):
    def finding(**backup):
        return troubles(write_config(tmp_path, backup=backup), "backups").get("backups", "")

    assert "cannot be written" in finding(folder="secondsource.toml/backups")
    assert "none yet" in finding()
    settings = load(tmp_path / "secondsource.toml")
    with Store(settings.store.path) as store:
        _backups.take(store, settings.backup, time.time() - 2 * 86400)
        assert "overdue" in finding()
        newest = _backups.take(store, settings.backup, time.time())
    assert finding() == ""
    newest.write_bytes(b"ruined" * 1000)
    assert finding().startswith(f"failed: {newest.name} cannot be restored")
