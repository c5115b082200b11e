"""Many clients at once, against a real `serve`."""

import asyncio
import time
from contextlib import contextmanager
from typing import NamedTuple

import aiohttp

from api.config import load
from api.demo.nodes import simulated_nodes
from tests.rig.facilitator import header
from tests.rig.processes import run, serving, wait_for, write_config
from tests.rig.publisher import Publisher
from tests.rig.shop import client_for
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
            if "payment" not in sections:
                wait_for(
                    lambda: all(r.is_right for r in crowd(server.url, QUESTIONS, len(QUESTIONS))), "briefs"
                )
            yield server


@contextmanager
def paid_service(folder, market, clients=CLIENTS, **limits):
    """A `busy_service` that charges. Its `payments` are one header for each client, from 20 wallets."""
    sections = {"operator": {"token": "sesame"}, "limits": {"requests_per_minute": 0, **limits}}
    with (
        busy_service(folder, payment=market.settings(), **sections) as server,
        client_for(server.url) as client,
    ):
        challenge, wallets = client.get("/brief").json(), [market.buyer() for _ in range(20)]
        server.payments = [header(wallets[number % 20].pay(challenge)) for number in range(clients)]
        server.ledger = lambda: client.get("/sales", headers={"Authorization": "Bearer sesame"}).json()
        yield server


def crowd(url, questions, clients=CLIENTS, each=1, replies=None, payments=None):
    """Every reply to `clients` connections, which ask `each` times and wait when they are told to.

    A list given as `replies` fills as they come. With `payments`, a header for each client, they ask once
    and resend while they are told to.
    """
    questions, replies = list(questions), [] if replies is None else replies

    async def ask(session, question, headers=None):
        started = time.perf_counter()
        async with session.get("/brief", params={"q": question}, headers=headers) as response:
            content = await response.json()
        wait = response.headers.get("Retry-After")
        replies.append(Reply(question, response.status, wait, content, time.perf_counter() - started))
        return wait

    async def client(session, number):
        for turn in range(each):
            wait = await ask(session, questions[(number + turn) % len(questions)])
            if wait and turn + 1 < each:
                await asyncio.sleep(int(wait))

    async def buyer(session, number):
        for _ in range(60):
            if not (wait := await ask(session, questions[number % len(questions)], payments[number])):
                return
            await asyncio.sleep(min(int(wait), 5))

    async def everyone():
        async with aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(
                *((buyer if payments else client)(session, number) for number in range(clients))
            )

    asyncio.run(everyone())
    return replies
