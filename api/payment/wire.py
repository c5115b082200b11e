"""One JSON exchange with a facilitator or a node, bounded in time and size."""

from typing import Any

import aiohttp

from api.files import parse_json
from store.errors import SecondsourceError

MAX_REPLY_BYTES = 4 * 2**20


class NoAnswer(Exception):
    """Its text is safe to show: it holds neither the URL, which may carry a key, nor the reply."""


class Wire:
    def __init__(self) -> None:
        self._session: aiohttp.ClientSession | None = None

    async def exchange(
        self, url: str, body: object, seconds: float, headers: dict[str, str] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """POST `body`, or GET if it is None. A reply that is not a JSON object reads as an empty one."""
        if self._session is None:
            # A settlement sent on a kept connection that the other end has just closed would be lost.
            self._session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(force_close=True, limit=0))
        raw = bytearray()
        try:
            async with self._session.request(
                "GET" if body is None else "POST",
                url,
                json=body,
                headers=headers,
                timeout=aiohttp.ClientTimeout(total=seconds),
                allow_redirects=False,
            ) as response:
                async for chunk in response.content.iter_chunked(2**16):
                    raw += chunk
                    if len(raw) > MAX_REPLY_BYTES:
                        raise NoAnswer(f"a reply over {MAX_REPLY_BYTES >> 20} MiB")
        except TimeoutError:
            raise NoAnswer(f"no reply within {seconds:g} s") from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise NoAnswer(f"no reply: {type(error).__name__}") from None
        try:
            reply = parse_json(raw.decode(errors="replace"), "The reply")
        except SecondsourceError:
            reply = None
        return response.status, reply if isinstance(reply, dict) else {}

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()
            self._session = None
