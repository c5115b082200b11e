from contextlib import ExitStack

import pytest

from api.demo.nodes import simulated_nodes
from tests.rig.facilitator import Market
from tests.rig.processes import write_config
from tests.rig.shop import running_app


@pytest.fixture(scope="package")
def chains():
    with simulated_nodes() as section:
        yield {"base": section["base"]}


@pytest.fixture
def market():
    with Market() as opened:
        yield opened


@pytest.fixture
def buyer(market):
    return market.buyer()


@pytest.fixture
def configure(tmp_path, market, chains):
    def write(chains=chains, **payment):
        section = {key: value for key, value in market.settings(**payment).items() if value is not None}
        operator = {"token": "sesame", "contact": "ops@briefs.example"}
        limits = {"brief_deadline": 60, "requests_per_minute": 0}
        return write_config(tmp_path, chains=chains, payment=section, operator=operator, limits=limits)

    return write


@pytest.fixture
def open_shop(configure):
    """Start a paid service with these payment settings. All that one test starts share a store."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(running_app(configure(**settings)))


@pytest.fixture
def shop(open_shop):
    return open_shop()
