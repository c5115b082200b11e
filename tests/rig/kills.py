"""Kill a real `serve` at seeded moments of its work, and check what the next start finds."""

import fcntl
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx

from api.config import load
from api.demo.nodes import SimulatedChain, serve_rpc
from crawler.text.extract import extract
from store import bodies, snapshots, upkeep
from store.database import Store
from tests.rig.library import page
from tests.rig.processes import COMMAND, run, serving, wait_for, write_config
from tests.rig.publisher import Publisher
from tests.rig.shop import client_for
from tests.rig.world import ONCHAIN_QUESTIONS, SAMPLES, SPEC_QUESTIONS, unverified

PHASES = ("migrating", "crawling", "indexing", "polling")

_ASKED = (next(iter(SPEC_QUESTIONS)), next(iter(ONCHAIN_QUESTIONS)))
_PAGES = 40
_BACKLOG = 300  # blocks


class Ordeal:
    """One store, killed again and again. Every check is an assertion.

    The seed fixes each moment's trigger and delay. Where the process then is depends on the machine, so
    `unfinished` counts the kills that provably left their phase half done.
    """

    def __init__(self, folder, seed):
        self.delivered = []
        self.unfinished = Counter()
        self._folder = Path(folder)
        self._chance = random.Random(seed)
        self._chain = SimulatedChain("base", live=False)
        self._may_crawl = threading.Event()
        self._revision = self._audited = self._calls = 0

    def __enter__(self):
        with ExitStack() as stack:
            self._publisher = stack.enter_context(Publisher())
            stack.callback(self._may_crawl.set)
            nodes = [{"operator": name, "url": stack.enter_context(serve_rpc(self._rpc))} for name in "ab"]
            self._config = write_config(
                self._folder,
                sources=[self._publisher.source()],
                chains={"base": {"nodes": nodes}},
                crawl={"every": "1s", "timeout": "10m"},
                limits={"brief_deadline": 60},
                models={"folder": "none"},
            )
            self._settings = load(self._config)
            self._revise()
            self._may_crawl.set()
            assert run(self._config, "crawl").returncode == 0
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def kill(self, phase):
        self.unfinished[phase] += (
            self._kill_migrating() if phase == "migrating" else self._kill_serving(phase)
        )

    def recover(self):
        """With no help, a last start catches up on every page, fact and block, and has every brief."""
        with self._restarted() as (_, client), Store(self._settings.store.path) as store:
            self._may_crawl.set()
            head = len(self._chain.blocks) - 1
            wait_for(lambda: self._crawled(store) and self._indexed(store), "the crawl to catch up", 300)
            wait_for(lambda: self._polled(store, head), "the poller to catch up", 300)
            for number, block_hash in store.rows("SELECT number, hash FROM readings"):
                assert f"0x{block_hash.hex()}" == self._chain.blocks[number]["hash"]
            assert [client.get(f"/briefs/{brief['id']}").json() for brief in self.delivered] == self.delivered
            assert unverified(self.delivered[self._audited :], self._settings, client.url) == []
            _assert_sound(store)

    def _kill_migrating(self):
        path = Path(tempfile.mkdtemp(dir=self._folder)) / "evidence.db"
        config = write_config(path.parent)
        command = [COMMAND, "--config", config, "facts"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            try:
                _watch(lambda: path.exists() or process.poll() is not None)
                time.sleep(self._chance.uniform(0, 0.04))
            finally:
                process.kill()
        assert process.returncode in (0, -signal.SIGKILL)
        with _copy(path) as copy, closing(sqlite3.connect(copy)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            unfinished = not connection.execute(
                "SELECT 1 FROM sqlite_schema WHERE name = 'briefs'"
            ).fetchall()
        assert run(config, "facts").returncode == 0
        with Store(path) as store:
            _assert_sound(store)
        return unfinished

    def _kill_serving(self, phase):
        self._revise()
        stopped = threading.Event()
        with self._restarted() as (server, client), Store(self._settings.store.path) as store:
            asking = threading.Thread(target=self._keep_asking, args=(client, stopped))
            asking.start()
            try:
                self._wait_for_moment(phase, store)
                # As the last connection, this one would tidy up the log that the kill leaves behind.
                store.close()
                os.killpg(server.pid, signal.SIGKILL)
            finally:
                stopped.set()
                asking.join()
        assert server.returncode == -signal.SIGKILL
        with open(f"{self._settings.store.path}.crawl.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # the crawl's child has gone too
        with _copy(self._settings.store.path) as copy, Store(copy) as store:
            _assert_sound(store)
            if phase == "polling":
                return not self._polled(store, self._backlog_head)
            return not (self._crawled(store) if phase == "crawling" else self._indexed(store))

    def _wait_for_moment(self, phase, store):
        chance, requests = self._chance, self._publisher.requests
        if phase == "polling":
            self._chain.mine(_BACKLOG, time.time())
            self._backlog_head = len(self._chain.blocks) - 1
            wanted = self._calls + chance.randrange(1, 2 * _BACKLOG)
            _watch(lambda: self._calls >= wanted)
            time.sleep(chance.uniform(0, 0.02))
            return
        requests.clear()
        self._may_crawl.set()
        wanted = chance.randrange(1, _PAGES) if phase == "crawling" else _PAGES
        _watch(lambda: sum(request.path.startswith("/fields/") for request in list(requests)) >= wanted)
        if phase == "crawling":
            time.sleep(chance.uniform(0, 0.01))
        else:
            _watch(lambda: self._crawled(store))
            time.sleep(chance.uniform(0, 0.15))

    @contextmanager
    def _restarted(self):
        """A start that gives both kinds of brief again, and still vouches for those before the kill."""
        with serving(self._config, start_new_session=True) as server, client_for(server.url) as client:
            earlier, self._audited = self.delivered[self._audited :], len(self.delivered)
            assert [client.get(f"/briefs/{brief['id']}").json() for brief in earlier] == earlier
            assert unverified(earlier, self._settings, server.url) == []
            for question in _ASKED:
                wait_for(lambda question=question: self._ask(client, question), f"a brief for {question!r}")
            yield server, client
        assert "Traceback" not in server.log.read_text()

    def _ask(self, client, question):
        reply = client.get("/brief", params={"q": question})
        if reply.is_success:
            self.delivered.append(reply.json())
        return reply.is_success

    def _keep_asking(self, client, stopped):
        with suppress(httpx.TransportError):
            while not stopped.wait(0.25):
                for question in _ASKED:
                    self._ask(client, question)

    def _revise(self):
        """Edit every page, so that crawls, live fetches and the index all have something to write."""
        self._revision += 1
        self._may_crawl.clear()
        pages = {file.relative_to(SAMPLES).as_posix(): file.read_text() for file in SAMPLES.rglob("*.md")}
        for n in range(_PAGES):
            lines = [f"The `slot{n // 2}x{k}` field is {self._revision + k} bytes long." for k in range(10)]
            pages[f"fields/{n}.md"] = page(str(n), *lines)
        pages = {path: f"{text}\nThis is revision {self._revision}.\n" for path, text in pages.items()}
        urls = [self._publisher.put(path, text) for path, text in pages.items()]
        listing = "# Pages\n\n" + "".join(f"- [Page]({url})\n" for url in urls)
        self._publisher.put("llms.txt", lambda: self._may_crawl.wait() and listing)
        self._hashes = {
            extract(text.encode(), "text/markdown", url).sha256
            for url, text in zip(urls, pages.values(), strict=True)
        }

    def _crawled(self, store):
        return {snapshot.body_sha256 for snapshot in snapshots.current(store)} == self._hashes

    def _indexed(self, store):
        indexed = {row["version_id"] for row in store.rows("SELECT version_id FROM fact_pages")}
        return indexed == {snapshot.version_id for snapshot in snapshots.current(store)}

    def _polled(self, store, head):
        """Whether every block is confirmed, from the first that was recorded up to `head`."""
        first, count = store.row(
            "SELECT min(number), count(*) FROM readings WHERE base_fee_status = 1 AND number <= ?", [head]
        )
        return first is not None and count == head - first + 1

    def _rpc(self, request):
        self._calls += len(request) if isinstance(request, list) else 1
        if time.time() - int(self._chain.blocks[-1]["timestamp"], 16) >= 2:
            self._chain.mine(1, time.time())
        return self._chain.respond(request)


def _watch(condition, seconds=300):
    """wait_for looks too seldom to aim a kill."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting for the moment to kill"
        time.sleep(0.005)


@contextmanager
def _copy(path):
    """Checks open a copy, so that the next start has to recover the real files by itself."""
    with tempfile.TemporaryDirectory() as folder:
        for file in path.parent.glob(f"{path.name}*"):
            shutil.copy(file, folder)
        yield Path(folder) / path.name


def _assert_sound(store):
    assert (upkeep.faults(store), bodies.damaged(store)) == ([], [])
