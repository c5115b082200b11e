"""The real poller and store against simulated nodes, on a clock that skips every wait.

Only the socket is replaced, so minutes of throttling and back-off take milliseconds and repeat exactly.
"""

import asyncio
import json
import selectors
import time
from contextlib import ExitStack, contextmanager

import pytest

from api.briefs.onchain import onchain_draft
from api.demo.nodes import SimulatedChain
from crawler.chain import node
from crawler.chain.faults import retry_after
from crawler.chain.poller import Poller
from crawler.chain.provider import NodeProvider
from crawler.chain.settings import ChainsSettings
from crawler.web._client import NoReply
from store import blocks, readings
from store.database import Store
from tests.rig.faults import Faulty

START = 1_800_000_000.0


class SkippingLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        loop = self
        self.now = 1.0

        class Selector(selectors.DefaultSelector):
            def select(self, timeout=None):
                loop.now += (timeout or 0) + 1e-6
                return []

        super().__init__(Selector())

    def time(self):
        return self.now


class World:
    """One chain and its nodes, named a, b, c."""

    def __init__(self, store, loop, name, count, settings, **chain_options):
        self.store, self.loop, self.name = store, loop, name
        self.chain = SimulatedChain(name, **chain_options)
        self.nodes = {operator: Faulty(self.chain.answer) for operator in "abc"[:count]}
        self.sent = dict.fromkeys(self.nodes, 0)  # bytes of replies
        self.latency = dict.fromkeys(self.nodes, 0.03)
        nodes = [{"operator": operator, "url": f"http://{operator}.invalid"} for operator in self.nodes]
        for entry, limits in zip(nodes, settings.pop("limits", ()), strict=False):
            entry.update(limits)
        self.settings = ChainsSettings.model_validate({name: {"nodes": nodes, **settings}})
        self.poller = Poller(store, self.settings)
        self._following = None

    @property
    def head(self):
        return len(self.chain.blocks) - 1

    def follow(self, seconds):
        self._following = self._following or self.loop.create_task(self.poller.follow())
        self.wait(seconds)
        assert not self._following.done(), self._following.exception()

    def wait(self, seconds):
        self.loop.run_until_complete(asyncio.sleep(seconds))

    def stop(self):
        """Nothing is flushed on the way out, so this loses what a crash would."""
        if self._following:
            self._following.cancel()
            self.loop.run_until_complete(asyncio.wait([self._following]))
        self.loop.run_until_complete(self.poller.close())
        self.poller, self._following = Poller(self.store, self.settings), None

    async def draft(self, question_type=None, poller=None):
        question_type = question_type or {"base": "base_gas", "ethereum": "eth_gas"}[self.name]
        return await onchain_draft(question_type, poller or self.poller, deadline=time.monotonic() + 10)

    def ask(self, *arguments):
        return self.loop.run_until_complete(self.draft(*arguments))

    def supply(self):
        """The reading that a brief on USDC would use."""
        asking = self.poller.confirmed(self.name, ("usdc_supply",), time.monotonic() + 10)
        return self.loop.run_until_complete(asking)

    def readings(self, *span):
        return blocks.between(self.store, self.name, *span)

    def health(self):
        return readings.health(self.store, self.name, 0, time.time())

    def truth(self, block):
        fee, limit = int(block["baseFeePerGas"], 16), int(block["gasLimit"], 16)
        return {"base_fee": fee, "gas_limit": limit, "usdc_supply": self.chain.supplies[block["hash"]]}

    def assert_complete(self, first=1, last=None):
        """Every block is confirmed, and equal to the chain."""
        wanted = self.chain.blocks[first : (last or self.head) + 1]
        assert wanted
        recorded = {
            reading.number: (reading.hash, {name: reading.value(name) for name in blocks.VALUES})
            for reading in self.readings(first, last or self.head)
            if reading.confirmed
        }
        assert recorded == {int(block["number"], 16): (block["hash"], self.truth(block)) for block in wanted}

    async def post(self, url, body):
        operator = url.removeprefix("http://")[0]
        timeout = getattr(self.settings, self.name).timeout
        await asyncio.sleep(min(timeout, self.latency[operator]))
        if self.latency[operator] > timeout:
            raise NoReply("timeout", "")
        if (response := self.nodes[operator](json.loads(body))) is None:
            raise NoReply("garbled", "")
        status, headers, raw = response
        self.sent[operator] += len(raw)
        return status, retry_after(headers.get("Retry-After"), time.time()), raw


@contextmanager
def simulated(folder, name="base", count=2, settings=None, **chain_options):
    asyncio.run(node.load())
    loop = SkippingLoop()

    async def submit(work, *arguments):
        return work(*arguments)

    with Store(folder / "evidence.db") as store, pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: START + loop.now)
        patch.setattr(store, "submit", submit)
        world = World(store, loop, name, count, settings or {}, **chain_options)
        patch.setattr(
            NodeProvider, "_post", lambda self, body: world.post(self._url.get_secret_value(), body)
        )
        try:
            yield world
        finally:
            world.stop()
            loop.close()


@pytest.fixture
def make_world(tmp_path):
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(simulated(tmp_path, *arguments, **options))


@pytest.fixture
def world(make_world):
    """Base, growing at five blocks a second."""
    return make_world()


@pytest.fixture
def still(make_world):
    """Base, growing only when a test mines."""
    return make_world(live=False)
