"""Briefs while a crawl stores an edit of 1,000 pages and rebuilds the index, beside the same briefs idle.

The few pages that the brief quotes are not edited, so that it does the same work in both.
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from api.demo.nodes import simulated_nodes
from tests.bench._meters import Client, brief_path, cost, percentile, quoted_paths
from tests.bench._site import DELAY, ONCHAIN, REPEATED, configure, origin, wait_until_following
from tests.bench.rows import Row, ratio_row
from tests.rig.processes import COMMAND, serving

ONCHAIN_EACH = 5  # for each x402 brief


def latencies(server, is_over):
    x402, onchain = [], []
    with Client(server.url) as client:
        while not is_over():
            x402.append(client.get(brief_path(REPEATED)).ms)
            onchain += [client.get(brief_path(ONCHAIN)).ms for _ in range(ONCHAIN_EACH)]
    return x402, onchain


def measure():
    with tempfile.TemporaryDirectory() as folder, origin() as site, simulated_nodes() as chains:
        site.publish()
        config = configure(folder, site, chains=chains)
        crawl = (COMMAND, "--config", config, "crawl")
        cost(*crawl)
        site.answer_in(DELAY)
        with serving(config) as server, ThreadPoolExecutor(1) as pool:
            wait_until_following(server)
            with Client(server.url) as client:
                quoted = quoted_paths(client.get(brief_path(REPEATED)))
            site.publish(revision=2, leaving=quoted)
            crawling = pool.submit(cost, *crawl)
            busy = latencies(server, crawling.done)
            end = time.monotonic() + crawling.result().seconds
            idle = latencies(server, lambda: time.monotonic() > end)
    rows = [
        ratio_row(
            f"{kind} brief during a crawl, p99 of {len(ours):,}",
            percentile(ours, 99),
            percentile(theirs, 99),
            "ms",
            "idle",
            2,
        )
        for kind, ours, theirs in zip(("x402", "On-chain"), busy, idle, strict=True)
    ]
    slowest, slowest_idle = (max(map(max, side)) for side in (busy, idle))
    return [
        *rows,
        Row("Slowest brief during that crawl", f"{slowest:.0f} ms", f"{slowest_idle:.0f} ms, idle", "", None),
    ]
