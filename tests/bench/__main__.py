"""`make bench`: measure each row beside its baseline, and print one table. Exits 1 if a target is missed."""

import argparse
import importlib
import os
import platform
import sys
import time
import traceback

import pytest

from tests.bench.rows import Row

NAMES = (
    "briefs",
    "models",
    "busy",
    "crawl",
    "scale",
    "startup",
    "chain",
    "preflight",
    "soak",
    "load",
    "faults",
    "factcheck",
)
VERDICTS = {True: "met", False: "**missed**", None: ""}
HEADER = "| Work | Measured | Baseline | Target | Result |\n|---|---|---|---|---|"


def line(row):
    return f"| {' | '.join((*row[:4], VERDICTS[row.met]))} |"


def measured(name):
    """One benchmark that breaks must not cost the others their figures."""
    started = time.monotonic()
    try:
        rows = importlib.import_module(f"tests.bench.{name}").measure()
    except (Exception, pytest.skip.Exception, pytest.fail.Exception) as error:
        traceback.print_exc()
        rows = [Row(f"The benchmark `{name}`", f"did not finish ({type(error).__name__})", "", "", False)]
    took = f"{name}: {time.monotonic() - started:.0f} s, load average {os.getloadavg()[0]:.1f}"
    print(took, *map(line, rows), sep="\n", file=sys.stderr)
    return rows


def report(rows):
    missed = [f"- {row.work}: {row.measured}" for row in rows if row.met is False]
    targets = sum(row.met is not None for row in rows)
    summary = f"Missed {len(missed)} of {targets} targets:" if missed else "Every target was met."
    return "\n".join([HEADER, *map(line, rows), "", summary, *missed])


def main():
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; default: all")
    names = parser.parse_args().names or NAMES
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"{unknown[0]!r} is not a benchmark; choose from {', '.join(NAMES)}")
    started = time.monotonic()
    rows = [row for name in names for row in measured(name)]
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, {(time.monotonic() - started) / 60:.1f} minutes\n")
    print(report(rows))
    return int(any(row.met is False for row in rows))


if __name__ == "__main__":
    sys.exit(main())
