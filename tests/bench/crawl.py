"""Crawls of 1,000 pages beside a Scrapy spider that only downloads them."""

import asyncio
import os
import sqlite3
import statistics
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from crawler.pages.crawl import crawl_pages
from crawler.pages.settings import CrawlSettings, Source
from store.database import Store
from tests.bench._meters import cost
from tests.bench._site import PAGES, configure, origin
from tests.bench.rows import Row, ratio_row, size_row
from tests.rig.processes import COMMAND

REVISIONS = 10
ROUNDS = 3
FLOOR = Path(__file__).with_name("_floor_spider.py")
TEXT_TABLES = ("bodies", "layouts", "versions", "changes", "pages")


def crawl_without_index(path, site):
    """Enough for the revisions that are not timed."""
    with Store(path) as store:
        sources = [Source(**site.source())]
        asyncio.run(crawl_pages(store, CrawlSettings(delay=0), sources, lambda progress: None))


def megabytes(store, tables):
    """Whole database pages, indexes included."""
    with closing(sqlite3.connect(store)) as db:
        sizes = db.execute(
            "SELECT tbl_name, sum(pgsize) FROM dbstat JOIN sqlite_schema USING (name) GROUP BY 1"
        )
        return sum(size for table, size in sizes if table in tables) / 1e6


def cpu_row(work, pairs, limit):
    ours, floor = (statistics.median(one.cpu for one in side) for side in zip(*pairs, strict=True))
    return ratio_row(work, ours, floor, "s", "bare Scrapy", limit)


def measure():
    with tempfile.TemporaryDirectory() as temporary, origin() as site:
        folder = Path(temporary)
        store = folder / "evidence.db"
        config = configure(folder, site)

        def ours():
            return cost(COMMAND, "--config", config, "crawl")

        def floor():
            return cost(sys.executable, FLOOR, site.address(), str(PAGES), folder / "etags.json")

        def afresh():
            for file in (*folder.glob("evidence.db*"), *folder.glob("etags.json")):
                file.unlink()
            return ours(), floor()

        site.publish()
        first = [afresh() for _ in range(ROUNDS)]
        unchanged = [(ours(), floor()) for _ in range(ROUNDS)]
        for revision in range(2, REVISIONS):
            site.publish(revision=revision)
            crawl_without_index(store, site)
        site.publish(revision=REVISIONS)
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
        size_row("Text history, 1,000 pages × 10 revisions", text, "MB", 35),
        Row("Raw bytes of that history", f"{raw:.1f} MB", "", "", None),
        Row("The whole store, with the fact index", f"{whole / 1e6:.1f} MB", "", "", None),
        size_row(
            "Peak memory of a first crawl, largest process",
            peak,
            "MiB",
            200,
            f"{floor_peak:.0f} MiB, bare Scrapy",
        ),
    ]
