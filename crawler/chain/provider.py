"""web3's provider layer over our own keep-alive session. Importing this takes seconds: see `node.load`.

AsyncHTTPProvider is not used, because it logs the URL, drops the bodies of HTTP errors, retries
against Retry-After, and pairs the replies to a batch by position.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import aiohttp
from pydantic import SecretStr
from web3.providers.async_base import AsyncJSONBaseProvider
from web3.types import RPCEndpoint

from crawler.chain.faults import Fault, retry_after, sort_response
from crawler.nesting import deeper_than

_MAX_RESPONSE_BYTES = 32 * 2**20
_MAX_NESTING = 32
_HEADERS = {"Content-Type": "application/json", "User-Agent": "secondsource"}


class NodeProvider(AsyncJSONBaseProvider):
    def __init__(self, url: SecretStr, timeout: float) -> None:
        super().__init__()
        self._url = url
        self._session = aiohttp.ClientSession(
            headers=_HEADERS, timeout=aiohttp.ClientTimeout(timeout), cookie_jar=aiohttp.DummyCookieJar()
        )

    async def exchange(self, calls: Sequence[tuple[str, list[Any]]]) -> list[Any]:
        """One request. For each call, its result or a Fault: aiohttp's exceptions hold the URL."""
        requests = [self.form_request(RPCEndpoint(method), params) for method, params in calls]
        # A lone call is not wrapped, so that a node which takes no batches can still be read.
        lone = len(requests) == 1
        body = self.encode_rpc_dict(requests[0]) if lone else self.encode_batch_request_dicts(requests)
        try:
            status, wait, raw = await self._post(body)
        except TimeoutError:
            return [Fault("timeout")] * len(calls)
        except aiohttp.ClientConnectorError:
            return [Fault("unreachable")] * len(calls)
        except (aiohttp.ClientError, OSError, ValueError):
            return [Fault("garbled")] * len(calls)
        ids = [int(request["id"] or 0) for request in requests]
        return sort_response(ids, status, wait, self._decode(raw))

    async def disconnect(self) -> None:
        await self._session.close()

    def _decode(self, raw: bytes) -> Any:
        """The JSON, or else the start of the text, which may still say what is wrong."""
        with suppress(ValueError):
            if not deeper_than(raw.decode(), _MAX_NESTING):
                return self.decode_rpc_response(raw)
        return raw[:300].decode(errors="replace")

    async def _post(self, body: bytes) -> tuple[int, float, bytes]:
        # A redirect could lead to the other node, which would then confirm itself.
        async with self._session.post(
            self._url.get_secret_value(), data=body, allow_redirects=False
        ) as reply:
            raw = bytearray()
            async for chunk in reply.content.iter_any():
                raw += chunk
                if len(raw) > _MAX_RESPONSE_BYTES:
                    raise ValueError("too large")
            return reply.status, retry_after(reply.headers.get("Retry-After"), time.time()), bytes(raw)
