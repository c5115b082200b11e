"""One JSON exchange with a facilitator, bounded in time and size."""

import json
from typing import Any

from api.files import parse_json
from crawler.web._client import Client, NoReply
from store.errors import SecondsourceError

MAX_REPLY_BYTES = 4 * 2**20


class NoAnswer(Exception):
    """Its text is safe to show: it holds neither the URL, which may carry a key, nor the reply."""


class Wire:
    def __init__(self) -> None:
        # A settlement sent on a kept connection that the other end has just closed would be lost.
        self.client = Client(keep_alive=False)

    async def exchange(
        self, url: str, body: object, seconds: float, headers: dict[str, str] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """POST `body`, or GET if it is None. A reply that is not a JSON object reads as an empty one."""
        method, sent = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        try:
            status, _, raw = await self.client.send(
                method, url, json=sent, headers=headers, seconds=seconds, max_bytes=MAX_REPLY_BYTES
            )
        except NoReply as failure:
            raise NoAnswer(str(failure)) from None
        try:
            reply = parse_json(raw.decode(errors="replace"), "The reply")
        except SecondsourceError:
            reply = None
        return status, reply if isinstance(reply, dict) else {}

    async def close(self) -> None:
        await self.client.close()
