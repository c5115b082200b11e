"""The one JSON-RPC client: web3's provider layer over ours. Importing this takes seconds: see `node.load`.

AsyncHTTPProvider is not used, because it logs the URL, drops the bodies of HTTP errors, retries
against Retry-After, and pairs the replies to a batch by position.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from pydantic import SecretStr
from web3.providers.async_base import AsyncJSONBaseProvider
from web3.types import RPCEndpoint

from crawler.chain.faults import MEANINGS, Fault, retry_after, sort_response
from crawler.nesting import deeper_than
from crawler.web._client import Client, NoReply

_MAX_RESPONSE_BYTES = 32 * 2**20
_MAX_NESTING = 32


class NodeProvider(AsyncJSONBaseProvider):
    def __init__(self, url: SecretStr, timeout: float, client: Client | None = None) -> None:
        super().__init__()
        self.received = 0  # bytes of replies, in all
        self._url = url
        self._timeout = timeout
        self._client = client or Client()

    async def exchange(self, calls: Sequence[tuple[str, list[Any]]]) -> list[Any]:
        """One request. For each call, its result or a Fault."""
        requests = [self.form_request(RPCEndpoint(method), params) for method, params in calls]
        # A lone call is not wrapped, so that a node which takes no batches can still be read.
        lone = len(requests) == 1
        body = self.encode_rpc_dict(requests[0]) if lone else self.encode_batch_request_dicts(requests)
        try:
            status, wait, raw = await self._post(body)
        except NoReply as failure:
            return [Fault(failure.kind if failure.kind in MEANINGS else "garbled")] * len(calls)
        self.received += len(raw)
        ids = [int(request["id"] or 0) for request in requests]
        return sort_response(ids, status, wait, self._decode(raw))

    async def disconnect(self) -> None:
        await self._client.close()

    def _decode(self, raw: bytes) -> Any:
        """The JSON, or else the start of the text, which may still say what is wrong."""
        with suppress(ValueError):
            if not deeper_than(raw.decode(), _MAX_NESTING):
                return self.decode_rpc_response(raw)
        return raw[:300].decode(errors="replace")

    async def _post(self, body: bytes) -> tuple[int, float, bytes]:
        # No redirect is followed: it could lead to the other node, which would then confirm itself.
        url = self._url.get_secret_value()
        status, headers, raw = await self._client.send(
            "POST", url, json=body, seconds=self._timeout, max_bytes=_MAX_RESPONSE_BYTES
        )
        return status, retry_after(headers.get("Retry-After"), time.time()), raw
