"""The collection's own process, which `crawler.terms.launch` starts."""

import asyncio
from dataclasses import asdict
from typing import Any

from crawler.child import Message, be_child
from crawler.terms.client import Client
from crawler.terms.settings import TermsSettings
from crawler.terms.spider import run_spider
from store.database import Store


async def _collect(job: Message) -> dict[str, Any]:
    settings = TermsSettings(**job["terms"])
    with Store(job["store"]) as store:
        async with Client(settings.timeout) as client:
            return asdict(await run_spider(store, settings, client))


if __name__ == "__main__":
    be_child(lambda job: asyncio.run(_collect(job)))
