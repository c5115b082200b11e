"""Read blocks from independent nodes."""

from crawler.chain.checks import NodeAnswer, probe_nodes, read_block

__all__ = ["NodeAnswer", "probe_nodes", "read_block"]
