"""Tools whose input is a closed contract, with its own schema and its own error codes."""

from collections.abc import Callable
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import ToolAnnotations


def add_closed_tool(
    server: MCPServer[Any], tool: Callable[..., Any], schema: dict[str, Any], *, read_only: bool = True
) -> None:
    """`tool` takes only its context, and reads `arguments(context)`.

    Given typed parameters, the SDK would drop unknown keys, coerce values and word the errors itself.
    """
    hints = ToolAnnotations(
        read_only_hint=read_only, destructive_hint=False, idempotent_hint=read_only, open_world_hint=False
    )
    server.add_tool(tool, annotations=hints)
    # The SDK has no public way to publish a schema that it did not derive.
    added = server._tool_manager.get_tool(tool.__name__)
    assert added is not None
    added.parameters = schema


def arguments(context: Context[Any, Any]) -> Any:
    """As the client sent them."""
    return (context.request_context.params or {}).get("arguments") or {}
