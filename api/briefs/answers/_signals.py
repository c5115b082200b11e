"""With models: each confirmed claim that may answer a question, and the signals of whether it does."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from api.briefs.answers._retrieval import Retrieval
from api.briefs.answers.candidates import Candidate, Indexed, Second
from api.briefs.answers.fit import SPECIAL_CASE, Fit, fit_of, where_asked
from api.briefs.answers.question import Query
from crawler.reading import _odds, lexicon, scope
from crawler.reading._odds import Signals

_SHORTLIST = 6
_NEARNESS = 8  # what a unit of nearness is worth on the ranking model's scale
_HOW = re.compile(r"(?i)\b(?:how (?:do|can|to|should)|why|what (?:do|should) i)\b")


class Option(NamedTuple):
    fit: Fit  # its seconds all state one wording
    signals: Signals


def standing(found: Retrieval, candidates: list[Candidate]) -> list[tuple[float, Candidate]]:
    """Best first."""
    ranks = found.ranks([candidate.mention for candidate in candidates])
    scores = [
        rank + _NEARNESS * found.nearness(c.mention.id) for rank, c in zip(ranks, candidates, strict=True)
    ]
    return sorted(zip(scores, candidates, strict=True), key=lambda each: -each[0])


def options(found: Retrieval, ruled: set[int]) -> list[Option]:
    query = found.query
    top = standing(found, found.passages)
    claims = [c for _, c in standing(found, found.claims) if any(_wordings(query, c))]
    claims = claims[:_SHORTLIST] + [c for c in claims[_SHORTLIST:] if c.mention.id in ruled]
    worded = [(c, seconds, _said(c, seconds)) for c in claims for seconds in _wordings(query, c)]
    if not (top and worded):
        return []
    placed = found.ranks([said for *_, said in worded])
    bare = found.ranks([said for *_, said in worded], placed=False)
    theirs = found.ranks([seconds[0].mention for _, seconds, _ in worded])
    best = [(score, fit_of(query, candidate)) for score, candidate in top[:5]]
    best_rank = max(found.ranks([c.mention for _, c in top]) + placed)
    result = []
    for (candidate, seconds, said), rank, own_rank, second_rank in zip(
        worded, placed, bare, theirs, strict=True
    ):
        fit = fit_of(query, replace(candidate, mention=said, seconds=seconds))._replace(candidate=candidate)
        mention, second = candidate.mention, seconds[0].mention
        [whole_rank] = found.ranks([mention])
        ids = {mention.id, *(each.mention.id for each in candidate.likely)}
        place = next((n for n, (_, c) in enumerate(top) if c.mention.id in ids), len(top))
        known = said.terms | said.context | said.scope_names
        lacking = {t for t in query.subject if t not in known and known.isdisjoint(query.related.get(t, ()))}
        total = sum(query.weights.values()) or 1
        lead = best[0][1]
        signals = {
            "rank": rank,
            "own_rank": own_rank,
            "second_rank": second_rank,
            "lost_by_cut": max(whole_rank - rank, 0),
            "behind_best": best_rank - rank,
            "second_behind": max(best_rank - second_rank, 0),
            "place": math.log(1 + place),
            "is_best": place == 0,
            "cosine": found.cosine(mention.id),
            "second_cosine": found.cosine(second.id),
            "less_near": max(found.nearness(c.mention.id) for _, c in top) - found.nearness(mention.id),
            "stated": _odds.log_odds(seconds[0].chance),
            "seconds": len(seconds),
            "coverage": fit.coverage,
            "less_coverage": max(f.coverage for _, f in best) - fit.coverage,
            "merit": fit.score - fit.coverage,
            "special_case": fit.objection == SPECIAL_CASE,
            "objection": fit.objection not in ("", SPECIAL_CASE),
            "shortfall": bool(fit.shortfall),
            "wrong_kind": not fit.is_of_kind,
            "has_kind": bool(query.kind) and fit.is_of_kind,
            "has_value": bool(fit.answer),
            "same_value": bool(fit.answer)
            and any(fit.answer & f.answer for _, f in best[:3] if f.candidate is not candidate),
            "other_value": bool(lead.answer) and not fit.answer & lead.answer,
            "narrower": min(fit.narrower, 2),
            "narrower_than_best": fit.narrower > lead.narrower,
            "ruled": mention.id in ruled,
            "lacking": sum(query.weights[t] for t in lacking) / total,
            "lacking_rare": min(len(lacking & query.rare), 2),
            "lacking_needed": bool(lacking & (query.needed | query.named)),
            "lacks_what_best_has": min(len(lacking & lead.candidate.mention.terms), 2),
            "unknown": min(len(query.unknown), 2),
            "own_words": sum(query.weights[t] for t in query.subject & said.terms) / total,
            "is_entry": bool(said.key and said.key <= query.terms),
            "other_entry": bool(said.key and said.key.isdisjoint(query.terms)),
            "opens_with_it": not query.subject.isdisjoint(said.line.split()[:1]),
            "new_words": math.log(1 + len(said.content - query.terms)),
            "agreement": max((_overlap(query, said, f.candidate.mention) for _, f in best[:3]), default=0),
            "says_little": len(said.content - query.terms - lexicon.COMMONPLACE) < 2 and not fit.answer,
            "cut_loses_words": not (mention.terms - said.terms).isdisjoint(query.subject),
            "version_unsaid": "version" in scope.of_words(query.text) and "version" not in seconds[0].scope,
            "unasked_network": "network" in seconds[0].scope.keys() - query.scope.keys(),
            "unasked_extension": "extension" in seconds[0].scope.keys() - query.scope.keys()
            and not _singles_out(query, said),
            "unasked_scheme": "scheme" in seconds[0].scope.keys() - query.scope.keys()
            and not _singles_out(query, said),
            "needs_its_place": said.kind == "paragraph" and len(said.content) < 6,
            "is_cut": len(said.text) / len(mention.text) < 0.9,
            "is_row": " | " in said.text,
            "opens_list": said.text.endswith(":"),
            "yes_or_no": query.is_yes_or_no,
            "asks_how": bool(_HOW.search(query.text)),
            "asks_meaning": query.kind == "meaning",
            "defines": query.kind == "meaning" and fit.is_of_kind,
            "question_length": math.log(1 + len(query.subject)),
        }
        result.append(Option(fit, signals))
    return result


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
