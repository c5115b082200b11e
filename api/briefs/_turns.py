"""Reading takes a core for a while, so it is done in turn and away from the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from store.errors import SecondsourceError

MAX_WAITING = 64

P = ParamSpec("P")
T = TypeVar("T")


class Turns:
    """One thread, and a bounded queue for it."""

    def __init__(self, name: str, most: int, waiting: str) -> None:
        """`waiting` says what waits, in words that follow their number."""
        self._thread, self._places = ThreadPoolExecutor(1, name), threading.BoundedSemaphore(most)
        self._full = f"{most} {waiting}, which is the limit"

    async def __call__(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if not self._places.acquire(blocking=False):
            raise overloaded(self._full)
        job = self._thread.submit(work, *args, **kwargs)
        job.add_done_callback(lambda _: self._places.release())
        return await asyncio.wrap_future(job)


def overloaded(why: str) -> SecondsourceError:
    return SecondsourceError(
        "overloaded", f"{why}; try again shortly.", status=503, headers={"Retry-After": "5"}
    )


in_turn = Turns("briefs", MAX_WAITING, "questions are waiting to be read")
