"""Bounds what grows with time. Bodies and versions are never removed, so every kept brief can be audited."""

from schedules.settings import RetentionSettings
from store import briefs, readings, reports, runs, sales, snapshots, terms, upkeep
from store.database import Store


def sweep(store: Store, keep: RetentionSettings, now: float) -> dict[str, int]:
    """How many rows of each kind were removed."""
    readings.release(store, now - keep.free_briefs)
    removed = {
        "attempts": snapshots.prune(store, now - keep.attempts),
        "free_briefs": briefs.prune(store, now - keep.free_briefs),
        "readings": readings.prune(store, now - keep.readings),
        "terms": terms.prune(store, now - keep.terms),
        "reports": reports.prune(store, now - keep.reports),
        "runs": runs.prune(store, now - keep.attempts),
    }
    sales.prune(store, now - keep.attempts)
    upkeep.optimize(store)
    return removed
