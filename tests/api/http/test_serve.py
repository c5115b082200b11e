import json
import logging
import socket
import subprocess
import threading

import httpx2 as httpx
import pytest

from api import config
from api.http import logs, server
from store import runs
from store.database import Store
from store.errors import ConfigError, SecondsourceError
from tests.rig.processes import free_port, run, serving, wait_for, write_config
from tests.rig.publisher import Publisher
from tests.rig.webhook import KEY, Webhook
from tests.schedules.evidence import page

TOKEN = "operator-token-83b1"


def children(process):
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True)
    return [pid for pid, parent in map(str.split, listed.stdout.splitlines()) if int(parent) == process.pid]


def test_serve_crawls_when_due_reports_and_logs_nothing_private(tmp_path):
    with Publisher() as publisher, Webhook() as hook, Store(tmp_path / "evidence.db") as store:
        publisher.put("a.md", page("a"))
        hook.status = 503
        sections = {
            "sources": [publisher.source()],
            "operator": {"token": TOKEN},
            "notify": {"urls": [hook.url], "retry_after": "10ms"},
        }
        with serving(write_config(tmp_path, **sections, report={"every": "1s"}), "--access-log") as first:
            wait_for(lambda: hook.refused, "a report")
            refused = httpx.get(f"{first.url}/brief", params={"q": "Should I buy zebracoin?"})
            assert refused.status_code == 422
            assert httpx.get(f"{first.url}/briefs/zebra-id").status_code == 404
            assert httpx.get(f"{first.url}/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
        log = first.log.read_text()
        assert first.returncode == 0
        assert "Crawled docs: 1 page" in log and "ACCESS GET /brief 422" in log and "HTTP 503" in log
        assert not [word for word in ("zebra", TOKEN, KEY, "Traceback") if word in log]

        hook.status, crawl = 200, runs.last(store, "crawl")
        with serving(write_config(tmp_path, **sections, retention={"every": "1s"})) as second:
            wait_for(lambda: hook.received and runs.last(store, "retention"), "the jobs")
        assert hook.received[0] == hook.refused[0]
        assert runs.last(store, "crawl") == crawl
        assert "ACCESS" not in second.log.read_text()


def test_crawls_never_overlap_and_no_way_of_stopping_leaves_a_child_or_a_lock(tmp_path):
    """https://github.com/thp/urlwatch/issues/140"""
    asked, release = threading.Semaphore(0), threading.Event()

    def slow():
        asked.release()
        release.wait(300)
        return page("a")

    with Publisher() as publisher, Store(tmp_path / "evidence.db") as store:
        publisher.put("a.md", slow)
        path = write_config(tmp_path, sources=[publisher.source()], crawl={"timeout": "5m"})
        with serving(path) as killed:
            assert asked.acquire(timeout=120)
            second = run(path, "crawl")
            assert second.returncode == 1 and "already running" in second.stderr
            jobs = httpx.get(f"{killed.url}/freshness", timeout=60).json()["jobs"]
            assert (jobs[0]["job"], jobs[0]["state"]) == ("crawl", "running")
            killed.kill()
        with serving(path) as stopped:
            assert asked.acquire(timeout=120)
            (child,) = children(stopped)
        release.set()
        assert stopped.returncode == 0 and "Traceback" not in stopped.log.read_text()
        assert subprocess.run(["ps", "-p", child], capture_output=True).returncode == 1
        assert runs.last(store, "crawl", finished=True) is None


def test_no_jobs_only_answers(tmp_path):
    with (
        Publisher() as publisher,
        serving(write_config(tmp_path, sources=[publisher.source()]), "--no-jobs") as process,
    ):
        assert httpx.get(f"{process.url}/freshness", timeout=60).json()["jobs"] == []
        assert not children(process) and not publisher.requests


def test_a_port_in_use_is_one_clear_message(tmp_path):
    with server.listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        result = run(write_config(tmp_path), "serve", "--port", port)
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert f"{port}: the port is already in use" in line


def test_an_unusable_store_is_one_clear_message(tmp_path):
    (tmp_path / "file").touch()
    result = run(write_config(tmp_path, store={"path": "file/evidence.db"}), "serve", "--port", 0)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2 and "cannot be written" in line


def test_a_host_that_is_no_name_is_refused():
    with pytest.raises(SecondsourceError, match="Check --host"):
        server.listen("a..b", free_port())


def test_the_listener_names_tcp_so_that_asyncio_turns_off_nagle():
    with server.listen("127.0.0.1", 0) as listener:
        assert listener.proto == socket.IPPROTO_TCP


@pytest.mark.parametrize("section", ["crawl", "terms", "report", "retention"])
def test_a_bad_schedule_is_a_configuration_error(tmp_path, section):
    with pytest.raises(ConfigError, match=f"(?s){section}.*the hour is '25'"):
        config.load(write_config(tmp_path, **{section: {"every": "0 25 * * *"}}))


def test_a_secret_quoted_by_an_exception_is_cut_from_the_log(tmp_path):
    urls = ["http://127.0.0.1:1/v2/path-key-1234", "http://user:password-5678@127.0.0.1:2/?key=query-key-90"]
    nodes = [{"operator": f"node{number}", "url": url} for number, url in enumerate(urls)]
    settings = config.load(
        write_config(tmp_path, chains={"base": {"nodes": nodes}}, operator={"token": TOKEN})
    )
    error = OSError(f"GET /v2/path-key-1234 password-5678 {json.dumps({'key': 'query-key-90'})} {TOKEN}\x1b")
    record = logging.LogRecord("api", logging.ERROR, "", 1, "failed", (), (OSError, error, None))
    assert (
        logs.Redacting(settings)
        .format(record)
        .endswith('failed\n    OSError: GET /v2/[secret] [secret] {"key": "[secret]"} [secret]\\u001b')
    )
