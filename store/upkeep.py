"""Backing up and checking the file as a whole."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from store.database import Store
from store.errors import SecondsourceError

DRAFT_PREFIX = ".backup-"


def backup(store: Store, target: Path, *, overwrite: bool = False) -> int:
    """Write a checked copy of one moment, and return its size. Writers carry on meanwhile."""
    try:
        _check_target(store, target, overwrite)
        target.parent.mkdir(parents=True, exist_ok=True)
        # Built beside the target and renamed, so that a failure never leaves half a backup under its name.
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=DRAFT_PREFIX) as folder:
            draft = Path(folder) / "store.db"
            draft.touch(0o600)
            with closing(sqlite3.connect(draft)) as copy:
                # In one step, because a backup made in several starts again after every write.
                store.db.conn.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
                if (verdict := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    problem = f"The store {store.path} is damaged ({verdict}), so no backup was written."
                    raise SecondsourceError("store_corrupt", problem)
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        return target.stat().st_size
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise SecondsourceError("backup_failed", f"Cannot back up to {target}: {cause}.") from error


def faults(store: Store) -> list[str]:
    """What SQLite's integrity and foreign key checks find."""
    found = [row[0] for row in store.rows("PRAGMA integrity_check(10)") if row[0] != "ok"]
    orphans = store.rows('SELECT DISTINCT "table", parent FROM pragma_foreign_key_check LIMIT 10')
    return found + [f"rows of {table} refer to missing rows of {parent}" for table, parent in orphans]


def check_writable(store: Store) -> None:
    """Raises StoreError. Opening a read-only file succeeds; only a write finds out."""
    with store.write() as db:
        db.execute(f"PRAGMA user_version = {db.execute('PRAGMA user_version').fetchone()[0]}")


def size(store: Store) -> int:
    return int(store.rows("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0])


def optimize(store: Store) -> None:
    with store.write() as db:
        db.execute("PRAGMA optimize")


def _check_target(store: Store, target: Path, overwrite: bool) -> None:
    own = {Path(f"{store.path.resolve()}{ending}") for ending in ("", "-wal", "-shm", "-journal")}
    if target.resolve() in own or (target.exists() and target.samefile(store.path)):
        problem = "is the store itself; name another file"
    elif target.exists() and not target.is_file():
        problem = "is not a file; name the file to write"
    elif Path(f"{target}-wal").exists():
        problem = f"is a database in use, or has a leftover {target.name}-wal beside it; name another file"
    elif target.exists() and not overwrite:
        problem = "already exists; name another file, or pass --force to replace it"
    else:
        return
    raise SecondsourceError("backup_failed", f"{target} {problem}.")
