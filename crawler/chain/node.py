"""One node: probe it, and read headers and supplies from it, at the pace that it allows."""

import asyncio
import importlib
import secrets
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from crawler.chain._allowance import Allowance
from crawler.chain.faults import Fault
from crawler.chain.header import quantity, read_header, word
from crawler.chain.networks import TOTAL_SUPPLY, Network
from crawler.chain.pace import MAX_BACKOFF, Pace
from crawler.chain.settings import NodeSettings
from store.blocks import Reply

if TYPE_CHECKING:
    from crawler.chain.provider import NodeProvider

T = TypeVar("T")
Call = tuple[str, list[Any]]

_TRIES = 3
_PAUSE = 0.05
_OUTAGES = ("unreachable", "certificate", "proxy", "timeout", "refused")
# Seconds until the next probe: after a pass, after a value for an invented hash, and when it was unclear.
_PROBE_PASSED, _PROBE_FAILED, _PROBE_UNCLEAR = 600.0, 60.0, 2.0


@cache
def _provider_class() -> type["NodeProvider"]:
    provider: type[NodeProvider] = importlib.import_module("crawler.chain.provider").NodeProvider
    return provider


async def load() -> None:
    """Import web3, in a thread, so that the server keeps answering meanwhile."""
    if not _provider_class.cache_info().currsize:
        await asyncio.to_thread(_provider_class)


def loop_time() -> float:
    return asyncio.get_running_loop().time()


class Node:
    """Used in visits, one at a time: `begin`, then any reads. Faults are returned, never raised."""

    def __init__(self, settings: NodeSettings, network: Network, timeout: float) -> None:
        self.operator = settings.operator
        self.pace = Pace()
        self.allowance = Allowance(settings)
        self.faults: Counter[str] = Counter()  # in this visit
        self.halt: Fault | None = None  # what ended this visit early
        self.reads_by_hash = False
        self._network = network
        self._provider = _provider_class()(settings.url, timeout)
        self._probe_at = 0.0
        self._last_refusal = Fault("throttled")

    async def begin(self) -> None:
        self.faults, self.halt = Counter(), None
        if loop_time() >= self._probe_at:
            await self._probe()

    def is_due(self) -> bool:
        """Whether the poller may visit it now."""
        return not self.pace.resting(loop_time()) and self.allowance.blocks(loop_time()) > 0

    async def close(self) -> None:
        await self._provider.disconnect()

    async def headers(self, blocks: Sequence[int | str], tries: int = _TRIES) -> list[Reply | Fault]:
        """By height, or by a tag such as "latest"."""

        def read(position: int, result: Any) -> Reply:
            reply = read_header(result, self.operator, time.time())
            if isinstance(blocks[position], int) and reply.number != blocks[position]:
                raise ValueError("another block")
            if reply.header_check == "failed":
                self.faults["bad_header"] += 1
            return reply

        tags = [hex(block) if isinstance(block, int) else block for block in blocks]
        return await self._ask([("eth_getBlockByNumber", [tag, False]) for tag in tags], read, tries)

    async def supplies(self, headers: Sequence[Reply], tries: int = _TRIES) -> list[Reply | Fault]:
        """The same replies, each with the USDC supply at its hash."""
        if not self.reads_by_hash:
            return [self.halt or Fault("ignores_hash")] * len(headers)

        def read(position: int, result: Any) -> Reply:
            return headers[position]._replace(usdc_supply=int(word(result), 16), supply_at=time.time())

        return await self._ask([self._supply_call(header.hash) for header in headers], read, tries)

    async def _probe(self) -> None:
        self.reads_by_hash = False
        [chain_id] = await self._ask([("eth_chainId", [])], lambda _, result: quantity(result))
        if chain_id != self._network.chain_id:
            if not isinstance(chain_id, Fault):
                chain_id = Fault("wrong_chain")
                self.faults[chain_id.kind] += 1
            if self.halt is None:
                self.halt = chain_id
                self.pace.failed(loop_time())
            return

        # Two, so that one passing fault cannot be taken for the refusal that is required.
        invented = [self._supply_call("0x" + secrets.token_hex(32)) for _ in range(2)]
        answers = await self._ask(invented, lambda _, result: word(result), refusal_expected=True)
        if self.halt:
            return
        self.reads_by_hash = all(isinstance(answer, Fault) and _is_refusal(answer) for answer in answers)
        if self.reads_by_hash:
            self._probe_at = loop_time() + _PROBE_PASSED
        else:
            self.faults["ignores_hash"] += 1
            gave_value = any(isinstance(answer, str) for answer in answers)
            self._probe_at = loop_time() + (_PROBE_FAILED if gave_value else _PROBE_UNCLEAR)

    def _supply_call(self, block_hash: str) -> Call:
        call = {"to": self._network.usdc, "data": TOTAL_SUPPLY}
        return "eth_call", [call, {"blockHash": block_hash, "requireCanonical": True}]

    async def _ask(
        self,
        calls: Sequence[Call],
        read: Callable[[int, Any], T],
        tries: int = _TRIES,
        *,
        refusal_expected: bool = False,
    ) -> list[T | Fault]:
        """In batches. `read` raises ValueError for a result that is no answer, which is then asked again."""
        answers: dict[int, T | Fault] = {}
        tried: Counter[int] = Counter()
        waiting = list(range(len(calls)))
        while waiting and await self._turn():
            batch, waiting = waiting[: self.pace.size()], waiting[self.pace.size() :]
            if tried[batch[0]]:
                await asyncio.sleep(_PAUSE)
            self.pace.sending(len(batch), loop_time())
            received = self._provider.received
            results = await self._provider.exchange([calls[position] for position in batch])
            self.allowance.spend(len(batch), self._provider.received - received, loop_time())
            request_failed = self._adapt(results)
            kinds, again = set(), []
            for position, result in zip(batch, results, strict=True):
                answer = answers[position] = _read(read, position, result)
                if not isinstance(answer, Fault) or (refusal_expected and _is_refusal(answer)):
                    continue
                kinds.add(answer.kind)
                tried[position] += not request_failed
                if request_failed or (tried[position] < tries and answer.kind != "pruned"):
                    del answers[position]
                    again.append(position)
            self.faults.update(kinds)
            waiting = again + waiting if request_failed else waiting + again
        return [answers.get(position, self.halt or self._last_refusal) for position in range(len(calls))]

    async def _turn(self) -> bool:
        """Wait until the node may be asked. False when this visit is over."""
        wait = self.pace.wait(loop_time())
        if self.halt is None and wait > MAX_BACKOFF:
            self.halt = self._last_refusal
        if self.halt is None and wait > 0.002:
            await asyncio.sleep(wait)
        return self.halt is None

    def _adapt(self, results: Sequence[Any]) -> bool:
        """Learn from one response. True if its faults are about the request, and not about its calls."""
        now, size = loop_time(), len(results)
        faults = [result for result in results if isinstance(result, Fault)]
        limits = [fault for fault in faults if fault.kind in ("throttled", "quota_spent")]
        kinds = {fault.kind for fault in faults}
        if limits:
            fault = self._last_refusal = max(limits, key=lambda limit: limit.wait)
            self.pace.throttled(size, fault.wait, now)
        elif "batch_refused" in kinds and size > 1:
            self.pace.batch_refused(size, now)
            return True
        elif len(faults) == size and kinds <= {"garbled", *_OUTAGES}:
            fault = faults[0]
            self.pace.failed(now)
            if size > 1 and (fault.kind == "timeout" or self.pace.failures == _TRIES):
                self.pace.batch_refused(size, now)
            if fault.kind in _OUTAGES or self.pace.failures >= _TRIES:
                # Whatever answers at this address next may be another node.
                self.halt, self._probe_at = fault, 0.0
        else:
            self.pace.succeeded(size, now)
            return False
        if self.pace.failures >= _TRIES:
            self.halt = fault
        return True


def _is_refusal(fault: Fault) -> bool:
    return fault.own and fault.kind in ("not_ready", "pruned", "error")


def _read(read: Callable[[int, Any], T], position: int, result: Any) -> T | Fault:
    if isinstance(result, Fault):
        return result
    if result is None or result == "0x":
        return Fault("not_ready")
    try:
        return read(position, result)
    except ValueError:
        return Fault("garbled")
