"""One visit to one node: its head first, then what it owes."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from crawler.chain.backlog import Backlog
from crawler.chain.faults import Fault
from crawler.chain.node import Node, loop_time
from store.blocks import Reply
from store.following import Gap

# Supplies this near the head are asked for apart: some nodes refuse a whole batch for one old block.
_RECENT_BLOCKS = 32


@dataclass
class Visit:
    operator: str
    started_at: float = field(default_factory=lambda: time.time())
    head: Reply | None = None
    replies: list[Reply] = field(default_factory=list)
    asked_finality: bool = False
    finality: dict[str, int] = field(default_factory=dict)
    problem: str | None = None  # why the head was not read in full
    faults: dict[str, int] = field(default_factory=dict)
    gaps: list[Gap] = field(default_factory=list)
    owed_from: int | None = None
    behind: bool = False  # it owes more that could be asked for now


async def visit_head(node: Node, also: Collection[int], backlog: Backlog | None) -> Visit:
    """For a waiting brief: the head, and the heights in `also`, which are the other nodes' heads."""
    visit = await _begin(node)
    if visit.head is not None:
        heights = sorted({height for height in also if height < visit.head.number}, reverse=True)
        await _read(node, visit, [visit.head], heights, backlog)
    return _end(node, visit)


async def visit_following(node: Node, backlog: Backlog, shared: Collection[int], finality: bool) -> Visit:
    visit = await _begin(node)
    if (head := visit.head) is not None:
        backlog.reach(head.number)
        # At least one, or looking at the head could take the whole allowance for ever.
        # Asking for finality costs as much as a block.
        affordable = max(1, node.allowance.blocks(loop_time()) - 1) - finality
        rationed = affordable < node.pace.blocks()
        heights = backlog.next(int(min(node.pace.blocks(), affordable)), head.number, shared, loop_time())
        if backlog.owes(head.number):
            await _read(node, visit, [head], heights, backlog)
        else:
            # Its hash is still news: a reorg need not change the height.
            visit.replies.append(head)
            await _read(node, visit, [], heights, backlog)
        visit.behind = not (node.halt or rationed) and bool(backlog.next(1, head.number, (), loop_time()))
        backlog.cause = "throttled" if node.pace.slowed else "allowance" if rationed else "too_slow"
    if finality and head is not None:
        visit.asked_finality, tags = True, ("safe", "finalized")
        for tag, reply in zip(tags, await node.headers(tags, tries=1), strict=True):
            if isinstance(reply, Reply) and reply.header_check != "failed":
                visit.finality[tag] = reply.number
    if node.halt:
        backlog.cause = node.halt.kind
    visit.gaps, visit.owed_from = backlog.take_gaps(), backlog.owed_from
    return _end(node, visit)


async def _begin(node: Node) -> Visit:
    visit = Visit(node.operator)
    await node.begin()
    [head] = await node.headers(["latest"])
    if isinstance(head, Reply) and head.header_check == "failed":
        # Its number may be the field that is wrong, and a false height would open a vast gap.
        [head] = await node.headers([head.number], tries=1)
    if isinstance(head, Fault):
        visit.problem = str(head)
    else:
        visit.head = head
    return visit


def _end(node: Node, visit: Visit) -> Visit:
    visit.faults = dict(node.faults)
    return visit


async def _read(
    node: Node, visit: Visit, known: Sequence[Reply], heights: Sequence[int], backlog: Backlog | None
) -> None:
    """Read the headers at `heights`, then the supply of those and of the `known` ones."""
    assert visit.head is not None
    head = visit.head.number

    def note(height: int, header: Reply | None, answer: Reply | Fault) -> None:
        if header is not None:
            visit.replies.append(header if isinstance(answer, Fault) else answer)
            answer = Fault("bad_header") if header.header_check == "failed" else answer
        if isinstance(answer, Fault) and height == head:
            visit.problem = str(answer)
        # A visit that was cut short says nothing about the heights that it did not reach.
        if backlog is None or answer is node.halt:
            return
        if isinstance(answer, Fault):
            backlog.miss(height, answer.kind, loop_time())
        else:
            backlog.settle(height)

    recent = [height for height in heights if head - height < _RECENT_BLOCKS]
    for headers, group in ((list(known), recent), ([], heights[len(recent) :])):
        for height, header in zip(group, await node.headers(group, tries=2), strict=True):
            if isinstance(header, Fault):
                note(height, None, header)
            elif backlog is not None and backlog.has_no_state(height):
                note(height, header, Fault("pruned"))
            else:
                headers.append(header)
        for header, answer in zip(headers, await node.supplies(headers, tries=2), strict=True):
            note(header.number, header, answer)
