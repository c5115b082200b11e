"""Write visits to the store, and find in it where to resume. These run on the writer thread."""

import time
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from crawler.chain.backlog import FIRST_BACKFILL
from crawler.chain.links import Revision
from crawler.chain.visit import Visit
from store import blocks, following
from store.database import Store
from store.following import Gap, NodeState


class Recorded(NamedTuple):
    orphaned: list[int]
    rereads: dict[str, list[int]]  # by operator; another process may have added to them


def record(store: Store, chain: str, visits: Sequence[Visit]) -> Recorded:
    """One transaction, so that a crash leaves replies, orphans and the place to resume in step."""
    now = time.time()
    with store.write():
        revision = Revision(partial(blocks.get, store, chain))
        for visit in visits:
            revision.add(visit.replies, visit.head.number if visit.head else None)
        readings = revision.readings()
        blocks.orphan(store, chain, revision.orphans, now)
        blocks.put(store, chain, readings)
        following.add_rereads(store, chain, revision.rereads)
        following.close_gaps(store, chain, [reading.number for reading in readings if reading.confirmed])
        rereads = {visit.operator: _record_node(store, chain, visit, now) for visit in visits}
        # Replies are stored to the millisecond, and this round's own must not seem older than the reorg.
        reorg_at = min(visit.started_at for visit in visits) - 0.001 if revision.orphans else 0
        following.advance(store, chain, reorg_at)
    return Recorded(sorted({reading.number for reading in revision.orphans}), rereads)


def _record_node(store: Store, chain: str, visit: Visit, now: float) -> list[int]:
    """Returns the heights that the node must be asked for again, if the visit was the poller's."""
    owed_from, rereads = visit.owed_from, []
    if owed_from is not None:
        rereads = following.take_rereads(store, chain, visit.operator)
        owed_from = min([owed_from, *rereads])
    node = NodeState(
        operator=visit.operator,
        asked_at=now,
        problem=visit.problem,
        head=visit.head.number if visit.head else None,
        safe=visit.finality.get("safe"),
        finalized=visit.finality.get("finalized"),
        owed_from=owed_from,
    )
    following.put_node(store, chain, node, visit.faults)
    for gap in visit.gaps:
        following.open_gap(store, chain, gap, now)
    return rereads


def resume(
    store: Store, chain: str, operators: Collection[str], bound: int
) -> dict[str, tuple[int, list[int]]]:
    """For each node that was read before: the height that it had reached, and what it owes below."""
    following.forget_other_nodes(store, chain, operators)
    places = {}
    for node in following.nodes(store, chain):
        if node.head is None:
            continue
        # Briefs read the head while no poller runs, so `owed_from` can be missing, or far below `head`.
        owed_from = node.owed_from or max(1, node.head - min(bound, FIRST_BACKFILL))
        first = max(owed_from, node.head - bound)
        if owed_from < first:
            following.open_gap(
                store, chain, Gap(owed_from, first - 1, node.operator, "not_running"), time.time()
            )
            following.add_rereads(store, chain, [(node.operator, owed_from - 1)])
        answered = {
            reading.number
            for reading in blocks.between(store, chain, first, node.head)
            for reply in reading.replies
            if reply.operator == node.operator
            and reply.usdc_supply is not None
            and reply.header_check != "failed"
        }
        owed = [height for height in range(first, node.head + 1) if height not in answered]
        places[node.operator] = max(node.head, owed_from - 1), owed
    return places
