"""The crawl's own process, which `crawler.pages.launch` starts."""

import asyncio
import gc
from dataclasses import asdict

from crawler.child import Message, be_child, say


def _crawl(job: Message) -> list[Message]:
    # Imported late, so that this process already dies with its parent. They make no garbage.
    gc.disable()
    from crawler.facts.index import rebuild
    from crawler.pages.crawl import crawl_pages
    from crawler.pages.outcome import Progress
    from crawler.pages.settings import CrawlSettings, Source
    from crawler.reading.settings import ModelSettings
    from store.database import Store

    gc.freeze()
    gc.set_threshold(20_000)  # the index is many small objects that all stay in use
    gc.enable()
    settings, sources = CrawlSettings(**job["crawl"]), [Source(**source) for source in job["sources"]]
    with Store(job["store"]) as store:
        outcome = asyncio.run(
            crawl_pages(store, settings, sources, lambda now: say(progress=now), job["only"])
        )
        say(progress=Progress("indexing", 0, 0))
        rebuild(store, sources, ModelSettings(folder=job["models"]))
    return [asdict(source) for source in outcome.sources]


if __name__ == "__main__":
    be_child(_crawl)
