"""Many clients at once, against a real `serve`."""

import asyncio
import time
from contextlib import contextmanager
from typing import NamedTuple

import aiohttp

from api.config import load
from api.demo.nodes import simulated_nodes
from tests.rig.processes import run, serving, wait_for, write_config
from tests.rig.publisher import Publisher
from tests.rig.world import QUESTIONS, SAMPLES

CLIENTS = 200


class Reply(NamedTuple):
    question: str
    status: int
    retry_after: str | None
    json: dict
    seconds: float

    @property
    def is_right(self):
        return self.status == 200 and QUESTIONS[self.question] in self.json["answer"]

    @property
    def is_turned_away(self):
        return self.status in (429, 503) and (self.retry_after or "").isdigit() and not self.json["charged"]


@contextmanager
def busy_service(folder, **sections):
    """A `serve` that has crawled the samples and follows both chains. It has `publisher` and `settings`."""
    with Publisher() as publisher, simulated_nodes() as chains:
        publisher.serve_folder(SAMPLES)
        config = write_config(folder, sources=[publisher.source()], chains=chains, **sections)
        crawled = run(config, "crawl")
        assert crawled.returncode == 0, crawled.stdout + crawled.stderr
        with serving(config) as server:
            server.publisher, server.settings = publisher, load(config)
            wait_for(lambda: all(r.is_right for r in crowd(server.url, QUESTIONS, len(QUESTIONS))), "briefs")
            yield server


def crowd(url, questions, clients=CLIENTS, each=1, replies=None):
    """Every reply to `clients` connections, which ask `each` times and wait when they are told to.

    A list given as `replies` fills as they come.
    """
    questions, replies = list(questions), [] if replies is None else replies

    async def client(session, number):
        for turn in range(each):
            question, started = questions[(number + turn) % len(questions)], time.perf_counter()
            async with session.get("/brief", params={"q": question}) as response:
                content = await response.json()
            wait = response.headers.get("Retry-After")
            replies.append(Reply(question, response.status, wait, content, time.perf_counter() - started))
            if wait and turn + 1 < each:
                await asyncio.sleep(int(wait))

    async def everyone():
        async with aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(*(client(session, number) for number in range(clients)))

    asyncio.run(everyone())
    return replies
