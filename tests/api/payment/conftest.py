import shutil
from contextlib import ExitStack

import pytest

from api.demo.nodes import simulated_nodes
from tests.rig.facilitator import Market
from tests.rig.processes import run, write_config
from tests.rig.publisher import Publisher
from tests.rig.shop import running_app
from tests.rig.world import SAMPLES


@pytest.fixture(scope="package")
def chains():
    with simulated_nodes() as section:
        yield {"base": section["base"]}


@pytest.fixture(scope="package")
def publisher(tmp_path_factory):
    """It serves the samples, and `store` is a file in which they were crawled."""
    folder = tmp_path_factory.mktemp("crawled")
    with Publisher() as serving:
        serving.serve_folder(SAMPLES)
        config, serving.store = write_config(folder, sources=[serving.source()]), folder / "copy.db"
        assert run(config, "crawl").returncode == run(config, "backup", serving.store).returncode == 0
        yield serving


@pytest.fixture
def market():
    with Market() as opened:
        yield opened


@pytest.fixture
def buyer(market):
    return market.buyer()


@pytest.fixture
def configure(tmp_path, market, chains):
    def write(chains=chains, publisher=None, **payment):
        if publisher:
            shutil.copy(publisher.store, tmp_path / "evidence.db")
        section = {key: value for key, value in market.settings(**payment).items() if value is not None}
        operator = {"token": "sesame", "contact": "ops@briefs.example"}
        limits = {"brief_deadline": 60, "requests_per_minute": 0}
        return write_config(
            tmp_path,
            sources=[publisher.source()] if publisher else [],
            chains=chains,
            payment=section,
            operator=operator,
            limits=limits,
        )

    return write


@pytest.fixture
def open_shop(configure):
    """Start a paid service with these payment settings. All that one test starts share a store."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(running_app(configure(**settings)))


@pytest.fixture
def shop(open_shop):
    return open_shop()
