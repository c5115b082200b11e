"""Gather the claims of an x402 brief: choose them from the index, then prove them on the live pages."""

from collections.abc import Sequence
from functools import lru_cache

from api.briefs._needs import Service
from api.briefs.answers.candidates import Second
from api.briefs.answers.fit import Fit
from api.briefs.answers.related import is_same_fact
from api.briefs.answers.search import Selection, select
from api.briefs.model import Claim, Draft
from api.briefs.quoting import Disputed, LivePages
from crawler.facts import documents
from crawler.pages.live import LiveFetcher
from crawler.pages.settings import CrawlSettings, Source
from crawler.reading import scope
from store import facts
from store.database import Store

# A claim and the passage that is to confirm it.
_Option = tuple[Fit, Second]
_EMPTY = "No x402 documents are in the store yet; `secondsource crawl` fetches them."


async def obstacle(question: str, service: Service) -> str | None:
    """Why a brief would probably fail, in words that quote nothing. It fetches no page."""
    store, settings = service.store, service.settings
    with facts.one_index(store):
        if not facts.size(store):
            return _EMPTY
        selection = _selected(question, store, facts.fingerprint(store))
    if selection.problem:
        return selection.problem
    pages = LivePages(store, settings.sources, service.live, settings.crawl.stale_after, 0, 0)
    answers = [(fit, second) for fit in selection.answers for second in fit.seconds]
    return None if _next(answers, pages) else "The pages that answer it have not been fetched lately."


async def spec_draft(
    question: str,
    store: Store,
    sources: Sequence[Source],
    crawl_settings: CrawlSettings,
    live: LiveFetcher,
    *,
    arrived: float,
    deadline: float,
) -> Draft:
    """`arrived` and `deadline` are `time.monotonic()`."""
    with facts.one_index(store):
        if not facts.size(store):
            return Draft(problems=[_EMPTY], outage=True)
        selection = _selected(question, store, facts.fingerprint(store))
    draft = Draft(explanation=list(selection.explanation))
    pages = LivePages(store, sources, live, crawl_settings.stale_after, arrived, deadline)
    try:
        if selection.answers:
            await _prove(selection, pages, draft)
        else:
            await _show_best(selection, pages, draft)
    finally:
        pages.abandon()
    draft.bodies = {page.text.sha256: page.text.body for page in pages.pages.values()}
    draft.documents = {
        page.url: documents.declared_document(page.url, sources) for page in pages.pages.values()
    }
    return draft


@lru_cache(maxsize=256)
def _selected(question: str, store: Store, fingerprint: str | None) -> Selection:
    """The same index and question give the same choice."""
    return select(question, store)


async def _show_best(selection: Selection, pages: LivePages, draft: Draft) -> None:
    draft.problems.append(selection.problem)
    if best := selection.unconfirmed:
        shown = [best.mention, *([best.rival] if best.rival else [])]
        await pages.fetch(shown, patient=True)
        note = f"Documents conflict: {best.dispute}." if best.rival else "No second document states this."
        draft.claims = [claim for mention in shown for claim in pages.unconfirmed(mention, note)]


async def _prove(selection: Selection, pages: LivePages, draft: Draft) -> None:
    answers, related = (
        [(fit, second) for fit in fits for second in fit.seconds]
        for fits in (selection.answers, selection.related)
    )
    dropped: list[str] = []
    while True:
        answer = _next(answers, pages)
        beside = _next([option for option in related if answer and _goes_with(option, answer)], pages)
        chosen = [option for option in (answer, beside) if option]
        mentions = [mention for fit, second in chosen for mention in (fit.candidate.mention, second.mention)]
        await pages.fetch(mentions, patient=any(pages.is_slow(mention.url) for mention in mentions))
        if any(mention.url not in pages.pages for mention in mentions):
            continue
        claims: list[Claim] = []
        for option, options in zip(chosen, (answers, related), strict=False):
            mention = option[0].candidate.mention
            try:
                outcome = pages.confirmed(mention, option[1])
            except Disputed as dispute:
                outcome = f"Current documents conflict on this: {dispute}."
                if option is answer:
                    note = f"Documents conflict: {dispute}."
                    draft.claims = [
                        claim for side in (mention, dispute.rival) for claim in pages.unconfirmed(side, note)
                    ]
                    draft.problems.append(outcome)
                    return
            if isinstance(outcome, str):
                options.remove(option)
                dropped.append(outcome)
            else:
                claims.append(outcome)
        if len(claims) == len(chosen):
            break
    setbacks = list(dict.fromkeys([*pages.faults.values(), *dropped]))
    draft.explanation += setbacks
    draft.claims = claims or pages.unconfirmed(
        selection.answers[0].candidate.mention, "No second document confirms this now."
    )
    if len(claims) < 2:
        draft.outage = bool(setbacks) and not selection.problem
        draft.problems += [*filter(None, [selection.problem]), *setbacks[:5]] or [
            "No second confirmed fact bears on the answer."
        ]


def _next(options: list[_Option], pages: LivePages) -> _Option | None:
    """The best option whose pages can be quoted. One that waits on a slow page comes last."""
    waiting = None
    for option in options:
        urls = (option[0].candidate.mention.url, option[1].mention.url)
        if all(map(pages.is_usable, urls)):
            if not any(map(pages.is_slow, urls)):
                return option
            waiting = waiting or option
    return waiting


def _goes_with(option: _Option, answer: _Option) -> bool:
    return (
        not is_same_fact(option[0].candidate, answer[0].candidate)
        and scope.shared(option[1].scope, answer[1].scope) is not None
    )
