"""What an operator would otherwise learn from a buyer's failed brief."""

import tomllib

import pytest

from api import config
from api.demo.nodes import SimulatedChain, serve_rpc
from api.service.doctor import _chains, examine
from crawler.chain.settings import ChainSettings
from tests.rig.processes import write_config
from tests.rig.publisher import Publisher

pytestmark = pytest.mark.anyio


async def examined(folder, **sections):
    return {check.subject: check for check in await examine(write_config(folder, **sections))}


async def test_a_source_that_has_moved(tmp_path):
    with Publisher() as site:
        site.redirect("/old/", "/new/")
        source = site.source(start=[f"{site.url}/old/"], allow=[f"{site.url}/old/"])
        check = (await examined(tmp_path, sources=[source]))["source docs"]
    assert check.status == "failed" and f"{site.url}/new/" in check.remedy


@pytest.mark.parametrize(
    ("token", "listing", "file", "status", "words"),
    [
        ("", 200, 200, "warning", "GITHUB_TOKEN"),
        ("", 200, 429, "failed", "GITHUB_TOKEN"),
        ("", 403, 200, "failed", "GITHUB_TOKEN"),
        ("t", 401, 200, "failed", "expired"),
        ("t", 200, 503, "failed", "raw_url"),
        ("t", 200, 404, "ok", "None"),
    ],
)
async def test_a_repositorys_token_and_both_its_hosts(tmp_path, token, listing, file, status, words):
    with Publisher() as api, Publisher() as raw:
        api.put("/repos/o/r/commits/main", "a" * 40, status=listing)
        raw.put("/o/r/main/README.md", "Text.", status=file)
        source = {"name": "r", "publisher": "r", "repository": "o/r", "api_url": api.url, "raw_url": raw.url}
        check = (await examined(tmp_path, sources=[source | {"token": token}]))["source r"]
    assert check.status == status and words in str(check.remedy)


async def test_an_unused_proxy_missing_models_and_a_fork(tmp_path, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:9")
    chain = SimulatedChain("ethereum", live=False)
    for block in chain.blocks:
        block |= {"futureRoot": "0x" + "11" * 32, "extraData": "0x"}
    with serve_rpc(chain.respond) as a, serve_rpc(chain.respond) as b:
        nodes = [{"operator": "a", "url": a}, {"operator": "b", "url": b}]
        checks = await examined(tmp_path, models={"folder": "none"}, chains={"ethereum": {"nodes": nodes}})
    assert [checks[name].status for name in ("network", "models", "ethereum node a")] == ["warning"] * 3
    assert "does not know" in checks["ethereum node a"].finding
    assert checks["ethereum nodes"].status == "ok"


def test_keyless_nodes_without_their_limits():
    """The defaults are only read here, never contacted."""
    base = tomllib.loads(config.defaults())["chains"]["base"]
    assert list(_chains._allowances("base", ChainSettings(**base))) == []
    bare = [{"operator": node["operator"], "url": node["url"]} for node in base["nodes"]]
    remedies = [check.remedy for check in _chains._allowances("base", ChainSettings(nodes=bare))]
    assert ["calls_per_second = 4" in remedies[0], "bytes_per_day = '500 MB'" in remedies[1]] == [True] * 2
