"""A preflight look-up among 50,000 resources, against a FastAPI route that does nothing."""

import json
import random
import statistics
import tempfile
import time
from pathlib import Path

from store import terms
from store.database import Store
from store.offers import Offer
from tests.bench._meters import Client, bare_server
from tests.bench.rows import Row, ratio_row
from tests.rig.processes import serving, write_config
from tests.rig.terms import BASE, SELLER, USDC, proposal

RESOURCES = 50_000
REQUESTS = 4000
WARM_UP = 300
TARGET = 3


def _url(number):
    return f"https://seller-{number % 2000}.example/api/{number}"


def _history(now):
    """Three observations of two offers for each resource, and a price change for one in ten."""
    for number in range(RESOURCES):
        for age in (3, 2, 1):
            offer = Offer("exact", BASE, USDC, SELLER, "5000" if age == 3 and number % 10 == 0 else "10000")
            offers = (offer._replace(network="eip155:137"), offer)
            yield terms.Observation(_url(number), "probe", _url(number), now - age * 3600, now, "402", offers)


def measure() -> list[Row]:
    numbers, ours, bare = random.Random(1), [], []
    with tempfile.TemporaryDirectory() as folder:
        with Store(Path(folder) / "evidence.db") as store:
            terms.record(store, _history(time.time()))
        with (
            bare_server() as bare_url,
            serving(write_config(folder), "--no-jobs") as server,
            Client(server.url) as look_up,
            Client(bare_url) as nothing,
        ):
            # In turns, so that other load on the machine falls on both alike.
            for _ in range(WARM_UP + REQUESTS):
                body = json.dumps(proposal(resource_url=_url(numbers.randrange(RESOURCES))))
                reply = look_up.send("POST", "/preflight", body)
                assert b"HISTORICAL_CONTEXT" in reply.body, reply
                ours.append(reply.ms)
                bare.append(nothing.get("/").ms)
    medians = (statistics.median(times[WARM_UP:]) for times in (ours, bare))
    work = f"Preflight look-up among {RESOURCES:,} resources, p50"
    return [ratio_row(work, *medians, "ms", "a bare FastAPI route", TARGET)]
