import hashlib
import json
import time

import pytest

from crawler.pages import _asking
from crawler.pages.live import LiveFetcher
from crawler.pages.settings import CrawlSettings, Source
from tests.rig.publisher import Publisher

pytestmark = pytest.mark.anyio

FILES = {
    "docs/a.md": "The first page.",
    "docs/b c#.mdx": "The second page.",
    "docs/logo.png": "no page",
    "docs/AGENTS.md": "Excluded.",
    "src/notes.md": "Outside the paths.",
}
A, B = "/o/r/main/docs/a.md", "/o/r/main/docs/b%20c%23.mdx"


@pytest.fixture
def api(site):
    with Publisher() as api:
        where = {"api_url": api.url, "raw_url": site.url, "paths": ["docs/"], "exclude": ["docs/AGENTS.md"]}
        site.sources = [Source(name="repo", publisher="repo", repository="o/r", token="secret", **where)]
        yield api


def push(api, site, files, listed=None):
    """With `listed`, the tree is truncated to those paths."""
    commit = hashlib.sha1(json.dumps(files).encode()).hexdigest()
    tree = [{"path": "docs", "type": "tree", "sha": commit}]
    for path, text in files.items():
        for revision in (commit, "main"):
            site.put(site.sources[0].file_url(path, revision).removeprefix(site.url), text)
        if listed is None or path in listed:
            tree.append({"path": path, "type": "blob", "sha": hashlib.sha1(text.encode()).hexdigest()})
    api.put("/repos/o/r/commits/main", commit)
    listing = json.dumps({"tree": tree, "truncated": listed is not None})
    api.put(f"/repos/o/r/git/trees/{commit}?recursive=1", listing, "application/json")
    site.publisher.requests.clear()
    return commit


def downloads(site):
    return [request.path for request in site.publisher.requests if request.path != "/robots.txt"]


async def test_only_changed_blobs_are_fetched_and_both_hosts_get_the_token(api, site):
    push(api, site, FILES)
    assert (await site.crawling()).added == 2
    commit = push(api, site, FILES | {"docs/a.md": "The first page, edited."})
    outcome = await site.crawling()
    assert (outcome.edited, outcome.unchanged, list(site.states())) == (1, 1, [A, B])
    assert downloads(site) == [f"/o/r/{commit}/docs/a.md"]
    assert [request.headers["authorization"] for request in api.requests] == ["Bearer secret"] * 4
    assert site.publisher.requests[-1].headers["authorization"] == "Bearer secret"


async def test_a_live_fetch_follows_the_branch_and_costs_the_next_crawl_nothing(api, site):
    push(api, site, FILES)
    await site.crawling()
    push(api, site, FILES)
    live = LiveFetcher(site.store, CrawlSettings(), site.sources)
    await live.fetch(site.url + A, arrived=time.monotonic(), deadline=time.monotonic() + 60)
    await live.close()
    await site.crawling()
    assert downloads(site) == [A]


async def test_while_the_raw_host_rests_a_token_reads_through_the_api(api, site):
    push(api, site, FILES)
    await site.crawling()
    site.put(B, "", status=429)
    contents = "/repos/o/r/contents/docs/b%20c%23.mdx?ref=main"
    api.put(contents, "The second page, edited.", "application/vnd.github.raw+json")
    live = LiveFetcher(site.store, CrawlSettings(), site.sources)
    for _ in range(3):
        page = await live.fetch(site.url + B, arrived=time.monotonic(), deadline=time.monotonic() + 60)
        assert (page.url, page.text.body) == (site.url + B, "The second page, edited.")
    assert not live.resting(site.url + B)
    await live.close()
    asked = [*site.hits(B), *api.hits(contents)]
    assert [request.headers["authorization"] for request in asked] == ["Bearer secret"] * 4


def test_the_environments_token_goes_to_github_alone(monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "ambient\n")
    kinds = [
        {"repository": "o/r"},
        {"repository": "o/r", "token": "own"},
        {"repository": "o/r", "raw_url": "https://raw.example/"},
        {"start": ["https://docs.example/"]},
    ]
    tokens = [_asking.token(Source(name="s", publisher="p", **kind)) for kind in kinds]
    assert tokens == ["ambient", "own", "", ""]


async def test_a_truncated_listing_removes_nothing_and_a_whole_one_does(api, site):
    push(api, site, FILES)
    await site.crawling()
    push(api, site, {"docs/a.md": FILES["docs/a.md"]}, listed=[])
    for _ in range(3):
        assert "cut the listing short" in (await site.crawling()).notes[0]
    assert (site.states(), site.kinds()) == ({A: "fresh", B: "failing"}, [])
    push(api, site, {"docs/a.md": FILES["docs/a.md"]})
    await site.crawling()
    await site.crawling()
    assert site.states() == {A: "fresh", B: "removed"}


async def test_a_renamed_file_keeps_its_history(api, site):
    push(api, site, {"docs/a.md": "The first page."})
    await site.crawling()
    push(api, site, {"docs/z.md": "The first page."})
    assert (await site.crawling()).ok
    assert (list(site.states()), site.kinds()) == (["/o/r/main/docs/z.md"], ["moved"])


async def test_a_renamed_repository_is_followed(api, site):
    api.put("/repositories/7/commits/main", push(api, site, FILES))
    api.redirect("/repos/o/r/commits/main", "/repositories/7/commits/main")
    assert (await site.crawling()).added == 2


@pytest.mark.parametrize("listing", ["<html>", "[]", '{"tree": [7]}', '{"message": "Moved"}'])
async def test_a_broken_listing_fails_every_page_and_removes_none(api, site, listing):
    commit = push(api, site, FILES)
    await site.crawling()
    api.put(f"/repos/o/r/git/trees/{commit}?recursive=1", listing)
    for _ in range(2):
        assert not (await site.crawling()).ok
    assert site.states() == {A: "failing", B: "failing"}


async def test_the_rate_limit_is_waited_out(api, site):
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 3000)}
    api.put("/repos/o/r/commits/main", "", status=403, headers=spent)
    assert [(await site.crawling()).ok for _ in range(2)] == [False, False]
    assert len(api.requests) == 1
