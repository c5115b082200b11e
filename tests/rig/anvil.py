"""Real EVM nodes on loopback: one anvil, or several that hold the same chain."""

import http.client
import json
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager

from crawler.chain.networks import NETWORKS
from tests.rig.places import anvil_binary
from tests.rig.processes import free_port, wait_for

# Stands in for USDC: 32 bytes of calldata set slot 11, and any other call reads it.
SUPPLY_CODE = "0x36602014601257600b5460005260206000f35b600035600b5500"
FUNDED_ACCOUNT = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266"


class Anvil:
    """One process. It mines each transaction at once, unless `flags` has --no-mining."""

    def __init__(self, *flags, chain_id=8453):
        self.flags = ["--chain-id", str(chain_id), "--hardfork", "prague", *map(str, flags)]

    def __enter__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._cache = tempfile.TemporaryDirectory()
        place = ["--host", "127.0.0.1", "--port", str(self.port), "--cache-path", self._cache.name]
        self.process = subprocess.Popen([anvil_binary(), "--quiet", *place, *self.flags])
        try:
            wait_for(self._answers, "anvil to start")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        self._cache.cleanup()

    def post(self, request):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request("POST", "/", json.dumps(request), {"Content-Type": "application/json"})
            return json.load(connection.getresponse())
        finally:
            connection.close()

    def rpc(self, method, *params):
        reply = self.post({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        assert "error" not in reply, reply
        return reply["result"]

    def _answers(self):
        assert self.process.poll() is None, "anvil exited"
        try:
            return self.rpc("eth_chainId")
        except OSError:
            return None


class Twins:
    """Separate anvils that are sent the same calls, and so make the same blocks. Starts at block 1."""

    def __init__(self, chain, count=2, flags=()):
        self.network = NETWORKS[chain]
        self.timestamp = int(time.time()) - 3600
        flags = ["--no-mining", "--timestamp", self.timestamp, *flags]
        self.nodes = [Anvil(*flags, chain_id=self.network.chain_id) for _ in range(count)]
        self.head = 0
        self._lock = threading.RLock()
        self._mined = 0

    def __enter__(self):
        with ExitStack() as stack:
            for node in self.nodes:
                stack.enter_context(node)
            self.rpc("anvil_setCode", self.network.usdc, SUPPLY_CODE)
            self.mine()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self._stack.close()

    @property
    def config(self):
        """This chain's part of the `chains` section."""
        return {"nodes": [{"operator": f"anvil-{n}", "url": node.url} for n, node in enumerate(self.nodes)]}

    def rpc(self, method, *params):
        with self._lock:
            return [node.rpc(method, *params) for node in self.nodes]

    def mine(self, base_fee=None, gas_limit=None, supply=None, timestamp=None):
        """One block, stamped with the present time. Values left out differ from block to block."""
        with self._lock:
            self._mined += 1
            self.timestamp = max(self.timestamp, int(timestamp or time.time()))
            supply = 4_123_456_789_012_345 + self._mined * 1_000_001 if supply is None else supply
            self.rpc("evm_setNextBlockTimestamp", self.timestamp)
            self.rpc("anvil_setNextBlockBaseFeePerGas", hex(base_fee or 5_000_000 + self._mined * 7))
            self.rpc("evm_setBlockGasLimit", hex(gas_limit or 40_000_000 + self._mined))
            transaction = {"from": FUNDED_ACCOUNT, "to": self.network.usdc, "data": f"0x{supply:064x}"}
            self.rpc("eth_sendTransaction", {**transaction, "gas": "0x186a0", "gasPrice": "0x174876e800"})
            self.rpc("evm_mine")
            self.head += 1
            return self.head

    def reorg(self, depth):
        """Replace the newest blocks, on every node."""
        with self._lock:
            self.rpc("anvil_rollback", depth)
            self.head -= depth
            for _ in range(depth):
                self.mine()

    @contextmanager
    def mining(self, every=1.0):
        """Keep the chain fresh from a thread."""
        stop = threading.Event()

        def work():
            due = time.monotonic()
            while not stop.wait(due - time.monotonic()):
                self.mine()
                due += every

        thread = threading.Thread(target=work)
        thread.start()
        try:
            yield self
        finally:
            stop.set()
            thread.join()

    def truth(self, number):
        """A block's hash and values, straight from the first node."""
        block = self.nodes[0].rpc("eth_getBlockByNumber", hex(number), False)
        call = {"to": self.network.usdc, "data": "0x18160ddd"}
        return {
            "hash": block["hash"],
            "base_fee": int(block["baseFeePerGas"], 16),
            "gas_limit": int(block["gasLimit"], 16),
            "usdc_supply": int(self.nodes[0].rpc("eth_call", call, hex(number)), 16),
        }
