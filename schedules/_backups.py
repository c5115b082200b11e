"""Dated backups in one folder, of which the newest are kept. Other files there are left alone."""

import re
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from schedules._report import BackupState
from schedules.settings import BackupSettings
from schedules.timetable import parse
from store import upkeep
from store.clock import iso
from store.database import Store
from store.errors import SecondsourceError

_STAMP = "%Y%m%dT%H%M%SZ"
_LONGEST_COPY = 3600.0


def listing(store_path: Path, settings: BackupSettings) -> list[tuple[float, Path]]:
    """When each was made, newest first."""
    found = []
    with suppress(OSError):  # the next backup says what is wrong with the folder
        for file in settings.folder.iterdir():
            if named := re.fullmatch(rf"{re.escape(store_path.stem)}-(\d{{8}}T\d{{6}}Z)\.db", file.name):
                with suppress(ValueError):
                    found.append((datetime.strptime(named[1], _STAMP).replace(tzinfo=UTC).timestamp(), file))
    return sorted(found, reverse=True)


def take(store: Store, settings: BackupSettings, now: float) -> Path:
    """Old ones go only once the new one is whole."""
    target = settings.folder / f"{store.path.stem}-{datetime.fromtimestamp(now, UTC):{_STAMP}}.db"
    upkeep.backup(store, target, overwrite=True)
    # After the clock is set back, the new one is not the newest by name.
    others = [file for _, file in listing(store.path, settings) if file != target]
    try:
        for file in others[settings.keep - 1 :]:
            file.unlink(missing_ok=True)
    except OSError as error:
        problem = f"Backed up to {target}, but cannot remove {error.filename}: {error.strerror}."
        raise SecondsourceError("backup_failed", problem) from error
    for draft in settings.folder.glob(
        f"{upkeep.DRAFT_PREFIX}*/store.db"
    ):  # left by a process that was killed
        with suppress(OSError):
            if now - draft.stat().st_mtime > _LONGEST_COPY:
                shutil.rmtree(draft.parent)
    return target


def state(store_path: Path, settings: BackupSettings, now: float) -> BackupState:
    """Judged by the files, so that a folder that was emptied or unmounted shows."""
    found = listing(store_path, settings)
    late = found and now > parse(settings.every).after(found[0][0]) + _LONGEST_COPY
    return {
        "state": "overdue" if late else "ok" if found else "missing",
        "folder": str(settings.folder),
        "keep": settings.keep,
        "count": len(found),
        "newest": found[0][1].name if found else None,
        "newest_at": iso(found[0][0]) if found else None,
    }
