"""Limits on request size, on each client's rate and on briefs in flight, as plain ASGI middleware."""

import ipaddress
import json
import math
import time
from collections import OrderedDict

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from api.config.settings import LimitSettings
from api.files import replaying
from api.http.access import is_local
from api.http.responses import error_response
from crawler.nesting import more_parts_than
from store.errors import SecondsourceError

DEFAULT_RATE = 600
MAX_BODY_PARTS = 20_000  # the largest input that a tool takes has about 2,200

_MAX_CLIENTS = 50_000
_MAKES_BRIEFS = {("GET", "/brief"), ("POST", "/mcp")}


class Allowances:
    """A token bucket for each client, which holds one minute's requests."""

    def __init__(self, per_minute: int, max_clients: int = _MAX_CLIENTS) -> None:
        self.per_minute = per_minute
        self._max_clients = max_clients
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def take(self, client: str, now: float) -> float:
        """0 if the client may go ahead, else the seconds until it may."""
        left, then = self._buckets.pop(client, (self.per_minute, now))
        left = min(left + (now - then) * self.per_minute / 60, self.per_minute)
        self._buckets[client] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > self._max_clients:
            self._buckets.popitem(last=False)
        return max(1 - left, 0) * 60 / self.per_minute


class Limits:
    def __init__(self, app: ASGIApp, settings: LimitSettings) -> None:
        self._app = app
        self._settings = settings
        rate = DEFAULT_RATE if settings.requests_per_minute is None else settings.requests_per_minute
        self._allowances = Allowances(rate) if rate else None
        self._in_flight = 0
        self._local_headers: object = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        makes_brief = (scope["method"], scope["path"]) in _MAKES_BRIEFS
        try:
            self._check_rate(scope)
            if scope["method"] not in ("GET", "HEAD"):
                receive = await self._read_body(scope, receive)
            if makes_brief:
                self._check_load()
        except SecondsourceError as error:
            return await error_response(error, scope["path"])(scope, receive, send)
        self._in_flight += makes_brief
        try:
            return await self._app(scope, receive, send)
        finally:
            self._in_flight -= makes_brief

    def _check_rate(self, scope: Scope) -> None:
        if self._allowances is None or scope["path"] == "/health":
            return
        if self._settings.requests_per_minute is None and self._is_local(scope):
            return
        if wait := math.ceil(self._allowances.take(_client(scope), time.monotonic())):
            message = f"Over the limit of {self._allowances.per_minute} requests a minute; wait {wait} s."
            raise SecondsourceError("rate_limited", message, status=429, headers={"Retry-After": str(wait)})

    def _is_local(self, scope: Scope) -> bool:
        """The verdict turns on the headers alone, and a busy client repeats them."""
        if scope["headers"] != self._local_headers:
            if not is_local(Request(scope)):
                return False
            self._local_headers = list(scope["headers"])
        return True

    def _check_load(self) -> None:
        if self._in_flight >= self._settings.briefs_in_flight:
            message = f"{self._in_flight} briefs are being made, which is the limit; try again shortly."
            raise SecondsourceError("overloaded", message, status=503, headers={"Retry-After": "1"})

    async def _read_body(self, scope: Scope, receive: Receive) -> Receive:
        """Read the whole body first, so that no route can act on the start of one that is too large."""
        limit = self._settings.request_bytes
        too_large = SecondsourceError(
            "request_too_large",
            f"The request body is larger than {limit} bytes (limits.request_bytes).",
            status=413,
        )
        declared = dict(scope["headers"]).get(b"content-length", b"")
        if declared.isdigit() and float(declared) > limit:
            raise too_large
        body, more = bytearray(), True
        while more:
            message = await receive()
            if message["type"] == "http.disconnect":
                raise SecondsourceError("request_incomplete", "The connection closed before the body ended.")
            body += message.get("body", b"")
            more = message.get("more_body", False)
            if len(body) > limit:
                raise too_large
        _check_parts(whole := bytes(body))
        return replaying(whole, receive)


def _check_parts(body: bytes) -> None:
    """Parsing blocks every other request, so its cost is bounded here, for any route and content type."""
    if len(body) <= MAX_BODY_PARTS:
        return
    if more_parts_than(body.decode(json.detect_encoding(body), "replace"), MAX_BODY_PARTS):
        message = f"The request body has more than {MAX_BODY_PARTS:,} JSON strings, commas and brackets."
        raise SecondsourceError("request_too_large", message, status=413)


def _client(scope: Scope) -> str:
    host: str = (scope.get("client") or ("",))[0]
    if ":" not in host:
        return host
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    # One IPv6 subscriber holds a whole /64.
    return str(address.ipv4_mapped or address.packed[:8].hex())
