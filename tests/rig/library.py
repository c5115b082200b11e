"""Pages that tests of the fact index build on, and a service that has crawled them."""

import random
from contextlib import asynccontextmanager

from api.config import load
from api.service import Service
from crawler.facts import index
from crawler.facts.library import Library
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


def facts_of(pages, sources=(OFFICIAL,)):
    """The index of Markdown pages, given by address or by path."""
    texts = {
        url if "://" in url else f"http://127.0.0.1/{url}": extract(body.encode(), "text/markdown", url)
        for url, body in pages.items()
    }
    listed = [(url, source_of(url, sources)) for url in texts]
    return index.tabulate(Library(listed, texts.__getitem__, sources)).facts


def joined(a, b):
    """Whether two passages, each in a document of its own, come out as a confirmed fact."""
    return any(fact.status == "confirmed" for fact in facts_of({"a.md": page("a", a), "b.md": page("b", b)}))


@asynccontextmanager
async def crawled(folder, **sections):
    settings = load(write_config(folder, **{"limits": {"brief_deadline": 60}, **sections}))
    outcome = await crawl(settings.store.path, settings.crawl, settings.sources)
    assert outcome.ok, outcome.as_json()
    service = Service(settings)
    try:
        yield service
    finally:
        await service.close()
