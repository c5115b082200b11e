"""Clause 3: when a second passage confirms a claim, and when two passages conflict."""

from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from crawler.facts import lexicon, scope
from crawler.facts.mentions import Mention
from crawler.facts.same import disagreement, objection_to
from crawler.facts.scope import Scope
from crawler.pages.settings import Source

# The share of a claim's plain words that its second source may lack. A claim of under six words has
# none to spare, and names, values, negation, conditions and roles are never spared.
_OFFICIAL_SLACK = 0.18
_NAMED_SLACK = 0.26  # when both name the same identifier or number
_PUBLISHER_SLACK = 0.5
_NEAR_DUPLICATE = 0.85


class Confirmation(NamedTuple):
    tier: Literal["official", "publisher-confirmed"]
    scope: Scope


def confirm(
    claim: Mention, second: Mention, claim_source: Source, second_source: Source
) -> Confirmation | str:
    """The confirmation, or why there is none. The caller makes sure that the documents differ."""
    where = _shared_scope(claim, second)
    if where is None:
        return "their scopes differ"
    if claim.premise != second.premise:
        return "they are introduced under different conditions"
    if claim.columns and second.columns and claim.columns.isdisjoint(second.columns):
        return "their tables have different columns"
    values = [value for value, shape in claim.statement.values.items() if shape != "version"]
    is_official = claim_source.official and second_source.official
    if is_official:
        slack = _NAMED_SLACK if values else _OFFICIAL_SLACK
    elif problem := _not_independent(claim, second, claim_source, second_source, values):
        return problem
    else:
        slack = _PUBLISHER_SLACK
    objection = objection_to(second.statement, claim.statement, _known(second), _known(claim), slack)
    return objection or Confirmation("official" if is_official else "publisher-confirmed", where)


def conflict(a: Mention, b: Mention) -> str | None:
    """How two passages contradict each other. A narrower scope may override a wider one, so theirs must be equal."""
    if scope.shared(a.scope, b.scope) is None or a.premise != b.premise:
        return None
    if any(a.scope.get(name) != b.scope.get(name) for name in ("scheme", "network", "extension")):
        return None
    return disagreement(a.statement, b.statement)


def _shared_scope(a: Mention, b: Mention) -> Scope | None:
    if a.mechanisms & b.mechanisms and "scheme" in a.scope and "scheme" in b.scope:
        # A section on a named mechanism describes that mechanism, whichever scheme borrows it.
        schemes = {"scheme": a.scope["scheme"] | b.scope["scheme"]}
        if a.statement.content == b.statement.content:
            return scope.shared({**a.scope, **schemes}, {**b.scope, **schemes})
    return scope.shared(a.scope, b.scope)


def _known(mention: Mention) -> frozenset[str]:
    """What goes without saying where a passage stands."""
    return mention.context.union(*(map(lexicon.term_of, values) for values in mention.scope.values()))


def _not_independent(
    claim: Mention, second: Mention, claim_source: Source, second_source: Source, values: list[str]
) -> str | None:
    if claim_source.publisher.casefold() == second_source.publisher.casefold():
        return "they have one publisher, which is not official"
    if not values:
        return "an independent publisher confirms only a value or a date"
    topic = claim.statement.content - claim.statement.values.keys() - lexicon.UNITS - lexicon.BOUNDS
    if not topic & second.statement.terms or not claim.statement.agent & topic <= second.statement.terms:
        return "they share no topic word"
    ours, theirs = (
        [token.term for token in m.statement.tokens if token.term[0].isalnum()] for m in (claim, second)
    )
    copied = sum(
        run.size for run in SequenceMatcher(None, ours, theirs).get_matching_blocks() if run.size > 1
    )
    if copied >= _NEAR_DUPLICATE * min(len(ours), len(theirs)):
        return "one is a near-duplicate of the other"
    return None
