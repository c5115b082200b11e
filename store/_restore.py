"""Put a backup in the store's place. Nothing is deleted."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from store import bodies, upkeep
from store.database import Store
from store.errors import SecondsourceError, StoreError

_ENDINGS = ("-wal", "-shm", "")


def fault(backup: Path) -> str | None:
    """Why this file is not a sound backup. It is only read."""
    if not backup.is_file():
        return "it is not a file"
    if (log := Path(f"{backup}-wal")).exists() and log.stat().st_size:
        return f"part of it is in {log.name}; copy it with `secondsource backup` first"
    try:
        with closing(sqlite3.connect(f"{backup.resolve().as_uri()}?immutable=1", uri=True)) as copy:
            if (verdict := copy.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                return f"it is damaged ({verdict})"
            tables = {row[0] for row in copy.execute("SELECT name FROM sqlite_schema")}
    except sqlite3.Error as error:
        return str(error)
    return None if {"bodies", "briefs", "sales"} <= tables else "it is not a secondsource store"


def restore(backup: Path, path: Path) -> Path | None:
    """Returns where the old store went, if there was one."""
    path = path.resolve()
    try:
        if problem := "it is the store itself" if backup.resolve() == path else fault(backup):
            raise _refused(backup, problem)
        _check_unused(backup, path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".restore-") as folder:
            draft = Path(folder) / path.name
            draft.touch(0o600)
            shutil.copyfile(backup, draft)
            _check_opens(backup, draft)
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            _check_unused(backup, path)
            aside = _move_aside(path)
            draft.replace(path)
    except OSError as error:
        raise SecondsourceError("restore_failed", f"Cannot restore {backup}: {error}.") from error
    return aside


def _check_opens(backup: Path, draft: Path) -> None:
    try:
        with Store(draft) as store:
            problems = upkeep.faults(store) + [f"the text {sha} is damaged" for sha in bodies.damaged(store)]
    except StoreError as error:
        problems = [error.message.replace(str(draft), str(backup)).rstrip(".")]
    if problems:
        raise _refused(backup, problems[0])


def _check_unused(backup: Path, path: Path) -> None:
    if not path.exists():
        return
    try:
        # Every open connection to a WAL file holds a shared lock, even when idle.
        with closing(sqlite3.connect(path, timeout=0)) as old:
            old.execute("PRAGMA locking_mode = EXCLUSIVE")
            old.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:  # any other is the damage that is being mended
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise _refused(backup, f"{path} is in use; stop every process that has it open") from None


def _move_aside(path: Path) -> Path | None:
    """With its log, which would damage the new file."""
    present = [ending for ending in _ENDINGS if Path(f"{path}{ending}").exists()]
    aside = Path(f"{path}.replaced-{time.time_ns()}")
    for ending in present:
        os.rename(f"{path}{ending}", f"{aside}{ending}")
    return aside if "" in present else None


def _refused(backup: Path, problem: str) -> SecondsourceError:
    return SecondsourceError("restore_failed", f"Cannot restore {backup}: {problem}. The store is unchanged.")
