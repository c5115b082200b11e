"""What a buyer and an operator do in these tests."""

import socket
import threading
from urllib.parse import urlencode, urlsplit

from tests.rig.facilitator import header

PASSES = "What is the current base fee on Base?"
ALSO_PASSES = "What is the current gas limit on Base?"
FAILS = ETHEREUM = "What is the current base fee on Ethereum?"  # the `chains` fixture has only Base
UNANSWERED = "Which header carries the marmalade voucher in x402?"
REFUSED = "Should I buy ETH?"


def sign(shop, buyer, **terms):
    return buyer.pay(shop.get("/brief").json(), **terms)


def ask(shop, payment, question=PASSES):
    return shop.get("/brief", params={"q": question}, headers=header(payment))


def outcome(response):
    body = response.json()
    return response.status_code, body.get("error"), body["charged"]


def ledger(shop):
    return shop.get("/sales", headers={"Authorization": "Bearer sesame"}).json()


def statuses(shop):
    return [sale["status"] for sale in ledger(shop)]


def send(url, payment, question=PASSES):
    """Send a paid request and give its socket, without reading the reply."""
    connection = socket.create_connection(("127.0.0.1", urlsplit(url).port))
    signature = header(payment)["PAYMENT-SIGNATURE"]
    head = f"GET /brief?{urlencode({'q': question})} HTTP/1.1\r\nHost: x\r\nPAYMENT-SIGNATURE: {signature}"
    connection.sendall(f"{head}\r\n\r\n".encode())
    return connection


class Pause:
    """A facilitator fault that waits to be let go, before or after its work."""

    def __init__(self, *, after_work):
        self._after_work = after_work
        self._reached, self._released = threading.Event(), threading.Event()
        self._dropped = False

    def __call__(self, work):
        reply = work() if self._after_work else None
        self._reached.set()
        self._released.wait(120)
        return None if self._dropped else reply or work()

    def wait(self):
        assert self._reached.wait(120)

    def release(self, *, drop=False):
        self._dropped = drop
        self._released.set()


def lose_reply(work):
    work()


def lose_request(work):
    return None
