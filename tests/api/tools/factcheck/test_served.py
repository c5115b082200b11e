"""The command, the route and the MCP tool, and what they refuse."""

import asyncio
import json
import signal
import threading

import pytest
from fastapi.testclient import TestClient
from mcp import Client

from api import config
from api.agents.server import build
from api.http.app import create_app
from api.service import Service
from api.tools.factcheck import worker
from store.errors import SecondsourceError
from tests.rig.places import ROOT
from tests.rig.processes import run, write_config
from tests.rig.publisher import Publisher

SAMPLE = ROOT / "data" / "factcheck.json"
FEE = {"text": "The fee is $5 [1].", "sources": [{"id": "1", "text": "The fee is $5."}]}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with Publisher() as site:
        ramble = "The ramble goes " + "on and " * 100 + "ends in Zennor."
        url = site.put("/fees.md", f"# Fees\n\nThe fee is $5. A kestrel nests upstairs.\n\n{ramble}")
        path = write_config(tmp_path_factory.mktemp("stored"), sources=[site.source()])
        assert run(path, "crawl").returncode == 0
        site.requests.clear()
        with TestClient(create_app(config.load(path)), base_url="http://127.0.0.1") as client:
            yield client, url, site


def test_a_stored_page_is_a_source_and_nothing_is_fetched(stored):
    client, url, site = stored
    reply = client.post("/factcheck", json=FEE | {"sources": [{"id": 1, "url": url}]})
    [citation] = reply.json()["verified_claims"][0]["source_citations"]
    assert (citation["url"], citation["passage"], citation["offset"]) == (url, "The fee is $5.", 5)
    assert client.get(f"/bodies/{citation['body_sha256']}").text[5:].startswith("The fee is $5.")
    unknown = client.post("/factcheck", json=FEE | {"sources": [{"id": "1", "url": f"{site.url}/other.md"}]})
    assert (unknown.status_code, unknown.json()["error"]) == (422, "source_not_stored")
    assert site.requests == []


def test_only_the_passages_of_findings_leave_the_store_and_each_is_capped(stored):
    client, url, _ = stored
    text = "The fee is $6 [1]. The ramble goes on [1]. Nobody knows [1]."
    reply = client.post("/factcheck", json={"text": text, "sources": [{"id": "1", "url": url}]})
    assert (reply.status_code, reply.json()["passed"]) == (200, False)
    assert "The ramble goes on and on" in reply.text
    assert "kestrel" not in reply.text and "Zennor" not in reply.text


def sources(*texts):
    return {"sources": [{"id": str(id), "text": text} for id, text in enumerate(texts, 1)]}


@pytest.mark.parametrize(
    ("change", "status", "named"),
    [
        ({"sources": [{"id": "1", "path": str(SAMPLE)}]}, 400, "only the check command reads files"),
        ({"sources": [{"id": "1"}]}, 400, "exactly one of text, url"),
        ({"sources": FEE["sources"] * 2}, 400, "two sources have the id '1'"),
        ({"sources": [{"id": "a]", "text": ""}]}, 400, "sources.0.id"),
        ({"requried": []}, 400, "did you mean required"),
        ({"text": " \n"}, 400, "no sentence"),
        (sources("%PDF-1.7"), 400, "binary"),
        ({"text": "x" * 20_001}, 413, "20000"),
        ({"text": "Go. " * 201}, 413, "201 sentences"),
        (sources(*"x" * 21), 413, "20"),
        (sources("x" * 150_000, "x" * 50_001), 413, "200,000"),
        (sources("[" * 10_001), 413, "markup"),
        (sources("Go on. " * 5_001), 413, "5,001 sentences"),
        ({"text": "Fee is 5 [1]. " * 200, **sources("Fee is 5. " * 4_000)}, 413, "comparisons"),
    ],
)
def test_bad_input_is_refused_by_name(stored, change, status, named):
    reply = stored[0].post("/factcheck", json=FEE | change)
    assert reply.status_code == status
    assert named in reply.json()["message"]


@pytest.mark.anyio
async def test_checks_wait_off_the_event_loop_and_the_queue_is_bounded(store):
    release = threading.Event()
    worker._in_turn._thread.submit(release.wait)
    waiting = [asyncio.create_task(worker.check_in_turn(FEE, store)) for _ in range(worker.MAX_WAITING)]
    try:
        await asyncio.sleep(0)
        with pytest.raises(SecondsourceError) as refusal:
            await worker.check_in_turn(FEE, store)
    finally:
        release.set()
    assert (refusal.value.code, refusal.value.status) == ("overloaded", 503)
    assert all(findings.passed for findings in await asyncio.gather(*waiting))
    assert (await worker.check_in_turn(FEE, store)).passed


@pytest.mark.anyio
async def test_the_mcp_tool_gives_the_same_findings_and_errors(stored, tmp_path):
    service = Service(config.load(write_config(tmp_path)))
    sample = json.loads(SAMPLE.read_text("utf-8"))
    async with Client(build(service, None)) as client:
        good = await client.call_tool("fact_check", sample)
        bad = await client.call_tool("fact_check", {"text": "No sources."})
    await service.close()
    assert good.structured_content == stored[0].post("/factcheck", json=sample).json()
    assert len(good.structured_content["verified_claims"]) == 3
    assert (bad.is_error, bad.structured_content["error"]) == (True, "invalid_input")


def test_the_command_reads_files_beside_its_input_and_needs_no_store(tmp_path):
    (tmp_path / "fees.html").write_text("<main><p>The fee is <b>$5</b>.</p></main>", "utf-16")
    request = tmp_path / "request.json"
    request.write_text(json.dumps(FEE | {"sources": [{"id": "1", "path": "fees.html"}]}))
    done = run(write_config(tmp_path), "check", request, "--json")
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (0, True)
    assert not (tmp_path / "evidence.db").exists()


def test_the_command_fails_the_faulty_sample_and_keeps_escapes_off_the_terminal(tmp_path):
    sample = json.loads(SAMPLE.with_name("factcheck-faulty.json").read_text("utf-8"))
    sample["text"] += " Clear \x1b[2J now."
    done = run(write_config(tmp_path), "check", "-", input=json.dumps(sample))
    assert done.returncode == 1
    assert done.stdout.endswith("Fails fact-check due to material issues: 5 issues.\n")
    assert "\x1b" not in done.stdout


@pytest.mark.anyio
async def test_a_check_that_overruns_is_stopped_and_the_next_has_a_new_process(store, monkeypatch):
    assert (await worker.check_in_turn(FEE, store)).passed
    first = worker._child.process
    first.send_signal(signal.SIGSTOP)
    with monkeypatch.context() as patch, pytest.raises(SecondsourceError) as refusal:
        patch.setattr(worker, "MAX_SECONDS", 1)
        await worker.check_in_turn(FEE, store)
    assert (refusal.value.code, first.returncode) == ("check_failed", -signal.SIGKILL)
    assert (await worker.check_in_turn(FEE, store)).passed


def test_the_route_reads_with_the_configured_models(tmp_path, models_folder):
    settings = config.load(write_config(tmp_path, models={"folder": str(models_folder)}))
    with TestClient(create_app(settings), base_url="http://127.0.0.1") as client:
        request = {"text": "Acme has 120 employees [1].", **sources("Acme employs 120 people.")}
        findings = client.post("/factcheck", json=request).json()
    assert (findings["passed"], len(findings["models"])) == (True, 2)
