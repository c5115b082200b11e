"""The fact-checker, as an MCP tool. It is always free."""

from typing import TYPE_CHECKING, Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult

from api.agents.closed import add_closed_tool, arguments
from api.agents.results import refusal, result
from api.briefs.findings import Findings
from api.service import Service
from api.tools.factcheck.request import input_schema
from api.tools.factcheck.worker import check_in_turn
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from api.payment.gate import Gate


def register(server: MCPServer[Any], service: Service, gate: "Gate | None") -> None:
    async def fact_check(context: Context[Any, Any]) -> Annotated[CallToolResult, Findings]:
        """Check each sentence of a text against the sources that it cites as [id].

        Give each source as text, or as the URL of a page that this service has stored; nothing is fetched.
        UNSUPPORTED means that no support was found, which happens to some true paraphrases.
        Any other issue type quotes a passage that disagrees.
        """
        try:
            findings = await check_in_turn(arguments(context), service.store, service.settings.models)
            return result(findings.model_dump())
        except SecondsourceError as error:
            return refusal(error)

    add_closed_tool(server, fact_check, input_schema())
