import os
import runpy

import pytest

from store.database import Store
from tests.rig.places import GUARD

runpy.run_path(str(GUARD / "sitecustomize.py"))
os.environ["PYTHONPATH"] = str(GUARD)
# A proxy would carry a request past the guard, and a stray configuration would name real hosts.
OUTSIDE_ENVIRONMENT = dict(os.environ)
for name in list(os.environ):
    if name.lower().endswith("_proxy") or name in (
        "SECONDSOURCE_CONFIG",
        "SECONDSOURCE_TOKEN",
        "GITHUB_TOKEN",
    ):
        del os.environ[name]


@pytest.fixture(scope="session", autouse=True)
def guard_log(tmp_path_factory):
    log = tmp_path_factory.mktemp("guard") / "refused.log"
    log.touch()
    os.environ["LOOPBACK_GUARD_LOG"] = str(log)
    return log


@pytest.fixture(autouse=True)
def loopback_only(guard_log):
    yield
    refused = guard_log.read_text()
    guard_log.write_text("")
    assert not refused, f"something tried to leave this machine:\n{refused}"


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "evidence.db") as opened:
        yield opened


@pytest.fixture
def anyio_backend():
    return "asyncio"
