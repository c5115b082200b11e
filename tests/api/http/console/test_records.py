"""Chains, terms, sales, reports and briefs."""

import json
import re
import time

import pytest

from api.demo.nodes import simulated_nodes
from api.http.console.wording import digits
from store import blocks, briefs, following, readings, sales, terms
from store.clock import parse_iso
from store.offers import Offer
from tests.api.http.console import scene
from tests.api.http.console.scene import NEW_PROXY, PROXY, submit, words

OFFER = Offer("exact", "eip155:8453", "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913", PROXY, "10000")
POLYGON = {"network": "eip155:137", "asset": "0x3c499c542cef5e3811e1192ce70d8cc03d5c3359"}
MARCH = parse_iso("2025-03-09T12:00:00Z")


@pytest.fixture
def watching(tmp_path):
    with simulated_nodes() as chains, scene.opened(tmp_path, chains=chains) as desk:
        following.advance(desk.store, "base", 0)
        yield desk


def record(desk, number, at, fee=10**9, **second):
    """`second` is what the second node says otherwise."""
    values = (f"0x{number:064x}", f"0x{number - 1:064x}", int(at), fee, 45_000_000, 4 * 10**15)
    reply = blocks.Reply("simulated-node-a", number, *values, "verified", at, at)
    statuses = {name: "disputed" if name in second else "confirmed" for name in blocks.VALUES}
    replies = (reply, reply._replace(operator="simulated-node-b", **second))
    blocks.put(desk.store, "base", [blocks.Reading(number, replies, statuses)])


def base_card(desk, period="1h"):
    html = desk.client.get(f"/console/chains?period={period}").text
    return html.partition('id="base"')[2].partition("</section>")[0]


def test_a_dispute_is_marked_on_its_own_chart_and_opens_in_plain_units(watching):
    record(watching, 12_345, time.time() - 60, usdc_supply=4 * 10**15 + 500_000)
    card = base_card(watching)
    assert re.findall(r'aria-label="([\w ]+): .*? (\d) dispute', card) == [
        ("Base fee", "0"),
        ("Gas limit", "0"),
        ("USDC supply", "1"),
    ]
    said = words(watching.client.get(re.search(r'href="(/console/chains/[^"]*)', card)[1]).text)
    assert "Base block 12,345" in said and "Base fee confirmed 1 gwei 1 gwei" in said
    assert "USDC supply disputed 4,000,000,000 USDC 4,000,000,000.5 USDC" in said


@pytest.mark.parametrize("summarised", [False, True])
def test_a_months_chart_keeps_an_hours_spike_and_its_dispute(watching, summarised):
    start = (time.time() - 10 * 86400) // 3600 * 3600
    for hour in range(24):
        record(watching, 2 * hour + 1, start + hour * 3600, 10**11 if hour == 9 else 10**9)
        record(watching, 2 * hour + 2, start + hour * 3600 + 60, **({"gas_limit": 1} if hour == 3 else {}))
    if summarised:
        assert readings.prune(watching.store, time.time()) == 48
    card = base_card(watching, "30d")
    assert "Range: 1 to 100 gwei" in card and re.search(r'class="range"[^>]* y1="0.0%"', card)
    assert "Disputed blocks1" in words(card)


def test_a_node_outage_is_shown(watching):
    now = time.time()
    for number in (*range(1, 11), *range(31, 41)):
        record(watching, number, now - 3000 + 30 * number)
    following.open_gap(watching.store, "base", following.Gap(11, 30, "simulated-node-b", "it timed out"), now)
    down = following.NodeState("simulated-node-b", now, "refused the connection", 40, None, None, None)
    following.put_node(watching.store, "base", down, {})
    card = base_card(watching)
    assert card.count("; 1 gap, ") == 3 and card.count("<polyline") == 6
    for expected in (
        "Basestale",
        "Coverage50%",
        "failingsimulated-node-b",
        "refused the connection",
        "11 to 30",
    ):
        assert expected in words(card)
    assert "simulated-node-b on Base" in watching.client.get("/console").text


def observe(desk, *story):
    url = "https://almanac.example/tides"
    for at, offer in story:
        terms.record(desk.store, [terms.Observation(url, "capture", url, at, time.time(), "402", (offer,))])
    return desk.client.get("/console/terms").text


@pytest.mark.parametrize(
    ("edit", "tags", "marks"),
    [
        (POLYGON, ["network"], ["eip155:8453", "eip155:137"]),
        ({"scheme": "upto"}, ["price"], ["exact", "Up to", "upto"]),
        ({"amount_atomic": "2000000000", "pay_to": PROXY.upper()}, ["price"], ["0.01", "2,000"]),
    ],
)
def test_only_the_terms_that_changed_are_tagged_and_marked(desk, edit, tags, marks):
    html = observe(desk, (MARCH, OFFER), (MARCH + 60, OFFER._replace(**edit)))
    assert re.findall(r">(\w+) changed</span>", html) == tags
    assert re.findall("<mark>(.*?)</mark>", html) == marks


def test_terms_bear_their_own_date_and_only_the_latest_are_now(desk):
    dearer, later = OFFER._replace(amount_atomic="20000"), OFFER._replace(pay_to=NEW_PROXY)
    shown = words(observe(desk, (MARCH, dearer), (MARCH + 86400, later), (MARCH - 86400, OFFER)))
    assert re.findall(r"\d+ March|Now|After|just now|almanac", shown) == [
        "almanac",
        *("10 March", "Now"),
        *("9 March", "After"),
    ]
    assert "The price changed by 9 March 2025" in words(desk.client.get("/console").text)


def test_a_sale_shows_its_question_from_pending_on_and_its_brief_links_back(desk):
    made, now = desk.ask(scene.QUESTION).model_dump(mode="json") | {"id": "sold"}, time.time()
    briefs.add(desk.store, briefs.NewBrief("sold", now, "x402_spec", "pass", 0, json.dumps(made)), paid=True)
    order = sales.Order(PROXY, "1", "1", "1", "brief", "eip155:8453", PROXY, PROXY, 10**6, now + 600)
    sale = sales.claim(desk.store, order, now, now + 60, lambda known: False)
    sales.hold(desk.store, sale, "{}", "sold", now + 60)
    pending = desk.client.get("/console/sales").text
    assert scene.QUESTION in words(pending).partition("Need attention")[2].partition("Ledger")[0]
    assert "Pending1" in words(pending) and "Revenue$0.00" in words(pending) and "/briefs/sold" not in pending
    assert "outcome is not known yet" in desk.client.get("/console").text

    sales.settle(desk.store, sale, "0x" + "ab" * 32, now)
    assert "/console/briefs/sold" in desk.client.get("/console/sales").text
    back, row = re.search(
        r'"(/console/sales\?.*?)#(.*?)"', desk.client.get("/console/briefs/sold").text
    ).groups()
    assert f'id="{row}"' in desk.client.get(back).text


def test_a_facilitator_that_refuses_our_account_is_shown(desk):
    scene.fill_sales(desk.store)
    [pending] = sales.listing(desk.store, status="pending")
    sale = sales.find(desk.store, pending["payer"], pending["nonce"])
    sales.turn_away(desk.store, sale, "HTTP 401", time.time())
    for address in ("/console", "/console/sales"):
        assert "refuses to settle: HTTP 401" in desk.client.get(address).text


def test_a_report_links_to_the_pages_and_changes_that_it_names(filled):
    links = dict(re.findall(r'<a href="([^"]*)">([^<]*)</a>', filled.client.get("/console/reports/1").text))
    failing = filled.page("/guide/faq.md")
    assert links[f"/console/pages/{failing.id}"] == failing.url
    assert links[f"/console/changes/{filled.material}"] == f"change {filled.material}"


def test_a_failed_brief_shows_its_passages_and_ways_on(desk):
    made = desk.ask(scene.QUESTION).model_dump(mode="json")
    claim = {
        "text": "It may be so.",
        "status": "unconfirmed",
        "tier": None,
        "evidence": [],
        "note": "Only one.",
    }
    extras = {"suggestions": ["Who signs?"], "notice": "No models.", "models": {"ranker": "0123456789abcdef"}}
    made |= {"id": "failed", "claims": [claim] * 8, **extras}
    briefs.add(desk.store, briefs.NewBrief("failed", 0, "x402_spec", "fail", 0, json.dumps(made)))
    html = desk.client.get("/console/briefs/failed").text
    for expected in (
        "8. It may be so. unconfirmed",
        "Only one.",
        "No models.",
        "ranker 0123456789ab",
        "What to do next",
    ):
        assert expected in words(html)
    assert {"Who signs?", "What is the base fee on Base?"} < set(
        re.findall(r'<button name="q" value="(.*?)"', html)
    )


def test_the_type_that_a_refusal_asks_for_can_be_given_and_figures_are_grouped(watching):
    question = "What is the gas limit?"
    refused = submit(watching.client, "/console/ask", "/ask", q=question).text
    assert "give the type" in refused and '<option value="base_gas"' in refused
    shown = words(submit(watching.client, "/console/ask", "/ask", q=question, type="base_gas").text)
    assert "The brief passed" in shown and re.search(r"gasLimit = \d+(,\d{3})+ gas", shown)
    assert re.findall(r"(?<= )\d{4,}\b", shown) == []


def test_only_amounts_are_grouped():
    kept = "0.005000001 on eip155:8453 at 2026-01-02T10:00:00Z, 0x1234567 and 1,234"
    assert digits(f"block 1234567: 45000.25 USDC, {kept}") == f"block 1,234,567: 45,000.25 USDC, {kept}"
