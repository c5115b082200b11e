"""Pages that tests of the fact index build on, and a service that has crawled them."""

import random
from contextlib import asynccontextmanager

from api.config import load
from api.service import Service
from crawler.facts import _listing
from crawler.facts._links import Linker
from crawler.facts._plan import Plan
from crawler.facts._pool import Pool
from crawler.pages.launch import crawl
from crawler.pages.settings import Source, source_of
from crawler.text.extract import extract
from tests.rig.processes import write_config

OFFICIAL = Source(name="docs", publisher="docs", official=True, allow=("http://127.0.0.1/",))


def page(name, *lines):
    """Markdown with filler of its own, so that two pages that share a sentence are not copies."""
    letters = random.Random(name)
    filler = " ".join("".join(letters.choices("bcdfgklmnpqrvwxz", k=7)) for _ in range(90))
    return "\n\n".join([*lines, f"## Filler\n\n{filler}."]) + "\n"


def facts_of(pages, sources=(OFFICIAL,), models=None):
    """The index of Markdown pages, given by address or by path."""
    texts = {
        url if "://" in url else f"http://127.0.0.1/{url}": extract(body.encode(), "text/markdown", url)
        for url, body in pages.items()
    }
    plan = Plan([(url, source_of(url, sources), 0) for url in texts], texts.__getitem__, sources, {})
    read = dict(enumerate(mention for found in plan.read.values() for mention in found))
    found = Linker(plan, Pool(None, read, set(), aside=False), models).link()
    conflicts = [(*ids, reason) for ids, reason in sorted(found.conflicts.items())]
    barred = _listing.disputes(conflicts, found.links, read.get)
    quotes = {id: {"quote": mention.text, "url": mention.url} for id, mention in read.items()}
    links = [
        (e, quotes[e.claim_id], quotes[e.second_id]) for e in found.links if barred.keys().isdisjoint(e[:2])
    ]
    return [*_listing.confirmed(links), *_listing.conflicting(conflicts, read.get)]


def joined(a, b, models=None):
    """Whether two passages, each in a document of its own, come out as a confirmed fact."""
    found = facts_of({"a.md": page("a", a), "b.md": page("b", b)}, models=models)
    return any(fact.status == "confirmed" for fact in found)


@asynccontextmanager
async def crawled(folder, **sections):
    settings = load(write_config(folder, **{"limits": {"brief_deadline": 60}, **sections}))
    outcome = await crawl(settings.store.path, settings.crawl, settings.sources, models=settings.models)
    assert outcome.ok, outcome.as_json()
    service = Service(settings)
    try:
        yield service
    finally:
        await service.close()
