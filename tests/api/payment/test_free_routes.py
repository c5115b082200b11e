"""Without a [payment] section, briefs are free. Either way, a brief's id opens it and its bodies."""

import hashlib

import pytest

from tests.api.payment.buying import FAILS, PASSES, REFUSED, ask, ledger, lose_request, outcome, sign
from tests.rig.processes import run, write_config
from tests.rig.publisher import Publisher
from tests.rig.shop import running_app

FACT = "The client sends its signed payment in the PAYMENT-SIGNATURE header."
PAGES = {
    "/headers.md": f"""# Headers

{FACT} The PAYMENT-SIGNATURE header carries the signed payment as Base64-encoded JSON.

Header names are read without regard to case, as everywhere in HTTP. Proxies should pass them on unchanged.
A gateway that trims long fields will break larger wallets, so raise its buffer before going live.
""",
    "/flow.md": f"""# Payment flow

A purchase begins with an ordinary request for a protected resource. Nothing is stored about a visitor.
Wallet software then picks one of the listed options and asks its owner for approval.

{FACT} The PAYMENT-SIGNATURE header carries the signed payment as Base64-encoded JSON.
""",
}
QUESTION = "In x402, which header does the client send its signed payment in?"


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crawled")
    with Publisher() as publisher:
        for path, text in PAGES.items():
            publisher.put(path, text)
        sections = {"store": {"path": folder / "evidence.db"}, "sources": [publisher.source()]}
        crawl = run(write_config(folder, **sections), "crawl")
        assert crawl.returncode == 0, crawl.stderr
        yield sections


def test_the_free_route_and_its_errors(tmp_path, chains):
    with running_app(write_config(tmp_path, chains=chains)) as app:
        response = app.get("/brief", params={"q": PASSES})
        assert outcome(response) == (200, None, False)
        assert "access-control-allow-origin" not in response.headers
        assert app.get(f"/briefs/{response.json()['id']}").json() == response.json()
        for query, expected in [
            ({}, (400, "invalid_q", False)),
            ({"q": "x" * 501}, (400, "invalid_q", False)),
            ({"q": PASSES, "type": "gold"}, (400, "invalid_type", False)),
            ({"q": REFUSED, "type": "eth_gas"}, (422, "question_type_not_supported", False)),
            ({"q": PASSES, "block": "20"}, (422, "question_type_not_supported", False)),
            ({"q": PASSES, "_": "1700000000"}, (200, None, False)),
            ({"q": FAILS}, (422, "brief_not_verified", False)),
        ]:
            assert outcome(app.get("/brief", params=query)) == expected
        for path in ("/briefs/1", "/briefs/%00%ff", "/briefs/1/bodies/%ed%a0%80", "/.well-known/x402"):
            assert app.get(path).json()["error"] == "not_found"
        assert "free" in app.get("/premium-terms").text


def test_the_holder_of_a_paid_brief_can_audit_it_and_nobody_before_settlement(
    tmp_path, crawled, market, buyer
):
    config = write_config(tmp_path, **crawled, payment=market.settings(), operator={"token": "sesame"})
    with running_app(config) as shop:
        brief = ask(shop, sign(shop, buyer), QUESTION).json()
        assert brief.get("status") == "pass", brief
        for quote in brief["claims"][0]["evidence"]:
            body = shop.get(f"/briefs/{brief['id']}/bodies/{quote['body_sha256']}")
            assert hashlib.sha256(body.content).hexdigest() == quote["body_sha256"]
            assert body.text[quote["offset"] :].startswith(quote["quote"])
        assert shop.get(f"/briefs/{brief['id']}/bodies/{'0' * 64}").status_code == 404

        market.faults["settle"] = lose_request
        assert ask(shop, sign(shop, buyer), QUESTION).status_code == 504
        held = ledger(shop)[0]["brief_id"]
        assert shop.get(f"/briefs/{held}/bodies/{quote['body_sha256']}").status_code == 404
