"""The memory of a `serve` that follows both chains, crawls edited pages and is asked without a pause."""

import itertools
import tempfile
import time
from collections import Counter

from api.demo.nodes import simulated_nodes
from tests.bench._meters import Client, brief_path, cost, mebibytes
from tests.bench._site import ONCHAIN, configure, origin, questions, wait_until_following
from tests.bench.rows import ratio_row, size_row
from tests.rig.processes import COMMAND, serving

SECONDS, STEPS = 90, 6
PAGES = 200
OPERATOR_PATHS = ("/console", "/freshness", "/metrics", "/changes", "/readings/base")


def traffic(client, asked, seconds):
    statuses, end = Counter(), time.monotonic() + seconds
    for path in OPERATOR_PATHS:
        client.get(path)
    while time.monotonic() < end:
        statuses[client.ask(next(asked)).status] += 1
        statuses.update(client.get(brief_path(ONCHAIN)).status for _ in range(10))
    assert statuses.keys() <= {200, 422}, statuses
    return statuses.total()


def measure():
    # Trailing spaces make each question new to every cache, round after round.
    known = questions()
    asked = (question + " " * (lap % 200) for lap in itertools.count() for question in known)
    memory, briefs = [], 0
    with tempfile.TemporaryDirectory() as folder, origin() as site, simulated_nodes() as chains:
        site.publish(PAGES)
        config = configure(folder, site, crawl={"every": f"{SECONDS // STEPS}s"}, chains=chains)
        cost(COMMAND, "--config", config, "crawl")
        with serving(config) as server:
            wait_until_following(server)
            for step in range(STEPS):
                site.publish(PAGES, revision=step + 2)
                for _ in range(5):
                    with Client(server.url) as client:
                        briefs += traffic(client, asked, SECONDS / STEPS / 5)
                    memory.append(mebibytes(server))
    half = len(memory) // 2
    return [
        size_row(f"Peak memory of `serve`, {briefs:,} briefs in {SECONDS} s", max(memory), "MiB", 250),
        ratio_row(
            "Peak memory of `serve`, second half of that soak",
            max(memory[half:]),
            max(memory[:half]),
            "MiB",
            "first half",
            1.05,
        ),
    ]
