"""When nodes confirm a value (contract clause 3), and which reading a brief may use. All pure."""

from collections.abc import Collection, Iterable, Sequence

from store.blocks import VALUES, Reading, Reply, Status


def judge(number: int, replies: Iterable[Reply]) -> Reading:
    ordered = tuple(sorted(replies, key=lambda reply: reply.operator))
    return Reading(number, ordered, {name: _status(ordered, name) for name in VALUES})


def _status(replies: Sequence[Reply], name: str) -> Status:
    answers = [reply for reply in replies if getattr(reply, name) is not None]
    if not answers:
        return "unavailable"
    # There is no majority rule: two against one is a dispute.
    if len({reply.hash for reply in replies}) > 1 or len({getattr(reply, name) for reply in answers}) > 1:
        return "disputed"
    if len({reply.operator for reply in answers}) < 2:
        return "unconfirmed"
    checks = {reply.header_check for reply in answers}
    # Nodes that agree on a header which does not have its hash agree on something that is not the block.
    return "confirmed" if "verified" in checks or "failed" not in checks else "unconfirmed"


def made_at(reading: Reading) -> float:
    """The block's time, but no later than when two nodes last gave it.

    Otherwise a block stamped in the future would stay fresh after its nodes had died.
    """
    return min(_heard_at(reading), *(reply.timestamp for reply in reading.replies))


def choose(
    readings: Iterable[Reading], names: Collection[str], operators: Collection[str], reorg_at: float
) -> Reading | None:
    """The newest of `readings`, which run newest first, that confirms `names` and hides nothing.

    A block last heard of before a reorg may be an orphan that has not been read again yet. And a
    dissenter that is a little behind the others must not vanish just because it is behind.
    """
    chosen, unheard = None, set(operators)
    for reading in readings:
        statuses = {reading.statuses[name] for name in names}
        answered = {
            reply.operator
            for reply in reading.replies
            if all(getattr(reply, name) is not None for name in names)
        }
        if chosen is None:
            if statuses != {"confirmed"} or not answered.issubset(operators):
                continue
            if _heard_at(reading) < reorg_at:
                continue
            chosen = reading
        elif "disputed" in statuses and answered & unheard:
            return None
        unheard -= answered
        if not unheard:
            break
    return chosen


def _heard_at(reading: Reading) -> float:
    return sorted(reply.header_at for reply in reading.replies)[-2:][0]
