"""When each job is next due, and which were missed."""

from schedules._report import JobState, MissedJob
from schedules.timetable import parse
from store import runs
from store.clock import iso
from store.database import Store

LATE_SECONDS = 60.0


def due_at(store: Store, job: str, every: str, now: float) -> float:
    """The first scheduled time after the last finished run. However many have passed, one run clears them."""
    if run := runs.last(store, job, finished=True):
        start = run.started_at
    else:
        start = next((plan.since for plan in runs.plans(store) if plan.job == job), now)
    # A run dated in the future means that the clock was set back; do not wait for it to catch up.
    return now if start > now + LATE_SECONDS else parse(every).after(start)


def job_states(store: Store, now: float) -> list[JobState]:
    """Every job that `serve` has scheduled on this store, and any other that is crashing."""
    schedules = {plan.job: plan.every for plan in runs.plans(store)}
    faults = runs.faults(store)
    states: list[JobState] = []
    for job in sorted(schedules.keys() | faults.keys()):
        every, run = schedules.get(job), runs.last(store, job, finished=True)
        due = due_at(store, job, every, now) if every else None
        error = run.detail.get("error") if run and isinstance(run.detail, dict) else None
        if job in faults:
            state, error = "crashing", faults[job][1]
        elif runs.active(store, job):
            state = "running"
        elif due is not None and now - due > LATE_SECONDS:
            state = "overdue"
        else:
            state = "waiting" if run is None else "ok" if run.ok else "failed"
        states.append(
            {
                "job": job,
                "every": every,
                "state": state,
                "last_run_at": iso(run.started_at) if run else None,
                "next_due_at": iso(due) if due else None,
                "error": error,
            }
        )
    return states


def missed_jobs(store: Store, since: float, now: float) -> list[MissedJob]:
    """Runs that are overdue now (`ran_at` is None), then those that ran late since `since`."""
    missed: list[tuple[str, float, float | None]] = []
    for plan in runs.plans(store):
        due = due_at(store, plan.job, plan.every, now)
        if now - due > LATE_SECONDS and not runs.active(store, plan.job):
            missed.append((plan.job, due, None))
    missed += [(run.job, run.due_at or 0, run.started_at) for run in runs.late(store, since, LATE_SECONDS)]
    return [
        {
            "job": job,
            "due_at": iso(due),
            "ran_at": iso(ran) if ran else None,
            "late_seconds": round((ran or now) - due),
        }
        for job, due, ran in missed
    ]
