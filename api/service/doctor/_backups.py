"""Whether the next backup can be written, and the last one could be restored."""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryFile

from api.config.settings import Settings
from api.service.doctor._check import Check
from schedules import _backups
from store import _restore


def checks(settings: Settings) -> list[Check]:
    backup, path = settings.backup, settings.store.path
    if backup is None:
        finding = "payments are on and no backup is scheduled, so one disk holds the only ledger"
        return [Check("backups", "warning", finding, "Add [backup].")] if settings.payment else []
    if problem := _unwritable(backup.folder, path):
        return [Check("backups", "failed", problem, "Mend backup.folder.")]
    state = _backups.state(path, backup, time.time())
    remedy = "Run `secondsource backup`, and see that one `serve` runs without --no-jobs."
    if state["newest"] is None:
        return [Check("backups", "warning", f"{backup.folder} has none yet", remedy)]
    if problem := _restore.fault(backup.folder / state["newest"]):
        return [Check("backups", "failed", f"{state['newest']} cannot be restored: {problem}", remedy)]
    if state["state"] == "overdue":
        return [Check("backups", "warning", f"the next is overdue; the newest is {state['newest']}", remedy)]
    return [Check("backups", "ok", f"{state['count']} in {backup.folder}; {state['newest']} is sound")]


def _unwritable(folder: Path, store: Path) -> str | None:
    try:
        # Not created here: it would belong to whoever runs doctor.
        nearest = next(place for place in (folder, *folder.parents) if place.exists())
        TemporaryFile(dir=nearest).close()
        free, needed = shutil.disk_usage(nearest).free, store.stat().st_size if store.exists() else 0
    except OSError as error:
        return f"{folder} cannot be written: {error.strerror}"
    return f"{folder} has {free >> 20} MiB free, and a copy needs {needed >> 20}" if free < needed else None
