"""Follow the configured chains, and give briefs the newest block that they may use."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile

from crawler._locks import lock
from crawler.chain import agreement, node
from crawler.chain.networks import NETWORKS
from crawler.chain.reader import ChainReader
from crawler.chain.settings import ChainsSettings
from store import blocks, following
from store.blocks import Reading
from store.database import Store

log = logging.getLogger(__name__)

# The first finds each node's head, and the second the block that they share. The rest are for faults.
_HEAD_READS = 4
_MOST_FRESH_BLOCKS = 500


class Poller:
    def __init__(self, store: Store, settings: ChainsSettings) -> None:
        self._store = store
        self._chains = settings.configured()
        self._readers: dict[str, ChainReader] = {}
        self._chosen: dict[tuple[str, tuple[str, ...]], tuple[int, Reading, float]] = {}

    def operators(self, chain: str) -> list[str]:
        """Empty if the chain is not configured."""
        return [node.operator for node in self._chains[chain].nodes] if chain in self._chains else []

    async def follow(self) -> None:
        """Record every block until cancelled. While another process follows this store, stand by."""
        if not self._chains:
            await asyncio.Event().wait()
        waiting = False
        while True:
            with lock(self._store.path, "poll") as ours:
                if ours is not None:
                    return await self._follow()
            if not waiting:
                log.info("Another process follows the chains for this store; standing by")
            waiting = True
            await asyncio.sleep(1)

    def stored(self, chain: str, names: tuple[str, ...]) -> Reading | None:
        """The newest fresh block in the store that confirms the values `names`.

        It costs one small query while the record is unchanged, whichever process writes it.
        """
        state = following.state(self._store, chain)
        cached = self._chosen.get((chain, names))
        if cached is None or cached[0] != state.revision:
            reading = agreement.choose(self._fresh(chain), names, self.operators(chain), state.reorg_at)
            if reading is None:
                return None
            fresh_until = agreement.made_at(reading) + NETWORKS[chain].fresh_seconds
            cached = self._chosen[chain, names] = state.revision, reading, fresh_until
        return cached[1] if time.time() <= cached[2] else None

    async def confirmed(self, chain: str, names: tuple[str, ...], deadline: float) -> Reading | None:
        """As `stored`, but if there is none, read the nodes first. `deadline` is by time.monotonic()."""
        if (reading := self.stored(chain, names)) or chain not in self._chains:
            return reading
        started = time.monotonic()
        await node.load()
        # The one-time import is not the nodes' delay.
        with suppress(TimeoutError):
            async with asyncio.timeout(deadline - started):
                for _ in range(_HEAD_READS):
                    await self._reader(chain).read_head()
                    if reading := self.stored(chain, names):
                        break
        return reading

    def fresh(self, chain: str) -> list[Reading]:
        """Newest first, whatever their status."""
        return list(self._fresh(chain))

    def last_known(self, chain: str) -> list[Reading]:
        return list(islice(self._newest_first(chain), 3))

    def problems(self, chain: str) -> dict[str, str]:
        """What was wrong with each node when it was last asked."""
        known = {state.operator: state.problem for state in following.nodes(self._store, chain)}
        problems = {operator: known.get(operator, "has not answered") for operator in self.operators(chain)}
        return {operator: problem for operator, problem in problems.items() if problem}

    async def close(self) -> None:
        while self._readers:
            await self._readers.popitem()[1].close()

    def _reader(self, chain: str) -> ChainReader:
        if chain not in self._readers:
            self._readers[chain] = ChainReader(self._store, NETWORKS[chain], self._chains[chain])
        return self._readers[chain]

    def _fresh(self, chain: str) -> Iterator[Reading]:
        oldest = time.time() - NETWORKS[chain].fresh_seconds
        recent = takewhile(lambda reading: not _ends_search(reading, oldest), self._newest_first(chain))
        return (reading for reading in recent if agreement.made_at(reading) >= oldest)

    def _newest_first(self, chain: str) -> Iterator[Reading]:
        """From the nodes' head, in growing pages: nearly always, the first few rows are enough."""
        last, size = following.highest_head(self._store, chain), 4
        while size < _MOST_FRESH_BLOCKS:
            readings = blocks.between(self._store, chain, last=last, limit=size, newest=True)
            yield from readings
            if len(readings) < size:
                return
            last, size = readings[-1].number - 1, size * 4

    async def _follow(self) -> None:
        await node.load()
        tasks = [asyncio.create_task(self._reader(chain).follow()) for chain in self._chains]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)


def _ends_search(reading: Reading, oldest: float) -> bool:
    """Blocks below a stale one are stale too. One node's word for that is not enough to stop on."""
    return reading.timestamp < oldest and reading.statuses["gas_limit"] == "confirmed"
