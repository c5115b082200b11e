"""Locks between the processes that share a store. The system releases one when its owner dies."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from store.database import Store


@contextmanager
def held(store: Store, name: str) -> Iterator[bool]:
    """Never waits: gives False if someone else has the lock."""
    lock = FileLock(f"{store.path.resolve()}.{name}.lock", blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()
