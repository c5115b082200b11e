import time
from xml.etree import ElementTree

import pytest

from api.briefs import _trail
from api.briefs._standing import standing
from api.briefs.model import Brief
from crawler.chain.agreement import judge
from store import blocks, snapshots
from store.clock import iso, parse_iso
from tests.api.buying.conftest import ENCODING, HEADER, LONE, PAGES, bought, edit, visit
from tests.compatibility.releases import RELEASES, recorded, unpack
from tests.rig.library import page
from tests.rig.shop import running_app

RENAMED = HEADER.replace("TOLL-VOUCHER", "TOLL-TICKET")
ATOM = "{http://www.w3.org/2005/Atom}"


def claims(shop, brief):
    return shop.get(f"/briefs/{brief['id']}/standing").json()["claims"]


def test_a_rewording_is_dated_and_shown_and_the_brief_stays_as_it_was(shop, publisher):
    brief = bought(shop)
    edit(shop.service, publisher, "guide.md", "your own copy", "a second copy")
    requests = len(publisher.requests)
    assert [(c["text"], c["standing"], c["history"]) for c in claims(shop, brief)] == [
        (claim["text"], "holds", []) for claim in brief["claims"]
    ]
    before = time.time()
    edit(shop.service, publisher, "guide.md", HEADER, RENAMED)
    after = time.time()
    edit(shop.service, publisher, "guide.md", HEADER, f"{RENAMED} Ask at the desk if in doubt.")
    first, second, *_ = claims(shop, brief)
    assert (first["standing"], first["change"], first["was"], first["now"]) == (
        "changed",
        "reworded",
        HEADER,
        RENAMED,
    )
    assert first["url"] == f"{publisher.url}/guide.md"
    assert before - 0.001 <= parse_iso(first["changed_at"]) <= after
    assert sorted(quote["standing"] for quote in first["quotes"]) == ["changed", "holds"]
    assert (len(first["history"]), second["standing"]) == (1, "holds")
    assert shop.get(brief["url"]).json() == brief
    assert len(publisher.requests) == requests


@pytest.mark.parametrize(
    ("old", "new", "change", "now"),
    [
        (HEADER, "", "removed", None),
        (HEADER, HEADER[:-1] + ", unless they are guests.", "reworded", "unless they are guests"),
        (HEADER, "Vouchers travel by pigeon from now on.", "reworded", "by pigeon"),
        ("## Paying", "## Paying (deprecated)", "withdrawn", "deprecated"),
        (HEADER, f"{HEADER} This is no longer true.", "withdrawn", "no longer true"),
        ("## Paying", "## Paying on Solana", "recast", "Solana"),
    ],
)
def test_each_way_that_a_page_can_take_its_words_back(shop, publisher, old, new, change, now):
    brief = bought(shop)
    edit(shop.service, publisher, "guide.md", old, new)
    first = claims(shop, brief)[0]
    assert (first["standing"], first["change"]) == ("changed", change)
    assert now in first["now"] if now else first["now"] is None


def test_a_withdrawal_is_told_in_the_words_that_the_page_has_now(shop, publisher):
    brief, first, second = bought(shop), "This is no longer true.", "This section is deprecated."
    for remark in (first, f"{first} Ask at the desk.", second):
        edit(shop.service, publisher, "guide.md", HEADER, f"{HEADER} {remark}")
    now = claims(shop, brief)[0]
    began, _ = now["history"]
    assert (now["change"], now["changed_at"]) == ("withdrawn", began["changed_at"])
    assert first in began["now"]
    assert second in now["now"]


def test_a_row_under_other_column_names_is_recast(shop, publisher):
    row, url = "salt | 32 bytes | random padding", f"{publisher.url}/table.md"
    table = page("table.md", f"| Field | Minimum | Use |\n|---|---|---|\n| {row} |")
    visit(shop.service, url, table)
    store, since = shop.service.store, time.time()
    quoted = _trail.version_at(store, snapshots.page(store, url), since)
    visit(shop.service, url, table.replace("Minimum", "Maximum"))
    _, steps = _trail.follow(store, snapshots.page(store, url), quoted, row, since)
    assert [step[1:] for step in steps] == [("stands", None), ("recast", "Field | Maximum | Use")]


def test_a_harmless_edit_or_a_move_is_no_change(shop, publisher):
    brief, url = bought(shop), f"{publisher.url}/guide.md"
    body = page("guide.md", "# Toll guide", "## Getting through", ENCODING, "Mind the gap.", f"**{HEADER}**")
    assert visit(shop.service, url, body) == "edited"
    assert visit(shop.service, url, body, moved_to=f"{publisher.url}/manual.md") == "moved"
    assert {(claim["standing"], len(claim["history"])) for claim in claims(shop, brief)} == {("holds", 0)}
    visit(shop.service, f"{publisher.url}/manual.md", body.replace(HEADER, RENAMED))
    assert [claims(shop, brief)[0][key] for key in ("now", "url")] == [RENAMED, f"{publisher.url}/manual.md"]


def test_a_page_that_goes_is_unknown_then_changed_and_may_live_on_at_a_twin_address(shop, publisher):
    brief, url = bought(shop), f"{publisher.url}/guide.md"
    visit(shop.service, url, status=503)
    assert claims(shop, brief)[0]["standing"] == "holds"
    visit(shop.service, url, status=404)
    assert claims(shop, brief)[0]["standing"] == "unknown"
    assert "removed" in [visit(shop.service, url, status=404) for _ in range(4)]
    assert claims(shop, brief)[0]["change"] == "page_removed"
    visit(shop.service, f"{publisher.url}/guide/index.md", page("guide.md", *PAGES["guide.md"]))
    assert claims(shop, brief)[0]["standing"] == "holds"


def test_a_third_page_that_contradicts_it_changes_it(shop, publisher):
    brief = bought(shop)
    edit(shop.service, publisher, "faq.md", "# Questions", f"# Questions\n\n{HEADER}")
    assert claims(shop, brief)[0]["standing"] == "holds"
    rival = ENCODING.replace("is encoded", "is not encoded")
    edit(shop.service, publisher, "faq.md", "# Questions", f"# Questions\n\n{rival}")
    [disputed] = [claim for claim in claims(shop, brief) if claim["text"] == ENCODING]
    assert (disputed["standing"], disputed["change"], disputed["now"]) == ("changed", "conflict", rival)
    assert disputed["url"] == f"{publisher.url}/faq.md"


def test_a_copy_that_lags_behind_its_original_does_not_hold(configure, publisher):
    with running_app(configure()) as shop:
        original, body = f"{publisher.url}/home/guide.md", page("guide.md", *PAGES["guide.md"])
        brief = bought(shop)
        visit(shop.service, original, body)
    later = Brief.model_validate(brief).model_dump()
    for item in (item for claim in later["claims"] for item in claim["evidence"]):
        item["retrieved_at"] = iso(time.time())  # as if bought with both pages in the store
    copies = [{"prefix": f"{publisher.url}/", "of": f"{publisher.url}/home/"}]
    with running_app(configure(sources=[publisher.source(copies=copies)])) as shop:
        service = shop.service

        def first():
            return standing(Brief(**later), service.store, service.settings, time.time()).claims[0]

        assert first().standing == "holds"
        visit(service, original, body.replace(HEADER, RENAMED))
        assert (first().standing, first().now, first().url) == ("changed", RENAMED, original)


def test_what_cannot_be_told_is_unknown(configure):
    with running_app(configure()) as shop:
        brief, service = bought(shop), shop.service
        late = standing(Brief(**brief), service.store, service.settings, time.time() + 2 * 86400)
        assert {late.standing, *(claim.standing for claim in late.claims)} == {"unknown"}
        failed = shop.get(
            "/brief", params={"q": "How long does the x402 clearer archive each ledger?"}
        ).json()
        assert [claims(shop, failed["brief"])[0][key] for key in ("text", "standing")] == [LONE, "unknown"]
        for suffix in ("standing", "standing.atom"):
            assert shop.get(f"/briefs/{'0' * 32}/{suffix}").json()["error"] == "not_found"
    with running_app(configure(sources=[])) as shop:
        assert {claim["standing"] for claim in claims(shop, brief)} == {"unknown"}


def test_the_feed_keeps_each_turn_under_one_id(shop, publisher):
    def entries():
        reply = shop.get(f"{brief['url']}/standing.atom")
        assert reply.headers["Content-Type"] == "application/atom+xml"
        found = ElementTree.fromstring(reply.content).findall(f"{ATOM}entry")
        return [(e.findtext(f"{ATOM}id"), e.find(f"{ATOM}category").get("term"), e[-1].text) for e in found]

    brief = bought(shop, "Which header carries the x402 voucher? <&>\x01")
    delivered = entries()
    edit(shop.service, publisher, "guide.md", "header.", "header `<b>&amp;</b>`.")
    changed = entries()
    edit(shop.service, publisher, "guide.md", HEADER, HEADER)
    back = entries()
    assert [term for _, term, _ in back] == ["holds", "changed", "delivered"]
    assert (back[1:], back[2:]) == (changed, delivered)
    assert "header <b>&amp;</b>." in changed[0][2]
    assert (claims(shop, brief)[0]["standing"], claims(shop, brief)[0]["changed_at"]) == ("holds", None)


def test_a_long_history_is_bisected_and_still_dated_exactly(shop, publisher, monkeypatch):
    monkeypatch.setattr(_trail, "_RECENT", 2)
    brief = bought(shop)
    for number in range(24):
        edit(
            shop.service, publisher, "guide.md", HEADER, f"{HEADER if number < 7 else RENAMED} Rev {number}."
        )
    _trail._fate.cache_clear()
    first, store = claims(shop, brief)[0], shop.service.store
    versions = snapshots.versions(store, snapshots.page(store, first["url"]).id)
    assert parse_iso(first["changed_at"]) == pytest.approx(versions[8].fetched_at, abs=0.002, rel=0)
    assert _trail._fate.cache_info().misses < 24


def test_a_reading_holds_for_its_block_until_a_reorg(shop):
    brief, store = bought(shop, "What is the gas price on Base?"), shop.service.store
    assert [claim["standing"] for claim in claims(shop, brief)] == ["holds", "holds"]
    number = brief["claims"][0]["evidence"][0]["block"]
    cited = blocks.get(store, "base", number)
    others = [reply._replace(hash="0x" + "ab" * 32, base_fee=7 * 10**9) for reply in cited.replies]
    blocks.put(store, "base", [judge(number, [cited.replies[0], others[1]])])
    assert claims(shop, brief)[0]["standing"] == "unknown"
    blocks.orphan(store, "base", [cited], 1_900_000_000)
    blocks.put(store, "base", [judge(number, others)])
    fee = claims(shop, brief)[0]
    assert (fee["standing"], fee["change"], parse_iso(fee["changed_at"])) == (
        "changed",
        "reorg",
        1_900_000_000,
    )
    assert fee["now"] == f"The base fee on Base at block {number} is 7 gwei."


def test_briefs_of_the_first_release_have_a_standing_and_a_page(tmp_path):
    old = [
        reply
        for path, reply in recorded(RELEASES[0]).items()
        if path.startswith("/briefs/") and "claims" in reply
    ]
    urls = {item["url"] for brief in old for c in brief["claims"] for item in c["evidence"] if "url" in item}
    source = {"name": "docs", "publisher": "docs", "official": True, "start": sorted(urls)}
    source["allow"] = sorted({"/".join(url.split("/")[:3]) + "/" for url in urls})
    with running_app(unpack(RELEASES[0], tmp_path, sources=[source], crawl={"stale_after": "9999d"})) as shop:
        found = [
            claim["standing"] for brief in old if brief["status"] == "pass" for claim in claims(shop, brief)
        ]
        assert "holds" in found
        assert "unknown" not in found
        for brief in old:
            assert (
                "<mark>" in shop.get(f"/briefs/{brief['id']}", headers={"Accept": "text/html"}).text
                or not brief["claims"]
            )
