"""What differs between the chains."""

from dataclasses import dataclass
from typing import Literal

ChainName = Literal["ethereum", "base"]

TOTAL_SUPPLY = "0x18160ddd"


@dataclass(frozen=True)
class Network:
    name: ChainName
    title: str
    chain_id: int
    usdc: str
    block_seconds: float
    fresh_seconds: int  # a brief uses no block older than this
    nearby_blocks: int  # how far apart two blocks may be and still be "consistent"
    poll_seconds: float


NETWORKS: dict[str, Network] = {
    "ethereum": Network(
        name="ethereum",
        title="Ethereum",
        chain_id=1,
        usdc="0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48",
        block_seconds=12,
        fresh_seconds=36,
        nearby_blocks=2,
        poll_seconds=2,
    ),
    "base": Network(
        name="base",
        title="Base",
        chain_id=8453,
        usdc="0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913",
        block_seconds=0.2,
        fresh_seconds=10,
        nearby_blocks=25,
        poll_seconds=1,
    ),
}
