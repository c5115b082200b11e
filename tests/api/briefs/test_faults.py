"""Whatever goes wrong with a page or a node, /brief confirms nothing that it should not."""

import shutil
import time
from contextlib import ExitStack, contextmanager

import pytest
from fastapi.testclient import TestClient

from api.config import load
from api.demo.nodes import SimulatedChain, serve_rpc
from api.http.app import create_app
from tests.rig.places import ROOT
from tests.rig.processes import run, write_config
from tests.rig.publisher import Publisher

QUESTION = "Which header holds the payment requirements in an x402 v2 402 response?"
SAMPLES = ROOT / "api" / "demo" / "pages"
PAGE = (SAMPLES / "specification" / "http.md").read_text()
SENTENCE = "In a 402 response, the server sends the payment requirements in the `PAYMENT-REQUIRED` header."


@contextmanager
def asking(folder, **sections):
    """Gives a function from a question to its brief, passing or failed."""
    app = create_app(load(write_config(folder, limits={"brief_deadline": 60}, **sections)))
    with TestClient(app, base_url="http://127.0.0.1") as client:

        def ask(question=QUESTION):
            reply = client.get("/brief", params={"q": question})
            if reply.status_code == 200:
                return reply.json()
            assert (reply.status_code, reply.json()["error"]) == (422, "brief_not_verified")
            assert reply.json()["charged"] is False
            return reply.json()["brief"]

        yield ask


def assert_confirms_nothing(brief):
    assert (brief["status"], brief["counts"]["confirmed"]) == ("fail", 0)
    assert brief["answer"].startswith("Not verified")


def crawl(folder, sources):
    result = run(write_config(folder, sources=sources), "crawl")
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crawled")
    with Publisher() as publisher:
        publisher.serve_folder(SAMPLES)
        crawl(folder, [publisher.source()])
        yield folder, publisher


@pytest.fixture
def publisher(crawled, tmp_path):
    """The sample pages, with a store in tmp_path that has crawled them."""
    folder, publisher = crawled
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    publisher.serve_folder(SAMPLES)
    return publisher


@pytest.fixture
def ask(publisher, tmp_path):
    with asking(tmp_path, sources=[publisher.source()]) as ask:
        assert ask()["status"] == "pass"
        yield ask


@pytest.mark.parametrize("replacement", ["", f"It is no longer true that: {SENTENCE}"])
def test_a_quote_removed_after_the_crawl_is_never_served(publisher, ask, replacement):
    quote = SENTENCE.replace("`", "")
    assert quote in [evidence["quote"] for evidence in ask()["claims"][0]["evidence"]]
    publisher.put("specification/http.md", PAGE.replace(SENTENCE, replacement))
    brief = ask()
    assert brief["status"] == "fail", brief["answer"]
    assert quote not in [evidence["quote"] for claim in brief["claims"] for evidence in claim["evidence"]]
    assert quote not in [brief["answer"], *(claim["text"] for claim in brief["claims"])]


def test_a_quote_that_has_moved_gets_the_live_hash_and_offset(publisher, ask):
    def quote():
        return next(e for e in ask()["claims"][0]["evidence"] if e["url"].endswith("http.md"))

    before = quote()
    publisher.put("specification/http.md", PAGE.replace("Field names", "All 🧾 field names"))
    after = quote()
    assert after["offset"] == before["offset"] + len("All 🧾 ")
    assert after["body_sha256"] != before["body_sha256"]


def test_a_failing_page_fails_the_brief_until_it_is_back(publisher, ask):
    publisher.put("specification/http.md", PAGE, status=500)
    assert_confirms_nothing(ask())
    publisher.put("specification/http.md", PAGE)
    assert ask()["status"] == "pass"


def test_an_off_list_redirect_is_not_followed(publisher, ask):
    with Publisher() as elsewhere:
        publisher.redirect("specification/http.md", elsewhere.put("http.md", PAGE))
        assert_confirms_nothing(ask())
        assert elsewhere.requests == []


def test_stale_snapshots_are_not_used(publisher, tmp_path):
    publisher.requests.clear()
    with asking(tmp_path, sources=[publisher.source()], crawl={"stale_after": "1ms"}) as ask:
        assert_confirms_nothing(ask())
    assert publisher.requests == []


def test_a_publisher_that_is_no_longer_official_confirms_nothing(publisher, tmp_path):
    with asking(tmp_path, sources=[publisher.source(official=False)]) as ask:
        assert_confirms_nothing(ask())


def test_a_publisher_that_is_down_fails_the_brief(tmp_path):
    with Publisher() as publisher:
        publisher.serve_folder(SAMPLES)
        crawl(tmp_path, [publisher.source()])
        with asking(tmp_path, sources=[publisher.source()]) as ask:
            assert ask()["status"] == "pass"
            publisher.close()
            brief = ask()
    assert_confirms_nothing(brief)
    assert publisher.url in " ".join(brief["fail_reasons"])


def test_a_declared_copy_stands_in_while_its_original_rests(tmp_path):
    with Publisher() as original, Publisher() as copy, Publisher() as guide:
        original.put("http.md", PAGE)
        copy.put("http.md", f"{PAGE}\nYou are reading this on the site.\n")
        guide.put("paying.md", (SAMPLES / "guide" / "paying.md").read_text())
        copies = [{"prefix": f"{copy.url}/", "of": f"{original.url}/"}]
        sources = [original.source("repository"), copy.source("site", copies=copies), guide.source()]
        crawl(tmp_path, sources)

        def quoted(brief):
            assert brief["status"] == "pass"
            return {quote["publisher"] for claim in brief["claims"] for quote in claim["evidence"]}

        with asking(tmp_path, sources=sources) as ask:
            assert quoted(ask()) == {"repository", "docs"}
            original.remove("http.md")
            assert ask()["status"] == "fail"  # a copy of what is gone is lagging
            original.put("http.md", "", status=429)
            original.requests.clear()
            assert [quoted(ask()) for _ in range(10)] == [{"site", "docs"}] * 10
        assert len(original.requests) == 1


def test_three_copies_of_one_page_confirm_nothing(tmp_path):
    with ExitStack() as stack:
        sources = []
        for name in ("site", "repository", "fork"):
            mirror = stack.enter_context(Publisher())
            mirror.put(f"{name}.md", f"{PAGE}\nYou are reading this on the {name}.\n")
            sources.append(mirror.source(name))
        crawl(tmp_path, sources)
        with asking(tmp_path, sources=sources) as ask:
            assert_confirms_nothing(ask())


@contextmanager
def asking_nodes(folder, *responders):
    with ExitStack() as stack:
        urls = [stack.enter_context(serve_rpc(respond)) for respond in responders]
        nodes = [{"operator": f"node-{number}", "url": url} for number, url in enumerate(urls)]
        yield stack.enter_context(asking(folder, chains={"ethereum": {"nodes": nodes}}))


def test_nodes_that_disagree_confirm_nothing(tmp_path):
    one, other = SimulatedChain("ethereum"), SimulatedChain("ethereum")
    other.roll_back(10)  # it grows back with other blocks
    with asking_nodes(tmp_path, one.respond, other.respond) as ask:
        brief = ask("gas on Ethereum")
    assert_confirms_nothing(brief)
    assert "disagree" in " ".join(brief["fail_reasons"])


def test_a_lone_node_confirms_nothing(tmp_path):
    with asking_nodes(tmp_path, SimulatedChain("ethereum").respond, lambda request: None) as ask:
        brief = ask("gas on Ethereum")
    assert_confirms_nothing(brief)
    assert "node-1" in " ".join(brief["fail_reasons"])


def test_a_stored_reading_is_not_used_once_it_is_stale(tmp_path, monkeypatch):
    chain, now = SimulatedChain("ethereum", live=False), time.time
    with asking_nodes(tmp_path, chain.respond, chain.respond) as ask:
        chain.mine(timestamp=now())
        assert ask("gas on Ethereum")["status"] == "pass"
        monkeypatch.setattr(time, "time", lambda: now() + 37)
        brief = ask("gas on Ethereum")
    assert_confirms_nothing(brief)
    assert "stale" in " ".join(brief["fail_reasons"])
