import asyncio
import gc
import threading
import time
import weakref

import pytest

from crawler.pages.fetched import Resting
from crawler.pages.live import FetchFailed, LiveFetcher
from crawler.pages.settings import CrawlSettings
from store import bodies, snapshots
from tests.crawler.pages.conftest import ARTICLE, RULE, html
from tests.crawler.pages.test_manners import dripping
from tests.rig.processes import wait_for

pytestmark = pytest.mark.anyio


@pytest.fixture
async def live(site):
    site.put("/spec", html())
    site.put("/small.md", "The price is in a header. The client signs it.")
    await site.crawling()
    site.publisher.requests.clear()
    fetcher = LiveFetcher(site.store, CrawlSettings(per_host=2), site.sources)

    def get(path, arrived=None, seconds=60):
        now = time.monotonic()
        return fetcher.fetch(site.url + path, arrived=arrived or now, deadline=now + seconds)

    fetcher.get = get
    yield fetcher
    await fetcher.close()


async def test_each_brief_gets_a_full_get_of_its_own_and_nothing_else(site, live):
    for _ in range(3):
        before = time.time()
        page = await live.get("/spec")
        assert page.retrieved_at >= before
        assert (page.text.body, page.version_id) == (site.body("/spec"), site.page("/spec").version_id)
    assert [(request.path, request.status) for request in site.publisher.requests] == [("/spec", 200)] * 3


async def test_a_changed_page_is_stored_before_it_is_returned(site, live):
    site.put("/small.md", "The price is in a header.")
    pages = await asyncio.gather(*(live.get("/small.md") for _ in range(3)))
    assert {bodies.body(site.store, page.text.sha256) for page in pages} == {"The price is in a header."}
    await site.crawling()
    assert site.kinds() == ["edited"]


async def test_rotating_chrome_and_challenges_do_not_fill_the_store(site, live):
    site.put("/spec", lambda: html(footer=time.time()).encode())
    for _ in range(3):
        assert RULE in (await live.get("/spec")).text.body
    site.put("/spec", lambda: html(f"Checking your browser. Ray {time.time()}"))
    for _ in range(3):
        with pytest.raises(FetchFailed, match="bot challenge"):
            await live.get("/spec")
    assert len(snapshots.versions(site.store, site.page("/spec").id)) == 2
    assert (site.states()["/spec"], site.kinds()) == ("suspect", [])


@pytest.mark.parametrize("status", [304, 404, 503])
async def test_a_failure_has_no_fallback_and_does_not_bench_the_page(site, live, status):
    site.put("/spec", "", status=status)
    for _ in range(4):
        with pytest.raises(FetchFailed, match=f"HTTP {status}"):
            await live.get("/spec")
    assert site.states()["/spec"] == "failing"
    site.put("/spec", html())
    await live.get("/spec")
    await live.close()
    assert (site.states()["/spec"], site.kinds()) == ("fresh", [])


async def test_a_publisher_that_is_down_fails(site, live):
    await live.get("/spec")
    site.publisher.close()
    with pytest.raises(FetchFailed, match="could not be reached"):
        await live.get("/spec")


async def test_retry_after_benches_the_page_and_a_second_one_the_origin(site, live):
    for path in ("/spec", "/small.md"):
        await live.get(path)
        site.put(path, "", status=429, headers={"Retry-After": "600"})
        with pytest.raises(FetchFailed, match="wait of 600 s"):
            await live.get(path)
    for path in ("/spec", "/third"):
        with pytest.raises(FetchFailed, match="Retry-After"):
            await live.get(path)
    assert len(site.publisher.requests) == 4


async def test_a_bare_429_rests_the_whole_host(site, live):
    await live.get("/spec")
    site.put("/spec", "", status=429)
    with pytest.raises(FetchFailed, match="HTTP 429"):
        await live.get("/spec")
    asked = len(site.publisher.requests)
    for path in ["/spec", "/small.md"] * 30:
        assert live.resting(site.url + path)
        with pytest.raises(Resting, match="no requests until"):
            await live.get(path)
    assert len(site.publisher.requests) == asked
    assert site.states()["/small.md"] == "fresh"


async def test_a_header_line_over_the_usual_limit_is_read(site, live):
    site.put("/spec", html(), headers={"Content-Security-Policy": "a" * 60_000})
    assert RULE in (await live.get("/spec")).text.body


async def test_robots_txt_and_the_configuration_apply(site, live):
    await live.get("/spec")
    site.put("/robots.txt", "User-agent: *\nDisallow: /spec")
    await site.crawling()
    with pytest.raises(FetchFailed, match=r"robots\.txt"):
        await live.get("/spec")
    with pytest.raises(FetchFailed, match="no configured source"):
        await LiveFetcher(site.store, CrawlSettings(), []).fetch(f"{site.url}/spec", arrived=0, deadline=1e12)
    assert len(site.hits("/spec")) == 1


async def test_a_page_that_moved_says_where_and_one_that_joined_another_fails(site, live):
    site.publisher.redirect("/spec", site.put("/new", html()))
    assert [(await live.get("/spec")).url for _ in range(2)] == [f"{site.url}/new"] * 2
    site.put("/copy", html())
    await site.crawling()
    for status in (302, 301):
        site.publisher.redirect("/copy", "/new", status)
        with pytest.raises(FetchFailed, match="/new"):
            await live.get("/copy")


async def test_a_get_that_began_before_a_brief_arrived_is_not_shared_with_it(site, live):
    reached, release = threading.Event(), threading.Event()

    def held():
        reached.set()
        release.wait(60)
        return html()

    site.put("/spec", held)
    early = time.monotonic()
    first = asyncio.ensure_future(live.get("/spec", early))
    await asyncio.to_thread(reached.wait, 60)
    sharer = asyncio.ensure_future(live.get("/spec", early))
    await asyncio.sleep(0)
    site.put("/spec", html(ARTICLE.replace(RULE, "")))
    assert RULE not in (await live.get("/spec")).text.body
    release.set()
    assert await first == await sharer
    assert RULE in (await first).text.body
    assert (len(site.hits("/spec")), site.kinds(), RULE in site.body("/spec")) == (2, ["edited"], False)


async def test_a_crowd_shares_gets_under_the_cap_per_host(site, live):
    site.publisher.delay = 0.05

    async def brief(turns):
        for _ in range(turns):
            await asyncio.sleep(0)
        arrived = time.time()
        pages = await asyncio.gather(live.get("/spec"), live.get("/small.md"))
        assert all(page.retrieved_at >= arrived for page in pages)

    await asyncio.gather(*(brief(n) for n in range(200)))
    assert site.publisher.most_at_once <= 2
    assert len(site.publisher.requests) < 200


async def test_a_dripping_origin_ends_at_the_deadline_and_gives_its_turns_back(site, live):
    site.put("/spec", dripping)
    for _ in range(3):
        with pytest.raises(FetchFailed, match="deadline"):
            await live.get("/spec", seconds=0.1)
    await live.get("/small.md")
    await asyncio.to_thread(wait_for, lambda: site.states()["/spec"] == "failing")


async def test_a_brief_that_gives_up_does_not_take_the_get_from_another(site, live):
    site.publisher.delay = 0.1
    arrived = time.monotonic()
    quitter, stayer = (asyncio.ensure_future(live.get("/spec", arrived)) for _ in range(2))
    await asyncio.sleep(0)
    quitter.cancel()
    assert RULE in (await stayer).text.body


async def test_one_slow_page_leaves_turns_for_the_rest_of_its_host(site, live):
    site.put("/spec", dripping)
    roomy, deadline = LiveFetcher(site.store, CrawlSettings(timeout=600), site.sources), time.monotonic() + 60
    stuck = []
    for _ in range(20):
        brief = roomy.fetch(f"{site.url}/spec", arrived=time.monotonic(), deadline=deadline + 60)
        stuck.append(asyncio.ensure_future(brief))
        await asyncio.sleep(0.001)
    assert await roomy.fetch(f"{site.url}/small.md", arrived=time.monotonic(), deadline=deadline)
    await roomy.close()
    await asyncio.gather(*stuck, return_exceptions=True)


async def test_memory_does_not_grow_with_the_number_of_versions(site, live, monkeypatch):
    monkeypatch.setattr("crawler.pages.live._CACHED_CHARACTERS", 4 * len(site.body("/spec")))
    texts = []
    for n in range(20):
        site.put("/spec", html(f"{ARTICLE}<p>Edit {n}.</p>"))
        texts.append(weakref.ref((await live.get("/spec")).text))
    gc.collect()
    assert 1 <= sum(text() is not None for text in texts) <= 4
