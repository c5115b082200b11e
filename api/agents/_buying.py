"""The free tools around a sale: the outlook, a brief opened again, and chain history."""

import asyncio
from typing import TYPE_CHECKING, Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import BaseModel, Field

from api.agents.briefs import QuestionArgument, TypeArgument
from api.agents.results import READS, caller_of, refusal, result
from api.briefs._verdicts import Standing
from api.briefs.model import Brief
from api.service import Service, _delivered
from api.service._history import DEFAULT_SINCE, TIME_HELP, History, check_offered, history
from api.service._outlook import Outlook
from crawler.chain.networks import NETWORKS
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from api.payment.gate import Gate

_Time = Annotated[str | None, Field(description=TIME_HELP)]


class Reopened(BaseModel):
    brief: Brief
    standing: Standing


def register(server: MCPServer[Any], service: Service, gate: "Gate | None") -> None:
    @server.tool(title="Outlook for a question", annotations=READS)
    async def outlook(
        q: QuestionArgument, type: TypeArgument, context: Context[Any, Any]
    ) -> Annotated[CallToolResult, Outlook]:
        """Free. Say whether `brief` is likely to pass for this question. Call it before paying."""
        try:
            caller_of(context).count_costly()
            return result((await service.outlooks.of(q, type or None)).model_dump())
        except SecondsourceError as error:
            return refusal(error)

    @server.tool(title="A brief and its standing", annotations=READS)
    async def reopen_brief(
        id: Annotated[str, Field(description="The brief's `id`, or its `url`.")],
    ) -> Annotated[CallToolResult, Reopened]:
        """Free. Get an earlier brief as it was delivered, and learn whether each claim still holds.

        For one that has changed, the standing says when, and what the page says now.
        """
        key = id.strip().rstrip("/").rpartition("/")[2]
        try:
            brief, standing = await asyncio.to_thread(_delivered.with_standing, service, key)
        except SecondsourceError as error:
            return refusal(error)
        return result(Reopened(brief=brief, standing=standing).model_dump(mode="json"))

    @server.tool(title="Chain history", annotations=READS)
    async def chain_history(
        chain: Annotated[str, Field(json_schema_extra={"enum": [*NETWORKS]})],
        context: Context[Any, Any],
        since: _Time = DEFAULT_SINCE,
        until: _Time = None,
    ) -> Annotated[CallToolResult, History]:
        """Free. Low, median, high and change of base fee, gas limit and USDC supply over a period.

        Only readings that two nodes confirmed count: `coverage` is their share of the period's blocks.
        """
        caller = caller_of(context)
        try:
            if not caller.operator:
                check_offered(service.settings)
            caller.count_costly()
            return result((await asyncio.to_thread(history, service.store, chain, since, until)).model_dump())
        except SecondsourceError as error:
            return refusal(error)
