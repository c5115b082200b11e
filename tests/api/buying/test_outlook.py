import html
import re

from api.briefs import spec
from tests.api.buying.conftest import ASKED, BROWSER, ENCODING, HEADER, LONE, TOKEN, bought, edit
from tests.rig.facilitator import Market, decoded
from tests.rig.processes import free_port
from tests.rig.shop import running_app

GAS = "What is the gas price on Base?"
EXPECTED = {
    ASKED: ("likely", "x402_spec"),
    GAS: ("likely", "base_gas"),
    "How long does the x402 clearer archive each ledger?": ("unlikely", "x402_spec"),
    "What is the USDC supply?": ("unlikely", "usdc_supply"),
    "Should I buy ETH?": ("refused", None),
}


def outlook(shop, question, **more):
    return shop.get("/outlook", params={"q": question, **more})


def examples(shop):
    return [
        html.unescape(q)
        for q in re.findall(r'href="/\?q=[^"]*">([^<]+)', shop.get("/", headers=BROWSER).text)
    ]


def test_it_foretells_the_brief_without_quoting_fetching_or_storing(shop, publisher):
    requests = len(publisher.requests)
    replies = {question: outlook(shop, question) for question in EXPECTED}
    assert {q: (reply.json()["outlook"], reply.json()["type"]) for q, reply in replies.items()} == EXPECTED
    assert not re.search(r"TOLL|14 days|base58|gwei|127\.0\.0\.1", "".join(r.text for r in replies.values()))
    assert len(publisher.requests) == requests
    assert shop.service.store.row("SELECT count(*) FROM briefs")[0] == 0
    for question, (foretold, _) in EXPECTED.items():
        assert (shop.get("/brief", params={"q": question}).status_code == 200) == (foretold == "likely")
    assert outlook(shop, "x").json()["error"] == "invalid_q"
    assert outlook(shop, GAS, type="weather").json()["error"] == "invalid_type"


def test_a_question_about_the_past_is_sent_to_the_history(shop):
    refused = outlook(shop, "What was the base fee on Base yesterday?").json()
    assert refused["outlook"] == "refused"
    assert shop.get(refused["history"]).json()["chain"] == "base"


def test_dead_nodes_and_stale_pages_make_it_unlikely(configure):
    dead = [{"operator": name, "url": f"http://127.0.0.1:{free_port()}"} for name in "ab"]
    config = configure(
        chains={"base": {"nodes": dead}}, crawl={"stale_after": "1ms"}, limits={"brief_deadline": 0.3}
    )
    with running_app(config) as shop:
        assert [outlook(shop, question).json()["outlook"] for question in (GAS, ASKED)] == ["unlikely"] * 2
        assert examples(shop) == []


def test_the_examples_pass_follow_the_store_and_are_not_worked_out_for_each_visit(
    shop, publisher, monkeypatch
):
    shown = examples(shop)
    assert {bought(shop, question)["type"] for question in shown} == {"x402_spec", "base_gas"}
    with monkeypatch.context() as patch:
        patch.delattr(spec, "obstacle")
        assert examples(shop) == shown
    edit(
        shop.service,
        publisher,
        "guide.md",
        f"{HEADER}\n\nKeep your own copy of it.\n\n{ENCODING}",
        LONE[::-1],
    )
    assert examples(shop) == [GAS]


def test_the_challenge_points_to_it_and_it_has_a_limit_of_its_own(configure):
    with Market() as market:
        config = configure(
            payment=market.settings(), operator={"token": "sesame"}, limits={"requests_per_minute": 100}
        )
        with running_app(config) as shop:
            challenge = shop.get("/brief", params={"q": ASKED})
            assert challenge.status_code == 402
            assert (
                decoded(challenge.headers["PAYMENT-REQUIRED"])["outlook"]
                == "https://briefs.example/outlook?q="
            )
            assert "/outlook?q=" in challenge.json()["message"]
            replies = [outlook(shop, "Should I buy ETH?") for _ in range(14)]
            assert [reply.status_code for reply in replies[:10]] == [200] * 10
            assert "Retry-After" in next(reply for reply in replies if reply.status_code == 429).headers
            assert shop.get("/outlook", params={"q": ASKED}, headers=TOKEN).status_code == 200
            assert shop.get("/brief", params={"q": ASKED}).status_code == 402
            assert shop.post("/", params={"q": ASKED}).status_code == 403
