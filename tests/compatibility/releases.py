"""The stores that releases wrote, kept in tests/data/stores, and what was read from each at the time."""

import gzip
import json

from typer.testing import CliRunner

from api.cli.main import app
from tests.rig.places import ROOT
from tests.rig.processes import write_config

STORES = ROOT / "tests" / "data" / "stores"
RELEASES = sorted(file.name.removesuffix(".db.gz") for file in STORES.glob("*.db.gz"))


def unpack(release, folder, **sections):
    """A configuration for a copy of that store. It lists no source, as the publisher is long gone."""
    (folder / "evidence.db").write_bytes(gzip.decompress((STORES / f"{release}.db.gz").read_bytes()))
    return write_config(folder, **sections)


def recorded(release):
    """What each command ("facts") and each path ("/changes/1") gave."""
    return json.loads((STORES / f"{release}.json").read_text("utf-8"))


def invoke(config, *arguments):
    """A command, in this process. Its errors are raised."""
    return CliRunner().invoke(app, ["--config", str(config), *map(str, arguments)], catch_exceptions=False)


def read(what, config, client):
    if not what.startswith("/"):
        return json.loads(invoke(config, *what.split(), "--json").stdout)
    reply = client.get(what)
    assert reply.is_success, f"{what}: {reply.text}"
    return reply.json() if "json" in reply.headers["Content-Type"] else reply.text
