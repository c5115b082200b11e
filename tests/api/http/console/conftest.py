import pytest

from api.demo.nodes import simulated_nodes
from api.service.reporting import watched_by
from schedules.jobs import publish_report
from tests.api.http.console import scene


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """For tests that leave its pages and reviews as they are."""
    with simulated_nodes() as chains, scene.opened(tmp_path_factory.mktemp("filled"), chains=chains) as desk:
        desk.material, desk.minor, desk.brief = scene.fill_pages(desk)
        scene.fill_chain(desk.store, "ethereum", 12, 800_000_000)
        scene.fill_sales(desk.store)
        scene.fill_terms(desk.store)
        publish_report(desk.store, watched_by(desk.settings), desk.settings.notify)
        yield desk


@pytest.fixture
def desk(tmp_path):
    with scene.opened(tmp_path) as desk:
        yield desk
