"""Runs jobs when they are due.

APScheduler keeps the timers. Due times come from the store, so a restart neither repeats a run nor
loses one, and a crawl started by hand counts. A job's next turn is set only when its last has ended,
and one process per store holds the scheduler's lock, so runs never overlap.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from typing import Any

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from schedules.due import due_at
from schedules.locks import held
from store import runs
from store.database import Store
from store.errors import SecondsourceError

log = logging.getLogger(__name__)

# Timers stand still while a machine sleeps, so none is trusted for longer than this.
_LONGEST_WAIT = 60.0
_LONGEST_RETRY = 300.0


class Busy(Exception):
    """Raised by a job whose work is being done elsewhere. It is looked at again shortly."""


@dataclass(frozen=True)
class Job:
    """`work` is given the time at which it was due. It records its own run, as `recorded` does.

    `due_now` overrides the schedule, for a job that has something to catch up on.
    """

    name: str
    every: str
    work: Callable[[float], Awaitable[object]]
    due_now: Callable[[], bool] = lambda: False


@dataclass(frozen=True)
class Chore:
    """Frequent, cheap work. It runs at start and then every `seconds`, and leaves no record of runs."""

    name: str
    seconds: float
    work: Callable[[], Awaitable[object]]


def recorded(
    store: Store, name: str, work: Callable[[], Awaitable[tuple[bool, Any]]]
) -> Callable[[float], Awaitable[None]]:
    """Record a run around `work`, which returns (ok, detail). If it raises, the job stays due."""

    async def run(due_at: float) -> None:
        run_id = await store.submit(runs.start, store, name, due_at)
        ok, detail = await work()
        await store.submit(runs.finish, store, run_id, ok, detail)

    return run


async def keep_running(name: str, work: Callable[[], Awaitable[object]], retry_after: float = 1.0) -> None:
    """Run `work`, and start it again whenever it crashes. Returns when `work` does."""
    failures = 0
    while True:
        started = time.monotonic()
        try:
            with _stray_cancellation_as_crash():
                await work()
            return
        except Exception as error:
            failures = 1 if time.monotonic() - started > _LONGEST_RETRY else failures + 1
            wait = min(_backoff(retry_after, failures), _LONGEST_WAIT)
            _log_crash(name, error, wait)
        await asyncio.sleep(wait)


class Scheduler:
    def __init__(self, store: Store, jobs: Sequence[Job | Chore], *, retry_after: float = 2.0) -> None:
        self._store = store
        self._jobs = jobs
        self._retry_after = retry_after
        self._turns: set[asyncio.Task[Any]] = set()

    async def run(self) -> None:
        """Until cancelled. Cancelling ends every running job, and waits for it to clean up."""
        for attempt in count():
            with held(self._store, "scheduler") as ours:
                if ours:
                    await self._lead()
            if attempt == 0:
                log.info("Another process runs this store's jobs. This one takes over if that one stops.")
            await asyncio.sleep(self._retry_after)

    async def _lead(self) -> None:
        schedules = {job.name: job.every for job in self._jobs if isinstance(job, Job)}
        await self._store.submit(runs.plan, self._store, schedules, time.time())
        # By default APScheduler drops a run that is one second late.
        timers = AsyncIOScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
        for job in self._jobs:
            timers.add_job(self._turn, args=(timers, job, 0))
        timers.start()
        try:
            await asyncio.Event().wait()
        finally:
            # This cancels the running turns but does not wait, and a crawl still has its child to reap.
            timers.shutdown()
            await asyncio.sleep(0)
            await asyncio.gather(*self._turns, return_exceptions=True)

    async def _turn(self, timers: AsyncIOScheduler, job: Job | Chore, failures: int) -> None:
        task = asyncio.current_task()
        assert task is not None
        self._turns.add(task)
        task.add_done_callback(self._turns.discard)
        # APScheduler would log a cancelled turn as a crash.
        with suppress(asyncio.CancelledError):
            wait, failures = await self._attempt(job, failures)
            if timers.running:
                moment = datetime.fromtimestamp(time.time() + wait, UTC)
                timers.add_job(self._turn, "date", run_date=moment, args=(timers, job, failures))

    async def _attempt(self, job: Job | Chore, failures: int) -> tuple[float, int]:
        """The seconds until the job's next turn, and how many turns in a row have crashed."""
        try:
            with _stray_cancellation_as_crash():
                wait = await self._run_if_due(job)
            if failures:
                await self._store.submit(runs.set_fault, self._store, job.name, None)
                log.info("%s works again.", job.name)
            return wait, 0
        except Busy:
            return self._retry_after, failures
        except Exception as error:
            wait = _backoff(self._retry_after, failures + 1)
            _log_crash(job.name, error, wait)
            # The store itself may be what is wrong.
            with suppress(Exception):
                await self._store.submit(runs.set_fault, self._store, job.name, _describe(error))
            return wait, failures + 1

    async def _run_if_due(self, job: Job | Chore) -> float:
        if isinstance(job, Chore):
            await job.work()
            return job.seconds
        now = time.time()
        due = due_at(self._store, job.name, job.every, now)
        if due > now and not job.due_now():
            return min(due - now, _LONGEST_WAIT)
        await job.work(min(due, now))
        return 0


@contextmanager
def _stray_cancellation_as_crash() -> Iterator[None]:
    """Awaiting something that was cancelled looks just like being told to stop, and would end the job."""
    try:
        yield
    except asyncio.CancelledError as error:
        task = asyncio.current_task()
        if task is None or task.cancelling():
            raise
        raise RuntimeError("something that it waited for was cancelled") from error


def _backoff(first: float, failures: int) -> float:
    return min(first * 2.0 ** min(failures - 1, 20), _LONGEST_RETRY)


def _describe(error: Exception) -> str:
    # A library's message may quote a keyed URL, and this text is stored and sent out.
    return error.message if isinstance(error, SecondsourceError) else f"{type(error).__name__}; see the log"


def _log_crash(name: str, error: Exception, wait: float) -> None:
    trace = None if isinstance(error, SecondsourceError) else error
    log.error("%s failed, and starts again in %.0f s: %s", name, wait, error, exc_info=trace)
