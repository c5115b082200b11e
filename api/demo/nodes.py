"""Simulated Ethereum and Base nodes on loopback. Their values are invented; their header hashes are valid."""

import json
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from crawler.chain.header import header_hash
from crawler.chain.networks import NETWORKS

# What a server makes of one decoded request: status, headers and body. None drops the connection.
Responder = Callable[[Any], tuple[int, dict[str, str], bytes] | None]

_ZERO = "0x" + "00" * 32
_ROOTS = ("sha3Uncles", "stateRoot", "transactionsRoot", "receiptsRoot", "mixHash", "withdrawalsRoot")
_BLANK_HEADER = {
    **dict.fromkeys((*_ROOTS, "parentBeaconBlockRoot", "requestsHash"), _ZERO),
    **dict.fromkeys(("difficulty", "gasUsed", "blobGasUsed", "excessBlobGas"), "0x0"),
    "miner": "0x" + "00" * 20,
    "logsBloom": "0x" + "00" * 256,
    "nonce": "0x" + "00" * 8,
}
# Base fee, gas limit and USDC supply around which the values move.
_TYPICAL = {"ethereum": (800_000_000, 60_000_000, 50 * 10**15), "base": (6_000_000, 40_000_000, 4 * 10**15)}
_FINALITY_DEPTH = {"latest": 0, "safe": 32, "finalized": 64}


class SimulatedChain:
    """Grows with the clock, at the real chain's pace. With `live=False`, only `mine` makes it grow."""

    def __init__(self, chain: str, *, history: int = 20, live: bool = True) -> None:
        self.network = NETWORKS[chain]
        self.blocks: list[dict[str, str]] = []
        self.supplies: dict[str, int] = {}  # by block hash
        self._live = live
        self._branch = 0
        self._lock = threading.RLock()
        self._genesis_at = time.time() - history * self.network.block_seconds
        self.mine(history + 1)

    def mine(self, count: int = 1, timestamp: float | None = None) -> None:
        base_fee, gas_limit, supply = _TYPICAL[self.network.name]
        with self._lock:
            for number in range(len(self.blocks), len(self.blocks) + count):
                made_at = timestamp or self._genesis_at + number * self.network.block_seconds
                block = {
                    **_BLANK_HEADER,
                    "parentHash": self.blocks[-1]["hash"] if self.blocks else _ZERO,
                    "number": hex(number),
                    "timestamp": hex(int(made_at)),
                    "gasLimit": hex(gas_limit),
                    "baseFeePerGas": hex(int(base_fee * (1 + math.sin(number / 40) / 8)) + self._branch),
                    "extraData": "0x" + f"simulated {self._branch}".encode().hex(),
                }
                block["hash"] = header_hash(block)
                self.blocks.append(block)
                self.supplies[block["hash"]] = supply + number * 1_250_001 + self._branch

    def roll_back(self, depth: int) -> None:
        """Drop the newest blocks. Those mined next differ from them."""
        with self._lock:
            for _ in range(depth):
                del self.supplies[self.blocks.pop()["hash"]]
            self._branch += 1

    def answer(self, request: Any) -> Any:
        """The JSON-RPC reply to one call, or to a batch."""
        with self._lock:
            if self._live:
                due = int((time.time() - self._genesis_at) / self.network.block_seconds)
                self.mine(due + 1 - len(self.blocks))
            return [self._one(call) for call in request] if isinstance(request, list) else self._one(request)

    def respond(self, request: Any) -> tuple[int, dict[str, str], bytes]:
        return 200, {}, json.dumps(self.answer(request)).encode()

    def _one(self, call: dict[str, Any]) -> dict[str, Any]:
        reply = {"jsonrpc": "2.0", "id": call.get("id")}
        match call.get("method"), call.get("params"):
            case "eth_chainId", _:
                return {**reply, "result": hex(self.network.chain_id)}
            case "eth_getBlockByNumber", [str(tag), _]:
                return {**reply, "result": self._block(tag)}
            case "eth_call", [_, {"blockHash": str(block_hash)}] if block_hash in self.supplies:
                return {**reply, "result": f"0x{self.supplies[block_hash]:064x}"}
            case "eth_call", _:
                return {**reply, "error": {"code": -32001, "message": "block not found"}}
        return {**reply, "error": {"code": -32601, "message": "this simulated node lacks that method"}}

    def _block(self, tag: str) -> dict[str, str] | None:
        head = len(self.blocks) - 1
        number = max(0, head - _FINALITY_DEPTH[tag]) if tag in _FINALITY_DEPTH else int(tag, 16)
        return self.blocks[number] if number <= head else None


@contextmanager
def serve_rpc(respond: Responder) -> Iterator[str]:
    """Answer JSON POSTs on a free loopback port. Gives the URL."""
    stopped = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            response = None if stopped.is_set() else respond(request)
            if response is None:
                self.close_connection = True
                return
            status, headers, body = response
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def handle(self) -> None:
            try:
                super().handle()
            except ConnectionError:
                self.close_connection = True

        def log_message(self, format: str, *args: Any) -> None:
            """Requests are not logged."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            stopped.set()
            server.shutdown()


@contextmanager
def simulated_nodes() -> Iterator[dict[str, Any]]:
    """Two nodes for each chain. Gives the `chains` section of a configuration."""
    with ExitStack() as stack:
        chains = {}
        for name in NETWORKS:
            chain = SimulatedChain(name)
            operators = ("simulated-node-a", "simulated-node-b")
            urls = [stack.enter_context(serve_rpc(chain.respond)) for _ in operators]
            nodes = [
                {"operator": operator, "url": url} for operator, url in zip(operators, urls, strict=True)
            ]
            chains[name] = {"nodes": nodes}
        yield chains
