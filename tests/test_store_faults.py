"""A full disk, and a locked or damaged store, as the commands and routes show them."""

import json
import os
import resource
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress

import pytest

from api.demo.nodes import simulated_nodes
from store import bodies, database, upkeep
from store.database import Store
from store.errors import SecondsourceError
from tests.compatibility.releases import RELEASES, invoke, read, recorded, unpack
from tests.rig.crowd import crowd
from tests.rig.places import ROOT
from tests.rig.processes import COMMAND, run, serving, wait_for
from tests.rig.publisher import Publisher
from tests.rig.shop import client_for, running_app
from tests.rig.world import SAMPLES

RELEASE = RELEASES[-1]
STORED = recorded(RELEASE)
BODY = next(path for path in STORED if path.startswith("/bodies/"))
GAS = "What is the gas price on Ethereum?"
LIMITS = {"brief_deadline": 60}
CAPTURES = ROOT / "data" / "captures.jsonl"


@pytest.fixture(scope="module")
def chains():
    with simulated_nodes() as section:
        yield {"ethereum": section["ethereum"]}


@pytest.fixture
def config(tmp_path, chains):
    with Publisher() as publisher:
        publisher.serve_folder(SAMPLES)
        yield unpack(RELEASE, tmp_path, chains=chains, sources=[publisher.source()], limits=LIMITS)


def assert_nothing_lost(config, client):
    for path in (what for what in STORED if what.startswith(("/briefs/", "/bodies/"))):
        assert read(path, config, client) == STORED[path]
    with Store(config.with_name("evidence.db")) as store:
        assert (upkeep.faults(store), bodies.damaged(store)) == ([], [])


def assert_one_message(result, codes):
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1), result.stderr
    assert json.loads(result.stdout)["error"] in codes
    assert "evidence.db" in result.stderr


@pytest.fixture
def disk(tmp_path):
    """A small file system of its own where one may be mounted, and else a plain folder."""
    with suppress(FileNotFoundError):
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path], capture_output=True)
    yield tmp_path
    if tmp_path.is_mount():
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


def limited_to(size):
    """Options for a command that can write no larger file. Python would cut its bytecode short too."""
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        "env": {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    }


@contextmanager
def filled(disk, server):
    """Gives the options for a command. Without a file system to fill, a limit on file size stands in."""
    if disk.is_mount():
        with pytest.raises(OSError, match="No space"):
            (disk / "filler").write_bytes(bytes(9 * 2**20))
        yield {}
        (disk / "filler").unlink()
    else:
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        limit = (disk / "evidence.db-wal").stat().st_size, before[1]
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limit)
        yield limited_to(limit[0])
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, before)


def test_a_full_disk_is_named_and_service_resumes_when_there_is_room(disk, chains):
    codes = ("store_full", "store_io_error")
    with Publisher() as publisher:
        publisher.serve_folder(SAMPLES)
        config = unpack(RELEASE, disk, chains=chains, sources=[publisher.source()], limits=LIMITS)
        with serving(config, "--no-jobs") as server, client_for(server.url) as client:
            delivered = wait_for(
                lambda: (r := client.get("/brief", params={"q": GAS})).is_success and r.json()
            )
            with filled(disk, server) as options:
                for reply in crowd(server.url, [GAS], 5):
                    assert reply.is_turned_away
                    assert reply.json["error"] in codes
                assert client.get(f"/briefs/{delivered['id']}").json() == delivered
                assert_one_message(run(config, "crawl", "--json", **options), codes)
            wait_for(lambda: client.get("/brief", params={"q": GAS}).is_success, "a brief")
            assert client.get(f"/briefs/{delivered['id']}").json() == delivered
            assert_nothing_lost(config, client)


def test_a_file_or_output_that_does_not_fit_is_named_and_no_stub_is_left(tmp_path):
    with (tmp_path / "output").open("w") as output:
        options = {"stdout": output, "stderr": subprocess.PIPE, "text": True, **limited_to(5)}
        for arguments, what in ((["--version"], "the output"), (["--config", "a.toml", "init"], "a.toml")):
            result = subprocess.run([COMMAND, *arguments], cwd=tmp_path, **options)
            assert (result.returncode, result.stderr) == (
                2,
                f"secondsource: Cannot write {what}: File too large.\n",
            )
    assert not (tmp_path / "a.toml").exists()


def test_a_locked_store_is_read_but_turns_writers_away_until_it_is_free(tmp_path, config, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.05)
    with running_app(config) as client, closing(sqlite3.connect(tmp_path / "evidence.db")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        for reply in crowd(client.url, [GAS], 20):
            assert (reply.is_turned_away, reply.json["error"]) == (True, "store_locked")
        for command in (["review", 1], ["observe", CAPTURES], ["crawl"], ["ask", GAS], ["report", "--send"]):
            with pytest.raises(SecondsourceError, match="locked by another process"):
                invoke(config, *command)
        assert read("facts", config, client) == STORED["facts"]
        assert_nothing_lost(config, client)
        holder.rollback()
        wait_for(lambda: client.get("/brief", params={"q": GAS}).is_success, "a brief")


def ruin_tables(path):
    """Overwrite the first page of every table and index, but leave the store able to open."""
    with closing(sqlite3.connect(path)) as connection:
        size = connection.execute("PRAGMA page_size").fetchone()[0]
        query = "SELECT rootpage FROM sqlite_schema WHERE rootpage > 0 AND tbl_name NOT LIKE '%migrations'"
        pages = connection.execute(query).fetchall()
    with path.open("r+b") as file:
        for (page,) in pages:
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)


def test_every_route_names_a_damaged_store(tmp_path, config):
    Store(tmp_path / "evidence.db").close()  # a damaged store cannot be upgraded, and says so as it opens
    ruin_tables(tmp_path / "evidence.db")
    sections = ("", "/changes", "/pages", "/conflicts", "/chains", "/reports", "/sales", "/terms", "/crawl")
    paths = [
        *(what for what in STORED if what.startswith("/")),
        *("/changes", "/changes.atom", "/readings/base", "/readings/base?format=csv"),
        *("/sales", "/freshness", "/metrics", f"/brief?q={GAS}", "/brief?q=Which header pays in x402?"),
        *(f"/console{section}" for section in sections),
    ]
    with running_app(config) as client:
        replies = [client.get(path) for path in paths]
        replies.append(client.post("/preflight", content=(ROOT / "data" / "preflight.json").read_bytes()))
    unclear = [reply for reply in replies if reply.status_code != 503 or "is damaged" not in reply.text]
    assert [(str(reply.url), reply.status_code) for reply in unclear] == []


def test_every_command_names_a_damaged_store_and_leaves_it_as_it_is(tmp_path, config):
    path = tmp_path / "evidence.db"
    ruin_tables(path)
    before = path.read_bytes()
    for command in (
        *(["facts"], ["changes"], ["diff", 1], ["review", 1], ["readings", "base"], ["sales"], ["report"]),
        *(["crawl"], ["ask", GAS], ["observe", CAPTURES], ["preflight", ROOT / "data" / "preflight.json"]),
        *(["export", tmp_path / "pages.warc"], ["backup", tmp_path / "backup.db"], ["cite", "--brief", "0"]),
    ):
        with pytest.raises(SecondsourceError, match="damaged"):
            invoke(config, *command)
    assert_one_message(run(config, "facts", "--json"), ["store_corrupt"])
    assert path.read_bytes() == before
    assert not {"pages.warc", "backup.db"} & {file.name for file in tmp_path.iterdir()}
    doctor = invoke(config, "doctor")
    assert (doctor.exit_code, "is damaged" in doctor.stdout) == (1, True)


def test_a_body_that_no_longer_hashes_is_never_served_and_doctor_finds_it(tmp_path):
    config, sha256 = unpack(RELEASE, tmp_path), BODY.rpartition("/")[2]
    with Store(tmp_path / "evidence.db") as store, store.write() as db:
        other = bodies.pack(store, "bodies", STORED[BODY].replace("402", "200").encode())
        db.execute("UPDATE bodies SET base = NULL, data = ? WHERE sha256 = ?", [other.data, sha256])
    with running_app(config) as client:
        assert client.get(BODY).json()["error"] == "store_corrupt"
    result = invoke(config, "doctor", "--json")
    failed = [check for check in json.loads(result.stdout)["checks"] if check["status"] == "failed"]
    assert (result.exit_code, [check["subject"] for check in failed]) == (1, ["stored bodies"])
    assert sha256 in failed[0]["finding"]
