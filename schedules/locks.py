"""Locks between the processes that share a store. The system releases one when its owner dies."""

from collections.abc import Iterator
from contextlib import contextmanager

from crawler._locks import lock
from store.database import Store


@contextmanager
def held(store: Store, name: str) -> Iterator[bool]:
    """Never waits: gives False if someone else has the lock."""
    with lock(store.path, name) as descriptor:
        yield descriptor is not None
