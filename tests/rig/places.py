"""Where the tests find what is not in the repository."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("SECONDSOURCE_SHARED", ROOT.parent / "shared"))
GUARD = ROOT / "tests" / "rig" / "guard"


def missing(reason):
    """Skip, except in CI, where nothing may be missing."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def shared(name):
    """A path in the folder of third-party test data that lies beside the checkout."""
    if not (SHARED / name).exists():
        missing(f"{name} is third-party test data, expected in {SHARED}")
    return SHARED / name


def anvil_binary():
    found = sorted((ROOT / ".tools").glob("anvil-*"))
    if not found:
        missing("anvil is not installed; `make test` installs it")
    return found[-1]


def node_clients():
    """The folder from which Node finds the official TypeScript clients."""
    if not (ROOT / ".tools" / "clients" / "node_modules").is_dir():
        missing("the TypeScript clients are not installed; `make test` installs them")
    return ROOT / ".tools" / "clients"
