"""Briefs from `serve`, stored, in turns with their baselines so that other load falls on both alike."""

import tempfile
from statistics import median

from api.demo.nodes import simulated_nodes
from tests.bench._meters import Client, bare_server, brief_path, cost, quoted_paths
from tests.bench._site import DELAY, ONCHAIN, REPEATED, configure, origin, questions, wait_until_following
from tests.bench.rows import ratio_row
from tests.rig.places import shared
from tests.rig.processes import COMMAND, serving, write_config

REPEATS = 60
ROUNDS, REQUESTS = 30, 200


def x402():
    with tempfile.TemporaryDirectory() as folder, origin() as site:
        site.serve_folder(shared("corpus/x402"))
        config = configure(folder, site)
        cost(COMMAND, "--config", config, "crawl")
        site.answer_in(DELAY)
        with serving(config) as server, Client(server.url) as ours, Client(site.address()) as bare:
            ours.get(brief_path(REPEATED))
            return [
                beside_a_fetch("a repeated question", [REPEATED] * REPEATS, ours, bare),
                beside_a_fetch("questions not asked before", questions(), ours, bare),
            ]


def beside_a_fetch(what, asked, ours, bare, delay=DELAY, limit=1.25):
    """Only briefs that pass count, since one that fails may fetch nothing."""
    passed = (reply for reply in map(ours.ask, asked) if reply.status == 200)
    times, fetches = zip(*((reply.ms, bare.get(quoted_paths(reply)[0]).ms) for reply in passed), strict=True)
    work = f"x402 brief, {delay * 1000:.0f} ms origin, {what}, p50 of {len(times)}"
    return ratio_row(work, median(times), median(fetches), "ms", "one bare fetch", limit)


def onchain():
    with (
        tempfile.TemporaryDirectory() as folder,
        simulated_nodes() as chains,
        serving(write_config(folder, chains=chains)) as server,
        bare_server() as bare_url,
    ):
        wait_until_following(server)
        times, bare_times, path = [], [], brief_path(ONCHAIN)
        with Client(server.url) as ours, Client(bare_url) as bare:
            for _ in range(ROUNDS):
                times += [ours.get(path).ms for _ in range(REQUESTS)]
                bare_times += [bare.get("/").ms for _ in range(REQUESTS)]
    work = "On-chain brief while polling Base, p50"
    return [ratio_row(work, median(times), median(bare_times), "ms", "a bare FastAPI route", 4)]


def measure():
    return x402() + onchain()
