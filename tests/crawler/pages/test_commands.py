"""The real commands and the real child process."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from warcio.archiveiterator import ArchiveIterator

from crawler.pages import launch, warc
from crawler.pages.settings import CrawlSettings
from store import bodies, runs, snapshots
from store.errors import SecondsourceError
from tests.crawler.pages.conftest import ARTICLE, html
from tests.rig.processes import COMMAND, free_port, run, wait_for, write_config

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def proc(path):
    """Empty once the process or thread has gone."""
    try:
        return Path("/proc", path).read_text()
    except OSError:
        return ""


def children(pid):
    threads = os.listdir(f"/proc/{pid}/task")
    found = [int(child) for thread in threads for child in proc(f"{pid}/task/{thread}/children").split()]
    return [child for child in found if proc(f"{child}/cmdline").endswith("crawler\0")]


def has_ended(pid):
    return not (status := proc(f"{pid}/status")) or ("zombie" in status and "Threads:\t1\n" in status)


@pytest.fixture
def stall(site):
    """Holds the request for /slow until `release` is set."""
    reached = threading.Event()
    reached.release = threading.Event()

    def answer():
        reached.set()
        reached.release.wait(120)
        return "The slow page."

    site.put("/slow", answer)
    yield reached
    reached.release.set()


def test_crawl_reports_each_source_and_accept_takes_a_rewrite(site, tmp_path):
    url = site.put("/spec", html())
    site.crawl()
    site.put("/spec", html("<p>Withdrawn.</p>"))
    down = {"name": "down", "publisher": "down", "start": [f"http://127.0.0.1:{free_port()}/llms.txt"]}
    config = write_config(tmp_path, sources=[site.publisher.source(), down])
    (tmp_path / "store.py").write_text("raise SystemExit('shadowed')")

    result = run(config, "crawl", cwd=tmp_path)
    assert result.returncode == 1
    for expected in ("1 page: 1 suspect", f"{url}: its text shrank", "accept URL", "connection refused"):
        assert expected in result.stdout
    assert "Fetched" in result.stderr and "Traceback" not in result.stderr
    assert runs.last(site.store, "crawl").ok is False

    assert json.loads(run(config, "accept", url, "--json").stdout)["outcome"] == "edited"
    assert site.body("/spec") == "Withdrawn."


@linux_only
def test_a_second_crawl_is_refused_until_the_first_one_dies(site, stall, tmp_path):
    config = write_config(tmp_path, sources=[site.publisher.source()], crawl={"timeout": 600})
    with subprocess.Popen([COMMAND, "--config", config, "crawl"]) as first:
        try:
            assert stall.wait(120)
            [child] = children(first.pid)
            assert os.getpriority(os.PRIO_PROCESS, child) >= min(os.nice(0) + 1, 19)
            second = run(config, "crawl")
            assert (second.returncode, "already running" in second.stderr) == (1, True)
            assert site.states() == {}  # readers are not blocked
        finally:
            first.kill()
    wait_for(lambda: has_ended(child), "the child to die with its parent")
    stall.release.set()
    result = run(config, "crawl", "--json")
    assert (result.returncode, json.loads(result.stdout)["sources"][0]["added"]) == (0, 1)


@linux_only
@pytest.mark.anyio
async def test_one_process_can_crawl_again_after_a_cancelled_and_a_killed_crawl(site, stall):
    async def stalled():
        stall.clear()
        task = asyncio.create_task(launch.crawl(site.store.path, CrawlSettings(delay=0), site.sources))
        assert await asyncio.to_thread(stall.wait, 120)
        return task, children(os.getpid())[0]

    task, child = await stalled()
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    assert not Path(f"/proc/{child}").exists()
    assert runs.last(site.store, "crawl").finished_at is None

    task, child = await stalled()
    os.kill(child, signal.SIGKILL)
    with pytest.raises(SecondsourceError, match="killed by signal 9"):
        await task

    stall.release.set()
    for _ in range(2):
        assert (await launch.crawl(site.store.path, CrawlSettings(delay=0), site.sources)).ok


@linux_only
@pytest.mark.anyio
async def test_a_crawl_killed_midway_loses_nothing_and_the_next_finds_the_rest(site):
    site.configure(start=[f"{site.url}/1"])
    for n in range(1, 128):
        site.put(
            f"/{n}", f"Page {n} leads [left](/{2 * n}) and [right](/{2 * n + 1})." if n < 64 else f"Leaf {n}."
        )
    blocked = threading.Event()
    site.put("/63", lambda: blocked.wait(120) and "Leads [left](/126) and [right](/127).")

    def kill(progress):
        if progress.done > 20:
            for child in children(os.getpid()):
                os.kill(child, signal.SIGKILL)

    with pytest.raises(SecondsourceError, match="killed"):
        await launch.crawl(site.store.path, CrawlSettings(delay=0), site.sources, kill)
    blocked.set()
    assert 0 < len(site.states()) < 127
    assert (site.store.row("PRAGMA integrity_check")[0], bodies.damaged(site.store)) == ("ok", [])
    assert (await site.crawling()).pages == 127


@pytest.mark.parametrize("name", ["all.warc", "all.warc.gz"])
def test_export_writes_every_good_version_as_valid_warc(site, tmp_path, name):
    served = [html(), html(ARTICLE + "<p>支払</p>"), html("Page not found")]
    for page in served:
        url = site.put("/caf%C3%A9", page)
        site.crawl()
    result = run(write_config(tmp_path), "export", tmp_path / name, "--json")
    assert json.loads(result.stdout)["versions"] == 2
    subprocess.run([Path(COMMAND).with_name("warcio"), "check", tmp_path / name], check=True)
    with (tmp_path / name).open("rb") as file:
        records = [
            (record.rec_type, record.rec_headers["WARC-Target-URI"], record.content_stream().read().decode())
            for record in ArchiveIterator(file, check_digests="raise")
        ]
    assert records[1::2] == [("resource", url, page) for page in served[:2]]
    assert records[-1] == ("conversion", url, site.body("/caf%C3%A9"))
    assert warc.export(site.store, tmp_path / "latest.warc", latest_only=True) == 1


def test_export_replaces_nothing_and_names_a_bad_place(store, tmp_path):
    with pytest.raises(SecondsourceError, match="exists already"):
        warc.export(store, store.path)
    with pytest.raises(SecondsourceError, match="No such file"):
        warc.export(store, tmp_path / "missing" / "a.warc")
    assert snapshots.current(store) == []
