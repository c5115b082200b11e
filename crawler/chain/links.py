"""Fit new replies into the recorded chain, and find what a reorg has orphaned. No I/O of its own."""

from collections.abc import Callable, Iterable

from crawler.chain.agreement import judge
from store.blocks import Reading, Reply


class Revision:
    """The changes that some replies make to the record."""

    def __init__(self, stored: Callable[[int], Reading | None]) -> None:
        self.orphans: list[Reading] = []
        self.rereads: set[tuple[str, int]] = set()  # (operator, height)
        self._stored = stored
        self._replies: dict[int, list[Reply]] = {}
        self._changed: set[int] = set()

    def readings(self) -> list[Reading]:
        return [judge(number, self._replies[number]) for number in sorted(self._changed)]

    def add(self, replies: Iterable[Reply], head: int | None) -> None:
        """One node's replies from one visit, in which its head was `head`."""
        for reply in sorted(replies, key=lambda reply: reply.number):
            if reply.header_check == "failed":
                self._add_unsound(reply)
                continue
            self._place(reply)
            parent, child = self._said(reply, -1), self._said(reply, +1)
            if parent and parent.hash != reply.parent:
                self._leave(parent)
            if child and child.parent != reply.hash:
                self._leave(child)
                # The new branch is shorter: no later reply would replace the rest of the old one.
                while reply.number == head and (child := self._said(child, +1)):
                    self._leave(child)

    def _at(self, number: int) -> list[Reply]:
        if number not in self._replies:
            reading = self._stored(number)
            self._replies[number] = list(reading.replies) if reading else []
        return self._replies[number]

    def _set(self, number: int, replies: list[Reply]) -> None:
        self._replies[number] = replies
        self._changed.add(number)

    def _said(self, reply: Reply, step: int) -> Reply | None:
        """The same node's sound reply, `step` blocks away."""
        for other in self._at(reply.number + step):
            if other.operator == reply.operator and other.header_check != "failed":
                return other
        return None

    def _place(self, reply: Reply) -> None:
        if (earlier := self._said(reply, 0)) and earlier.hash != reply.hash:
            self._leave(earlier)
        others, own = [], []
        for other in self._at(reply.number):
            if other.operator != reply.operator:
                others.append(other)
            elif other.header_check != "failed":
                own.append(other)
        self._set(reply.number, others + _joined(own, reply))
        if reply.usdc_supply is not None:
            self.rereads.discard((reply.operator, reply.number))

    def _add_unsound(self, reply: Reply) -> None:
        """A header that fails its hash is shown, but it moves nothing and replaces no sound one."""
        if self._said(reply, 0) is None:
            others = [other for other in self._at(reply.number) if other.operator != reply.operator]
            self._set(reply.number, [*others, reply])

    def _leave(self, left: Reply) -> None:
        """Every node that gave this block is asked again, so that lag does not count as dissent."""
        replies = self._at(left.number)
        orphaned = [reply for reply in replies if reply.hash == left.hash]
        self.orphans.append(judge(left.number, orphaned))
        self.rereads.update((reply.operator, left.number) for reply in orphaned)
        self._set(left.number, [reply for reply in replies if reply.hash != left.hash])


def _joined(earlier: list[Reply], reply: Reply) -> list[Reply]:
    """A node's replies about one block. If it contradicts itself, both stay, and the value is disputed."""
    for position, old in enumerate(earlier):
        supplies = {old.usdc_supply, reply.usdc_supply} - {None}
        if len(supplies) < 2 and (old.base_fee, old.gas_limit) == (reply.base_fee, reply.gas_limit):
            if reply.usdc_supply is None:
                reply = reply._replace(usdc_supply=old.usdc_supply, supply_at=old.supply_at)
            return [*earlier[:position], reply, *earlier[position + 1 :]]
    return [*earlier, reply][:3]
