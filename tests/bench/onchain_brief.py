"""An on-chain brief, stored, against a bare FastAPI route on the same server stack."""

import http.client
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from api.demo.nodes import simulated_nodes
from tests.bench.rows import Row
from tests.rig.processes import free_port, serving, wait_for, write_config

PATH = "/brief?q=What+is+the+gas+price+on+Base"
ROUNDS, REQUESTS = 15, 200
BARE = """
import sys, fastapi, uvicorn
app = fastapi.FastAPI()

@app.get("/brief")
async def brief():
    return {"status": "ok"}

uvicorn.run(app, port=int(sys.argv[1]), loop="asyncio", http="httptools", log_level="error")
"""


@contextmanager
def bare_server():
    port = free_port()
    with subprocess.Popen([sys.executable, "-c", BARE, str(port)]) as process:
        try:
            process.url = f"http://127.0.0.1:{port}"
            yield process
        finally:
            process.terminate()


def latencies(server, count):
    times = []
    with closing(http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)) as connection:
        for _ in range(count):
            started = time.perf_counter()
            connection.request("GET", PATH)
            reply = connection.getresponse()
            body = reply.read()
            times.append(time.perf_counter() - started)
            assert reply.status == 200, body
    return times


def answers(server):
    try:
        return latencies(server, 1)
    except ConnectionError:
        return None


def cpu_seconds(server):
    """Of every thread, so the poller's and the writer's work counts too."""
    fields = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def row(what, ours, bare):
    measured, baseline = f"{ours * 1000:.2f} ms, {ours / bare:.1f}x", f"bare route, {bare * 1000:.2f} ms"
    return Row(f"On-chain brief, stored: {what}", measured, baseline, "at most 4x", ours <= 4 * bare)


def measure():
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        config = write_config(folder, chains=stack.enter_context(simulated_nodes()))
        servers = [stack.enter_context(serving(config)), stack.enter_context(bare_server())]
        wait_for(lambda: all(map(answers, servers)), "both servers")
        before = list(map(cpu_seconds, servers))
        # Taken in turns, so that other load on the machine falls on both alike.
        rounds = [[latencies(server, REQUESTS) for server in servers] for _ in range(ROUNDS)]
        spent = [cpu_seconds(server) - start for server, start in zip(servers, before, strict=True)]
    medians = (statistics.median(t for times in side for t in times) for side in zip(*rounds, strict=True))
    return [row("p50", *medians), row("server CPU", *(seconds / ROUNDS / REQUESTS for seconds in spent))]
