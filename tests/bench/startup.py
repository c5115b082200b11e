"""`secondsource --help` beside the import that no Typer program can avoid."""

import sys
from statistics import median

from tests.bench._meters import cost
from tests.bench.rows import ratio_row
from tests.rig.processes import COMMAND

ROUNDS = 15


def measure():
    pairs = [
        (cost(COMMAND, "--help").seconds * 1000, cost(sys.executable, "-c", "import typer").seconds * 1000)
        for _ in range(ROUNDS)
    ]
    ours, typer = map(median, zip(*pairs, strict=True))
    return [ratio_row("`secondsource --help`", ours, typer, "ms", '`python -c "import typer"`', 2)]
