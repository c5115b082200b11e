"""Who is calling an MCP tool, as the HTTP server tells it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Caller:
    """The defaults are those of stdio, where the caller has the store."""

    KEY: ClassVar[str] = "secondsource.caller"  # in the request's ASGI scope

    operator: bool = True
    origin: str | None = None
    count_costly: Callable[[], None] = lambda: None  # raises when the caller is over the limit
