"""A place to pay: anvil with an EIP-3009 token at USDC's address, and the SDK's facilitator."""

import base64
import json
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from eth_account import Account
from x402 import x402Client, x402ClientSync, x402FacilitatorSync
from x402.mechanisms.evm import EthAccountSigner, FacilitatorWeb3Signer
from x402.mechanisms.evm.exact import register_exact_evm_client, register_exact_evm_facilitator
from x402.schemas import PaymentPayload, PaymentRequired, PaymentRequirements

from tests.rig.anvil import FUNDED_ACCOUNT, Anvil

NETWORK = "eip155:8453"
USDC = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913"
DOLLAR = 10**6
# token.json is Token.vy, compiled by vyper 0.4.3.
_TOKEN_CODE = json.loads((Path(__file__).parent / "token" / "token.json").read_text())["runtime"]


class Call(NamedTuple):
    route: str
    body: dict | None
    headers: dict  # names in lower case


class Market:
    """`faults[route]` stands between the service and the facilitator.

    It is given a function that does the real work and returns `(status, reply)`. It returns such a
    pair too, or None to drop the connection.
    """

    def __init__(self, confirmation_seconds=60):
        self.seller = Account.create().address
        self.calls = []
        self.faults = {}
        self._confirmation_seconds = confirmation_seconds

    def __enter__(self):
        with ExitStack() as stack:
            self.chain = stack.enter_context(Anvil())
            self.chain.rpc("anvil_setCode", USDC, _TOKEN_CODE)
            gas_payer = Account.create()
            self.chain.rpc("anvil_setBalance", gas_payer.address, hex(10**20))
            signer = FacilitatorWeb3Signer(gas_payer.key.hex(), self.chain.url, self._confirmation_seconds)
            self._facilitator = x402FacilitatorSync()
            register_exact_evm_facilitator(self._facilitator, signer, networks=NETWORK)
            server = stack.enter_context(_Server(("127.0.0.1", 0), _Handler))
            server.market = self
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            self.url = f"http://127.0.0.1:{server.server_port}"
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def settings(self, **more):
        """The `payment` section. Its waits are long, so that a busy machine cannot cause a time-out."""
        return {
            "pay_to": self.seller,
            "facilitator_url": self.url,
            "public_url": "https://briefs.example",
            "rpc_url": self.chain.url,
            "verify_timeout": 90,
            "settle_timeout": 90,
            **more,
        }

    def buyer(self, units=10 * DOLLAR):
        buyer = Buyer(self)
        data = f"0x40c10f19{buyer.address[2:]:0>64}{units:064x}"  # mint
        self.chain.rpc("eth_sendTransactionSync", {"from": FUNDED_ACCOUNT, "to": USDC, "data": data})
        buyer.funds = units
        return buyer

    def balance(self, address):
        call = {"to": USDC, "data": f"0x70a08231{address[2:]:0>64}"}
        return int(self.chain.rpc("eth_call", call, "latest"), 16)

    def count(self, route):
        return sum(call.route == route for call in self.calls)

    def settle(self, payment):
        """Put a payment on chain, behind the service's back."""
        status, reply = self._work(
            "settle", {"paymentPayload": payment, "paymentRequirements": payment["accepted"]}
        )
        assert (status, reply["success"]) == (200, True), reply
        return reply["transaction"]

    def outlive(self, payment):
        """Mine a block at the payment's validBefore."""
        self.chain.rpc("evm_mine", int(payment["payload"]["authorization"]["validBefore"]))

    def _work(self, route, body):
        if route == "supported":
            reply = self._facilitator.get_supported()
        else:
            payload = PaymentPayload.model_validate(body["paymentPayload"])
            terms = PaymentRequirements.model_validate(body["paymentRequirements"])
            reply = getattr(self._facilitator, route)(payload, terms)
        return 200, reply.model_dump(exclude_none=True)


class Buyer:
    """A wallet that pays through the official client."""

    def __init__(self, market):
        self._market = market
        self.account = Account.create()
        self.address = self.account.address
        self.funds = 0

    @property
    def spent(self):
        return self.funds - self._market.balance(self.address)

    def client(self, kind=x402Client):
        client = kind()
        register_exact_evm_client(client, EthAccountSigner(self.account))
        return client

    def pay(self, challenge, **terms):
        """A payment for a challenge's JSON, with `terms` changed in what it accepts."""
        required = PaymentRequired.model_validate({**challenge, "accepts": [challenge["accepts"][0] | terms]})
        return self.client(x402ClientSync).create_payment_payload(required).model_dump(exclude_none=True)


def header(payment):
    return {"PAYMENT-SIGNATURE": base64.b64encode(json.dumps(payment).encode()).decode()}


def decoded(value):
    return json.loads(base64.b64decode(value))


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        market, route = self.server.market, self.path.rpartition("/")[2]
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        market.calls.append(Call(route, body, {name.lower(): value for name, value in self.headers.items()}))
        answer = market.faults.get(route, lambda work: work())(lambda: market._work(route, body))
        if answer is not None:
            raw = json.dumps(answer[1]).encode()
            with suppress(OSError):  # the service may have been killed
                self.send_response(answer[0])
                self.send_header("Content-Length", str(len(raw)))
                self.end_headers()
                self.wfile.write(raw)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
