"""The poller's own records: its nodes, what they still owe, and the gaps that it gave up on."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from store.blocks import CONFIRMED_SQL
from store.database import Store


class ChainState(NamedTuple):
    revision: int = 0
    reorg_at: float = 0.0


class NodeState(NamedTuple):
    """A height of None leaves the stored one as it is."""

    operator: str
    asked_at: float
    problem: str | None
    head: int | None
    safe: int | None
    finalized: int | None
    owed_from: int | None


class Gap(NamedTuple):
    first_block: int
    last_block: int
    operator: str
    cause: str


def state(store: Store, chain: str) -> ChainState:
    row = store.row("SELECT revision, reorg_at FROM chains WHERE chain = ?", (chain,))
    return ChainState(*row or ())


def advance(store: Store, chain: str, reorg_at: float) -> None:
    with store.write() as db:
        db.conn.execute(
            "INSERT INTO chains VALUES (?, 1, ?) ON CONFLICT DO UPDATE"
            " SET revision = revision + 1, reorg_at = iif(excluded.reorg_at, excluded.reorg_at, reorg_at)",
            (chain, reorg_at),
        )


def nodes(store: Store, chain: str) -> list[NodeState]:
    sql = f"SELECT {', '.join(NodeState._fields)} FROM chain_nodes WHERE chain = ? ORDER BY operator"
    return [NodeState(*row) for row in store.rows(sql, (chain,))]


def put_node(store: Store, chain: str, node: NodeState, faults: Mapping[str, int]) -> None:
    hour = int(node.asked_at) // 3600 * 3600
    with store.write() as db:
        db.conn.execute(
            """INSERT INTO chain_nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                asked_at = excluded.asked_at, problem = excluded.problem,
                head = coalesce(excluded.head, head), safe = coalesce(excluded.safe, safe),
                finalized = coalesce(excluded.finalized, finalized),
                owed_from = coalesce(excluded.owed_from, owed_from)""",
            (chain, *node),
        )
        db.conn.executemany(
            "INSERT INTO node_faults VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET count = count + excluded.count",
            [(chain, hour, node.operator, kind, count) for kind, count in faults.items()],
        )


def forget_other_nodes(store: Store, chain: str, operators: Collection[str]) -> None:
    """Drop the state of nodes that have left the configuration. What they said stays."""
    gone = [(chain, node.operator) for node in nodes(store, chain) if node.operator not in operators]
    with store.write() as db:
        db.conn.executemany("DELETE FROM chain_nodes WHERE chain = ? AND operator = ?", gone)
        db.conn.executemany("DELETE FROM rereads WHERE chain = ? AND operator = ?", gone)


def finality(store: Store, chain: str) -> dict[str, int | None]:
    """The highest blocks that two nodes call safe, and finalized."""
    known = nodes(store, chain)
    heights = {}
    for tag in ("safe", "finalized"):
        said = sorted(height for node in known if (height := getattr(node, tag)) is not None)
        heights[tag] = said[-2] if len(said) > 1 else None
    return heights


def add_rereads(store: Store, chain: str, rereads: Iterable[tuple[str, int]]) -> None:
    """Each is (operator, height)."""
    with store.write() as db:
        db.conn.executemany("INSERT OR IGNORE INTO rereads VALUES (?, ?, ?)", [(chain, *r) for r in rereads])


def take_rereads(store: Store, chain: str, operator: str) -> list[int]:
    with store.write() as db:
        sql = "DELETE FROM rereads WHERE chain = ? AND operator = ? RETURNING number"
        return [number for (number,) in db.conn.execute(sql, (chain, operator)).fetchall()]


def highest_head(store: Store, chain: str) -> int:
    [(head,)] = store.rows("SELECT coalesce(max(head), 0) FROM chain_nodes WHERE chain = ?", (chain,))
    return int(head)


def gaps(store: Store, chain: str, first: int, last: int) -> list[Gap]:
    """The gaps that touch these heights, in order."""
    sql = (
        "SELECT first_block, last_block, operator, cause FROM reading_gaps"
        " WHERE chain = ? AND last_block >= ? AND first_block <= ? ORDER BY last_block"
    )
    return [Gap(*row) for row in store.rows(sql, (chain, first, last))]


def open_gap(store: Store, chain: str, gap: Gap, now: float) -> None:
    """Record the part of `gap` that other nodes have not confirmed, and that is not yet recorded."""
    span = (chain, gap.first_block, gap.last_block)
    with store.write() as db:
        sql = f"SELECT number FROM readings WHERE chain = ? AND number BETWEEN ? AND ? AND {CONFIRMED_SQL}"
        taken = [(number, number) for (number,) in db.conn.execute(sql, span)]
        taken += [(known.first_block, known.last_block) for known in gaps(store, *span)]
        start = gap.first_block
        for first, last in [*sorted(taken), (gap.last_block + 1, gap.last_block + 1)]:
            if start < first:
                _add_gap(store, chain, gap._replace(first_block=start, last_block=first - 1), now)
            start = max(start, last + 1)


def close_gaps(store: Store, chain: str, numbers: Collection[int]) -> None:
    """Take heights that are now confirmed out of their gaps."""
    if not numbers or not gaps(store, chain, min(numbers), max(numbers)):
        return
    with store.write() as db:
        for number in numbers:
            sql = "SELECT * FROM reading_gaps WHERE chain = ? AND last_block >= ? ORDER BY last_block LIMIT 1"
            row = store.row(sql, (chain, number))
            if row is None or row["first_block"] > number:
                continue
            _, last, first, *rest = row
            db.conn.execute("DELETE FROM reading_gaps WHERE chain = ? AND last_block = ?", (chain, last))
            for low, high in ((first, number - 1), (number + 1, last)):
                if low <= high:
                    db.conn.execute(
                        "INSERT INTO reading_gaps VALUES (?, ?, ?, ?, ?, ?)", (chain, high, low, *rest)
                    )


def _add_gap(store: Store, chain: str, gap: Gap, now: float) -> None:
    """Joins it to its neighbours of the same cause."""
    first, last = gap.first_block, gap.last_block
    with store.write() as db:
        for other in gaps(store, chain, first - 1, last + 1):
            if (other.operator, other.cause) == (gap.operator, gap.cause):
                first, last = min(first, other.first_block), max(last, other.last_block)
                sql = "DELETE FROM reading_gaps WHERE chain = ? AND last_block = ?"
                db.conn.execute(sql, (chain, other.last_block))
        db.conn.execute(
            "INSERT INTO reading_gaps VALUES (?, ?, ?, ?, ?, ?)",
            (chain, last, first, gap.operator, gap.cause, now),
        )
