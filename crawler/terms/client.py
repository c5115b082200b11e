"""The collector's requests. They carry no payment, cookie or proxy, and follow no redirect."""

import asyncio
import errno
import os
import socket
import ssl
from typing import NamedTuple, Self

import aiohttp
from aiohttp.abc import AbstractResolver
from yarl import URL

from crawler.pages.settings import CrawlSettings
from crawler.web import addresses

_MAX_HEADER_BYTES = 128 * 1024  # real challenges pass the usual 8 KiB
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
        # Two pools, or a listing could reuse a private connection that was opened for the operator.
        self._sessions = {
            listed: aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    resolver=resolver, ssl=tls, socket_factory=_public_socket if listed else None
                ),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                headers={"User-Agent": CrawlSettings().user_agent, "Accept": "application/json"},
                max_field_size=_MAX_HEADER_BYTES,
            )
            for listed in (False, True)
        }

    async def send(self, call: Call) -> Reply | NoReply:
        try:
            async with asyncio.timeout(self._seconds):
                return await self._exchange(call)
        except TimeoutError:
            return NoReply(f"it gave no whole answer within {self._seconds:g} s (terms.timeout)")
        except aiohttp.ClientSSLError:
            return NoReply("its TLS certificate could not be verified")
        except aiohttp.ClientConnectorDNSError:
            return NoReply("its name could not be resolved")
        except aiohttp.ClientConnectorError as error:
            if call.listed and error.errno == errno.EACCES:
                return NoReply("its address is not public")
            return NoReply(f"it could not be reached ({os.strerror(error.errno or errno.EHOSTUNREACH)})")
        except (aiohttp.ClientError, OSError, ValueError) as error:
            # The error's own text may repeat the URL, and so a key.
            return NoReply(f"its answer was cut short or garbled ({type(error).__name__})")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _exchange(self, call: Call) -> Reply | NoReply:
        limit = _MAX_CHALLENGE_BYTES if call.wanted == 402 else _MAX_PAGE_BYTES
        url = URL(call.url, encoded=True)
        content: dict[str, str] | None = {} if call.method == "POST" else None
        session = self._sessions[call.listed]
        async with session.request(call.method, url, json=content, allow_redirects=False) as answer:
            body = bytearray()
            while answer.status == call.wanted and (piece := await answer.content.read(65536)):
                body += piece  # counted after decompression
                if len(body) > limit:
                    return NoReply(f"its answer is larger than {limit >> 20} MiB")
            headers = {name.lower(): value for name, value in answer.headers.items()}
            return Reply(answer.status, headers, bytes(body))


def _public_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """Runs for each address about to be connected to, so no second DNS answer can slip past it."""
    family, kind, protocol, _, (host, *_) = address
    if not addresses.is_public_address(str(host)):
        raise OSError(errno.EACCES, "not a public address")
    return socket.socket(family, kind, protocol)
