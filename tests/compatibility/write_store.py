"""Write this release's store into tests/data/stores: `python -m tests.compatibility.write_store`.

Run it once for each release, and never again for one that has shipped. It uses the real crawler, poller
and payment gate, against the sample pages, simulated nodes and a test token on anvil.
"""

import gzip
import json
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from api.demo.nodes import simulated_nodes
from tests.compatibility.releases import STORES, read, unpack
from tests.rig.facilitator import Market, header
from tests.rig.places import ROOT
from tests.rig.processes import run, serving, wait_for, write_config
from tests.rig.publisher import Publisher
from tests.rig.shop import client_for, running_app
from tests.rig.world import ONCHAIN_QUESTIONS, SAMPLES, SPEC_QUESTIONS


def fill(folder):
    """The ids of the briefs."""
    with Publisher() as publisher, simulated_nodes() as chains, Market() as market:
        publisher.serve_folder(SAMPLES)
        sections = {"sources": [publisher.source()], "chains": chains, "limits": {"brief_deadline": 60}}
        config = write_config(folder, **sections)

        def do(*arguments, exit_code=0):
            result = run(config, *arguments, "--json")
            assert result.returncode == exit_code, result.stdout + result.stderr
            return json.loads(result.stdout)

        spec, other_spec, _ = SPEC_QUESTIONS
        do("crawl")
        ids = [do("ask", question)["id"] for question in (spec, *ONCHAIN_QUESTIONS)]
        edited = (SAMPLES / "guide/paying.md").read_text().replace("PAYMENT-REQUIRED", "PAYMENT-TERMS")
        publisher.put("guide/paying.md", edited)
        do("crawl")
        ids.append(do("ask", spec, exit_code=1)["id"])
        do("review", do("changes")[0]["id"], "--by", "operator", "--note", "Renamed — “on purpose”.")
        do("observe", ROOT / "data" / "captures.jsonl")
        with serving(config) as server, client_for(server.url) as client:
            for chain in chains:
                wait_for(lambda chain=chain: len(client.get(f"/readings/{chain}").json()) >= 2, "readings")
            do("report", "--send")
        with running_app(write_config(folder, **sections, payment=market.settings())) as shop:
            payment = market.buyer().pay(shop.get("/brief", params={"q": other_spec}).json())
            ids.append(shop.get("/brief", params={"q": other_spec}, headers=header(payment)).json()["id"])
    return ids


def readable(config, client, ids):
    """Everything that can be read and does not change with the time of reading."""
    yield from ("facts", "changes", "sales", "report --id 1")
    for chain in ("base", "ethereum"):
        # Blocks differ little, so the newest few stand for the rest.
        yield f"readings {chain} --from {read(f'readings {chain}', config, client)[-3:][0]['block']}"
    for change in read("changes", config, client):
        yield f"/changes/{change['id']}"
    for id in ids:
        yield f"/briefs/{id}"
        for claim in read(f"/briefs/{id}", config, client)["claims"]:
            yield from (f"/bodies/{e['body_sha256']}" for e in claim["evidence"] if e["kind"] == "quote")


def main():
    release = version("secondsource")
    STORES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        ids, store = fill(first), Path(first) / "evidence.db"
        with closing(sqlite3.connect(store)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        (STORES / f"{release}.db.gz").write_bytes(gzip.compress(store.read_bytes(), mtime=0))
        config = unpack(release, Path(second))
        with running_app(config) as client:
            found = {what: read(what, config, client) for what in readable(config, client, ids)}
    (STORES / f"{release}.json").write_text(json.dumps(found, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
