import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from crawler.reading.models import load
from crawler.reading.settings import ModelSettings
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
# Tests read by rules alone, unless they ask for `models` or `models_folder`. Workers inherit both names.
os.environ.setdefault("USERS_ASSETS_CACHE", os.environ.get("HF_ASSETS_CACHE", ""))
os.environ["HF_ASSETS_CACHE"] = str(GUARD / "no-models")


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


@pytest.fixture(scope="session")
def models_folder():
    """Where `secondsource models` put them; give it to a configuration as `models.folder`."""
    environment = {name: value for name, value in os.environ.items() if name != "HF_ASSETS_CACHE"}
    if own := os.environ["USERS_ASSETS_CACHE"]:
        environment["HF_ASSETS_CACHE"] = own
    ask = "from crawler.reading.models import *; print(home(ModelSettings()), end='')"
    folder = Path(subprocess.check_output([sys.executable, "-c", ask], env=environment, text=True))
    if not load(ModelSettings(folder=folder)):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("the models are not prepared: run `secondsource models`")
    return folder


@pytest.fixture(scope="session")
def models(models_folder):
    return load(ModelSettings(folder=models_folder))
