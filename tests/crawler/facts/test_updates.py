"""The index reads only what changed, and pages that add nothing take nothing away."""

import pytest

from crawler.facts import index
from crawler.pages.launch import crawl
from store import facts
from tests.rig.library import crawled, page
from tests.rig.publisher import Publisher
from tests.rig.world import SAMPLES, SPEC_QUESTIONS

pytestmark = pytest.mark.anyio

NEW = "The facilitator archives each settled payment payload for 14 days."


def listed(service):
    return sorted((fact["status"], fact["text"]) for fact in index.listing(service.store))


async def again(service):
    settings = service.settings
    assert (await crawl(settings.store.path, settings.crawl, settings.sources, models=settings.models)).ok


async def test_an_updated_index_is_the_one_that_a_first_crawl_gives(tmp_path):
    with Publisher() as site:
        site.serve_folder(SAMPLES)
        site.put("a.md", page("a", NEW))
        (tmp_path / "first").mkdir()
        async with crawled(tmp_path, sources=[site.source()]) as updated:
            for said, status in ((NEW, "confirmed"), (NEW.replace("14", "30"), "unconfirmed")):
                site.put("b.md", page("b", said))
                await again(updated)
                assert (status, NEW) in listed(updated)
            async with crawled(tmp_path / "first", sources=[site.source()]) as first:
                assert listed(updated) == listed(first)


async def test_the_models_read_only_the_passage_that_is_new(tmp_path, models_folder):
    with Publisher() as site:
        site.put("a.md", page("a", NEW, "A lease expires after 90 seconds of silence."))
        site.put("b.md", page("b", "The salt of a stub is 32 bytes long."))
        async with crawled(
            tmp_path, sources=[site.source()], models={"folder": str(models_folder)}
        ) as service:
            before = set(facts.vectors(service.store))
            site.put("b.md", page("b", "The salt of a stub is 32 bytes long.", NEW))
            await again(service)
            after = set(facts.vectors(service.store))
            assert before < after and len(after - before) == 1
            assert listed(service) == [("confirmed", NEW)]


async def test_copies_and_pages_on_another_subject_change_no_answer(tmp_path):
    async def answers(service):
        return [(await service.briefs.answer(question)).answer for question in SPEC_QUESTIONS]

    with Publisher() as site, Publisher() as more:
        site.serve_folder(SAMPLES)
        async with crawled(tmp_path, sources=[site.source()]) as service:
            before = await answers(service)
        for path in SAMPLES.rglob("*.md"):
            more.put(f"fork/{path.relative_to(SAMPLES)}", path.read_text().replace("/verify", "/check"))
        for number in range(12):
            said = "The mail relay endpoint verifies the header of each parcel."
            more.put(
                f"mail/{number}.md", page(str(number), said, f"Relay {number} settles its queue nightly.")
            )
        copies = [{"prefix": f"{more.url}/fork/", "of": f"{site.url}/"}]
        async with crawled(tmp_path, sources=[site.source(), more.source("more", copies=copies)]) as service:
            assert await answers(service) == before
    assert all(word in answer for word, answer in zip(SPEC_QUESTIONS.values(), before, strict=True))
