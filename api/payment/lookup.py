"""Ask the chain what became of a payment whose settlement was unclear."""

import asyncio
import logging
from dataclasses import dataclass
from typing import Any

from x402.mechanisms.evm.exact import ExactEvmServerScheme

from api.payment.settings import PaymentSettings
from api.payment.wire import NoAnswer, Wire
from crawler.chain.faults import Fault
from crawler.chain.provider import NodeProvider
from crawler.chain.settings import ChainsSettings
from store.sales import Sale

log = logging.getLogger(__name__)

_TRANSFER = "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef"
_USED = "0x98de503528ee59b575ef0c0a2576a82497bfc029a5685b209e9ec333479b10a5"  # AuthorizationUsed
_CANCELED = "0x1cdd46ff242716cdaa72d159d339a485b3438398348d68f09d7c8c0a59353d81"  # AuthorizationCanceled
_AUTHORIZATION_STATE = "0xe94a0102"
_BALANCE_OF = "0x70a08231"

_SECONDS = 15.0  # for all that one node is asked about one sale
_CLOCK_SLACK = 120  # seconds by which our clock may be ahead of the chain's
_SPANS = (500, 10)  # blocks in one eth_getLogs; some free nodes allow only the smaller range
_FAULTS = (NoAnswer, TimeoutError, LookupError, TypeError, ValueError, AttributeError)


@dataclass(frozen=True)
class Finding:
    transaction: str | None = None  # the mined transfer that paid us
    expired: bool = False  # the chain has passed validBefore without one
    obstacle: str | None = None  # what the chain shows to have stopped the transfer


class Lookup:
    def __init__(self, payment: PaymentSettings, chains: ChainsSettings, wire: Wire) -> None:
        chain = {"eip155:8453": chains.base, "eip155:1": chains.ethereum}.get(payment.network)
        urls = {node.operator: node.url for node in chain.nodes} if chain else {}
        if payment.rpc_url is not None:
            urls = {"payment.rpc_url": payment.rpc_url}
        self._network = payment.network
        self._nodes = [_Node(name, NodeProvider(url, _SECONDS, wire.client)) for name, url in urls.items()]

    @property
    def has_nodes(self) -> bool:
        return bool(self._nodes)

    async def find(self, sale: Sale) -> Finding:
        """One node that shows the transfer suffices. With no answer at all, nothing is concluded."""
        searches = [asyncio.create_task(node.search(sale)) for node in self._nodes]
        expired, obstacle = False, None
        try:
            for search in asyncio.as_completed(searches):
                finding = await search
                if finding.transaction:
                    return finding
                expired |= finding.expired
                obstacle = obstacle or finding.obstacle
        finally:
            for task in searches:
                task.cancel()
        return Finding(expired=expired, obstacle=obstacle)

    async def problem(self) -> str | None:
        """Why an unclear settlement could not be resolved now."""
        faults = []
        for node in self._nodes:
            try:
                await node.rehearse(self._network)
                return None
            except _FAULTS as error:
                faults.append(f"{node.name}: {_described(error)}")
        cause = "; ".join(faults) or "none is configured; set payment.rpc_url"
        return f"No node on {self._network} can resolve an unclear settlement ({cause})."


def usdc(network: str) -> str:
    """The token's address, as the SDK puts it in a challenge."""
    return str(ExactEvmServerScheme().parse_price("$1", network).asset)  # type: ignore[no-untyped-call]


def paid_by(logs: list[dict[str, Any]], sale: Sale) -> bool:
    """Whether a transaction's logs show this authorization paying us.

    A used nonce proves nothing, since the payer can sign it again for someone else. The token logs
    the Transfer straight after AuthorizationUsed, which tells it from others in the same transaction.
    """
    events = [
        ([topic.lower() for topic in entry["topics"]], entry["data"].lower())
        for entry in logs
        if entry["address"].lower() == sale.asset
    ]
    used = ([_USED, _word(sale.payer), sale.nonce], "0x")
    transfer = ([_TRANSFER, _word(sale.payer), _word(sale.pay_to)], _word(hex(sale.amount)))
    return any(events[index : index + 2] == [used, transfer] for index in range(len(events)))


class _Node:
    def __init__(self, name: str, provider: NodeProvider) -> None:
        self.name = name
        self._provider = provider

    async def check(self, network: str) -> None:
        found = f"eip155:{int(await self._call('eth_chainId'), 16)}"
        if found != network:
            raise NoAnswer(f"it is on {found}")

    async def rehearse(self, network: str) -> None:
        """Make each kind of request that a search needs: many nodes restrict eth_getLogs."""
        await self.check(network)
        head, _ = await self._block("latest")
        blocks = {"fromBlock": hex(max(head - _SPANS[-1] + 1, 0)), "toBlock": hex(head)}
        nobody = _word("0x")
        call = {"to": usdc(network), "data": _AUTHORIZATION_STATE + nobody[2:] * 2}
        await self._call("eth_call", call, hex(head))
        wanted = {"address": usdc(network), "topics": [[_USED, _CANCELED], nobody, nobody]}
        await self._call("eth_getLogs", {**wanted, **blocks})

    async def search(self, sale: Sale) -> Finding:
        try:
            async with asyncio.timeout(_SECONDS):
                return await self._search(sale)
        except _FAULTS as error:
            log.warning("Sale %d could not be looked up on %s (%s).", sale.id, self.name, _described(error))
            return Finding()

    async def _search(self, sale: Sale) -> Finding:
        await self.check(sale.network)
        if sale.transaction_hash and paid_by(await self._logs(sale.transaction_hash) or [], sale):
            return Finding(sale.transaction_hash)
        # Expiry goes by the block's time, not ours: a lagging node must not call a paid sale unpaid.
        head, head_time = await self._block("latest")
        unpaid = Finding(expired=head_time >= sale.valid_before)
        call = {"to": sale.asset, "data": _AUTHORIZATION_STATE + _word(sale.payer)[2:] + sale.nonce[2:]}
        if not int(await self._call("eth_call", call, hex(head)), 16):
            return unpaid if unpaid.expired else Finding(obstacle=await self._obstacle(sale, head))
        first = await self._block_before(min(sale.created_at, head_time) - _CLOCK_SLACK, head)
        transaction = await self._spender(sale, first, head)
        logs = await self._logs(transaction)
        if not logs:
            raise NoAnswer("it has no receipt for the transaction that used the nonce")
        return Finding(transaction) if paid_by(logs, sale) else unpaid

    async def _obstacle(self, sale: Sale, head: int) -> str | None:
        if sale.failure != "reported":
            return None
        call = {"to": sale.asset, "data": _BALANCE_OF + _word(sale.payer)[2:]}
        if int(await self._call("eth_call", call, hex(head)), 16) < sale.amount:
            return "insufficient_funds"
        receipt = sale.transaction_hash and await self._call(
            "eth_getTransactionReceipt", sale.transaction_hash
        )
        return "transaction_reverted" if receipt and not int(receipt["status"], 16) else None

    async def _spender(self, sale: Sale, first: int, last: int) -> str:
        """The transaction that used or cancelled the nonce."""
        wanted = {"address": sale.asset, "topics": [[_USED, _CANCELED], _word(sale.payer), sale.nonce]}
        span, narrow = _SPANS
        while first <= last:
            blocks = {"fromBlock": hex(first), "toBlock": hex(min(first + span - 1, last))}
            try:
                found = await self._call("eth_getLogs", {**wanted, **blocks})
            except NoAnswer:
                if span == narrow:
                    raise
                span = narrow
                continue
            if found:
                return str(found[0]["transactionHash"]).lower()
            first += span
        raise NoAnswer("the nonce is used, but it has no log of that")

    async def _block_before(self, moment: float, head: int) -> int:
        """A block shortly before `moment`, found by headers alone, which even a pruned node keeps."""
        step = 32
        late, early = head, max(head - step, 0)
        while early > 0 and (await self._block(hex(early)))[1] >= moment:
            step *= 4
            late, early = early, max(early - step, 0)
        while late - early > 32:
            middle = (early + late) // 2
            if (await self._block(hex(middle)))[1] >= moment:
                late = middle
            else:
                early = middle
        return early

    async def _block(self, tag: str) -> tuple[int, int]:
        block = await self._call("eth_getBlockByNumber", tag, False)
        return int(block["number"], 16), int(block["timestamp"], 16)

    async def _logs(self, transaction: str) -> list[dict[str, Any]] | None:
        receipt = await self._call("eth_getTransactionReceipt", transaction)
        # Base nodes give a receipt with no block hash for a transaction that is only preconfirmed.
        mined = receipt and int(receipt.get("blockHash") or "0", 16) and int(receipt["status"], 16) == 1
        return list(receipt["logs"]) if mined else None

    async def _call(self, method: str, *parameters: object) -> Any:
        [result] = await self._provider.exchange([(method, list(parameters))])
        if isinstance(result, Fault):
            raise NoAnswer(f"{method} failed: it {result}")
        return result


def _word(value: str) -> str:
    return f"0x{value[2:]:0>64}"


def _described(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return f"no result within {_SECONDS:g} s"
    return str(error) if isinstance(error, NoAnswer) else "a malformed reply"
