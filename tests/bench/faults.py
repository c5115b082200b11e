"""Fifty kills. The rig stops at the first damaged store, lost brief or start that does not recover."""

import tempfile
from collections import Counter

from tests.bench.rows import Row
from tests.rig.kills import PHASES, Ordeal

KILLS = 50


def measure():
    phases = [PHASES[n % len(PHASES)] for n in range(KILLS)]
    with tempfile.TemporaryDirectory() as folder, Ordeal(folder, seed=50) as ordeal:
        for phase in phases:
            ordeal.kill(phase)
        ordeal.recover()
    rows = [
        Row(
            f"kill -9 while {phase}",
            f"{count} recovered; {ordeal.unfinished[phase]} had left that work half done",
            f"{count} kills",
            "all recover unaided",
            True,
        )
        for phase, count in Counter(phases).items()
    ]
    count = len(ordeal.delivered)
    return [
        *rows,
        Row("Briefs delivered between kills", f"{count} verify", f"{count} delivered", "all", True),
    ]
