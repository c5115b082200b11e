"""Judge a claim's quotes again from their pages alone, with no index."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product

from crawler.facts import _seconding, documents
from crawler.facts._names import Names
from crawler.facts.confirm import Confirmation, confirm
from crawler.facts.mentions import Mention, mentions
from crawler.pages.settings import Source, source_of
from crawler.reading import _cuts, scope
from crawler.reading.models import Models
from crawler.reading.statement import read
from crawler.text.model import Text

_MARGIN = 0.1  # for a processor that rounds otherwise, and for scope that only the index knew


def audit(
    claim_text: str,
    tier: str | None,
    quotes: Sequence[tuple[str, Text, int, str]],
    sources: Sequence[Source],
    shown_scope: Mapping[str, str] | None = None,
    *,
    models: Models | None = None,
    may_omit_scope: bool = False,
    is_code_enough: bool = False,
) -> list[str]:
    """Why quotes, each (url, page, offset, quote), do not confirm a claim at its tier. Nothing if they do."""
    problems = [
        f"The quote from {url} is not a whole passage that its page lets stand."
        for url, text, offset, quote in quotes
        if not any(mention.offset == offset for mention in readings(url, text, quote))
    ]
    own = next((quote for quote in quotes if _cuts.is_from(claim_text, quote[3])), None)
    if own is None or len(quotes) < 2:
        return [*problems, "The claim needs two quotes, from one of which its text is cut."]
    for url, text, _, quote in (other for other in quotes if other is not own and not problems):
        verdict = rejudge(
            (own[0], own[1], own[3]),
            (url, text, quote),
            sources,
            scope.parse(shown_scope or {}),
            claim_text=claim_text,
            models=models,
            may_omit_scope=may_omit_scope,
            is_code_enough=is_code_enough,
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
    *,
    claim_text: str | None = None,
    models: Models | None = None,
    may_omit_scope: bool = False,
    is_code_enough: bool = False,
) -> Confirmation | str:
    """Whether two passages, each (url, page, quote), confirm a fact whose scope is `expected`.

    `claim_text` is cut from the first. `may_omit_scope` is for briefs of a release that saw less of it.
    `is_code_enough` asks only whether code objects to a pair that models have read elsewhere.
    """
    claim_source, second_source = source_of(claim[0], sources), source_of(second[0], sources)
    if claim_source is None or second_source is None:
        return "a page is outside the configured sources"
    if documents.are_one(*(documents.likeness(url, text, sources) for url, text, _ in (claim, second))):
        return "the two pages are copies of one document"
    verdict: Confirmation | str = "a quote no longer stands as a whole passage"
    for ours, theirs in product(_placed(*claim, expected), _placed(*second, expected)):
        verdict = _judge(
            ours, claim_text or ours.text, theirs, (claim_source, second_source), models, is_code_enough
        )
        if isinstance(verdict, Confirmation):
            found = verdict.scope
            if may_omit_scope:
                found = {name: values & expected[name] for name, values in found.items() if name in expected}
            if found == expected:
                return Confirmation(verdict.tier, expected)
            verdict = f"the passages have the scope {scope.shown(verdict.scope)}, and the claim has another"
    return verdict


def readings(url: str, text: Text, quote: str) -> list[Mention]:
    """The places where `quote` is a whole passage."""
    return [mention for mention in page_mentions(url, text) if mention.text == quote]


@lru_cache(maxsize=16)
def page_mentions(url: str, text: Text) -> list[Mention]:
    return mentions(url, text)


def _placed(url: str, text: Text, quote: str, expected: scope.Scope) -> Iterator[Mention]:
    """The index may know a version, or the name of a network, that the two pages do not tell."""
    untold = {"version": expected["version"]} if "version" in expected else {}
    for mention in map(Names([expected]).place, readings(url, text, quote)):
        yield replace(mention, scope={**untold, **mention.scope})


def _judge(
    claim: Mention,
    text: str,
    second: Mention,
    sources: tuple[Source, Source],
    models: Models | None,
    is_code_enough: bool,
) -> Confirmation | str:
    whole = claim.statement.text
    wordings = {claim.text: whole} | {claim.shown(cut): cut for cut in _cuts.cuts(whole)}
    if not claim.stands_alone:
        return "it does not stand alone"
    if text not in wordings:
        return "its text is not a part of its quote that can stand alone"
    if is_code_enough:
        pair = _seconding.screen(claim, wordings[text], second, sources, 0)
        return pair if isinstance(pair, str) else pair.confirmation
    if models is None:
        return confirm(replace(claim, statement=read(wordings[text])), second, *sources)
    from crawler.reading._vectors import cosine, embed

    closeness = cosine(*embed(models, [*map(_seconding.embedded, (claim, second))]))
    pair = _seconding.screen(claim, wordings[text], second, sources, closeness)
    if isinstance(pair, str):
        return pair
    [chance] = _seconding.weigh([pair], models)
    return pair.confirmation if chance >= _seconding.ENOUGH - _MARGIN else "the second does not say the same"
