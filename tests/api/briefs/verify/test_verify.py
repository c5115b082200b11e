"""Real briefs, audited as they were delivered and with each field tampered with."""

import asyncio
import copy
import json
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from api import config
from api.briefs.verify.audit import audit_brief
from api.briefs.verify.reading import read_brief
from api.briefs.verify.witnesses import gather
from api.demo.nodes import SimulatedChain, serve_rpc, simulated_nodes
from api.service import Service
from crawler.text.extract import extract, extract_first_way
from crawler.text.markdown import to_html
from crawler.text.model import Selection
from store.clock import iso, parse_iso
from store.errors import SecondsourceError
from tests.rig.places import ROOT
from tests.rig.processes import free_port, run, serving, write_config
from tests.rig.publisher import Publisher

PAGES = ROOT / "api" / "demo" / "pages"
QUESTIONS = {
    "spec": "Which header holds the payment requirements in an x402 v2 402 response?",
    "gas": "What is the gas price on Ethereum?",
    "supply": "What is the USDC supply?",
}


async def _buy(path):
    service = Service(config.load(path))
    try:
        return {name: await service.briefs.answer(question) for name, question in QUESTIONS.items()}
    finally:
        await service.close()


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    with ExitStack() as stack:
        sites = {name: stack.enter_context(Publisher()) for name in ("guide", "specification")}
        for name, site in sites.items():
            site.serve_folder(PAGES / name)
        chains = stack.enter_context(simulated_nodes())
        sections = {"sources": [site.source(name) for name, site in sites.items()], "chains": chains}
        seller = write_config(tmp_path_factory.mktemp("seller"), limits={"brief_deadline": "90s"}, **sections)
        assert run(seller, "crawl").returncode == 0
        briefs = {name: brief.model_dump(mode="json") for name, brief in asyncio.run(_buy(seller)).items()}
        assert [brief["fail_reasons"] for brief in briefs.values()] == [[], [], []]
        buyer = write_config(tmp_path_factory.mktemp("buyer"), **sections)
        yield SimpleNamespace(sites=sites, sections=sections, seller=seller, buyer=buyer, briefs=briefs)


@pytest.fixture
def spec(market):
    """A copy of the x402 brief, with `edit` for the page of its first quote."""
    brief = copy.deepcopy(market.briefs["spec"])
    quote = brief["claims"][0]["evidence"][0]
    site = market.sites[quote["publisher"]]
    path = quote["url"].removeprefix(site.url)
    page = (PAGES / quote["publisher"] / path.lstrip("/")).read_text()
    body = extract(page.encode(), "text/markdown", quote["url"]).body
    yield SimpleNamespace(
        brief=brief, quote=quote, page=page, body=body, edit=lambda *how, **more: site.put(path, *how, **more)
    )
    site.put(path, page)


def verified(brief, path, seller=None, bodies=None):
    settings, parsed = config.load(path), read_brief(brief, "brief.json")
    seen = asyncio.run(gather(parsed, settings, seller, bodies))
    return audit_brief(parsed, seen, settings.sources, time.time())


def reasons(findings):
    return {issue.reason for issue in findings.issues}


@pytest.mark.parametrize("name", QUESTIONS)
def test_an_honest_brief_passes_without_a_store(market, name):
    findings = verified(market.briefs[name], market.buyer)
    assert (findings.issues, findings.coverage_gaps) == ([], [])
    assert [claim.claim_text for claim in findings.verified_claims] == [
        claim["text"] for claim in market.briefs[name]["claims"]
    ]
    assert not market.buyer.with_name("evidence.db").exists()


def shifted(seconds):
    return lambda time: iso(parse_iso(time) + seconds)


@pytest.mark.parametrize(
    ("name", "field", "change", "reason"),
    [
        ("spec", "quote", lambda quote: quote.replace("e", "a", 1), "quote_does_not_match_hash"),
        ("spec", "quote", lambda quote: quote[:-12], "quote_is_a_fragment"),
        ("spec", "offset", lambda offset: offset + 1, "quote_does_not_match_hash"),
        ("spec", "offset", lambda _: -(10**30), "quote_does_not_match_hash"),
        ("spec", "url", lambda url: url + "x", "page_unreachable"),
        ("spec", "url", lambda _: "not an address", "publisher_not_configured"),
        ("spec", "body_sha256", lambda _: "0" * 64, "hash_unchecked"),
        ("spec", "body_sha256", lambda _: "../secondsource.toml", "hash_unchecked"),
        ("spec", "publisher", lambda _: "someone-else", "publisher_differs"),
        ("spec", "official_url", lambda url: url + "x", "official_url_differs"),
        ("spec", "extractor", lambda _: "999", "extractor_unknown"),
        ("spec", "retrieved_at", shifted(-600), "time_impossible"),
        ("spec", "retrieved_at", shifted(86400), "time_impossible"),
        ("spec", "retrieved_at", lambda _: "yesterday", "time_impossible"),
        ("gas", "chain", lambda _: "base", "block_hash_differs"),
        ("gas", "block", lambda block: block - 1, "block_hash_differs"),
        ("gas", "block", lambda block: block + 10**6, "block_not_read"),
        ("gas", "block", lambda _: -1, "block_not_read"),
        ("gas", "block_hash", lambda _: "0x" + "1" * 64, "block_hash_differs"),
        ("gas", "block_timestamp", shifted(1), "block_time_differs"),
        ("gas", "method", lambda _: "gasLimit", "value_differs"),
        ("gas", "method", lambda _: "gasUsed", "method_unknown"),
        ("gas", "value", lambda value: value + "1", "value_differs"),
        ("gas", "unit", lambda _: "wei", "unit_or_scale_changed"),
        ("gas", "node", lambda _: "simulated-node-a", "not_confirmed"),
        ("gas", "retrieved_at", shifted(-86400), "time_impossible"),
        ("supply", "contract", lambda _: "0x" + "1" * 40, "contract_differs"),
        ("supply", "value", lambda value: "1" + value, "value_differs"),
    ],
)
def test_a_tampered_field_of_evidence_is_named(market, name, field, change, reason):
    brief = copy.deepcopy(market.briefs[name])
    # All of the claim's evidence alike, so that the contract's own comparison cannot be what notices.
    for item in brief["claims"][0]["evidence"]:
        item[field] = change(item[field])
    findings = verified(brief, market.buyer)
    assert reason in reasons(findings)
    assert [claim.claim_text for claim in findings.verified_claims] == [brief["claims"][1]["text"]]


@pytest.mark.parametrize(
    ("name", "place", "change", "reason"),
    [
        ("spec", ["answer"], lambda text: text + " Never.", "contract_broken"),
        ("spec", ["claims", 1, "text"], lambda text: text + " Never.", "text_differs"),
        ("spec", ["claims", 0, "tier"], lambda _: "publisher-confirmed", "not_confirmed"),
        ("spec", ["claims", 0, "scope"], lambda _: {"network": "solana"}, "not_confirmed"),
        ("spec", ["claims", 0, "evidence"], lambda items: items[:1] * 2, "not_confirmed"),
        ("spec", ["claims", 0, "evidence"], lambda _: [], "contract_broken"),
        ("spec", ["claims"], lambda claims: claims[:1], "contract_broken"),
        ("spec", ["counts", "confirmed"], lambda count: count + 1, "counts_differ"),
        ("spec", ["status"], lambda _: "fail", "brief_failed"),
        ("spec", ["question"], lambda _: "Should I buy ETH?", "question_out_of_scope"),
        ("gas", ["question"], lambda _: "What was gas on Ethereum yesterday?", "question_out_of_scope"),
        ("gas", ["question"], lambda _: "What is the gas price on Base?", "other_question"),
        ("gas", ["answer"], lambda text: text.replace("Ethereum", "Base"), "answer_differs"),
        ("gas", ["claims", 0, "text"], lambda text: text.replace(" is ", " is not "), "text_differs"),
        ("gas", ["created_at"], shifted(120), "block_was_stale"),
        ("gas", ["created_at"], shifted(86400), "time_impossible"),
    ],
)
def test_a_tampered_part_of_the_brief_is_named(market, name, place, change, reason):
    holder = brief = copy.deepcopy(market.briefs[name])
    for step in place[:-1]:
        holder = holder[step]
    holder[place[-1]] = change(holder.get(place[-1]) if isinstance(holder, dict) else None)
    assert reason in reasons(verified(brief, market.buyer))


def test_two_true_quotes_of_different_facts_confirm_nothing(market, spec):
    first, second = spec.brief["claims"][:2]
    other = next(item for item in second["evidence"] if item["url"] != spec.quote["url"])
    first["evidence"] = [spec.quote, other]
    assert reasons(verified(spec.brief, market.buyer)) == {"not_confirmed"}


def test_a_mirror_is_no_second_document(market, spec):
    mirror = market.sites[spec.quote["publisher"]].put("/mirror.md", spec.page + "\nMirrored nightly.\n")
    text = extract(f"{spec.page}\nMirrored nightly.\n".encode(), "text/markdown", mirror)
    twin = {**spec.quote, "url": mirror, "official_url": mirror, "body_sha256": text.sha256}
    spec.brief["claims"][0]["evidence"] = [spec.quote, twin]
    [issue] = verified(spec.brief, market.buyer).issues
    assert "copies of one document" in issue.found_in_output


def test_only_configured_publishers_are_contacted_even_by_redirect(market, spec):
    with Publisher() as stranger:
        elsewhere = stranger.put("/page.md", spec.page)
        spec.edit("", status=302, headers={"Location": elsewhere})
        assert reasons(verified(spec.brief, market.buyer)) == {"page_unreachable"}
        spec.quote["url"] = elsewhere
        assert "publisher_not_configured" in reasons(verified(spec.brief, market.buyer))
        assert stranger.requests == []


def test_the_cited_body_tells_a_changed_page_from_a_false_quote(market, spec, tmp_path):
    spec.edit(spec.page.replace("PAYMENT-REQUIRED", "PAYMENT-DUE"))
    assert reasons(verified(spec.brief, market.buyer)) == {"hash_unchecked"}
    file = tmp_path / f"{spec.quote['body_sha256']}.txt"
    file.write_text(spec.body + " Forged.")
    assert reasons(verified(spec.brief, market.buyer, bodies=tmp_path)) == {"hash_unchecked"}
    file.write_text(spec.body + "\n")
    assert reasons(verified(spec.brief, market.buyer, bodies=tmp_path)) == {"page_changed"}
    spec.quote["offset"] += 1
    assert "quote_does_not_match_hash" in reasons(verified(spec.brief, market.buyer, bodies=tmp_path))


def test_a_seller_that_is_down_leaves_the_hash_unchecked(market, spec):
    spec.edit(spec.page + "\nMore.\n")
    findings = verified(spec.brief, market.buyer, seller=f"http://127.0.0.1:{free_port()}")
    assert reasons(findings) == {"hash_unchecked"}
    assert "the seller was asked" in findings.issues[0].expected_from_source


def test_the_command_passes_a_quote_that_outlived_an_edit_given_the_sellers_body(market, spec, tmp_path):
    spec.edit(spec.page.replace("\n## ", "\nA new opening line.\n\n## ", 1))
    file = tmp_path / "brief.json"
    file.write_text(json.dumps(spec.brief))
    alone = run(market.buyer, "verify", file)
    assert (alone.returncode, "hash_unchecked" in alone.stdout) == (1, True)
    with serving(market.seller, "--no-jobs") as seller:
        helped = run(market.buyer, "verify", file, "--seller", seller.url, "--json")
    assert helped.returncode == 0, helped.stdout
    assert {gap["status"] for gap in json.loads(helped.stdout)["coverage_gaps"]} == {"PAGE CHANGED"}


def test_blocks_need_two_agreeing_nodes_of_the_buyers_own(market, tmp_path):
    def on(*urls):
        nodes = [{"operator": f"own-{index}", "url": url} for index, url in enumerate(urls)]
        chains = {"ethereum": {"nodes": nodes}} if nodes else {}
        return reasons(verified(market.briefs["gas"], write_config(tmp_path, chains=chains)))

    honest = market.sections["chains"]["ethereum"]["nodes"][0]["url"]
    assert on() == {"block_not_read"}
    assert on(honest, f"http://127.0.0.1:{free_port()}") == {"block_not_read"}
    with serve_rpc(SimulatedChain("ethereum", history=500, live=False).respond) as forked:
        assert on(honest, forked) == {"own_nodes_disagree"}


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"schema": "brief-verified/2"}, "schema"),
        ({"claims": "none"}, "claims"),
        ({"id": "../../health"}, "id"),
        ({"charged": "no"}, "charged"),
    ],
)
def test_what_is_not_a_brief_is_refused_by_name(market, change, named):
    with pytest.raises(SecondsourceError, match=named) as refusal:
        read_brief(market.briefs["gas"] | change, "brief.json")
    assert (refusal.value.code, refusal.value.exit_code) == ("invalid_brief", 2)


def test_a_brief_cannot_ask_for_unbounded_fetching(market):
    brief = market.briefs["gas"]
    with pytest.raises(SecondsourceError, match="16 claims"):
        read_brief(brief | {"claims": brief["claims"] * 9}, "brief.json")
    assert read_brief({"error": "brief_not_verified", "brief": brief}, "reply.json").id == brief["id"]


def cite(spec, text):
    """Make the brief's quotes from the edited page cite this reading of it."""
    quotes = [q for claim in spec.brief["claims"] for q in claim["evidence"] if q["url"] == spec.quote["url"]]
    for quote in quotes:
        quote.update(body_sha256=text.sha256, offset=text.body.index(quote["quote"]))
    return quotes


def test_a_brief_of_the_first_extractor_verifies_where_the_body_now_reads_otherwise(market, spec):
    page = f"{spec.page}\n\n## Units\n\nA token has 10<sup>6</sup> units.\n"
    spec.edit(page)
    for quote in cite(spec, old := extract_first_way(page.encode(), "text/markdown", "")):
        quote["extractor"] = "1"
    found = verified(spec.brief, market.buyer)
    assert "106 units" in old.body
    assert (found.issues, found.coverage_gaps) == ([], [])


def test_naming_the_first_extractor_does_not_make_hidden_text_quotable(market, spec):
    page = f"<div hidden>\n\n{spec.page}\n\n</div>\n\nNothing here."
    spec.edit(page)
    for quote in cite(spec, extract_first_way(page.encode(), "text/markdown", "")):
        quote["extractor"] = "1"
    assert {issue.reason for issue in verified(spec.brief, market.buyer).issues} == {"quote_misreads_page"}


@pytest.mark.parametrize(
    ("frame", "selection", "reasons"),
    [
        ("<main>{}<p class=x>Buy.</main>", Selection(drop=(".x",)), set()),
        ("<main>Welcome.</main><div id=x>{}</div>", Selection(keep=("#x",)), set()),
        ("<main>{}</main>", Selection(drop=("u",)), {"quote_misreads_page"}),
    ],
)
def test_a_quote_is_hashed_under_its_selectors_and_judged_without_them(
    market, spec, frame, selection, reasons
):
    page = "<html>" + frame.format(to_html(spec.page))
    if reasons:
        page = page.replace(" the ", " <u>never</u> the ")
    spec.edit(page)
    for quote in cite(spec, extract(page.encode(), "text/html", "", selection)):
        quote["selectors"] = selection._asdict()
    found = verified(json.loads(json.dumps(spec.brief)), market.buyer)
    assert {issue.reason for issue in found.issues} == reasons
    assert reasons or not found.coverage_gaps
