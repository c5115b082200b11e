"""Ask the nodes directly, without a store: for `doctor` and `verify`."""

import asyncio
from typing import NamedTuple

from crawler.chain.faults import Fault
from crawler.chain.networks import NETWORKS
from crawler.chain.node import Node, load
from crawler.chain.settings import ChainSettings, ChainsSettings, NodeSettings
from store.blocks import Reply


class NodeAnswer(NamedTuple):
    chain: str
    operator: str
    reply: Reply | None  # its usdc_supply is None if only the header could be read
    problem: str | None  # follows the node's name: "serves another chain"


async def probe_nodes(settings: ChainsSettings) -> list[NodeAnswer]:
    """Probe every node, and read its newest block."""
    chains = [read_block(chain, name, "latest") for name, chain in settings.configured().items()]
    return [answer for answers in await asyncio.gather(*chains) for answer in answers]


async def read_block(settings: ChainSettings, chain: str, number: int | str) -> list[NodeAnswer]:
    """What each node says about a block now. `agreement.judge` says what the replies confirm."""
    await load()
    return await asyncio.gather(*(_read(node, chain, number, settings.timeout) for node in settings.nodes))


async def _read(settings: NodeSettings, chain: str, number: int | str, timeout: float) -> NodeAnswer:
    node = Node(settings, NETWORKS[chain], timeout)
    try:
        await node.begin()
        [header] = await node.headers([number])
        if isinstance(header, Fault):
            return NodeAnswer(chain, node.operator, None, str(header))
        if header.header_check == "failed":
            return NodeAnswer(chain, node.operator, header, str(Fault("bad_header")))
        [reply] = await node.supplies([header])
        if isinstance(reply, Fault):
            return NodeAnswer(chain, node.operator, header, str(reply))
        return NodeAnswer(chain, node.operator, reply, None)
    finally:
        await node.close()
