"""The [crawl] and [[sources]] sections."""

from store.settings import Duration, Section


class CrawlSettings(Section):
    every: str = "1h"
    stale_after: Duration = 86400
    delay: float = 0.25


class Copy(Section):
    """Pages under `prefix` copy the page at the same path under `of`, whatever the file ending."""

    prefix: str
    of: str


class Source(Section):
    name: str
    publisher: str
    official: bool = False
    start: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    copies: tuple[Copy, ...] = ()
