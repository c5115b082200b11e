"""The [chains] section."""

from pydantic import SecretStr

from store.settings import Section


class NodeSettings(Section):
    operator: str
    url: SecretStr


class ChainSettings(Section):
    nodes: tuple[NodeSettings, ...]


class ChainsSettings(Section):
    ethereum: ChainSettings | None = None
    base: ChainSettings | None = None
