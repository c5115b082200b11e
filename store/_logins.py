"""What the console must remember across restarts, and share between processes."""

from hashlib import sha256

from store.database import Store


def form_key(store: Store) -> bytes:
    return bytes(store.rows("SELECT key FROM form_key")[0][0])


def end(store: Store, cookie: str, now: float, lifetime: float) -> None:
    with store.write(durable=True) as db:
        db.conn.execute("DELETE FROM ended_logins WHERE ended_at < ?", [now - lifetime])
        db.conn.execute("INSERT OR IGNORE INTO ended_logins VALUES (?, ?)", [_digest(cookie), now])


def has_ended(store: Store, cookie: str) -> bool:
    return store.row("SELECT 1 FROM ended_logins WHERE cookie_sha256 = ?", [_digest(cookie)]) is not None


def _digest(cookie: str) -> str:
    return sha256(cookie.encode()).hexdigest()
