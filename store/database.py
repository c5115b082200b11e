"""One SQLite file: connections, the write helper and the writer thread."""

import asyncio
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar

from sqlite_utils import Database

from store import migrations
from store.errors import StoreError

P = ParamSpec("P")
T = TypeVar("T")
Parameters = Sequence[Any] | Mapping[str, Any]

BUSY_SECONDS = 10.0

_DAMAGED = ("store_corrupt", "is damaged or is not a SQLite file; restore it from a backup")
_UNWRITABLE = ("store_unwritable", "cannot be written; check store.path and its permissions")
_FAULTS = {
    sqlite3.SQLITE_BUSY: ("store_locked", "is locked by another process; try again when that has finished"),
    sqlite3.SQLITE_FULL: ("store_full", "cannot grow because the disk is full; free some space"),
    sqlite3.SQLITE_IOERR: ("store_io_error", "could not be read or written; check the disk and its space"),
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
    sqlite3.SQLITE_PERM: _UNWRITABLE,
}


class Store:
    """Opens and migrates the file. Safe to share between threads: each gets its own connection."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self._local = threading.local()
        self._connections: dict[threading.Thread, sqlite3.Connection] = {}
        self._connections_lock = threading.Lock()
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="store-writer")
        self._found_locked_at = 0.0
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._error(*_UNWRITABLE, cause=error.strerror) from error
        try:
            with self.explained():
                self._migrate()
        except BaseException:
            self.close()
            raise

    @property
    def db(self) -> Database:
        """This thread's connection."""
        db: Database | None = getattr(self._local, "db", None)
        if db is None:
            db = self._local.db = self._connect()
        return db

    def rows(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        with self.explained():
            cursor = self.db.conn.cursor()
            cursor.row_factory = sqlite3.Row
            return cursor.execute(sql, parameters).fetchall()

    def row(self, sql: str, parameters: Parameters = ()) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, parameters)), None)

    @contextmanager
    def write(self, *, durable: bool = False) -> Iterator[Database]:
        """One transaction; a nested call joins the outer one.

        `durable`, at any depth, makes the whole of it survive a power cut once the outermost call returns.
        """
        with self.explained():
            db = self.db
            if db.conn.in_transaction:
                self._local.wants_sync = durable or getattr(self._local, "wants_sync", False)
                yield db
                return
            self._local.wants_sync = False
            if durable:
                db.conn.execute("PRAGMA synchronous = FULL")
            try:
                # A deferred BEGIN that reads first fails at once when another writer commits.
                db.conn.execute("BEGIN IMMEDIATE")
                yield db
                db.conn.commit()
            finally:
                db.conn.rollback()
                if durable:
                    db.conn.execute("PRAGMA synchronous = NORMAL")
            if self._local.wants_sync and not durable:
                self._sync_log()

    async def submit(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` on the writer thread, so that waiting for the lock never stalls the event loop."""
        queued = self._writer.submit(self._in_turn, partial(work, *args, **kwargs), time.monotonic())
        return await asyncio.wrap_future(queued)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the SQLite errors that an operator can mend into StoreError. Bugs pass through."""
        try:
            yield
        except sqlite3.Error as error:
            fault = _FAULTS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if fault is None:
                raise
            raise self._error(*fault, cause=str(error)) from error

    def close(self) -> None:
        self._writer.shutdown()
        with self._connections_lock:
            while self._connections:
                self._connections.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _in_turn(self, work: Callable[[], T], queued_at: float) -> T:
        """Work that queued behind a failed wait for the lock only tries it, so that waits do not add up."""
        has_waited = queued_at < self._found_locked_at
        if has_waited:
            self.rows("PRAGMA busy_timeout = 0")
        try:
            result = work()
        except StoreError as error:
            if error.code == "store_locked" and not has_waited:
                self._found_locked_at = time.monotonic()
            raise
        finally:
            if has_waited:
                self.rows(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}")
        self._found_locked_at = 0.0
        return result

    def _sync_log(self) -> None:
        """All that `synchronous = FULL` adds to a commit. SQLite cannot switch to it inside a transaction."""
        try:
            # SQLite holds no lock on this file, so closing it drops none.
            with open(f"{self.path.resolve()}-wal", "rb") as log:
                os.fsync(log.fileno())
        except OSError as error:
            raise self._error(*_FAULTS[sqlite3.SQLITE_IOERR], cause=error.strerror) from error

    def _connect(self) -> Database:
        connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, check_same_thread=False)
        with self._connections_lock:
            # Pool threads come and go; without this their connections would pile up.
            for thread in [thread for thread in self._connections if not thread.is_alive()]:
                self._connections.pop(thread).close()
            self._connections[threading.current_thread()] = connection
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA foreign_keys = ON")
        return Database(connection, execute_plugins=False)

    def _migrate(self) -> None:
        schema = migrations.load()
        if newer := migrations.unknown(schema, self.db):
            raise self._error(
                "store_too_new", "was written by a newer release; upgrade secondsource", newer[-1]
            )
        self._enable_wal()
        if schema.pending(self.db):
            # Under the write lock, so that two processes starting together migrate once.
            with self.write() as db:
                schema.apply(db)

    def _enable_wal(self) -> None:
        # Of two connections that switch at once, SQLite fails one without waiting, to avoid a deadlock.
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                return self.db.enable_wal()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _error(self, code: str, problem: str, cause: str | None) -> StoreError:
        return StoreError(code, f"The store {self.path} {problem} ({cause}).", headers={"Retry-After": "5"})
