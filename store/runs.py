"""When each job ran, and how it ended. Due times are derived from this, so they survive a restart."""

import json
import os
import sqlite3
import time
from dataclasses import dataclass
from typing import Any

from store.database import Store


@dataclass(frozen=True)
class Run:
    id: int
    job: str
    pid: int
    due_at: float | None
    started_at: float
    finished_at: float | None
    ok: bool | None
    detail: Any


@dataclass(frozen=True)
class Plan:
    job: str
    every: str
    since: float


def start(store: Store, job: str, due_at: float | None = None) -> int:
    """Leave a cancelled run unfinished: the job then stays due."""
    with store.write() as db:
        cursor = db.execute(
            "INSERT INTO runs (job, pid, due_at, started_at) VALUES (?, ?, ?, ?)",
            (job, os.getpid(), due_at, time.time()),
        )
        return int(cursor.lastrowid or 0)


def finish(store: Store, id: int, ok: bool, detail: Any = None) -> None:
    """`detail` is any JSON value. Where it has an "error", reports show that."""
    with store.write() as db:
        db.execute(
            "UPDATE runs SET finished_at = ?, ok = ?, detail = ? WHERE id = ?",
            (time.time(), ok, json.dumps(detail), id),
        )


def was_due(store: Store, job: str, due_at: float) -> None:
    """Note when the latest run was due, for a job that records its own runs."""
    with store.write() as db:
        db.execute(
            "UPDATE runs SET due_at = ? WHERE id = (SELECT max(id) FROM runs WHERE job = ?)", (due_at, job)
        )


def last(store: Store, job: str, *, finished: bool = False) -> Run | None:
    row = store.row(
        "SELECT * FROM runs WHERE job = ? AND (finished_at IS NOT NULL OR NOT ?) ORDER BY id DESC LIMIT 1",
        (job, finished),
    )
    return _run(row) if row else None


def active(store: Store, job: str) -> Run | None:
    """The run that is going on now, in any process."""
    run = last(store, job)
    if run is None or run.finished_at is not None:
        return None
    try:
        os.kill(run.pid, 0)
    except ProcessLookupError:
        return None
    except PermissionError:
        pass
    return run


def late(store: Store, since: float, by: float) -> list[Run]:
    """Runs that began more than `by` seconds after they were due."""
    rows = store.rows(
        "SELECT * FROM runs WHERE started_at >= ? AND started_at - due_at > ? ORDER BY id DESC LIMIT 100",
        (since, by),
    )
    return [_run(row) for row in rows]


def plan(store: Store, schedules: dict[str, str], now: float) -> None:
    """Record which jobs are scheduled. A job whose schedule is unchanged keeps its `since`."""
    with store.write() as db:
        db.execute("DELETE FROM job_faults")
        for known in plans(store):
            if schedules.get(known.job) != known.every:
                db.execute("DELETE FROM jobs WHERE job = ?", (known.job,))
        for job, every in schedules.items():
            db.execute("INSERT OR IGNORE INTO jobs VALUES (?, ?, ?)", (job, every, now))


def plans(store: Store) -> list[Plan]:
    return [Plan(**row) for row in store.rows("SELECT * FROM jobs ORDER BY job")]


def set_fault(store: Store, job: str, error: str | None) -> None:
    with store.write() as db:
        if error is None:
            db.execute("DELETE FROM job_faults WHERE job = ?", (job,))
        else:
            db.execute(
                "INSERT INTO job_faults VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET error = excluded.error",
                (job, time.time(), error),
            )


def faults(store: Store) -> dict[str, tuple[float, str]]:
    """For each job that is crashing, since when and with what."""
    return {job: (since, error) for job, since, error in store.rows("SELECT * FROM job_faults ORDER BY job")}


def prune(store: Store, before: float) -> int:
    """Each job's last finished run stays, because its next due time comes from it."""
    with store.write() as db:
        return db.execute(
            """DELETE FROM runs WHERE started_at < ?
               AND id NOT IN (SELECT max(id) FROM runs WHERE finished_at IS NOT NULL GROUP BY job)""",
            (before,),
        ).rowcount


def _run(row: sqlite3.Row) -> Run:
    ok = None if row["ok"] is None else bool(row["ok"])
    return Run(**{**row, "ok": ok, "detail": json.loads(row["detail"])})
