"""The payment preflight, as an MCP tool. It is always free."""

from typing import TYPE_CHECKING, Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult

from api.agents.closed import add_closed_tool, arguments
from api.agents.results import refusal, result
from api.service import Service
from api.tools.preflight.assess import look_up
from api.tools.preflight.model import Preflight
from api.tools.preflight.proposal import PROPOSAL_SCHEMA
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from api.payment.gate import Gate


def register(server: MCPServer[Any], service: Service, gate: "Gate | None") -> None:
    async def preflight_machine_payment(context: Context[Any, Any]) -> Annotated[CallToolResult, Preflight]:
        """Compare a payment that you are about to make with the terms last seen for that x402 resource.

        Supports USDC on Base. It reads stored history only, and neither contacts the resource nor pays.
        No result is an approval: UNKNOWN means no evidence, and a match may rest on stale terms.
        """
        try:
            return result(look_up(service.store, arguments(context)).model_dump())
        except SecondsourceError as error:
            return refusal(error)

    add_closed_tool(server, preflight_machine_payment, PROPOSAL_SCHEMA)
