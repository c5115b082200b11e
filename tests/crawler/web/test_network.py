"""Every kind of request goes through the proxy, and trusts the private authority."""

import os
import ssl
import time

import pytest

from api import config
from api.demo.nodes import simulated_nodes
from api.payment.wire import Wire
from api.service.doctor import examine
from crawler.chain import probe_nodes
from crawler.pages.launch import crawl
from crawler.pages.live import LiveFetcher
from crawler.web import _network, addresses
from crawler.web._client import Client, NoReply
from crawler.web.settings import NetworkSettings
from schedules import notify
from store.errors import ConfigError
from store.reports import Message
from tests.crawler.terms.test_spider import ToLoopback
from tests.rig.network import Proxy, private_tls
from tests.rig.processes import free_port, run, write_config
from tests.rig.publisher import Publisher
from tests.rig.shop import running_app
from tests.rig.webhook import Webhook
from tests.rig.world import SAMPLES, SPEC_QUESTIONS

pytestmark = pytest.mark.anyio
LIMITS = {"seconds": 60, "max_bytes": 1000}


@pytest.fixture
def proxy():
    with Proxy() as running:
        yield running


@pytest.fixture
def site(tmp_path):
    with Publisher(private_tls(tmp_path)[0]) as publisher:
        publisher.page = publisher.put("/a.md", "The fee is two percent.")
        yield publisher


@pytest.fixture
def configure(tmp_path, proxy, site):
    def write(network=(), **sections):
        network = {"proxy": proxy.url, "ca_file": "ca.pem", **dict(network)}
        return write_config(tmp_path, network={k: v for k, v in network.items() if v}, **sections)

    yield write
    _network.use(NetworkSettings())


def place(url):
    return url.split("/")[2]


async def test_crawls_live_fetches_and_the_facilitator(configure, proxy, site, store):
    settings = config.load(configure(sources=[site.source()]))
    assert (await crawl(store.path, settings.crawl, settings.sources)).ok
    before = len(proxy.asked)
    live, wire = LiveFetcher(store, settings.crawl, settings.sources), Wire()
    await live.fetch(site.page, arrived=time.monotonic(), deadline=time.monotonic() + 60)
    assert await wire.exchange(site.put("/supported", '{"kinds": []}'), None, 60) == (200, {"kinds": []})
    await live.close()
    await wire.close()
    assert before > 0 and proxy.asked == [place(site.url)] * (before + 2)
    assert not any("proxy-authorization" in request.headers for request in site.requests)


async def test_nodes_unless_they_are_spared(configure, proxy):
    with simulated_nodes() as chains:
        spared, *others = [place(node["url"]) for chain in chains.values() for node in chain["nodes"]]
        settings = config.load(configure({"no_proxy": [spared]}, chains=chains))
        assert [answer.problem for answer in await probe_nodes(settings.chains)] == [None] * 4
    assert set(proxy.asked) == set(others)


async def test_notifications(configure, proxy, store, tmp_path):
    before = dict(os.environ)
    with Webhook(private_tls(tmp_path)[0]) as hook:
        settings = config.load(configure(notify={"urls": [hook.url]}))
        notify.queue(store, settings.notify, Message("alert", "stale", "Body."), time.time())
        await notify.deliver(store, settings.notify)
    assert (hook.titles, proxy.asked) == (["stale"], [place(hook.url)])
    _network.use(NetworkSettings())
    assert dict(os.environ) == before


async def test_doctor_names_notifications_that_no_proxy_can_carry(configure):
    mail = "mailtos://me:hidden@briefs.example?smtp="
    urls = ["json://127.0.0.1/hook", f"{mail}127.0.0.1", f"{mail}localhost", "rsyslog://127.0.0.1"]

    async def named(**network):
        checks = await examine(configure(network, notify={"urls": urls}))
        assert "hidden" not in str(checks)
        return [check.finding.split()[2] for check in checks if "bypasses the proxy" in check.finding]

    assert await named(no_proxy=["localhost"]) == ["2", "4"]
    assert await named(proxy=None) == []


def test_verify_gets_the_brief_its_pages_and_its_blocks(configure, proxy, site, tmp_path):
    site.serve_folder(SAMPLES)
    (tmp_path / "buyer").mkdir()
    with simulated_nodes() as chains:
        seller = configure(sources=[site.source()], chains=chains, limits={"brief_deadline": 60})
        network = {"proxy": proxy.url, "ca_file": tmp_path / "ca.pem"}
        buyer = write_config(tmp_path / "buyer", sources=[site.source()], chains=chains, network=network)
        assert run(seller, "crawl").returncode == 0
        with running_app(seller) as shop:
            for question, witnesses in (
                (next(iter(SPEC_QUESTIONS)), [site.url]),
                ("What is the gas price on Base?", [node["url"] for node in chains["base"]["nodes"]]),
            ):
                address = f"{shop.url}/briefs/{shop.get('/brief', params={'q': question}).json()['id']}"
                proxy.asked.clear()
                done = run(buyer, "verify", address)
                assert done.returncode == 0, done.stdout + done.stderr
                assert set(proxy.asked) >= set(map(place, [shop.url, *witnesses]))


def test_the_model_download(configure, proxy, site, tmp_path):
    hub = {"HF_ENDPOINT": site.url, "HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0", "HF_TOKEN": ""}
    site._server.RequestHandlerClass = type(
        "Hub", (base := site._server.RequestHandlerClass,), {"do_HEAD": base.do_GET}
    )
    done = run(configure(models={"folder": "models"}), "models", env=os.environ | hub)
    assert "Cannot download" in done.stderr  # this hub holds none
    assert any(request.path.endswith("/config.json") for request in site.requests)
    assert set(proxy.asked) == {place(site.url)}


async def test_a_strangers_address_is_checked_and_pinned_behind_the_proxy(
    configure, proxy, site, monkeypatch
):
    config.load(configure())
    url = site.page.replace("127.0.0.1", "seller.example")
    async with Client(resolver=ToLoopback()) as client:
        for private in (url, site.page):
            with pytest.raises(NoReply, match="not public"):
                await client.send("GET", private, public_only=True, **LIMITS)
        assert proxy.asked == []
        monkeypatch.setattr(addresses, "is_public_address", lambda address: address == "127.0.0.1")
        assert (await client.send("GET", url, public_only=True, **LIMITS)).status == 200
        with pytest.raises(NoReply, match="certificate"):
            await client.send("GET", url.replace("seller", "other"), public_only=True, **LIMITS)
    assert set(proxy.asked) == {place(site.url)}
    assert [request.headers["host"] for request in site.requests] == [place(url)]


@pytest.mark.parametrize("fault", ["no authority", "no login", "no proxy there"])
async def test_doctor_names_the_networks_fault(configure, proxy, site, fault):
    network, cause, key = {
        "no authority": ({"ca_file": None}, "certificate", "network.ca_file"),
        "no login": ({"proxy": proxy.url.replace("me:", "you:")}, "HTTP 407", "network.proxy"),
        "no proxy there": ({"proxy": f"http://me:key@127.0.0.1:{free_port()}"}, "refused", "network.proxy"),
    }[fault]
    nodes = [{"operator": name, "url": url} for name, url in (("a", site.url), ("b", proxy.url))]
    path = configure(network, sources=[site.source()], chains={"base": {"nodes": nodes}})
    checks = {check.subject: check for check in await examine(path)}
    assert cause in checks["source docs"].finding and key in checks["source docs"].remedy
    assert key in checks["base node a"].finding
    assert (checks["network"].status == "failed") == (fault == "no proxy there")
    assert "key@" not in str(checks)


@pytest.mark.parametrize("form", ["der", "utf-16", "commented"])
async def test_an_authority_is_read_however_it_was_exported(configure, site, tmp_path, form):
    pem = (tmp_path / "ca.pem").read_text()
    saved = {
        "der": ssl.PEM_cert_to_DER_cert(pem),
        "utf-16": pem.replace("\n", "\r\n").encode("utf-16"),
        "commented": f"# Autorité\n{pem}".encode("utf-8-sig"),
    }
    (tmp_path / "saved.cer").write_bytes(saved[form])
    config.load(configure({"ca_file": "saved.cer"}))
    async with Client() as client:
        assert (await client.send("GET", site.page, **LIMITS)).status == 200


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        ({"proxy": "me:hidden@proxy.example:3128"}, "network.proxy: must be like"),
        ({"proxy": "socks5://me:hidden@proxy.example"}, "network.proxy: must be like"),
        ({"proxy": "http://me:1/hidden@proxy.example"}, "percent-encoded"),
        ({"no_proxy": ["10.0.0.0/8"]}, "takes hosts"),
        ({"ca_file": "absent.pem"}, "cannot read .*absent.pem"),
        ({"ca_file": "key.pem"}, "holds no certificate"),
    ],
)
def test_a_bad_setting_is_explained_without_its_secret(configure, network, cause):
    with pytest.raises(ConfigError, match=cause) as refused:
        config.load(configure(network))
    assert "hidden" not in refused.value.message
