"""With models: each confirmed claim that may answer a question, and the signals of whether it does."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from api.briefs.answers._retrieval import Retrieval
from api.briefs.answers.candidates import Candidate, Indexed, Second
from api.briefs.answers.fit import Fit, fit_of, where_asked
from api.briefs.answers.question import Query
from api.briefs.answers.question_words import KIND_WORDS, SHAPES
from crawler.reading import lexicon, scope
from crawler.reading._odds import Signals

_SHORTLIST = 6
_NEARNESS = 8  # what a unit of nearness is worth on the ranking model's scale
_FEW_TERMS = 5
_SDKS = lexicon.terms("typescript python java rust")
_SUPPOSES = re.compile(r"(?i)\b(?:if|when|without|still)\b")
_HAS_CASE = re.compile(r"(?i)\b(?:if|when|without|upon|once|after|on)\b")
_POINTS_BACK = re.compile(r"\b(?:this|these) (?:to|is|are|can)\b|[Tt]he same")


class Option(NamedTuple):
    fit: Fit  # its seconds all state one wording
    signals: Signals
    veto: str  # why it cannot answer, whatever the signals; empty if it can


def standing(found: Retrieval, candidates: list[Candidate]) -> list[Candidate]:
    """Best first."""
    ranks = dict(zip(candidates, found.ranks([candidate.mention for candidate in candidates]), strict=True))
    return sorted(candidates, key=lambda each: -ranks[each] - _NEARNESS * found.nearness(each.mention.id))


def options(found: Retrieval, ruled: set[int]) -> list[Option]:
    """`ruled` are the answers that rules alone would give."""
    query, top = found.query, standing(found, found.passages)
    claims = standing(found, [candidate for candidate in found.claims if any(_wordings(query, candidate))])
    claims = [*dict.fromkeys((*claims[:_SHORTLIST], *found.index.load(sorted(ruled)[:_SHORTLIST])))]
    worded = [(c, seconds, _said(c, seconds)) for c in claims for seconds in _wordings(query, c)]
    # Read together here, and looked up one by one below.
    found.ranks([mention for _, seconds, said in worded for mention in (said, seconds[0].mention)])
    found.ranks([said for *_, said in worded], placed=False)
    best = [fit_of(query, candidate) for candidate in top[:5]]
    return [_option(found, *each, top, best, each[2].id in ruled) for each in worded if best]


def _option(
    found: Retrieval,
    candidate: Candidate,
    seconds: list[Second],
    said: Indexed,
    top: list[Candidate],
    best: list[Fit],
    is_ruled: bool,
) -> Option:
    """`best` are the fits of the first of `top`, the passages that answer best, confirmed or not."""
    query, where = found.query, seconds[0].scope
    fit = fit_of(query, replace(candidate, mention=said, seconds=seconds))._replace(candidate=candidate)
    rank, second_rank = found.ranks([said, seconds[0].mention])
    ids = {said.id, *(second.mention.id for second in candidate.likely)}
    place = next((number for number, each in enumerate(top) if each.mention.id in ids), len(top))
    lacking = _lacking(query, query.subject, said.terms | said.context | said.scope_names)
    around = said.nearby.union(
        KIND_WORDS.get(query.kind, ()), *(s.mention.terms | s.mention.context for s in seconds)
    )
    absent = _lacking(query, lacking, around)
    is_cut = len(said.text) < 0.9 * len(candidate.mention.text)
    is_tiny = len(said.content) < _FEW_TERMS and not fit.answer
    defines = query.kind == "meaning" and bool(said.content - query.terms - lexicon.COMMONPLACE)
    of_extension = "extension" in where or any("(Extension" in heading for heading in said.headings)
    vetoes = {
        "it does not name what the question does": absent
        & (query.needed | query.named | lexicon.DECISIVE - lexicon.PARTIES | _SDKS),
        "it does not say that it holds where the question asks": (
            {"network", *scope.of_words(query.text).keys() & {"version"}} & query.scope.keys() - where.keys()
        ),
        fit.objection: fit.objection and not is_ruled,
        f"it gives no {query.kind}": not fit.is_of_kind and query.kind in (*SHAPES, "meaning"),
        "too little of it is confirmed": is_cut and is_tiny and not defines,
    }
    signals: Signals = {
        "rank": rank,
        "second_rank": second_rank,
        "leans_on_headings": max(rank - found.ranks([said], placed=False)[0], 0),
        "place": math.log(1 + place),
        "seconds": len(seconds),
        "ruled": is_ruled,
        "shortfall": bool(fit.shortfall),
        "less_coverage": max(each.coverage for each in best) - fit.coverage,
        "wrong_kind": not fit.is_of_kind,
        "has_kind": bool(query.kind) and fit.is_of_kind,
        "has_value": bool(fit.answer),
        "same_value": any(
            fit.answer & each.answer for each in best[:3] if each.candidate.mention.id != said.id
        ),
        "other_value": bool(best[0].answer) and not fit.answer & best[0].answer,
        "agreement": max(_overlap(query, said, each.candidate.mention) for each in best[:3]),
        "lacking_rare": min(len(lacking & query.rare), 2),
        "absent": min(len(absent - lexicon.COMMONPLACE), 3),
        "absent_rare": bool(absent & query.rare),
        "unsaid": min(len(lacking - lexicon.COMMONPLACE), 3),
        "scope_unsaid": bool(query.scope.keys() - where.keys() - {"version"}),
        "unasked_extension": of_extension
        and "extension" not in query.scope
        and not _singles_out(query, said),
        "case_unmet": bool(_SUPPOSES.search(query.text)) and not _HAS_CASE.search(said.text),
        "asks_for_several": query.asks_for_several,
        "is_entry": bool(said.key and said.key <= query.terms),
        "says_little": len(said.content - query.terms - lexicon.COMMONPLACE) < 2 and not fit.answer,
        "points_back": bool(_POINTS_BACK.search(said.text)),
        "is_tiny": is_tiny,
        "is_cut": is_cut,
    }
    unknown = "the question has a word that no document has" if query.unknown else ""
    return Option(fit, signals, next((why for why, holds in vetoes.items() if holds), unknown))


def _lacking(query: Query, terms: frozenset[str], known: frozenset[str]) -> frozenset[str]:
    return frozenset(term for term in terms - known if known.isdisjoint(query.related.get(term, ())))


def is_private(query: Query, mention: Indexed) -> bool:
    """Whether it is one network's own rule, and the question names neither networks nor that rule."""
    networks = mention.scope.get("network", frozenset())
    if len(networks) != 1 or "network" in query.scope or query.kind in ("chain", "network"):
        return False
    # Each scheme is first specified for EVM, so whoever names only the scheme may mean that.
    return not (_singles_out(query, mention) or ("scheme" in query.scope and networks == {"evm"}))


def _singles_out(query: Query, mention: Indexed) -> bool:
    names = query.needed | query.named | query.terms & mention.mechanisms
    known = mention.terms | mention.context | mention.nearby
    return not names.isdisjoint(known)


def _wordings(query: Query, candidate: Candidate) -> Iterator[list[Second]]:
    asked = where_asked(query, candidate.mention)
    by_text: dict[str | None, list[Second]] = {}
    for second in candidate.likely:
        if scope.shared(second.scope, asked) is not None and not is_private(query, candidate.mention):
            by_text.setdefault(second.text, []).append(second)
    for text in sorted(by_text, key=lambda text: -len(text or ""))[:2]:
        yield sorted(by_text[text], key=lambda s: len(s.scope.keys() - asked.keys() - {"version"}))


def _said(candidate: Candidate, seconds: list[Second]) -> Indexed:
    return candidate.mention.cut_to(seconds[0].text or candidate.mention.text)


def _overlap(query: Query, said: Indexed, other: Indexed) -> float:
    """How much of what another passage adds to the question this one adds too."""
    theirs = other.content - query.terms - lexicon.COMMONPLACE
    return len(theirs & said.terms) / (len(theirs) + 1)
