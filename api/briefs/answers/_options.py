"""Each wording of a confirmed claim as a possible answer, and what code has against it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from api.briefs.answers.candidates import Candidate, Indexed, Second
from api.briefs.answers.fit import Fit, fit_of, where_asked
from api.briefs.answers.question import Query
from api.briefs.answers.question_words import KIND_WORDS, SHAPES
from crawler.reading import lexicon, scope
from crawler.reading.scope import Scope

_FEW_TERMS = 5
_MUST_BE_SAID = lexicon.DECISIVE - lexicon.PARTIES | lexicon.terms("typescript python java rust")


class Option(NamedTuple):
    fit: Fit  # its seconds all state one wording
    said: Indexed  # the passage, cut to that wording
    lacking: frozenset[str]  # the question's terms that neither it nor its headings have
    absent: frozenset[str]  # those of them that its paragraph and its seconds lack too
    is_ruled: bool  # rules alone would answer with it

    @property
    def is_cut(self) -> bool:
        return len(self.said.text) < 0.9 * len(self.fit.candidate.mention.text)

    @property
    def is_tiny(self) -> bool:
        return len(self.said.content) < _FEW_TERMS and not self.fit.answer


def options(query: Query, candidate: Candidate, ruled: set[int]) -> Iterator[Option]:
    for seconds in _wordings(query, candidate):
        said = candidate.mention.cut_to(seconds[0].text or candidate.mention.text)
        fit = fit_of(query, replace(candidate, mention=said, seconds=seconds))._replace(candidate=candidate)
        lacking = _lacking(query, query.subject, said.terms | said.context | said.scope_names)
        theirs = (second.mention.terms | second.mention.context for second in seconds)
        absent = _lacking(query, lacking, said.nearby.union(KIND_WORDS.get(query.kind, ()), *theirs))
        yield Option(fit, said, lacking, absent, said.id in ruled)


def veto(query: Query, option: Option) -> str | None:
    """Why it cannot answer, whatever a model makes of it."""
    fit = option.fit
    # In a short question, each rare word is the point.
    rare = query.rare if len(query.subject) < _FEW_TERMS else frozenset()
    if query.unknown or option.absent & (query.needed | query.named | _MUST_BE_SAID | rare):
        return "it does not name what the question does"
    asked = {"network", *scope.of_words(query.text).keys() & {"version"}} & query.scope.keys()
    if asked - fit.seconds[0].scope.keys():
        return "it does not say that it holds where the question asks"
    if fit.objection and not option.is_ruled:
        return fit.objection
    if not fit.is_of_kind and query.kind in (*SHAPES, "meaning"):
        return f"it gives no {query.kind}"
    news = option.said.content - query.terms
    if not (fit.answer or query.is_yes_or_no) and (not news or option.said.text.endswith(":")):
        return "it only repeats the question, or announces its answer"
    defines = query.kind == "meaning" and news - lexicon.COMMONPLACE
    return "too little of it is confirmed" if option.is_cut and option.is_tiny and not defines else None


def _lacking(query: Query, terms: frozenset[str], known: frozenset[str]) -> frozenset[str]:
    return frozenset(term for term in terms - known if known.isdisjoint(query.related.get(term, ())))


def is_private(query: Query, mention: Indexed) -> bool:
    """Whether it is one network's own rule, and the question names neither networks nor that rule."""
    networks = mention.scope.get("network", frozenset())
    if len(networks) != 1 or "network" in query.scope or query.kind in ("chain", "network"):
        return False
    # Each scheme is first specified for EVM, so whoever names only the scheme may mean that.
    return not (singles_out(query, mention) or ("scheme" in query.scope and networks == {"evm"}))


def singles_out(query: Query, mention: Indexed) -> bool:
    names = (query.needed | query.named) & query.rare | query.terms & mention.mechanisms
    known = mention.terms | mention.context | mention.nearby
    return not names.isdisjoint(known)


def applying(seconds: list[Second], where: Scope) -> list[Second]:
    """First those that narrow the claim least."""
    found = (second for second in seconds if scope.shared(second.scope, where) is not None)
    return sorted(found, key=lambda second: len(second.scope.keys() - where.keys() - {"version"}))


def _wordings(query: Query, candidate: Candidate) -> Iterator[list[Second]]:
    if is_private(query, candidate.mention):
        return
    seconds = applying(candidate.likely, where_asked(query, candidate.mention))
    texts = dict.fromkeys(second.text for second in candidate.likely if second in seconds)
    for text in sorted(texts, key=lambda text: -len(text or ""))[:2]:
        yield [second for second in seconds if second.text == text]
