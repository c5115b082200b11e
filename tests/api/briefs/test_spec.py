"""x402 briefs on pages of our own, through the real crawl and live fetches."""

import json
import shutil
import threading

import pytest

from api.config import load
from api.service import Service
from crawler.facts import index
from tests.rig.library import page
from tests.rig.processes import run, write_config
from tests.rig.publisher import Publisher

pytestmark = pytest.mark.anyio

HEADER = "Clients send the signed voucher in the TOLL-VOUCHER header."
OLD_HEADER = "Clients send the signed voucher in the X-TOLL header."
ENCODING = "The TOLL-VOUCHER header is encoded as base58 text."
SALT = "The salt of a stub is 32 bytes long."
LONE = "The clearer archives each ledger for 14 days."
ASKED = "Which header carries the x402 voucher?"
PAGES = {
    "v2/spec.md": (HEADER, ENCODING, SALT, LONE, "A lease expires after 90 seconds of silence."),
    "v2/guide.md": ("The signed voucher is sent by clients in the TOLL-VOUCHER header.", ENCODING, SALT),
    "v2/faq.md": (HEADER, ENCODING, "A lease expires after 60 seconds of silence."),
    "v1/old.md": (OLD_HEADER, "The X-TOLL header is encoded as plain text."),
    "v1/notes.md": (OLD_HEADER, "The X-TOLL header is encoded as plain text."),
    "fork/spec.md": (HEADER, ENCODING),
}


@pytest.fixture(scope="module")
def crawled_once(tmp_path_factory):
    with Publisher() as publisher:
        for path, lines in PAGES.items():
            publisher.put(path, page(path, *lines))
        source = publisher.source(copies=[{"prefix": f"{publisher.url}/fork/", "of": f"{publisher.url}/v2/"}])
        config = write_config(
            tmp_path_factory.mktemp("spec"), sources=[source], limits={"brief_deadline": 20}
        )
        assert run(config, "crawl").returncode == 0
        yield publisher, config


@pytest.fixture
def edit(crawled_once):
    publisher = crawled_once[0]
    yield lambda path, *lines: publisher.put(path, page(path, *lines))
    for path, lines in PAGES.items():
        publisher.put(path, page(path, *lines))


@pytest.fixture
async def service(crawled_once, tmp_path):
    shutil.copytree(crawled_once[1].parent, tmp_path / "copy")
    service = Service(load(tmp_path / "copy" / "secondsource.toml"))
    yield service
    await service.close()


def paths(claim):
    return {quote.url.split("/", 3)[3] for quote in claim.evidence}


@pytest.mark.parametrize(
    "question", [ASKED, "X402 VOUCHER HEADER NAME", "which header caries the x402 vouhcer"]
)
async def test_a_question_with_no_version_gets_the_current_answer(service, question):
    brief = await service.briefs.answer(question)
    assert brief.status == "pass" and "signed voucher" in brief.answer and "TOLL-VOUCHER" in brief.answer
    assert [claim.text for claim in brief.claims[1:]] == [ENCODING]
    assert brief.claims[0].scope == {"version": "v2"}


async def test_a_question_about_an_old_version_gets_its_answer(service):
    brief = await service.briefs.answer("Which header carries the voucher in x402 v1?")
    assert brief.answer == OLD_HEADER, brief.fail_reasons


@pytest.mark.parametrize(
    ("question", "reason", "shown"),
    [
        ("What goes in the x402 TOLL-NONCE header?", "do not mention 'TOLL-NONCE'", []),
        ("Which header carries the voucher in x402 v3?", "do not mention 'v3'", []),
        ("How long does the x402 clearer archive a ledger?", "one document only", [LONE]),
        ("How long is the salt of an x402 stub?", "no second one bears on it", [SALT]),
    ],
)
async def test_it_abstains_says_why_and_does_not_pad(service, question, reason, shown):
    brief = await service.briefs.answer(question)
    assert brief.status == "fail" and reason in brief.fail_reasons[0]
    assert [claim.text for claim in brief.claims] == shown


async def test_an_older_index_quotes_no_copy_whose_original_has_gone(service, crawled_once):
    with service.store.write() as db:
        db.conn.execute("UPDATE fact_pages SET originals = ?", [f"{crawled_once[0].url}/gone.md"])
    brief = await service.briefs.answer(ASKED)
    assert brief.status == "fail" and "is a copy of" in " ".join(brief.fail_reasons)


async def test_a_conflict_shows_both_sides(service):
    brief = await service.briefs.answer("How long until an x402 lease expires?")
    assert "conflict" in brief.fail_reasons[0]
    assert {(claim.status, claim.text[22:24]) for claim in brief.claims} == {
        ("unconfirmed", "60"),
        ("unconfirmed", "90"),
    }


@pytest.mark.parametrize("path", ["v2/spec.md", "v2/guide.md", "v2/faq.md"])
async def test_a_spare_takes_the_place_of_a_quote_that_is_gone(service, edit, path):
    edit(path, "Rewritten.")
    brief = await service.briefs.answer(ASKED)
    assert brief.status == "pass"
    lagging = {"fork/spec.md"} if path == "v2/spec.md" else set()
    assert all(paths(claim).isdisjoint({path, *lagging}) for claim in brief.claims)


async def test_a_spare_takes_the_place_of_a_page_that_hangs(service, crawled_once, edit):
    first = await service.briefs.answer(ASKED)
    [hanging, *_] = sorted(paths(first.claims[0]), reverse=True)
    release = threading.Event()
    crawled_once[0].put(hanging, lambda: release.wait(60) and "")
    try:
        brief = await service.briefs.answer(ASKED)
    finally:
        release.set()
    assert brief.status == "pass" and hanging not in paths(brief.claims[0])


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda line: f"It is a myth that {line}",
        lambda line: f"## Before (V1)\n\n{line}",
        lambda line: f"## Deprecated\n\n{line}",
    ],
)
async def test_words_that_are_still_there_but_no_longer_say_it_drop_out(service, edit, rewrite):
    for path in ("v2/spec.md", "v2/guide.md"):
        edit(path, *map(rewrite, PAGES[path]))
    assert (await service.briefs.answer(ASKED)).counts.confirmed == 0


async def test_a_conflict_that_appears_after_the_crawl_fails_the_brief(service, edit):
    rival = HEADER.replace("TOLL-VOUCHER", "TOLL-PASS")
    for path in ("v2/spec.md", "v2/guide.md", "v2/faq.md"):
        edit(path, *PAGES[path], rival)
    brief = await service.briefs.answer(ASKED)
    assert brief.status == "fail" and rival in [claim.text for claim in brief.claims]


async def test_the_index_is_rebuilt_only_after_a_change_and_records_its_effect(service, edit):
    store, sources = service.store, service.settings.sources
    assert not index.rebuild(store, sources)
    url = edit("v2/guide.md", ENCODING)
    live = await service.live.fetch(url, arrived=0, deadline=float("inf"))
    assert index.rebuild(store, sources)
    assert SALT in index.impact(store, url, "old", live.text.sha256)["broke"]
    assert SALT not in [fact["text"] for fact in index.listing(store)]


def test_the_commands_list_facts_and_conflicts_and_explain_a_choice(crawled_once):
    config = crawled_once[1]
    listed = {fact["text"]: fact for fact in json.loads(run(config, "facts", "--json").stdout)}
    assert (listed[SALT]["status"], listed[SALT]["tier"], len(listed[SALT]["quotes"])) == (
        "confirmed",
        "official",
        2,
    )
    conflicts = run(config, "facts", "--conflicts").stdout
    assert "60 seconds" in conflicts and "90 seconds" in conflicts and SALT not in conflicts
    explained = run(config, "ask", ASKED, "--explain")
    assert all(
        word in explained.stdout + explained.stderr for word in ("kept as an answer", "applies elsewhere")
    )
