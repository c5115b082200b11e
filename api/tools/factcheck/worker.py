"""Run checks one at a time, off the event loop, so that they cannot crowd out briefs."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from api.briefs.findings import Findings
from store.database import Store
from store.errors import SecondsourceError

MAX_WAITING = 32

_thread = ThreadPoolExecutor(1, "factcheck")
_places = threading.BoundedSemaphore(MAX_WAITING)


async def check_in_turn(value: Any, store: Store) -> Findings:
    if not _places.acquire(blocking=False):
        message = f"{MAX_WAITING} fact-checks are waiting, which is the limit; try again shortly."
        raise SecondsourceError("overloaded", message, status=503, headers={"Retry-After": "5"})
    job = _thread.submit(_check, value, store)
    job.add_done_callback(lambda _: _places.release())
    return await asyncio.wrap_future(job)


def _check(value: Any, store: Store) -> Findings:
    from api.tools.factcheck.loading import check_input

    return check_input(value, lambda: store)
