"""The ways in which public nodes misreply, and a proxy that applies them.

A fault is a function of the request and of `honest`, which gives the node's true reply. It returns
(status, headers, body), or None to drop the connection.
"""

import json
import time
from contextlib import contextmanager

from api.demo.nodes import serve_rpc
from crawler.chain.header import header_hash


def respond(payload, status=200, headers=None):
    return status, headers or {}, json.dumps(payload).encode()


def calls_of(request):
    return request if isinstance(request, list) else [request]


def error(id, code, message, **extra):
    return {"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message, **extra}}


def truthful(request, honest):
    return respond(honest(request))


def whole(code, message, status=200, headers=None, **extra):
    """One error object, whatever was asked."""
    return lambda request, honest: respond(error(None, code, message, **extra), status, headers)


def raw(status, body):
    return lambda request, honest: (status, {}, body)


def each(change, method=None, status=200):
    """`change(call, reply)` gives the reply to each call of `method`."""

    def fault(request, honest):
        replies = [
            change(call, honest(call)) if method in (None, call["method"]) else honest(call)
            for call in calls_of(request)
        ]
        return respond(replies if isinstance(request, list) else replies[0], status)

    return fault


def each_error(code, message, method=None, status=200):
    return each(lambda call, reply: error(call["id"], code, message), method, status)


def each_result(change, method):
    """`change(result)` replaces each result that the node has."""
    return each(
        lambda _, reply: {**reply, "result": change(reply["result"])} if reply.get("result") else reply,
        method,
    )


def batches(change):
    """`change(replies)` rearranges the replies to a batch."""
    return lambda request, honest: respond(
        change(honest(request)) if isinstance(request, list) else honest(request)
    )


def batch_limit(size, refusal):
    return lambda request, honest: (refusal if len(calls_of(request)) > size else truthful)(request, honest)


def behind(blocks):
    """A node whose head is that many blocks back."""

    def fault(request, honest):
        latest = {"jsonrpc": "2.0", "id": 0, "method": "eth_getBlockByNumber", "params": ["latest", False]}
        head = max(0, int(honest(latest)["result"]["number"], 16) - blocks)

        def change(call, reply):
            if call["params"][0] == "latest":
                return honest({**call, "params": [hex(head), False]})
            return (
                {**reply, "result": None}
                if int((reply["result"] or {}).get("number", "0"), 16) > head
                else reply
            )

        return each(change, "eth_getBlockByNumber")(request, honest)

    return fault


def rate_limit(calls_a_second):
    """A token bucket that holds one second's calls."""
    tokens, filled_at = calls_a_second, time.time()

    def fault(request, honest):
        nonlocal tokens, filled_at
        tokens = min(calls_a_second, tokens + (time.time() - filled_at) * calls_a_second)
        filled_at = time.time()
        if tokens < len(calls_of(request)):
            return whole(-32016, "over rate limit", 429)(request, honest)
        tokens -= len(calls_of(request))
        return truthful(request, honest)

    return fault


def _raised_fee(block):
    return {**block, "baseFeePerGas": hex(int(block["baseFeePerGas"], 16) + 1)}


def _invented_block(block):
    return {**_raised_fee(block), "hash": header_hash(_raised_fee(block))}


# None of these gives a wrong value, so when they pass, every block can be confirmed.
PASSING = {
    "header not found": each_error(-32000, "header not found", "eth_call"),
    "null block": each_result(lambda block: None, "eth_getBlockByNumber"),
    "head goes backwards": behind(3),
    "429 with an error": whole(-32016, "over rate limit", 429),
    "throttled under HTTP 200": each_error(-32007, "25/second request limit reached"),
    "request limit under HTTP 200": whole(-32011, "request limit reached"),
    "429 with no Retry-After": raw(429, b"Too Many Requests"),
    "bare string": raw(500, b'"upstream failed"'),
    "empty body": raw(200, b""),
    "HTML": raw(200, b"<html><body>Welcome</body></html>"),
    "endless nesting": raw(200, b"[" * 200_000),
    "dropped connection": lambda request, honest: None,
    "reordered batch": batches(lambda replies: replies[::-1]),
    "short batch": batches(lambda replies: replies[1:]),
    "repeated id": batches(lambda replies: [{**replies[0], "id": replies[-1]["id"]}, *replies[1:]]),
    "foreign ids": each(lambda call, reply: {**reply, "id": call["id"] + 10**6}),
    "one error for a batch": batch_limit(
        2, whole(-32000, "batch limit 2 exceeded. Requested batch of size: 9")
    ),
    "batch refused under HTTP 500": batch_limit(
        3, each_error(31, "Batch of more than 3 requests are not allowed on free plan", status=500)
    ),
    "batch refused under HTTP 200": batch_limit(10, whole(-32014, "maximum 10 calls in 1 batch")),
    "empty result": each_result(lambda supply: "0x", "eth_call"),
    "missing trie node": each_error(
        -32000, "missing trie node 1f (path ) state 0x1f is not available", "eth_call"
    ),
    "not canonical": each_error(-32603, "hash 1f is not currently canonical", "eth_call"),
}
LIES = {
    "wrong supply": each_result(lambda supply: f"0x{int(supply, 16) + 1:064x}", "eth_call"),
    "forged base fee": each_result(_raised_fee, "eth_getBlockByNumber"),
    "invented block": each_result(_invented_block, "eth_getBlockByNumber"),
}


class Faulty:
    """Stands before a node. Set `fault` at any time; `requests` has (time, request) for each one."""

    def __init__(self, honest, fault=truthful):
        self.honest, self.fault, self.requests = honest, fault, []

    def __call__(self, request):
        self.requests.append((time.time(), request))
        return self.fault(request, self.honest)

    def calls(self, method=None):
        sent = [call for _, request in self.requests for call in calls_of(request)]
        return [call for call in sent if method in (None, call["method"])]


def at_random(rng, faults, share):
    faults = list(faults)
    return lambda request, honest: (rng.choice(faults) if rng.random() < share else truthful)(request, honest)


@contextmanager
def proxy(honest, fault=truthful):
    """A Faulty on a loopback port, with `url`."""
    faulty = Faulty(honest, fault)
    with serve_rpc(faulty) as faulty.url:
        yield faulty
