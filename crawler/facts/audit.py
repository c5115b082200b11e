"""Judge a claim's quotes again from their pages alone, with no index."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product

from crawler.facts import documents
from crawler.facts.confirm import Confirmation, confirm
from crawler.facts.mentions import Mention, mentions
from crawler.pages.settings import Source, source_of
from crawler.reading import scope
from crawler.text.model import Text


def audit(
    claim_text: str,
    tier: str | None,
    quotes: Sequence[tuple[str, Text, int, str]],
    sources: Sequence[Source],
    shown_scope: Mapping[str, str] | None = None,
) -> list[str]:
    """Why quotes, each (url, page, offset, quote), do not confirm a claim at its tier. Nothing if they do."""
    problems = [
        f"The quote from {url} is not a whole passage that can be quoted."
        for url, text, offset, quote in quotes
        if not any(mention.offset == offset for mention in readings(url, text, quote))
    ]
    own = next((quote for quote in quotes if quote[3] == claim_text), None)
    if own is None or len(quotes) < 2:
        return [*problems, "The claim needs two quotes, one of which is its own text."]
    for url, text, _, quote in (other for other in quotes if other is not own and not problems):
        verdict = rejudge(
            (own[0], own[1], own[3]), (url, text, quote), sources, scope.parse(shown_scope or {})
        )
        if isinstance(verdict, str):
            problems.append(f"The quote from {url} does not confirm the claim: {verdict}.")
        elif verdict.tier != tier:
            problems.append(f"The quote from {url} earns the tier {verdict.tier}, not {tier}.")
    return problems


def rejudge(
    claim: tuple[str, Text, str],
    second: tuple[str, Text, str],
    sources: Sequence[Source],
    expected: scope.Scope,
) -> Confirmation | str:
    """Whether two passages, each (url, page, quote), confirm a fact whose scope is `expected`."""
    claim_source, second_source = source_of(claim[0], sources), source_of(second[0], sources)
    if claim_source is None or second_source is None:
        return "a page is outside the configured sources"
    declared = {documents.declared_document(url, sources) for url in (claim[0], second[0])}
    if (
        len(declared) < 2
        or documents.overlap(documents.runs(claim[1]), documents.runs(second[1])) >= documents.COPY_OVERLAP
    ):
        return "the two pages are copies of one document"
    verdict: Confirmation | str = "a quote no longer stands as a whole passage"
    for ours, theirs in product(readings(*claim), readings(*second)):
        verdict = (
            confirm(ours, theirs, claim_source, second_source)
            if ours.stands_alone
            else "it does not stand alone"
        )
        if isinstance(verdict, Confirmation):
            # The index may know a version that the two pages do not tell.
            untold = {"version": expected["version"]} if "version" in expected else {}
            if {**untold, **verdict.scope} == expected:
                return Confirmation(verdict.tier, expected)
            verdict = f"the passages have the scope {scope.shown(verdict.scope)}, and the claim has another"
    return verdict


def readings(url: str, text: Text, quote: str) -> list[Mention]:
    """The places where `quote` is a whole passage."""
    return [mention for mention in page_mentions(url, text) if mention.text == quote]


@lru_cache(maxsize=16)
def page_mentions(url: str, text: Text) -> list[Mention]:
    return mentions(url, text)
