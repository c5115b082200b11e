"""The one GET behind crawls, live fetches and checks: capped in size, time and redirects."""

import re
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Self

from w3lib.html import get_meta_refresh
from yarl import URL

from crawler.pages.fetched import Fetched, FetchFailed, Gone, Moved
from crawler.pages.settings import CrawlSettings
from crawler.web._client import Client, NoReply, Reply
from crawler.web._resting import wait_asked
from crawler.web.addresses import normal, origin, resolve

_KEPT_HEADERS = ("Content-Type", "ETag", "Last-Modified", "Date")
_MAY_REFRESH = re.compile(rb"""=\s*+["']?refresh""", re.IGNORECASE)
_LONGEST_REFRESH = 10  # seconds


@dataclass(frozen=True)
class Ask:
    """`allows` is asked about every redirect. The address itself is the caller's to vouch for."""

    url: str
    allows: Callable[[str], bool]
    headers: Mapping[str, str] | None = field(default=None, repr=False)
    max_bytes: int | None = None
    spare: "Ask | None" = None  # another way to the same bytes
    vouches: Callable[[str], bool] | None = None  # where it says no, the address must prove to be public


class Downloader:
    def __init__(self, settings: CrawlSettings) -> None:
        self._settings = settings
        self._client = Client(
            {
                "User-Agent": settings.user_agent,
                # Some hosts choose the format by Accept, so it never varies.
                "Accept": "text/html, */*;q=0.8",
                "Accept-Encoding": "gzip, deflate",
            }
        )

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
            if status == 200 and (refresh := meta_refresh(url, headers.get("Content-Type", ""), body)):
                status, headers = refresh
            if status not in (301, 302, 303, 307, 308):
                return _fetched(url, status, headers, body, started_at, permanent and url != first)
            target = resolve(url, headers["Location"]) if "Location" in headers else None
            if target is None:
                raise FetchFailed("it redirects to something that is not a web address")
            permanent = permanent and status in (301, 308)
            if not ask.allows(target):
                if permanent:
                    raise Moved(target)
                raise FetchFailed(f"it redirects to {target}, which its source does not allow", Gone.MAYBE)
            url = target
        raise FetchFailed(
            f"it redirects more than {self._settings.max_redirects} times (crawl.max_redirects)"
        )

    async def close(self) -> None:
        await self._client.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _hop(self, ask: Ask, url: str, headers: Mapping[str, str], seconds: float) -> Reply:
        limit = ask.max_bytes or self._settings.max_bytes
        try:
            return await self._client.send(
                "GET",
                URL(url, encoded=True),
                headers=headers,
                seconds=seconds,
                max_bytes=limit,
                wanted=200,
                public_only=ask.vouches is not None and not ask.vouches(url),
            )
        except NoReply as failure:
            reasons = {
                "timeout": f"it gave no whole answer within {self._settings.timeout:g} s (crawl.timeout)",
                "too_large": f"it is larger than {limit:,} bytes (crawl.max_bytes)",
            }
            raise FetchFailed(reasons.get(failure.kind, str(failure))) from failure


def meta_refresh(url: str, content_type: str, body: bytes) -> tuple[int, Mapping[str, str]] | None:
    """A page that sends the browser on is a redirect: a permanent one, if it does not wait."""
    if "html" not in content_type.lower() or not _MAY_REFRESH.search(body):
        return None
    try:
        wait, target = get_meta_refresh(body, url)
    except ValueError:
        return None
    if wait is None or target is None or wait > _LONGEST_REFRESH or normal(target) == url:
        return None
    return 302 if wait else 301, {"Location": target}


def _headers_for(url: str, first: str, ask: Ask) -> dict[str, str]:
    """A validator belongs to one address, and a token to one origin."""
    return {
        name: value
        for name, value in (ask.headers or {}).items()
        if url == first or (origin(url) == origin(first) and not name.startswith("If-"))
    }


def _fetched(
    url: str, status: int, headers: Mapping[str, str], body: bytes, started_at: float, moved: bool
) -> Fetched:
    content_type, etag, modified, date = (_plain(headers.get(name, "")) for name in _KEPT_HEADERS)
    # A date of this very second would also match an edit made later in the same second.
    settled = modified if modified != date else ""
    wait = wait_asked(headers, started_at) if status >= 400 else 0
    return Fetched(url, status, started_at, body, content_type, etag or None, settled or None, moved, wait)


def _plain(value: str) -> str:
    return value if value.isascii() and value.isprintable() and len(value) < 500 else ""
