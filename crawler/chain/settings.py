"""The [chains] section."""

import ipaddress
import socket
from itertools import combinations
from typing import Annotated

from pydantic import ByteSize, Field, SecretStr, field_validator

from crawler.web.addresses import check, is_loopback
from store.settings import Duration, Section


class NodeSettings(Section):
    operator: str
    url: SecretStr
    calls_per_second: float | None = Field(default=None, ge=0.1, allow_inf_nan=False)
    bytes_per_day: Annotated[ByteSize, Field(ge=10**6)] | None = None

    @field_validator("operator")
    @classmethod
    def _is_a_name(cls, operator: str) -> str:
        operator = " ".join(operator.split())
        if not 0 < len(operator) <= 60 or not operator.isprintable() or "://" in operator:
            raise ValueError("must be a name of 1 to 60 characters, not a URL: briefs and logs show it")
        return operator

    @field_validator("url")
    @classmethod
    def _is_http(cls, url: SecretStr) -> SecretStr:
        url = SecretStr(url.get_secret_value().strip())
        try:
            _endpoint(url)
        except ValueError:
            raise ValueError("must be an http:// or https:// URL with a host and a valid port") from None
        return url


class ChainSettings(Section):
    nodes: tuple[NodeSettings, ...]
    backfill: Duration = 3600
    poll_every: Duration | None = None
    timeout: Duration = 5

    @field_validator("nodes")
    @classmethod
    def _are_independent(cls, nodes: tuple[NodeSettings, ...]) -> tuple[NodeSettings, ...]:
        if len(nodes) < 2:
            raise ValueError(f"needs two or more independent nodes, and has {len(nodes)}")
        for one, other in combinations(nodes, 2):
            pair = f"the nodes {one.operator!r} and {other.operator!r} are not independent"
            if one.operator.casefold() == other.operator.casefold():
                raise ValueError(f"{pair}: they have the same operator")
            if _endpoint(one.url) == _endpoint(other.url):
                raise ValueError(f"{pair}: they have the same host and port")
        return nodes


class ChainsSettings(Section):
    ethereum: ChainSettings | None = None
    base: ChainSettings | None = None

    def configured(self) -> dict[str, ChainSettings]:
        return {name: chain for name, chain in self if chain is not None}


def _endpoint(url: SecretStr) -> tuple[str, int]:
    """Host and port, spelt one way, so that one server cannot pass as two."""
    _, host, port = check(url.get_secret_value(), credentials=True)
    host = host.rstrip(".")
    address = _address(host)
    if address is None:
        local = is_loopback(host)
    else:
        host = str(address)
        local = host in ("127.0.0.1", "::1") or address.is_unspecified
    return "localhost" if local else host, port


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    if ":" in host:
        address = ipaddress.IPv6Address(host)
        return address.ipv4_mapped or address
    try:
        # Unlike ipaddress, this reads short forms such as 127.1.
        return ipaddress.IPv4Address(socket.inet_aton(host))
    except OSError:
        return None
