import json
import sqlite3
import threading
import time
from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from api import config
from api.cli.main import app
from api.demo.nodes import SimulatedChain, serve_rpc, simulated_nodes
from api.http.app import create_app
from store import runs, snapshots, upkeep
from store.database import Store
from store.errors import SecondsourceError
from tests.rig.processes import free_port, write_config
from tests.rig.publisher import Publisher
from tests.rig.webhook import Webhook
from tests.schedules.evidence import DAY, SITE, crawled

DOCS = {"name": "docs", "publisher": "docs", "allow": [SITE]}


def command(path, *arguments):
    return CliRunner().invoke(app, ["--config", str(path), *map(str, arguments)], catch_exceptions=False)


def examined(path):
    result = command(path, "doctor", "--json")
    return result.exit_code, {check["subject"]: check for check in json.loads(result.stdout)["checks"]}


def test_report_exits_1_only_when_something_is_stale(tmp_path, store):
    path = write_config(tmp_path, sources=[DOCS])
    crawled(store, "a", time.time() - 2 * DAY)
    for flags, start in (
        ([], "Freshness report"),
        (["--format", "markdown"], "# "),
        (["--format", "html"], "<!"),
    ):
        result = command(path, "report", *flags)
        assert result.exit_code == 1 and result.stdout.startswith(start) and f"{SITE}a" in result.stdout
    crawled(store, "a", time.time())
    result = command(path, "report", "--json", "--since", "99999w")
    assert (result.exit_code, json.loads(result.stdout)["pages"][0]["state"]) == (0, "fresh")


def test_report_send_stores_delivers_and_says_when_it_could_not(tmp_path):
    with Webhook() as hook:
        path, hook.status = write_config(tmp_path, notify={"urls": [hook.url]}), 500
        failed = command(path, "report", "--send")
        assert failed.exit_code == 1 and "HTTP 500" in failed.stderr
        hook.status = 200
        assert command(path, "report", "--send").exit_code == 0
    assert len(hook.received) == 2 and "Nothing is stale." in hook.received[0]["message"]
    assert json.loads(command(path, "report", "--id", 1, "--json").stdout)["id"] == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--id", 10**30], "no stored report"),
        (["--since", "soon"], "--since"),
        (["--id", 1, "--send"], "only one"),
    ],
)
def test_report_explains_bad_flags(tmp_path, flags, cause):
    with pytest.raises(SecondsourceError, match=cause):
        command(write_config(tmp_path), "report", *flags)


def test_the_routes_need_the_token_and_give_each_format(tmp_path):
    settings = config.load(write_config(tmp_path, sources=[DOCS], operator={"token": "t0ken"}))
    with TestClient(create_app(settings), base_url="http://127.0.0.1") as client:
        assert client.get("/freshness").status_code == client.get("/metrics").status_code == 401
        client.headers["Authorization"] = "Bearer t0ken"
        assert client.get("/freshness").json()["status"] == "stale"
        for name in ("markdown", "html"):
            assert client.get(f"/freshness?format={name}").headers["content-type"].startswith(f"text/{name}")
        assert "\nsecondsource_stale 1.0\n" in client.get("/metrics").text


def test_a_backup_made_during_writes_is_one_whole_moment(tmp_path, store):
    crawled(store, "a", time.time())
    writing, stop = threading.Event(), threading.Event()

    def write_pairs():
        while not stop.wait(0.001):
            with store.write():
                runs.start(store, "pair")
                runs.start(store, "pair")
            writing.set()

    writer = threading.Thread(target=write_pairs)
    writer.start()
    try:
        assert writing.wait(90)
        assert command(write_config(tmp_path), "backup", tmp_path / "new" / "copy.db").exit_code == 0
    finally:
        stop.set()
        writer.join()
    assert [file.name for file in (tmp_path / "new").iterdir()] == ["copy.db"]
    with Store(tmp_path / "new" / "copy.db") as restored:
        assert snapshots.current(restored) == snapshots.current(store)
        [(count,)] = restored.rows("SELECT count(*) FROM runs WHERE job = 'pair'")
        assert count >= 2 and count % 2 == 0


def test_a_backup_destroys_nothing(tmp_path, store):
    (tmp_path / "old.db").write_text("precious")
    (tmp_path / "link.db").symlink_to(store.path)
    for name, cause in (
        ("evidence.db", "the store itself"),
        ("evidence.db-wal", "the store itself"),
        ("link.db", "the store itself"),
        (".", "not a file"),
        ("old.db/copy.db", "Cannot back up"),
    ):
        with pytest.raises(SecondsourceError, match=cause):
            upkeep.backup(store, tmp_path / name, overwrite=True)
    with pytest.raises(SecondsourceError, match="--force"):
        upkeep.backup(store, tmp_path / "old.db")
    assert (tmp_path / "old.db").read_text() == "precious"
    assert upkeep.backup(store, tmp_path / "old.db", overwrite=True) == upkeep.size(store)


def test_a_store_that_does_not_exist_is_not_backed_up(tmp_path):
    with pytest.raises(SecondsourceError, match="no store at"):
        command(write_config(tmp_path), "backup", tmp_path / "copy.db")


def test_doctor_passes_a_sound_service(tmp_path):
    with Publisher() as publisher, simulated_nodes() as chains:
        status, checks = examined(write_config(tmp_path, sources=[publisher.source()], chains=chains))
    assert status == 0
    assert {checks[name]["status"] for name in ("store integrity", "source docs", "base nodes")} == {"ok"}


def test_doctor_names_every_fault_and_no_key(tmp_path, store):
    crawled(store, "a", time.time())
    with closing(sqlite3.connect(store.path, isolation_level=None)) as raw:
        raw.execute("UPDATE bodies SET data = x'00'")
        raw.execute("UPDATE attempts SET page_id = 99")
    one, other = SimulatedChain("base", live=False), SimulatedChain("base", live=False)
    other.roll_back(3)
    other.mine(3)
    with Publisher() as publisher, serve_rpc(one.respond) as first, serve_rpc(other.respond) as second:
        publisher.put("robots.txt", "User-agent: *\nDisallow: /")
        repository = {"name": "repo", "publisher": "p", "repository": "a/b", "api_url": publisher.url}
        dead = f"http://127.0.0.1:{free_port()}/node-key-1234"
        chains = {
            "base": {"nodes": [{"operator": "one", "url": first}, {"operator": "other", "url": second}]},
            "ethereum": {"nodes": [{"operator": "wrong", "url": first}, {"operator": "dead", "url": dead}]},
        }
        path = write_config(
            tmp_path,
            sources=[publisher.source(), repository],
            chains=chains,
            crawl={"every": "0 9 * * mon-fri"},
            notify={"urls": ["http://127.0.0.1:9/node-key-1234"]},
        )
        status, checks = examined(path)
        text = command(path, "doctor").stdout
    failed = {subject: check["finding"] for subject, check in checks.items() if check["status"] == "failed"}
    expected = {
        "notify": "json://",
        "store integrity": "missing rows of pages",
        "stored bodies": "1 text",
        "source docs": "robots.txt disallows",
        "source repo": "404",
        "ethereum node wrong": "another chain",
        "ethereum node dead": "it ",
        "base nodes": "disputed",
    }
    assert status == 1 and failed.keys() == expected.keys()
    assert all(words in failed[subject] and checks[subject]["remedy"] for subject, words in expected.items())
    assert "up to 3 days apart" in text and "node-key" not in text


def test_doctor_goes_on_when_the_store_cannot_be_opened(tmp_path):
    (tmp_path / "evidence.db").write_text("This is not a database. " * 100)
    with Publisher() as publisher:
        status, checks = examined(write_config(tmp_path, sources=[publisher.source()]))
    assert (status, checks["store"]["status"], checks["source docs"]["status"]) == (1, "failed", "ok")


def test_a_store_that_opens_but_takes_no_write_is_found_out(store):
    upkeep.check_writable(store)
    store.rows("PRAGMA query_only = ON")
    with pytest.raises(SecondsourceError, match="cannot be written"):
        upkeep.check_writable(store)
