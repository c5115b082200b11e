"""The operator sees every sale, with those that need attention marked."""

import json

from tests.api.payment.buying import FAILS, ask, ledger, lose_request, sign, statuses
from tests.rig.processes import run, wait_for

OPERATOR = {"Authorization": "Bearer sesame"}


def test_sales_in_the_command_the_route_the_report_and_the_console(shop, market, buyer, tmp_path):
    config = tmp_path / "secondsource.toml"
    ask(shop, sign(shop, buyer))
    ask(shop, sign(shop, buyer), FAILS)
    market.faults["settle"] = lose_request
    late, lost = sign(shop, buyer), sign(shop, buyer)
    ask(shop, late)
    ask(shop, lost)
    transaction = market.settle(late)

    shown = run(config, "sales", "--reconcile")
    assert shown.returncode == 0, shown.stderr
    for text in ("PENDING", "UNDELIVERED", transaction, "Charged in all: 2, for $2.00."):
        assert text in shown.stdout
    wait_for(lambda: statuses(shop) == ["pending", "undelivered", "failed", "delivered"])
    assert json.loads(run(config, "sales", "--json").stdout) == ledger(shop)

    first = shop.get("/sales?limit=3", headers=OPERATOR)
    second = shop.get(first.links["next"]["url"], headers=OPERATOR)
    assert (first.json() + second.json(), second.links) == (ledger(shop), {})
    assert shop.get("/sales?status=pending", headers=OPERATOR).json() == ledger(shop)[:1]

    report = shop.get("/freshness", headers=OPERATOR).json()["sales"]
    assert (report["pending"], report["undelivered"], report["revenue"]) == (1, 1, "2000000")
    page = shop.get("/console/sales", headers=OPERATOR).text
    assert transaction in page
    assert "undelivered" in page.lower()
