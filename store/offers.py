"""One way to pay for a resource, and what it means for two sets of them to differ."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

USDC_DECIMALS = 6

# Any token can call itself USDC, so only Circle's contracts count.
_USDC = {
    "eip155:1": "0xa0b86991c6218b36c1d19d4a2e9eb0ce3606eb48",
    "eip155:137": "0x3c499c542cef5e3811e1192ce70d8cc03d5c3359",
    "eip155:8453": "0x833589fcd6edb6e08f4c7c32d4f71b54bda02913",
    "eip155:84532": "0x036cbd53842c5426634e7929541ec2318f3dcf7e",
    "solana:5eykt4UsFv8P8NJdTREpY1vzqKqZKvdp": "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v",
}


def is_evm(network: str) -> bool:
    return network.startswith("eip155:")


def fold(network: str, address: str) -> str:
    """Case is only a checksum in an EVM address. Elsewhere it is part of the address."""
    return address.lower() if is_evm(network) else address


class Offer(NamedTuple):
    scheme: str
    network: str
    asset: str
    pay_to: str
    amount_atomic: str  # digits: it can exceed 64 bits

    @property
    def is_ceiling(self) -> bool:
        return self.scheme == "upto"

    @property
    def usdc(self) -> str | None:
        """The amount as an exact decimal, or None for another asset, whose decimals we do not know."""
        if _USDC.get(self.network) != fold(self.network, self.asset):
            return None
        whole, part = divmod(int(self.amount_atomic), 10**USDC_DECIMALS)
        return f"{whole}.{part:0{USDC_DECIMALS}}".rstrip("0").rstrip(".")

    def folded(self) -> "Offer":
        return self._replace(asset=fold(self.network, self.asset), pay_to=fold(self.network, self.pay_to))

    def __str__(self) -> str:
        price = f"{self.usdc} USDC" if self.usdc else f"{self.amount_atomic} atomic units of {self.asset}"
        return f"{'up to ' if self.is_ceiling else ''}{price} to {self.pay_to} on {self.network}"


def differences(before: Sequence[Offer], after: Sequence[Offer]) -> list[str]:
    """Any of "network", "price" and "payee", else "offers". Order and repeats do not count."""
    old, new = {offer.folded() for offer in before}, {offer.folded() for offer in after}
    if old == new:
        return []
    # A network that was added or dropped changes nothing for those who pay on the others.
    if kept := {offer.network for offer in old} & {offer.network for offer in new}:
        old, new = ({offer for offer in side if offer.network in kept} for side in (old, new))

    def differs(part: Callable[[Offer], Iterable[object]]) -> bool:
        ours, theirs = ({(o.network if kept else "", *part(o)) for o in side} for side in (old, new))
        return ours != theirs

    payee = differs(lambda o: [o.pay_to])
    # USDC has another address on each network, and is the same money.
    usdc = {offer.asset: "USDC" for offer in old | new if offer.usdc and not kept}
    price = differs(
        lambda o: [usdc.get(o.asset, o.asset), o.amount_atomic, o.is_ceiling, None if payee else o.pay_to]
    )
    changed = {"network": not kept, "price": price, "payee": payee}
    return [name for name in changed if changed[name]] or ["offers"]
