"""A notice in a page's place is told from a rewrite by what happens, not by its words."""

import pytest

from crawler.pages import history
from store import snapshots
from tests.crawler.pages.test_history import judged

TEXTS = [
    "A voucher expires after 45 minutes, unless it is renewed.",
    "The relay keeps 2 percent of each payment that it settles.",
    "Refunds go back to the address from which the money came.",
]
NOTICE = "Estamos mejorando nuestros servidores y volveremos dentro de un rato, gracias por esperar"
URL = "http://127.0.0.1/page.md"


def outcomes(store, *texts, via="crawl", url=URL):
    page = snapshots.page(store, url)
    first = int(page.last_attempt_at) + 1 if page else 1
    return [
        history.record(store, judged(store, text, at, via, url)).outcome
        for at, text in enumerate(texts, first)
    ]


def test_a_rewrite_is_accepted_once_it_has_lasted(store):
    rewrites = [f"{NOTICE} {minute}" for minute in range(4)]
    assert outcomes(store, TEXTS[0], *rewrites) == ["added", "suspect", "suspect", "suspect", "edited"]


def test_lasting_means_crawls_in_a_row_that_find_one_text(store):
    found = outcomes(store, TEXTS[0], NOTICE, NOTICE, TEXTS[0], NOTICE, NOTICE, TEXTS[1], TEXTS[1], TEXTS[1])
    assert "edited" not in found
    assert outcomes(store, *[TEXTS[1]] * 5, via="live") == ["suspect"] * 5


def test_a_page_is_back_at_once_after_a_notice_that_lasted(store):
    assert outcomes(store, " ".join(TEXTS), *[NOTICE] * 4, " ".join(TEXTS), NOTICE)[-3:] == [
        "edited",
        "edited",
        "suspect",
    ]


def test_a_notice_on_many_pages_never_becomes_their_text(store):
    urls = [f"{URL}?{n}" for n in range(3)]
    for url, text in zip(urls, TEXTS, strict=True):
        outcomes(store, text, url=url)
    found = [outcomes(store, f"{NOTICE} {url[-1]}", url=url)[0] for _ in range(6) for url in urls]
    assert set(found) == {"suspect"}
    assert outcomes(store, NOTICE, url=f"{URL}?new") == ["skipped"]


@pytest.mark.parametrize(("before", "state"), [(TEXTS, "suspect"), (TEXTS[:1] * 3, "fresh")])
def test_different_pages_that_become_one_text_are_held_though_most_of_each_stays(site, before, state):
    template = "\n\n".join(f"Office {n} answers letters on weekday {n}." for n in range(5))
    for texts in (before, [NOTICE] * 3):
        for number, text in enumerate(texts):
            site.put(f"/{number}.md", f"{text}\n\n{template}")
        site.crawl()
    assert list(site.states().values()) == [state] * 3
    assert site.kinds() == ([] if state == "suspect" else ["edited"] * 3)
