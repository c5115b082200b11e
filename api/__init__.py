"""Every way in: HTTP, the command line and MCP."""

import crawler  # noqa: F401  (it guards the recursion limit, whichever of our modules imports x402 first)
