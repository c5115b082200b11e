"""The `brief` tool."""

from typing import TYPE_CHECKING, Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, ToolAnnotations
from pydantic import BeforeValidator, Field

from api.agents import results
from api.agents.closed import arguments
from api.agents.results import caller_of
from api.briefs.model import Brief
from api.briefs.routing import refuse_unknown
from api.payment.settings import dollars
from api.service import Service
from api.service.brief_sale import QUESTION_TYPES, brief_purchase
from store.errors import SecondsourceError

if TYPE_CHECKING:
    from api.payment.gate import Gate

# The limits are shown but not enforced here, so that a bad argument gets the same code as over HTTP.
QuestionArgument = Annotated[
    str, Field(description="The question.", json_schema_extra={"minLength": 3, "maxLength": 500})
]
# A plain `str` too, because the SDK tries to parse a string as JSON for any other type, at any depth.
TypeArgument = Annotated[
    str,
    BeforeValidator(lambda value: "" if value is None else value),
    Field(
        default_factory=str,
        description="Skips phrase matching, but never a refusal.",
        json_schema_extra={"enum": [*QUESTION_TYPES]},
    ),
]


def register(server: MCPServer[Any], service: Service, gate: "Gate | None") -> None:
    description = (
        "Answer a question about current gas on Ethereum or Base, USDC supply, or the x402 specification. "
        "Each confirmed claim has evidence from two independent sources. Other subjects are refused. "
        "The first claim answers, within its `scope`. A failed brief comes as an error: `brief.claims` then "
        "holds only leads, and `brief.suggestions` are questions that can pass. Pass on any `notice`."
    )
    if gate is not None and service.settings.payment is not None:
        description += f" A brief that passes costs {dollars(service.settings.payment.price)}, paid by x402."
        description += " Call `outlook` first: it is free."

    @server.tool(
        title="Verified brief",
        description=description,
        annotations=ToolAnnotations(read_only_hint=gate is None, destructive_hint=False),
    )
    async def brief(
        q: QuestionArgument, type: TypeArgument, context: Context[Any, Any]
    ) -> Annotated[CallToolResult, Brief]:
        try:
            refuse_unknown(arguments(context))
            if gate is not None:
                return await results.sell(
                    context, gate, brief_purchase(service, service.briefs.route(q, type or None))
                )
            made = await service.briefs.answer(q, type or None, caller_of(context).origin)
            if made.status != "pass":
                raise service.briefs.not_verified(made)
        except SecondsourceError as error:
            return results.refusal(error, charged=False)
        return results.result(made.model_dump(mode="json"))
