"""The one GET behind crawls, live fetches and checks: capped in size, time and redirects."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Self

import aiohttp
from yarl import URL

from crawler.pages.fetched import Fetched, FetchFailed, Gone
from crawler.pages.settings import CrawlSettings
from crawler.web.addresses import normal, origin, resolve

_LONGEST_HOLD = 86400
_KEPT_HEADERS = ("Content-Type", "ETag", "Last-Modified", "Date")


@dataclass(frozen=True)
class Ask:
    """`allows` is asked about every redirect. The address itself is the caller's to vouch for."""

    url: str
    allows: Callable[[str], bool]
    headers: Mapping[str, str] | None = None
    max_bytes: int | None = None


class Downloader:
    """Verifies TLS, keeps connections alive, and uses no cookies and no proxy."""

    def __init__(self, settings: CrawlSettings) -> None:
        self._settings = settings
        self._session: aiohttp.ClientSession | None = None

    async def get(self, ask: Ask, before: Callable[[str], Awaitable[None]] | None = None) -> Fetched:
        """The answer, whatever its status. `before` runs ahead of each hop, and may wait or refuse."""
        first = url = normal(ask.url)
        if first is None or url is None:
            raise FetchFailed("it is not a plain HTTP or HTTPS address")
        permanent, time_left = True, self._settings.timeout
        for _ in range(self._settings.max_redirects + 1):
            if before:
                await before(url)
            started_at, began = time.time(), time.monotonic()
            status, headers, body = await self._hop(ask, url, _headers_for(url, first, ask), time_left)
            time_left -= time.monotonic() - began
            if status not in (301, 302, 303, 307, 308):
                return _fetched(url, status, headers, body, started_at, permanent and url != first)
            target = resolve(url, headers["Location"]) if "Location" in headers else None
            if target is None:
                raise FetchFailed("it redirects to something that is not a web address")
            if not ask.allows(target):
                raise FetchFailed(f"it redirects to {target}, which its source does not allow", Gone.MAYBE)
            url, permanent = target, permanent and status in (301, 308)
        raise FetchFailed(
            f"it redirects more than {self._settings.max_redirects} times (crawl.max_redirects)"
        )

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _hop(
        self, ask: Ask, url: str, headers: Mapping[str, str], seconds: float
    ) -> tuple[int, Mapping[str, str], bytes]:
        try:
            async with (
                asyncio.timeout(seconds),
                self._opened().get(URL(url, encoded=True), headers=headers, allow_redirects=False) as answer,
            ):
                limit = ask.max_bytes or self._settings.max_bytes
                body = await _read(answer, limit) if answer.status == 200 else b""
                return answer.status, answer.headers, body
        except TimeoutError as error:
            limit_text = f"{self._settings.timeout:g} s (crawl.timeout)"
            raise FetchFailed(f"it gave no whole answer within {limit_text}") from error
        except aiohttp.ClientSSLError as error:
            cause = getattr(error.__cause__, "verify_message", "the handshake failed")
            raise FetchFailed(f"its TLS certificate could not be verified: {cause}") from error
        except aiohttp.ClientConnectorDNSError as error:
            raise FetchFailed(f"the name {error.host} could not be resolved") from error
        except aiohttp.ClientConnectorError as error:
            cause = os.strerror(error.errno).lower() if error.errno else "no address answered"
            raise FetchFailed(f"{origin(url)} could not be reached: {cause}") from error
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise FetchFailed(f"its answer was cut short or garbled ({type(error).__name__})") from error

    def _opened(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                # Callers cap requests per host. The long keep-alive saves a quiet service its handshakes.
                connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=120),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
                headers={
                    "User-Agent": self._settings.user_agent,
                    # Some hosts choose the format by Accept, so it never varies.
                    "Accept": "text/html, */*;q=0.8",
                    "Accept-Encoding": "gzip, deflate",
                },
            )
        return self._session


def _headers_for(url: str, first: str, ask: Ask) -> dict[str, str]:
    """A validator belongs to one address, and a token to one origin."""
    return {
        name: value
        for name, value in (ask.headers or {}).items()
        if url == first or (origin(url) == origin(first) and not name.startswith("If-"))
    }


async def _read(answer: aiohttp.ClientResponse, limit: int) -> bytes:
    body = bytearray()
    async for piece in answer.content.iter_chunked(65536):  # counted after decompression
        body += piece
        if len(body) > limit:
            raise FetchFailed(f"it is larger than {limit:,} bytes (crawl.max_bytes)")
    return bytes(body)


def _fetched(
    url: str, status: int, headers: Mapping[str, str], body: bytes, started_at: float, moved: bool
) -> Fetched:
    content_type, etag, modified, date = (_plain(headers.get(name, "")) for name in _KEPT_HEADERS)
    # A date of this very second would also match an edit made later in the same second.
    settled = modified if modified != date else ""
    wait = _wait_asked(headers, started_at) if status >= 400 else 0
    return Fetched(url, status, started_at, body, content_type, etag or None, settled or None, moved, wait)


def _plain(value: str) -> str:
    return value if value.isascii() and value.isprintable() and len(value) < 500 else ""


def _wait_asked(headers: Mapping[str, str], now: float) -> float:
    asked = _plain(headers.get("Retry-After", "")).strip()
    reset = _plain(headers.get("X-RateLimit-Reset", ""))
    seconds = 0.0
    if asked.isdigit():
        seconds = float(asked)
    elif (date := parsedate_tz(asked)) and 1970 <= date[0] <= 9999:
        seconds = mktime_tz(date) - now
    elif headers.get("X-RateLimit-Remaining") == "0" and reset.isdigit():  # GitHub's way
        seconds = float(reset) - now
    return min(max(seconds, 0), _LONGEST_HOLD)
