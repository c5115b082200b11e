"""Tools that read the stored pages. They would give away what a paid service sells."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import BaseModel, Field

from api.agents.results import READS, caller_of, refusal, result
from api.service import Service, _library
from store.errors import SecondsourceError

_Limit = Annotated[int, Field(ge=1, le=100)]


def register(server: MCPServer[Any], service: Service) -> None:
    async def reply(
        context: Context[Any, Any], read: Callable[..., BaseModel], *asked: Any
    ) -> CallToolResult:
        try:
            caller_of(context).count_costly()
            return result((await asyncio.to_thread(read, service.store, *asked)).model_dump())
        except SecondsourceError as error:
            return refusal(error)

    @server.tool(title="Search the stored pages", annotations=READS)
    async def search_passages(
        q: Annotated[str, Field(description="Keywords, or a question.")],
        context: Context[Any, Any],
        limit: _Limit = 10,
    ) -> Annotated[CallToolResult, _library.Passages]:
        """Find sentences and table rows in the stored pages, best first. None of them is verified."""
        return await reply(context, _library.search, q, limit)

    @server.tool(title="Read a stored page", annotations=READS)
    async def read_page(
        url: str, context: Context[Any, Any], offset: Annotated[int, Field(ge=0)] = 0
    ) -> Annotated[CallToolResult, _library.StoredPage]:
        """The latest stored text of a page; nothing is fetched. To go on, pass `next_offset` as `offset`."""
        return await reply(context, _library.page, url, offset)

    @server.tool(title="Changes to the watched pages", annotations=READS)
    async def list_changes(
        context: Context[Any, Any],
        weight: Literal["material", "minor"] | None = None,
        before: Annotated[int | None, Field(ge=1, le=2**53, description="Only ids below this.")] = None,
        limit: _Limit = 20,
    ) -> Annotated[CallToolResult, _library.Changes]:
        """Pages that were added, edited, moved or removed, newest first."""
        return await reply(context, _library.changes, weight, before, limit)
