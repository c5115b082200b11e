"""What publishers have asked of us: robots.txt and Retry-After. Crawls and live fetches share it."""

from store.database import Store


def robots_fetched_at(store: Store, origin: str) -> float | None:
    row = store.row("SELECT fetched_at FROM robots WHERE origin = ?", [origin])
    return row["fetched_at"] if row else None


def robots(store: Store, origin: str) -> str:
    row = store.row("SELECT rules FROM robots WHERE origin = ?", [origin])
    return row["rules"] if row else ""


def save_robots(store: Store, origin: str, rules: str, fetched_at: float) -> None:
    with store.write() as db:
        db.conn.execute("INSERT OR REPLACE INTO robots VALUES (?, ?, ?)", [origin, rules, fetched_at])


def held_until(store: Store, url: str, origin: str) -> float:
    """The time before which `url` must not be requested; 0 if there is none."""
    rows = store.rows("SELECT until FROM holds WHERE address IN (?, ?)", [url, origin])
    return float(max((row["until"] for row in rows), default=0))


def holds_other(store: Store, url: str, origin: str, now: float) -> bool:
    """Whether another address of this origin is on hold."""
    found = store.row(
        "SELECT 1 FROM holds WHERE until > ? AND address != ? AND instr(address, ?) = 1",
        [now, url, f"{origin}/"],
    )
    return found is not None


def hold(store: Store, address: str, until: float) -> None:
    with store.write() as db:
        db.conn.execute(
            "INSERT INTO holds VALUES (?, ?) ON CONFLICT DO UPDATE SET until = max(until, excluded.until)",
            [address, until],
        )
