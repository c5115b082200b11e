import asyncio
import time
from contextlib import asynccontextmanager

import pytest

from crawler.terms.settings import TermsSettings
from schedules import jobs
from schedules.due import due_at, job_states, missed_jobs
from schedules.scheduler import Busy, Chore, Job, Scheduler, keep_running, recorded
from store import runs
from store.clock import parse_iso
from tests.rig.processes import free_port, wait_for
from tests.schedules.evidence import ran

pytestmark = pytest.mark.anyio


@asynccontextmanager
async def scheduling(store, *wanted):
    task = asyncio.create_task(Scheduler(store, wanted, retry_after=0.01).run())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def until(condition):
    return await asyncio.to_thread(wait_for, condition)


class Counter:
    def __init__(self):
        self.calls = 0

    async def __call__(self):
        self.calls += 1
        return True, None

    def job(self, store, every, name="report"):
        return Job(name, every, recorded(store, name, self))


async def run_a_while(store, *wanted):
    """Every job has had its first turn by the time that a chore has had several."""
    ticks = Counter()
    async with scheduling(store, *wanted, Chore("ticks", 0.01, ticks)):
        await until(lambda: ticks.calls > 10)


@pytest.mark.parametrize("every", ["1d", "0 0 1 1 *"])
async def test_runs_missed_during_downtime_happen_once_and_are_marked_late(store, every):
    """https://github.com/agronholm/apscheduler/issues/292"""
    ran(store, "report", time.time() - 3 * 366 * 86400)
    runs.plan(store, {"report": every}, 0)
    assert [miss["ran_at"] for miss in missed_jobs(store, 0, time.time())] == [None]
    assert job_states(store, time.time())[0]["state"] == "overdue"
    work = Counter()
    async with scheduling(store, work.job(store, every)):
        await until(lambda: runs.last(store, "report", finished=True).due_at)
    await run_a_while(store, work.job(store, every))
    assert work.calls == 1
    (miss,) = missed_jobs(store, 0, time.time())
    assert miss["ran_at"] and miss["late_seconds"] > 366 * 86400


def test_a_report_due_at_nine_is_still_due_at_ten_past(store):
    runs.plan(store, {"report": "0 9 * * *"}, parse_iso("2026-03-01T08:59"))
    back = parse_iso("2026-03-01T09:10")
    runs.plan(store, {"report": "0 9 * * *"}, back)
    assert due_at(store, "report", "0 9 * * *", back) == parse_iso("2026-03-01T09:00")


def test_a_clock_that_was_set_back_does_not_stop_the_job(store):
    ran(store, "report", 9e9)
    assert due_at(store, "report", "1h", 2e9) == 2e9


async def test_a_job_that_is_not_due_does_not_run(store):
    ran(store, "report", time.time())
    work = Counter()
    await run_a_while(store, work.job(store, "1h"))
    assert work.calls == 0


async def test_a_stalled_event_loop_loses_no_run(store):
    work = Counter()
    async with scheduling(store, work.job(store, "200ms")):
        await until(lambda: work.calls)
        await asyncio.sleep(0.05)
        time.sleep(1.3)
        before = work.calls
        await until(lambda: work.calls > before)


async def test_two_schedulers_never_overlap_and_the_second_takes_over(store):
    inside, started = [], []

    def job(name):
        async def work():
            started.append((name, list(inside)))
            inside.append(name)
            try:
                await asyncio.sleep(0.03)
            finally:
                inside.remove(name)
            return True, None

        return Job("crawl", "1ms", recorded(store, "crawl", work))

    first = asyncio.create_task(Scheduler(store, [job("first")]).run())
    await until(lambda: started)
    async with scheduling(store, job("second")):
        await until(lambda: len(started) > 4)
        assert {name for name, _ in started} == {"first"}
        first.cancel()
        await until(lambda: started[-1][0] == "second")
    assert not any(others for _, others in started)


async def test_stopping_waits_for_cleanup_and_leaves_the_job_due(store, caplog):
    events = []

    async def slow():
        events.append("started")
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0.05)
            events.append("cleaned")

    ran(store, "crawl", 0)
    async with scheduling(store, Job("crawl", "1h", recorded(store, "crawl", slow))):
        await until(lambda: events)
    assert events == ["started", "cleaned"]
    assert due_at(store, "crawl", "1h", time.time()) == 3600
    assert not caplog.text


async def test_a_job_that_crashes_is_logged_reported_and_tried_again(store, caplog):
    broken = [True]

    async def work():
        if broken:
            raise RuntimeError("https://node.example/key")
        return True, None

    ran(store, "report", 0)
    async with scheduling(store, Job("report", "1h", recorded(store, "report", work))):
        await until(lambda: runs.faults(store))
        (state,) = job_states(store, time.time())
        assert (state["state"], state["error"]) == ("crashing", "RuntimeError; see the log")
        broken.clear()
        await until(lambda: job_states(store, time.time())[0]["state"] == "ok")
    assert "report failed" in caplog.text and "Traceback" in caplog.text


async def test_a_job_whose_work_is_done_elsewhere_is_not_run_again(store):
    calls = []

    async def work(due):
        calls.append(due)
        ran(store, "crawl", time.time())
        raise Busy

    ran(store, "crawl", 0)
    await run_a_while(store, Job("crawl", "1h", work))
    assert calls == [3600] and not runs.faults(store)


async def test_terms_are_collected_at_first_start_and_the_outcome_is_reported(store):
    settings = TermsSettings(delay=0, catalogues=[{"url": f"http://127.0.0.1:{free_port()}/resources"}])
    async with scheduling(store, jobs.terms_job(store, settings)):
        await until(lambda: runs.last(store, "terms", finished=True))
    (state,) = job_states(store, time.time())
    assert state["state"] == "failed" and state["error"]


async def test_a_crashed_poller_is_started_again(caplog):
    outcomes = [None, asyncio.CancelledError(), OSError("first")]

    async def follow():
        if error := outcomes.pop():
            raise error

    await keep_running("The poller", follow, retry_after=0.001)
    assert not outcomes
    assert caplog.text.count("The poller failed") == 2
