"""The crawl's own process. `crawler.pages.launch` sends one line of JSON, and reads lines of JSON back."""

import gc
import json
import os
import signal
import sys
import threading
from typing import Any

# Briefs come first. Any lower, and a busy machine would starve a crawl that holds the write lock.
_NICENESS = 5


def _say(**message: Any) -> None:
    print(json.dumps(message), flush=True)


def _die_with_parent() -> None:
    """The pipe closes however the parent ends. Every write is a transaction, so stopping dead is safe."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _crawl(job: dict[str, Any]) -> None:
    gc.disable()  # imports make many objects and no garbage
    import asyncio
    from dataclasses import asdict

    from crawler.facts.index import rebuild
    from crawler.pages.crawl import crawl_pages
    from crawler.pages.outcome import Progress
    from crawler.pages.settings import CrawlSettings, Source
    from store.database import Store
    from store.errors import SecondsourceError

    gc.freeze()
    gc.enable()
    os.nice(_NICENESS)
    settings, sources = CrawlSettings(**job["crawl"]), [Source(**source) for source in job["sources"]]
    try:
        with Store(job["store"]) as store:
            outcome = asyncio.run(crawl_pages(store, settings, sources, lambda now: _say(progress=now)))
            _say(progress=Progress("indexing", 0, 0))
            rebuild(store, sources)
    except SecondsourceError as error:
        _say(error=error.code, message=error.message)
    else:
        _say(sources=[asdict(source) for source in outcome.sources])


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if line := sys.stdin.readline():
        threading.Thread(target=_die_with_parent, daemon=True).start()
        _crawl(json.loads(line))


if __name__ == "__main__":
    main()
