"""A preflight look-up among 50,000 resources, against a FastAPI route that does nothing."""

import json
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from store import terms
from store.database import Store
from store.offers import Offer
from tests.bench.rows import Row
from tests.rig.processes import serving, write_config
from tests.rig.terms import BASE, SELLER, USDC, proposal

RESOURCES = 50_000
REQUESTS = 4000
WARM_UP = 300
TARGET = 3

# The same server stack as `serve`, on a socket that is already listening.
_BARE = """
import socket, sys, uvicorn
from fastapi import FastAPI
app = FastAPI()
@app.get("/")
async def bare():
    return {"ok": True}
config = uvicorn.Config(app, loop="asyncio", http="httptools", log_level="error", access_log=False)
uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
"""


def _url(number):
    return f"https://seller-{number % 2000}.example/api/{number}"


def _history(now):
    """Three observations of two offers for each resource, and a price change for one in ten."""
    for number in range(RESOURCES):
        for age in (3, 2, 1):
            offer = Offer("exact", BASE, USDC, SELLER, "5000" if age == 3 and number % 10 == 0 else "10000")
            offers = (offer._replace(network="eip155:137"), offer)
            yield terms.Observation(_url(number), "probe", _url(number), now - age * 3600, now, "402", offers)


@contextmanager
def _bare_server():
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        command = [sys.executable, "-P", "-c", _BARE, str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as process:
            try:
                yield listener.getsockname()[1]
            finally:
                process.kill()


@contextmanager
def _timer(port):
    """A bare socket, because an HTTP client's own cost would be added to both sides and flatter the ratio."""
    with socket.create_connection(("127.0.0.1", port), timeout=60) as wire, wire.makefile("rb") as replies:

        def timed(start_line, body, expected):
            head = f"{start_line} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n\r\n"
            started, length = time.perf_counter(), 0
            wire.sendall((head + body).encode())
            while line := replies.readline().strip():
                if line.startswith(b"content-length:"):
                    length = int(line.partition(b":")[2])
            reply = replies.read(length)
            seconds = time.perf_counter() - started
            assert expected in reply, reply
            return seconds

        yield timed


def measure() -> list[Row]:
    numbers, ours, bare = random.Random(1), [], []
    with tempfile.TemporaryDirectory() as folder:
        with Store(Path(folder) / "evidence.db") as store:
            terms.record(store, _history(time.time()))
        with serving(write_config(folder), "--no-jobs") as server, _bare_server() as bare_port:
            port = int(server.url.rpartition(":")[2])
            with _timer(bare_port) as get:
                get("GET /", "", b"ok")  # waits until it has started
            with _timer(port) as look_up, _timer(bare_port) as get:
                # In turns, so that other load on the machine falls on both alike.
                for _ in range(WARM_UP + REQUESTS):
                    body = json.dumps(proposal(resource_url=_url(numbers.randrange(RESOURCES))))
                    ours.append(look_up("POST /preflight", body, b"HISTORICAL_CONTEXT"))
                    bare.append(get("GET /", "", b"ok"))
    measured, baseline = (statistics.median(times[WARM_UP:]) * 1000 for times in (ours, bare))
    return [
        Row(
            f"Preflight look-up, {RESOURCES:,} resources (p50)",
            f"{measured:.2f} ms, {measured / baseline:.1f}x",
            f"bare FastAPI route, {baseline:.2f} ms",
            f"at most {TARGET}x",
            measured <= TARGET * baseline,
        )
    ]
