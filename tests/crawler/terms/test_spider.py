import asyncio
import json
import socket
import ssl
import threading

import pytest
from aiohttp.abc import AbstractResolver

from api.tools.preflight.assess import look_up
from crawler.terms.client import Call, Client, NoReply
from crawler.terms.launch import collect
from crawler.terms.settings import TermsSettings
from crawler.terms.spider import run_spider
from crawler.web import addresses
from store import terms
from store.errors import SecondsourceError, StoreError
from tests.rig.network import private_tls
from tests.rig.processes import run, wait_for, write_config
from tests.rig.terms import OTHER, RESOURCE, accept, header, proposal

pytestmark = pytest.mark.anyio
CHALLENGE = (402, header(accept()), "{}")


class ToLoopback(AbstractResolver):
    async def resolve(self, host, port=0, family=socket.AF_INET):
        found = {"host": "127.0.0.1", "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
        return [{"hostname": host, **found}]

    async def close(self):
        pass


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """A server's context for seller.example, and a client's that trusts it."""
    server, trusted = private_tls(tmp_path_factory.mktemp("tls"))
    return server, ssl.create_default_context(cafile=trusted)


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def listing(resource=RESOURCE, *accepts, method=None, **more):
    declared = {"extensions": {"bazaar": {"info": {"input": {"method": method}}}}} if method else {}
    dated = {"lastUpdated": "2026-03-09T14:05:00Z", **declared, **more}
    return {"resource": resource, "type": "http", "accepts": accepts or [accept()], **dated}


async def spider(store, tls=True, **section):
    async with Client(60, resolver=ToLoopback(), tls=tls) as client:
        return await run_spider(store, TermsSettings(delay=0, **section), client)


async def test_a_catalogue_is_read_by_the_page_size_that_it_states(store, seller):
    items = [listing(f"{RESOURCE}/{number}") for number in range(25)]
    items += [listing(f"{RESOURCE}/3", accept("7"), lastUpdated=1_700_000_000)]
    unusable = [
        "http://a.example/",
        "https://127.0.0.1/",
        "https://a.example/{id}",
        "https://a.example/?q",
        5,
    ]
    items += [*map(listing, unusable), listing(type="mcp"), None]
    catalogue = {"url": seller.catalogue(items, most=10) + "?key=secret"}
    outcome = await spider(store, catalogues=[catalogue])
    assert (outcome.ok, outcome.listings, outcome.added, outcome.skipped) == (True, 25, 25, 7)
    assert [path.partition("key=secret&")[2] for _, path, _ in seller.requests] == [
        "limit=1000&offset=0",
        *(f"limit=10&offset={offset}" for offset in (10, 20, 30)),
    ]
    reply = look_up(store, proposal(resource_url=f"{RESOURCE}/3"))
    assert (reply.result_state, reply.evidence_freshness.state) == ("HISTORICAL_CONTEXT", "STALE")
    assert "catalogue" in reply.limitations[0]
    assert reply.evidence.sources == [f"{seller.url}/resources"]

    items[0] = listing(f"{RESOURCE}/0", accept(payTo=OTHER))
    again = await spider(store, catalogues=[catalogue])
    assert (again.added, again.changes, terms.changes(store, 0)[0]["changed"]) == (1, 1, ["payee"])


@pytest.mark.parametrize("date", [None, "2999-01-01T00:00:00Z"])
async def test_an_undated_listing_is_never_fresh_and_never_outranks_a_dated_one(store, seller, date):
    await spider(store, catalogues=[{"url": seller.catalogue([listing(lastUpdated=date)])}])
    assert look_up(store, proposal()).evidence_freshness.state == "UNKNOWN"
    terms.record(store, [terms.Observation(RESOURCE, "capture", RESOURCE, 1, 1, "503", ())])
    assert terms.history(store, RESOURCE).latest.kind == "capture"


async def test_a_catalogue_that_breaks_off_fails_and_keeps_what_was_read(store, seller):
    def paged(resource, second):
        first = 200, {}, json.dumps({"items": [listing(resource)], "pagination": {"limit": 1, "total": 9}})
        return lambda query: first if query["offset"] == "0" else second or first

    faults = {
        "same page": None,
        "not JSON": (200, {}, "<html>"),
        "empty page": (200, {}, '{"items": [], "pagination": {"total": 9}}'),
        "answered 503": (503, {"Retry-After": "0"}, ""),
        "answered 502": (502, {"Retry-After": "Fri, 31 Dec 2100 23:59:59 GMT"}, ""),
        "answered 429": (429, {"Retry-After": "3600"}, ""),
        "redirects": (302, {"Location": "/elsewhere"}, ""),
    }
    for number, second in enumerate(faults.values()):
        seller.routes["GET", f"/{number}"] = paged(f"{RESOURCE}/{number}", second)
    outcome = await spider(
        store, catalogues=[{"url": f"{seller.url}/{n}?key=secret"} for n in range(len(faults))]
    )
    errors = {failure["url"]: failure["error"] for failure in outcome.failures}
    assert [words in errors[f"{seller.url}/{n}"] for n, words in enumerate(faults)] == [True] * len(faults)
    assert (outcome.ok, outcome.added) == (False, len(faults))
    asked = [path.partition("?")[0] for _, path, _ in seller.requests]
    assert [asked.count(path) for path in ("/3", "/4", "/5", "/elsewhere")] == [5, 2, 2, 0]


async def test_a_catalogue_is_cut_off_at_its_cap(store, seller):
    url = seller.catalogue([listing(f"{RESOURCE}/{number}") for number in range(9)])
    outcome = await spider(store, catalogues=[{"url": url, "page_size": 2, "max_listings": 4}])
    assert outcome.listings == 4
    assert "max_listings" in outcome.as_json()["error"]


async def test_probes_pay_nothing_and_record_every_answer(store, seller, closed_port):
    seller.routes["GET", "/large"] = (402, header(accept(extra="x" * 40_000)), "{}")
    seller.routes["POST", "/post"] = seller.routes["POST", "/unlisted-post"] = CHALLENGE
    seller.routes["GET", "/huge"] = (402, {}, "x" * 2**21)
    probes = [{"url": f"{seller.url}/{path}"} for path in ("large", "unlisted-post", "huge")]
    probes += [{"url": f"{seller.url}/post", "method": "POST"}, {"url": f"http://127.0.0.1:{closed_port}/"}]
    outcome = await spider(store, probes=probes)
    latest = [terms.history(store, probe["url"]).latest for probe in probes]
    assert [(seen.status, len(seen.offers)) for seen in latest] == [
        ("402", 1),
        ("404", 0),
        ("unreachable", 0),
        ("402", 1),
        ("unreachable", 0),
    ]
    assert (outcome.probes, len(outcome.failures), len(seller.requests)) == (5, 3, 4)
    assert not any("payment" in name.lower() for *_, headers in seller.requests for name in headers)


async def test_the_operator_can_allow_a_blind_post(store, seller):
    seller.routes["POST", "/post"], seller.routes["GET", "/free"] = CHALLENGE, (200, {}, "")
    urls = [f"{seller.url}/post", f"{seller.url}/free"]
    await spider(store, probes=[{"url": url} for url in urls], post_fallback=True)
    assert [terms.history(store, url).latest.status for url in urls] == ["402", "200"]


async def test_a_listing_that_resolves_to_a_private_address_is_never_connected_to(store, start_seller, tls):
    bazaar, private = start_seller(), start_seller(tls[0])
    url = f"https://seller.example:{private.server_port}/paid"
    private.routes["GET", "/paid"] = CHALLENGE
    outcome = await spider(
        store, tls[1], catalogues=[{"url": bazaar.catalogue([listing(url)]), "probe_listed": 5}]
    )
    assert (outcome.ok, outcome.probes, private.connections) == (True, 1, 0)
    assert terms.history(store, url).latest.status == "unreachable"

    async with Client(60, resolver=ToLoopback(), tls=tls[1]) as client:
        assert (await client.send(Call(url))).status == 402  # the operator may name it
        for listed in (url, f"https://127.0.0.1:{private.server_port}/paid"):
            assert await client.send(Call(listed, listed=True)) == NoReply("its address is not public")
    assert private.connections == 1


async def test_listings_are_probed_in_turn_with_their_own_method(store, start_seller, tls, monkeypatch):
    monkeypatch.setattr(addresses, "is_public_address", lambda address: address == "127.0.0.1")
    bazaar, seller = start_seller(), start_seller(tls[0])
    site = f"https://seller.example:{seller.server_port}"
    seller.routes["GET", "/a"] = seller.routes["POST", "/b"] = (402, header(accept("20000")), "")
    methods = {"erase": "DELETE", "item/:id": "GET", "a": None, "b": "post"}
    url = bazaar.catalogue([listing(f"{site}/{path}", method=method) for path, method in methods.items()])
    for _ in range(3):
        await spider(store, tls[1], catalogues=[{"url": url, "probe_listed": 1}])
    assert [request[:2] for request in seller.requests] == [("GET", "/a"), ("POST", "/b"), ("GET", "/a")]
    reply = look_up(store, proposal(resource_url=f"{site}/b"))
    assert (reply.result_state, reply.evidence_freshness.state) == ("MATERIAL_DIFFERENCE", "RECENT_SNAPSHOT")
    assert "our own unpaid probe" in reply.limitations[0]

    untrusting = await spider(store, probes=[{"url": f"{site}/a"}])
    assert "certificate" in untrusting.failures[0]["error"]


def test_which_addresses_are_public():
    # Only classified, never contacted.
    local = ["127.0.0.1", "10.1.2.3", "100.64.0.1", "224.0.0.1", "::1", "fd00::1", "::ffff:127.0.0.1"]
    local += ["64:ff9b::7f00:1", "2002:7f00:1::", "127.1"]
    assert not any(map(addresses.is_public_address, local))
    assert all(map(addresses.is_public_address, ["93.184.216.34", "2606:2800:220:1::1"]))


async def test_a_run_that_cannot_store_does_not_end_well(store, seller, monkeypatch):
    def full(*arguments):
        raise StoreError("store_full", "The disk is full.")

    monkeypatch.setattr(terms, "record", full)
    with pytest.raises(StoreError):
        await spider(store, probes=[{"url": seller.url}])


async def test_one_collection_runs_at_a_time_and_cancelling_it_frees_the_lock(store, seller, tmp_path):
    release = threading.Event()
    seller.routes["GET", "/paid"] = lambda query: release.wait(90) and CHALLENGE
    section = {"probes": [{"url": f"{seller.url}/paid"}], "timeout": 90}
    first = asyncio.create_task(collect(store.path, TermsSettings(**section)))
    await asyncio.to_thread(wait_for, lambda: seller.requests, "the probe")
    with pytest.raises(SecondsourceError) as caught:
        await collect(store.path, TermsSettings(**section))
    assert caught.value.code == "collection_running"
    first.cancel()
    await asyncio.wait([first])
    release.set()
    done = run(write_config(tmp_path, terms=section), "collect", "--json")
    assert (done.returncode, done.stderr, json.loads(done.stdout)["added"]) == (0, "", 1)
    assert terms.history(store, f"{seller.url}/paid").observations == 1


async def test_nothing_is_collected_until_it_is_configured(tmp_path):
    assert (await collect(tmp_path / "never.db", TermsSettings())).probes == 0
    assert list(tmp_path.iterdir()) == []
