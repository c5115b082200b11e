"""The collector's requests. They carry no payment, and follow no redirect."""

import ssl
from typing import NamedTuple, Self

from aiohttp.abc import AbstractResolver
from yarl import URL

from crawler.pages.settings import CrawlSettings
from crawler.web import _client

_MAX_CHALLENGE_BYTES = 2**20
_MAX_PAGE_BYTES = 32 * 2**20


class Call(NamedTuple):
    url: str
    method: str = "GET"
    listed: bool = False  # a stranger chose this URL, not the operator
    wanted: int = 402  # the status whose body is read


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class NoReply(NamedTuple):
    reason: str


class Client:
    def __init__(
        self, seconds: float, *, resolver: AbstractResolver | None = None, tls: ssl.SSLContext | bool = True
    ) -> None:
        self._seconds = seconds
        headers = {"User-Agent": CrawlSettings().user_agent, "Accept": "application/json"}
        self._client = _client.Client(headers, resolver=resolver, tls=tls)

    async def send(self, call: Call) -> Reply | NoReply:
        try:
            status, headers, body = await self._client.send(
                call.method,
                URL(call.url, encoded=True),
                json=b"{}" if call.method == "POST" else None,
                seconds=self._seconds,
                max_bytes=_MAX_CHALLENGE_BYTES if call.wanted == 402 else _MAX_PAGE_BYTES,
                wanted=call.wanted,
                public_only=call.listed,
            )
        except _client.NoReply as failure:
            return NoReply(f"{failure}{' (terms.timeout)' * (failure.kind == 'timeout')}")
        return Reply(status, {name.lower(): value for name, value in headers.items()}, body)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._client.close()
