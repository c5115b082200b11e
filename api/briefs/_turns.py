"""Reading takes a core for a while, so it is done in turn and away from the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from store.errors import SecondsourceError

MAX_WAITING = 64

P = ParamSpec("P")
T = TypeVar("T")

_thread = ThreadPoolExecutor(1, "briefs")
_places = threading.BoundedSemaphore(MAX_WAITING)


async def in_turn(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    if not _places.acquire(blocking=False):
        message = f"{MAX_WAITING} questions are waiting to be read, which is the limit; try again shortly."
        raise SecondsourceError("overloaded", message, status=503, headers={"Retry-After": "5"})
    job = _thread.submit(partial(work, *args, **kwargs))
    job.add_done_callback(lambda _: _places.release())
    return await asyncio.wrap_future(job)
