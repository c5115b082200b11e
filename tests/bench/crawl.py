"""Crawls of 1,000 pages beside a Scrapy spider that only downloads them.

The site is the documents of the x402 repository, rendered to HTML and cycled, with the page's number
in each paragraph. Each page has a navigation of one link a document, a footer and a strong ETag.
A revision changes one number on every page. CPU is user plus system time, start-up and children included.
"""

import asyncio
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from crawler.pages.crawl import crawl_pages
from crawler.pages.settings import CrawlSettings, Source
from crawler.text.markdown import to_html
from store.database import Store
from tests.bench.rows import Row
from tests.rig.places import shared
from tests.rig.processes import COMMAND, write_config
from tests.rig.publisher import Publisher

PAGES = 1000
REVISIONS = 10
ROUNDS = 3
FLOOR = Path(__file__).with_name("_floor_spider.py")
TEXT_TABLES = ("bodies", "layouts", "versions", "changes", "pages")


class Cost(NamedTuple):
    cpu: float
    mebibytes: float


def publish(publisher, pages=PAGES, revision=1):
    files = sorted(shared("corpus/x402").rglob("*.md*"))
    documents = [to_html(file.read_text()) for file in files]
    nav = "".join(f'<li><a href="/page/{n}">{file.stem}</a></li>' for n, file in enumerate(files))
    for n in range(pages):
        main = documents[n % len(documents)].replace("<p>", f"<p>Page {n}: ")
        page = (
            f"<!doctype html><html><head><title>Docs</title></head><body><nav><ul>{nav}</ul></nav>"
            f"<main>{main}<p>The limit is {revision}.</p></main><footer>Samples</footer></body></html>"
        )
        publisher.put(f"/page/{n}", page.encode())


def crawl_without_index(path, publisher):
    """Enough for the revisions that are not timed."""
    with Store(path) as store:
        sources = [Source(**publisher.source())]
        asyncio.run(crawl_pages(store, CrawlSettings(delay=0), sources, lambda progress: None))


def cost(*command):
    # A forked child starts with its parent's peak memory, so a small process stands between.
    measure_child = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    done = subprocess.run(
        [sys.executable, "-S", "-c", measure_child, *command], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    cpu, peak = map(float, done.stdout.split())
    return Cost(cpu, peak / 2 ** (20 if sys.platform == "darwin" else 10))


def megabytes(store, tables):
    """Whole database pages, indexes included."""
    with closing(sqlite3.connect(store)) as db:
        sizes = db.execute(
            "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name) GROUP BY 1"
        )
        return sum(size for table, size in sizes if table in tables) / 1e6


def cpu_row(work, pairs, limit):
    ours, floor = (statistics.median(one.cpu for one in side) for side in zip(*pairs, strict=True))
    measured = f"{ours:.1f} s ({ours / floor:.2f}×)"
    return Row(work, measured, f"{floor:.1f} s, bare Scrapy", f"{limit}× or less", ours <= limit * floor)


def measure():
    with tempfile.TemporaryDirectory() as temporary, Publisher() as publisher:
        folder = Path(temporary)
        store = folder / "evidence.db"
        config = write_config(folder, sources=[publisher.source()])

        def ours():
            publisher.requests.clear()
            return cost(COMMAND, "--config", config, "crawl")

        def floor():
            return cost(sys.executable, FLOOR, publisher.url, str(PAGES), folder / "etags.json")

        def afresh():
            for file in (*folder.glob("evidence.db*"), *folder.glob("etags.json")):
                file.unlink()
            return ours(), floor()

        publish(publisher)
        first = [afresh() for _ in range(ROUNDS)]
        unchanged = [(ours(), floor()) for _ in range(ROUNDS)]
        for revision in range(2, REVISIONS):
            publish(publisher, revision=revision)
            crawl_without_index(store, publisher)
        publish(publisher, revision=REVISIONS)
        edited = ours()
        floor()  # to learn the last revision's ETags
        later = [(ours(), floor()) for _ in range(ROUNDS)]
        with closing(sqlite3.connect(store)) as db:
            assert db.execute("SELECT count(*) FROM versions").fetchone() == (PAGES * REVISIONS,)
        text, raw, whole = megabytes(store, TEXT_TABLES), megabytes(store, ["raws"]), os.path.getsize(store)
    peak, floor_peak = (max(one.mebibytes for one in side) for side in zip(*first, strict=True))
    return [
        cpu_row("First crawl of 1,000 pages with the fact index, CPU", first, 3),
        cpu_row("Unchanged crawl, CPU", unchanged, 1.3),
        cpu_row("Unchanged crawl after ten revisions, CPU", later, 1.3),
        Row("Every page edited, CPU", f"{edited.cpu:.1f} s", "", "", None),
        Row("Text history, 1,000 pages × 10 revisions", f"{text:.1f} MB", "", "35 MB or less", text <= 35),
        Row("Raw bytes of that history", f"{raw:.1f} MB", "", "", None),
        Row("The whole store, with the fact index", f"{whole / 1e6:.1f} MB", "", "", None),
        Row(
            "Peak memory of a first crawl, largest process",
            f"{peak:.0f} MiB",
            f"{floor_peak:.0f} MiB, bare Scrapy",
            "200 MiB or less",
            peak <= 200,
        ),
    ]
