"""A site of 10,000 pages beside one of 1,000: the first crawl, then briefs from both in turns."""

import tempfile
from contextlib import ExitStack
from statistics import median

from tests.bench._meters import Client, brief_path, cost
from tests.bench._site import DELAY, PAGES, REPEATED, configure, origin, questions
from tests.bench.rows import Row, ratio_row
from tests.rig.processes import COMMAND, serving

BASELINE = "1,000 pages"
REPEATS = 30


def crawled(stack, pages):
    site = stack.enter_context(origin())
    site.publish(pages)
    config = configure(stack.enter_context(tempfile.TemporaryDirectory()), site)
    spent = cost(COMMAND, "--config", config, "crawl")
    site.answer_in(DELAY)
    return config, spent


def brief_row(what, asked, clients):
    """Only questions that pass on both sites count."""
    replies = ([client.ask(question) for client in clients] for question in asked)
    passed = [[reply.ms for reply in pair] for pair in replies if all(r.status == 200 for r in pair)]
    work = f"10,000 pages: x402 brief, {what}, p50 of {len(passed)}"
    return ratio_row(work, *map(median, zip(*passed, strict=True)), "ms", BASELINE, 1.5)


def measure():
    with ExitStack() as stack:
        configs, (large, small) = zip(*(crawled(stack, n) for n in (10 * PAGES, PAGES)), strict=True)
        servers = [stack.enter_context(serving(config)) for config in configs]
        clients = [stack.enter_context(Client(server.url)) for server in servers]
        for client in clients:
            client.get(brief_path(REPEATED))
        return [
            ratio_row("10,000 pages: first crawl, time", large.seconds, small.seconds, "s", BASELINE, 12),
            ratio_row("10,000 pages: first crawl, CPU", large.cpu, small.cpu, "s", BASELINE, 12),
            Row(
                "10,000 pages: first crawl, peak memory",
                f"{large.mebibytes:.0f} MiB",
                f"{small.mebibytes:.0f} MiB, {BASELINE}",
                "",
                None,
            ),
            brief_row("a repeated question", [REPEATED] * REPEATS, clients),
            brief_row("questions not asked before", questions()[::3], clients),
        ]
