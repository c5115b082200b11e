"""The service's log: one line for each event, with no secrets and no questions."""

import asyncio
import logging
import re
import sys
import time
from collections.abc import Iterator
from urllib.parse import quote, unquote, urlsplit

from pydantic import BaseModel, SecretStr
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.terminal import printable

_OURS = ("api", "schedules", "crawler", "store", "secondsource")
# These quote what they handle, even in warnings: target URLs, node replies and tool arguments.
_SILENCED = ("apprise", "web3", "mcp")
_TIME = "%Y-%m-%dT%H:%M:%SZ"


class Redacting(logging.Formatter):
    """Our messages hold no secrets, but a library's exception may quote the URL that it was given."""

    def __init__(self, settings: BaseModel) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", _TIME)
        self.converter = time.gmtime
        pieces = {piece for secret in _secrets(settings) for piece in _pieces(secret)}
        longest_first = sorted(filter(None, pieces), key=len, reverse=True)
        self._secrets = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def format(self, record: logging.LogRecord) -> str:
        # Later lines are indented, so that text from a page cannot pass for an entry of its own.
        return printable(self._secrets.sub("[secret]", super().format(record))).replace("\n", "\n    ")


def configure(settings: BaseModel) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Redacting(settings))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in _OURS:
        logging.getLogger(name).setLevel(logging.INFO)
    for name in _SILENCED:
        # Not by level: Apprise reads the cause of a failure back from its own log.
        logging.getLogger(name).handlers = [logging.NullHandler()]
        logging.getLogger(name).propagate = False


class AccessLog:
    """Logs the route's pattern, not the address: a query holds the question, and a brief's id is its key.

    Lines are written in batches, so a request pays for one append.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._entries: list[tuple[float, str, str, int, float]] = []

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.time(), 500

        async def watch(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, watch)
        finally:
            if not self._entries:
                asyncio.get_running_loop().call_later(0.5, self.flush)
            route = getattr(scope.get("route"), "path", "-")
            self._entries.append((started, scope["method"], route, status, time.time() - started))

    def flush(self) -> None:
        entries, self._entries = self._entries, []
        sys.stderr.write(
            "".join(
                f"{time.strftime(_TIME, time.gmtime(at))} ACCESS {method} {route} {status} {took:.3f}s\n"
                for at, method, route, status, took in entries
            )
        )


def _secrets(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel | dict):
        yield from _secrets(list(dict(value).values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _secrets(item)


def _pieces(secret: str) -> list[str]:
    """The secret, and each part of it that could be a key if it is a URL."""
    try:
        url = urlsplit(secret)
    except ValueError:
        return [secret]
    if not url.netloc:
        return [secret]
    parts = re.split("[/&=]", f"{url.path}/{url.query}")
    keys = [part for part in (url.username, url.password, *parts) if part and len(part) >= 8]
    return [secret, *keys, *map(unquote, keys), *map(quote, keys)]
