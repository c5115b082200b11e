"""Whether the store takes writes, and is whole."""

import shutil
from pathlib import Path

from api.service.doctor._check import Check
from schedules.wording import counted
from store import bodies, upkeep
from store.database import Store
from store.errors import SecondsourceError

_LOW_DISK_BYTES = 512 * 2**20
_RESTORE = "Stop the service and restore a backup."


def checks(path: Path) -> list[Check]:
    try:
        with Store(path) as store:
            upkeep.check_writable(store)
            found = [Check("store", "ok", f"{path} is writable, {upkeep.size(store) / 2**20:,.1f} MiB")]
            if faults := upkeep.faults(store):
                found.append(Check("store integrity", "failed", "; ".join(faults), _RESTORE))
            else:
                found.append(Check("store integrity", "ok", "SQLite finds no damage"))
            if damaged := bodies.damaged(store):
                finding = f"{counted(len(damaged), 'text')} no longer hashing right: {', '.join(damaged[:3])}"
                found.append(Check("stored bodies", "failed", finding, _RESTORE))
            else:
                found.append(Check("stored bodies", "ok", "each matches its SHA-256"))
    except SecondsourceError as error:
        return [Check("store", "failed", error.message)]
    if (free := shutil.disk_usage(path.parent).free) < _LOW_DISK_BYTES:
        found.append(
            Check("disk", "warning", f"{free >> 20} MiB are free", "Free some, or shorten [retention].")
        )
    return found
