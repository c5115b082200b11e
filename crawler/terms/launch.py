"""Collect terms once, in a child process."""

import asyncio
from pathlib import Path

from crawler.child import only_one, run_child
from crawler.terms.outcome import Outcome
from crawler.terms.settings import TermsSettings
from store.database import Store


async def collect(store_path: Path | str, terms_settings: TermsSettings) -> Outcome:
    if not terms_settings.enabled:
        return Outcome()
    # Opened here first, so that the store is migrated, or refused, before there is a child.
    with await asyncio.to_thread(Store, store_path) as store, only_one(store.path, "collection") as lock:
        job = {"store": str(store.path), "terms": terms_settings.model_dump()}
        seconds = terms_settings.max_duration
        return Outcome(**await run_child("collection", "crawler.terms", job, lock=lock, seconds=seconds))
