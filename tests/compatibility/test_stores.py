"""Every store that a release wrote still opens, reads the same and takes new work."""

import hashlib
import json

import pytest

from store import bodies, upkeep
from store.database import Store
from tests.compatibility.releases import RELEASES, invoke, read, recorded, unpack
from tests.rig.places import ROOT
from tests.rig.publisher import Publisher
from tests.rig.shop import running_app
from tests.rig.world import SAMPLES, SPEC_QUESTIONS

pytestmark = pytest.mark.parametrize("release", RELEASES)


def as_far_as(then, now):
    """`now`, without the fields that were added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_far_as(then[key], value) for key, value in now.items() if key in then}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now))
    return now


def test_everything_reads_back(release, tmp_path):
    config = unpack(release, tmp_path)
    with running_app(config) as client:
        for what, then in recorded(release).items():
            assert then, what
            assert as_far_as(then, read(what, config, client)) == then, what
            if what.startswith("/bodies/"):
                assert what.endswith(hashlib.sha256(then.encode()).hexdigest())
        proposal = json.loads((ROOT / "data" / "preflight.json").read_text())
        assert "2026-03-09T14:05:00" in client.post("/preflight", json=proposal).text
        store = client.service.store
        assert (upkeep.faults(store), bodies.damaged(store)) == ([], [])


def test_its_schema_is_that_of_a_new_store(release, tmp_path, store):
    """This fails when a released file in store/schema is edited. Add a new file instead."""
    (tmp_path / "old").mkdir()
    unpack(release, tmp_path / "old")
    query = "SELECT name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_stat%'"
    with Store(tmp_path / "old" / "evidence.db") as old:
        assert dict(map(tuple, old.rows(query))) == dict(map(tuple, store.rows(query)))


def test_it_takes_a_new_crawl_and_a_new_brief(release, tmp_path):
    with Publisher() as publisher:
        publisher.serve_folder(SAMPLES)
        config = unpack(release, tmp_path, sources=[publisher.source()], limits={"brief_deadline": 60})
        assert invoke(config, "crawl").exit_code == 0
        question, answer = next(iter(SPEC_QUESTIONS.items()))
        brief = json.loads(invoke(config, "ask", question, "--json").stdout)
    assert brief["status"] == "pass"
    assert answer in brief["answer"]
