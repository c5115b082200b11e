"""A long brief and a failed one, wherever a brief is shown."""

import html
import io
import re

import pytest
from rich.console import Console

from api.briefs.contract import count
from api.briefs.model import Brief
from api.terminal.briefs import show_brief
from tests.api.buying.conftest import BROWSER, ENCODING, HEADER, bought, edit

CUT = "Clients send the signed voucher"


def in_terminal(shop, brief):
    screen = io.StringIO()
    show_brief(Console(file=screen, width=200), brief)
    return screen.getvalue()


def on_page(shop, brief, under=""):
    page = shop.get(f"{under}/briefs/{brief.id}", headers=BROWSER).text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.partition("<main")[2])).split())


def in_console(shop, brief):
    return on_page(shop, brief, "/console")


def saved(shop, brief, claims, **more):
    brief = brief.model_copy(update={"id": "f" * 32, "claims": claims, "counts": count(claims), **more})
    shop.call(shop.service.briefs.save(brief))
    return brief


@pytest.mark.parametrize("shown", [in_terminal, on_page, in_console])
def test_a_failed_brief_gives_each_passage_once_and_ways_on(shop, shown):
    made = Brief(**bought(shop))
    lone = {"status": "unconfirmed", "tier": None, "note": "Only one."}
    first = made.claims[0]
    failed = saved(
        shop,
        made,
        [first.model_copy(update={**lone, "evidence": first.evidence[:1]})],
        status="fail",
        answer="Not verified.",
        suggestions=["Is <A> & [bold]B?"],
        notice="Made <without> models.",
        models={"maker/ranker": "abc123"},
    )
    text = shown(shop, failed)
    assert text.count(HEADER) == 1
    for words in ("a lead, not an answer", "Only one.", *failed.suggestions, failed.notice, "ranker"):
        assert words in text


@pytest.mark.parametrize("shown", [in_terminal, on_page, in_console])
def test_only_a_claim_that_is_cut_from_its_quote_says_so(shop, shown):
    made = Brief(**bought(shop))
    first = made.claims[0]
    texts = (CUT, HEADER, f"{HEADER} (columns: Rule)")
    claims = [first.model_copy(update={"text": text}) for text in texts]
    text = shown(shop, saved(shop, made, claims, answer=CUT))
    assert text.lower().count("cut from the first quote") == 1
    assert "a lead" not in text


def test_a_page_opens_with_the_answers_scope_and_every_claim_and_marks_the_one_that_changed(shop, publisher):
    made = Brief(**bought(shop))
    first, second = (next(c for c in made.claims if c.text == text) for text in (HEADER, ENCODING))
    cuts = [first.model_copy(update={"text": CUT, "scope": {"network": "evm"}})] * 7
    brief = saved(shop, made, [*cuts, second], answer=CUT)
    edit(shop.service, publisher, "guide.md", "base58", "base64")
    opening = on_page(shop, brief).partition("Claim 1")[0]
    assert f"{CUT} Confirmed for network: evm" in opening
    assert (opening.count(CUT), opening.count("Changed since")) == (7, 1)
    assert f"{ENCODING} Changed since" in opening
