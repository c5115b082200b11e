"""How an offer describes itself to buyers and to catalogues."""

from typing import Any, Literal

from x402.extensions.bazaar import (
    DeclareMcpDiscoveryConfig,
    OutputConfig,
    declare_discovery_extension,
    declare_mcp_discovery_extension,
)
from x402.schemas import ResourceInfo

from api.payment.offer import Offer

Transport = Literal["http", "mcp"]


def resource(offer: Offer, transport: Transport, public_url: str) -> ResourceInfo:
    """Never built from the request: behind a proxy its scheme is wrong, and its query is the buyer's."""
    path = "/mcp" if transport == "mcp" else offer.path
    return ResourceInfo(url=public_url + path, description=offer.description, mime_type="application/json")


def extensions(offer: Offer, transport: Transport) -> dict[str, Any]:
    output = OutputConfig(example=offer.output_example)
    if transport == "mcp":
        return declare_mcp_discovery_extension(
            DeclareMcpDiscoveryConfig(
                tool_name=offer.tool,
                input_schema={"type": "object", **offer.input_schema},
                transport="streamable-http",
                example=offer.example,
                output=output,
            )
        )
    declared = declare_discovery_extension(
        input=offer.example,
        input_schema=offer.input_schema,
        body_type="json" if offer.method == "POST" else None,
        output=output,
    )
    declared["bazaar"]["info"]["input"]["method"] = offer.method  # the SDK leaves this to its middleware
    return declared
