"""The citation table, as an MCP tool."""

from typing import TYPE_CHECKING, Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult

from api.agents.closed import add_closed_tool, arguments
from api.agents.results import refusal, result, sell
from api.service import Service
from api.service.citation_sale import citation_offer, purchase
from api.tools.citations.model import CitationOutput
from api.tools.citations.schema import packet_schema
from api.tools.citations.table import cite, delivered
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from api.payment.gate import Gate


def register(server: MCPServer[Any], service: Service, gate: "Gate | None") -> None:
    offer = citation_offer(service.settings) if gate else None

    async def citation_table(context: Context[Any, Any]) -> Annotated[CallToolResult, CitationOutput]:
        """Turn 1 to 100 rows of your own evidence into a sorted table, with counts and SHA-256 digests.

        It opens no URL and verifies nothing, so pass on dataGaps and negativeSignals with the table.
        """
        try:
            report = cite(arguments(context))
        except SecondsourceError as error:
            return refusal(error)
        if gate and offer:
            return await sell(context, gate, purchase(offer, report))
        return result(delivered(report))

    add_closed_tool(server, citation_table, packet_schema(), read_only=offer is None)
