"""Locks between the processes that share a store."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from store.errors import StoreError


@contextmanager
def lock(store_path: Path, name: str) -> Iterator[int | None]:
    """Never waits: gives None if another has the lock, else a descriptor that a child may inherit.

    The kernel drops the lock when all who hold the descriptor have ended, however they end.
    """
    path = Path(f"{store_path.resolve()}.{name}.lock")
    try:
        file = path.open("a")
    except OSError as error:
        raise StoreError("store_unwritable", f"Cannot write {path}: {error.strerror}.") from error
    with file:
        descriptor: int | None = file.fileno()
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            descriptor = None
        yield descriptor
