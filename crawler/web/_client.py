"""The one HTTP client. Each exchange is bounded in time and size, has no cookies, and follows no redirect."""

import asyncio
import os
import socket
import ssl
from collections.abc import Mapping
from typing import Literal, NamedTuple, Self

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from crawler.web import _network, addresses

USER_AGENT = "secondsource"
MAX_HEADER_BYTES = 128 * 1024  # payment challenges and security policies pass the usual 8 KiB

Kind = Literal["timeout", "too_large", "certificate", "proxy", "unreachable", "not_public", "garbled"]


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]  # names in any case
    body: bytes


class NoReply(Exception):
    """`str()` can follow the other end's name and a colon. It never holds the URL, which may hold a key."""

    def __init__(self, kind: Kind, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


class Client:
    def __init__(
        self,
        headers: Mapping[str, str] | None = None,
        *,
        keep_alive: bool = True,
        resolver: AbstractResolver | None = None,
        tls: ssl.SSLContext | bool = True,
    ) -> None:
        self._headers = {"User-Agent": USER_AGENT, **(headers or {})}
        self._keep_alive = keep_alive
        self._resolver = resolver
        self._tls = tls
        self._session: aiohttp.ClientSession | None = None

    async def send(
        self,
        method: str,
        url: str | URL,
        *,
        seconds: float,
        max_bytes: int,
        headers: Mapping[str, str] | None = None,
        json: bytes | None = None,
        wanted: int | None = None,
        public_only: bool = False,
    ) -> Reply:
        """With `wanted`, only that status has its body read. `public_only` is for a stranger's URL."""
        sent = {**({} if json is None else {"Content-Type": "application/json"}), **(headers or {})}
        try:
            async with asyncio.timeout(seconds):
                target, name = URL(url), None
                proxy = _network.proxy_for(target.raw_host or "", target.port or 0)
                if public_only:
                    # The address that was checked is the one connected to, by us or by the proxy.
                    name, sent["Host"] = target.raw_host, target.host_port_subcomponent or ""
                    target = target.with_host(await self._public_address(name or ""))
                async with self._opened().request(
                    method,
                    target,
                    headers=sent,
                    data=json,
                    allow_redirects=False,
                    proxy=proxy,
                    ssl=_network.tls() if self._tls is True else self._tls,
                    server_hostname=name if target.scheme == "https" else None,
                ) as answer:
                    if proxy and answer.status == 407:
                        raise _refused_by_proxy(answer.status)
                    body = await _read(answer, max_bytes) if wanted in (None, answer.status) else b""
                    return Reply(answer.status, answer.headers, body)
        except TimeoutError:
            raise NoReply("timeout", f"it gave no whole answer within {seconds:g} s") from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _explained(error) from None

    async def close(self) -> None:
        if session := self._session:
            self._session = None
            await session.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _public_address(self, host: str) -> str:
        resolver = self._resolver or aiohttp.ThreadedResolver()
        try:
            found = [result["host"] for result in await resolver.resolve(host, family=socket.AF_UNSPEC)]
        except OSError:
            raise NoReply("unreachable", "its name could not be resolved") from None
        if not found or not all(map(addresses.is_public_address, found)):
            raise NoReply("not_public", "its address is not public")
        return min(found, key=lambda address: ":" in address)  # not every network routes IPv6

    def _opened(self) -> aiohttp.ClientSession:
        if self._session is None:
            # Callers cap their own requests. The long keep-alive saves a quiet service its handshakes.
            connector = aiohttp.TCPConnector(
                limit=0,
                resolver=self._resolver,
                force_close=not self._keep_alive,
                keepalive_timeout=120 if self._keep_alive else None,
            )
            self._session = aiohttp.ClientSession(
                connector=connector,
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                headers=self._headers,
                max_field_size=MAX_HEADER_BYTES,
                max_line_size=MAX_HEADER_BYTES,
            )
        return self._session


async def _read(answer: aiohttp.ClientResponse, limit: int) -> bytes:
    body = bytearray()
    async for piece in answer.content.iter_chunked(65536):  # counted after decompression
        body += piece
        if len(body) > limit:
            raise NoReply("too_large", f"its answer is larger than {limit:,} bytes")
    return bytes(body)


def _explained(error: Exception) -> NoReply:
    """In our own words, because aiohttp's repeat the URL."""
    match error:
        case aiohttp.ClientHttpProxyError():
            return _refused_by_proxy(error.status)
        case aiohttp.ClientConnectorCertificateError():
            cause = getattr(error.certificate_error, "verify_message", "it is not valid").rstrip(".")
            hint = " (a private authority goes in network.ca_file)" * ("issuer" in cause or "self" in cause)
            return NoReply("certificate", f"its TLS certificate could not be verified: {cause}{hint}")
        case aiohttp.ClientSSLError():
            return NoReply("unreachable", "its TLS handshake failed")
        case aiohttp.ClientConnectorDNSError() if _network.is_proxy(error.host):
            return NoReply("proxy", "the proxy's name could not be resolved (network.proxy)")
        case aiohttp.ClientConnectorDNSError():
            return NoReply("unreachable", "its name could not be resolved")
        case aiohttp.ClientConnectorError():
            cause = os.strerror(error.errno).lower() if error.errno else "no address answered"
            if isinstance(error, aiohttp.ClientProxyConnectionError):
                return NoReply("proxy", f"the proxy could not be reached: {cause} (network.proxy)")
            return NoReply("unreachable", f"it could not be reached: {cause}")
    return NoReply("garbled", f"its answer was cut short or garbled ({type(error).__name__})")


def _refused_by_proxy(status: int) -> NoReply:
    what = "wants a name and password that it knows" if status == 407 else "would not connect to it"
    return NoReply("proxy", f"the proxy {what}: HTTP {status} (network.proxy)")
