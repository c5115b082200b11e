"""Read one chain in rounds: visit its nodes side by side, then record what they said together."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from typing import Any

from crawler.chain import ledger
from crawler.chain.backlog import Backlog
from crawler.chain.networks import Network
from crawler.chain.node import Node, loop_time
from crawler.chain.settings import ChainSettings
from crawler.chain.visit import Visit, visit_following, visit_head
from store.database import Store
from store.errors import StoreError

log = logging.getLogger(__name__)

# How long a round waits for a slow node. Its replies are recorded by a later round.
_PATIENCE = 2.0
_HEAD_READS_APART = 0.15
_FINALITY_EVERY = 30.0
_STORE_RETRY = 5.0
_LOG_REPEAT = 300.0


class ChainReader:
    """Make it on the event loop, after `node.load()`."""

    def __init__(self, store: Store, network: Network, settings: ChainSettings) -> None:
        self._store, self._network, self._settings = store, network, settings
        self._nodes = [Node(node, network, settings.timeout) for node in settings.nodes]
        self._backlogs: dict[str, Backlog] = {}  # only while following
        self._underway: dict[str, asyncio.Task[Visit]] = {}
        self._latest: dict[str, Visit] = {}
        self._round_lock = asyncio.Lock()
        self._head_read: asyncio.Task[None] | None = None
        self._head_read_at = -_HEAD_READS_APART
        self._finality_at: dict[str, float] = {}
        self._logged: dict[tuple[str, str], float] = {}
        self._reported_down: set[str] = set()

    async def follow(self) -> None:
        bound = max(1, int(self._settings.backfill / self._network.block_seconds))
        backlogs = {node.operator: Backlog(node.operator, bound) for node in self._nodes}
        places = await self._store.submit(ledger.resume, self._store, self._network.name, backlogs, bound)
        for operator, (top, owed) in places.items():
            backlogs[operator].resume(top, owed)
        self._backlogs = backlogs
        log.info("%s: following %s", self._network.title, ", ".join(backlogs))
        try:
            while True:
                started = loop_time()
                try:
                    visits = await self._round(for_brief=False)
                    await asyncio.sleep(started + self._interval(visits) - loop_time())
                except StoreError as error:
                    self._warn("store", error.message)
                    await asyncio.sleep(_STORE_RETRY)
        finally:
            self._backlogs = {}

    async def read_head(self) -> None:
        """One round now. Callers share the round that is under way, and may give up without ending it."""
        if self._head_read is None or self._head_read.done():
            self._head_read = asyncio.create_task(self._read_head())
            self._head_read.add_done_callback(lambda task: task.cancelled() or task.exception())
        await asyncio.shield(self._head_read)

    async def close(self) -> None:
        tasks = [*self._underway.values(), *filter(None, [self._head_read])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for node in self._nodes:
            await node.close()

    async def _read_head(self) -> None:
        # Briefs that keep failing must not turn into a flood of requests.
        await asyncio.sleep(self._head_read_at + _HEAD_READS_APART - loop_time())
        try:
            await self._round(for_brief=True)
        finally:
            self._head_read_at = loop_time()

    async def _round(self, *, for_brief: bool) -> list[Visit]:
        async with self._round_lock:
            started = []
            for node in self._nodes:
                if for_brief:
                    node.pace.hurry()
                if node.operator not in self._underway and (for_brief or node.is_due()):
                    task = self._underway[node.operator] = asyncio.create_task(self._visit(node, for_brief))
                    started.append(task)
            if awaited := list(self._underway.values()) if for_brief else started:
                await asyncio.wait(awaited, timeout=_PATIENCE)
            return await self._record()

    def _visit(self, node: Node, for_brief: bool) -> Coroutine[Any, Any, Visit]:
        others = [visit for visit in self._latest.values() if visit.operator != node.operator]
        backlog = self._backlogs.get(node.operator)
        if for_brief or backlog is None:
            recent = time.time() - self._network.fresh_seconds
            heads = [visit.head.number for visit in others if visit.head and visit.head.header_at > recent]
            return visit_head(node, heads, backlog)
        shared = {reply.number for visit in others for reply in visit.replies}
        return visit_following(node, backlog, shared, loop_time() >= self._finality_at.get(node.operator, 0))

    async def _record(self) -> list[Visit]:
        """Visits stay under way until they are stored, so a locked store loses none of them."""
        done = {operator: task for operator, task in self._underway.items() if task.done()}
        for operator, task in done.items():
            if error := task.exception():
                del self._underway[operator]
                raise error
        visits = [task.result() for task in done.values()]
        if not visits:
            return []
        recorded = await self._store.submit(ledger.record, self._store, self._network.name, visits)
        for visit in visits:
            del self._underway[visit.operator]
            self._latest[visit.operator] = visit
            if visit.asked_finality:
                self._finality_at[visit.operator] = loop_time() + _FINALITY_EVERY
            if backlog := self._backlogs.get(visit.operator):
                rereads = recorded.rereads[visit.operator]
                visit.behind |= bool(rereads)
                backlog.reread(rereads)
                self._report(visit)
        if recorded.orphaned and self._backlogs:
            self._warn("reorg", f"a reorg orphaned block {recorded.orphaned[0]}")
        return visits

    def _interval(self, visits: list[Visit]) -> float:
        if any(visit.behind for visit in visits):
            return 0
        if self._settings.poll_every:
            return self._settings.poll_every
        network, heads = self._network, [visit.head for visit in visits if visit.head and not visit.problem]
        if len(heads) < len(visits) or len({head.hash for head in heads}) != 1:
            return network.poll_seconds
        # All nodes have the same block, so there is nothing to ask for until the next is due.
        next_block_in = heads[0].timestamp + network.block_seconds + 1 - time.time()
        return max(network.poll_seconds, min(next_block_in, network.block_seconds / 2))

    def _report(self, visit: Visit) -> None:
        if visit.problem and self._warn(visit.operator, f"the node {visit.operator} {visit.problem}"):
            self._reported_down.add(visit.operator)
        elif not visit.problem and visit.operator in self._reported_down:
            self._reported_down.remove(visit.operator)
            log.info("%s: the node %s answers again", self._network.title, visit.operator)

    def _warn(self, subject: str, message: str) -> bool:
        """Public nodes fail all day; say each thing once in a while."""
        key, now = (subject, "" if subject == "reorg" else message), loop_time()
        if now < self._logged.get(key, 0):
            return False
        self._logged[key] = now + _LOG_REPEAT
        log.warning("%s: %s", self._network.title, message)
        return True
