"""The baseline of the crawl benchmark: stock Scrapy, which downloads pages and keeps only their ETags."""

import json
import sys
from pathlib import Path

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess

SETTINGS = {
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "HTTPERROR_ALLOWED_CODES": [304],
    "LOG_LEVEL": "ERROR",
    "COOKIES_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
}


def main(site, pages, memory):
    known, seen = json.loads(memory.read_text()) if memory.exists() else {}, {}

    class Floor(Spider):
        name = "floor"

        async def start(self):
            for url in (f"{site}/page/{n}" for n in range(pages)):
                yield Request(url, headers={"If-None-Match": known[url]} if url in known else {})

        def parse(self, response):
            seen[response.url] = response.headers["ETag"].decode()

    process = AsyncCrawlerProcess(SETTINGS)
    process.crawl(Floor)
    process.start()
    assert len(seen) == pages
    memory.write_text(json.dumps(seen))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
