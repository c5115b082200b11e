"""How well one passage answers a question, and if not, why."""

import re
from collections.abc import Set
from typing import NamedTuple

from api.briefs.candidates import Candidate, Indexed, Second
from api.briefs.kinds import answer_in
from api.briefs.question import Query
from api.briefs.question_words import KIND_WORDS, RELATED
from crawler.facts import lexicon, scope
from crawler.facts.scope import Scope

# How much of a question's word a passage accounts for, by where it has the word.
_OWN, _HEADING, _SECOND, _NEARBY, _RELATED, _IN_SCOPE = 1.0, 0.8, 0.65, 0.45, 0.85, 0.4
_NARROWER = 0.12  # the cost of each way in which a passage is more specific than the question
_ONLY = lexicon.term_of("only")
_HEADER = re.compile(r"[A-Z]+-[A-Z-]{2,}")


class Fit(NamedTuple):
    candidate: Candidate
    seconds: list[Second]  # those that apply where the question does
    answer: frozenset[str]  # the values in it that are of the kind asked for
    coverage: float  # the share of the question, by weight, that it accounts for
    score: float  # for ranking
    narrower: int  # in how many ways it is more specific than the question
    lacking: list[str]  # the question's words that it does not account for
    objection: str  # why it cannot be the answer; empty if it can


def fit(query: Query, candidate: Candidate) -> Fit:
    mention = candidate.mention
    asked = _where_asked(query, mention)
    seconds = [second for second in candidate.seconds if scope.shared(second.scope, asked) is not None]
    seconds.sort(key=lambda s: (narrower(query, s.scope, mention), -len(s.scope.keys() & asked.keys())))
    answer = answer_in(query, mention)
    credits = _credits(query, mention, seconds, asked, answer is not None)
    coverage = sum(query.weights[term] * credit for term, credit in credits.items()) / (
        sum(query.weights.values()) or 1
    )
    lacking = sorted(
        term
        for term, credit in credits.items()
        if not credit and query.weights[term] > 1 and term not in lexicon.COMMONPLACE
    )
    strays = [value for value in mention.values if value not in query.weights and value not in (answer or ())]
    specific = narrower(query, mention.scope, mention)
    score = (
        coverage
        + 0.15 * len(mention.content & query.weights.keys()) / len(mention.content)
        + 0.15 * len(query.pairs & mention.pairs) / max(len(query.pairs), 1)
        - 0.03 * min(len(strays), 3)
        - 0.08 * bool(mention.mechanisms and mention.mechanisms.isdisjoint(query.weights))
        - _NARROWER * specific
        - (0.04 * narrower(query, seconds[0].scope, mention) if seconds else 0)
        - _awkwardness(mention)
    )
    if scope.shared(mention.scope, asked) is None:
        objection = "it applies elsewhere"
    elif absent := query.needed - {term for term, credit in credits.items() if credit >= _NEARBY}:
        objection = f"it does not mention {min(absent)}"
    elif specific and _is_general(query):
        objection = "it is about a special case that the question does not name"
    elif answer is None:
        objection = f"it gives no {query.kind}"
    elif query.kind == "reason" and query.agent and mention.agent & lexicon.PARTIES - query.agent:
        objection = "another party acts in it"
    else:
        objection = ""
    return Fit(candidate, seconds, answer or frozenset(), coverage, score, specific, lacking, objection)


def _where_asked(query: Query, mention: Indexed) -> Scope:
    """ "Only on EVM" answers whether something works on any other network."""
    if query.is_yes_or_no and _ONLY in mention.terms and mention.terms & scope.NETWORKS.keys():
        return {name: values for name, values in query.scope.items() if name != "network"}
    return query.scope


def _credits(
    query: Query, mention: Indexed, seconds: list[Second], asked: Scope, answers_kind: bool
) -> dict[str, float]:
    others = [second.mention for second in seconds]
    where = seconds[0].scope if seconds else mention.scope
    places = (
        (_OWN, mention.terms | (KIND_WORDS.get(query.kind, frozenset()) if answers_kind else frozenset())),
        (_OWN, scope.terms(where) | (scope.terms(query.scope) - scope.terms(asked))),
        (_HEADING, mention.context),
        (_SECOND, frozenset().union(*(other.terms | other.context for other in others))),
        # What holds everywhere holds where the question asks.
        (
            _IN_SCOPE,
            scope.terms(query.scope)
            | (query.weights.keys() & scope.NETWORKS.keys() if query.kind != "chain" else set()),
        ),
        (_NEARBY, mention.nearby),
    )
    credits = dict.fromkeys(query.weights, 0.0)
    for credit, terms in places:
        for term, best in credits.items():
            if best < credit and term in terms:
                credits[term] = credit
            elif best < credit * _RELATED and not terms.isdisjoint(RELATED.get(term, ())):
                credits[term] = credit * _RELATED
    return credits


def narrower(query: Query, where: Scope, mention: Indexed) -> int:
    """In how many ways a scope is more specific than the question."""
    named = query.weights.keys()
    # A network's rules are written scheme by scheme, so naming the network is enough.
    implied = ("version", query.kind, "scheme" if "network" in query.scope else "")

    return sum(
        not any(_is_named(value, named) for value in values)
        and named.isdisjoint(mention.context & mention.values.keys())
        for name, values in where.items()
        if name not in query.scope and name not in implied and values != {"http"}
    )


def _is_named(name: str, asked: Set[str]) -> bool:
    """By its first word, by most of its words, or by its initials."""
    words = [lexicon.term_of(word) for word in name.split("-")]
    opens = words[0] in asked and words[0] not in lexicon.COMMONPLACE
    telling = set(words) - lexicon.FUNCTION_WORDS
    return opens or 3 * len(asked & telling) > 2 * len(telling) or "".join(word[0] for word in words) in asked


def _is_general(query: Query) -> bool:
    """Whether nothing in the question singles out a corner of the protocol."""
    plain = lexicon.COMMONPLACE | KIND_WORDS.get(query.kind, frozenset())
    return query.kind != "meaning" and all(
        weight < 1 or term in plain for term, weight in query.weights.items()
    )


def _awkwardness(mention: Indexed) -> float:
    """A row that sets versions side by side also shows a value that was not asked for."""
    hidden = " | " in mention.text and any(
        name.lower() not in mention.terms for name in _HEADER.findall(mention.text)
    )
    return 0.15 * hidden + 0.03 * mention.text.endswith(":") + 0.08 * (not mention.stands_alone)
