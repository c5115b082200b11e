"""How well one passage answers a question, and if not, why."""

import re
from typing import NamedTuple

from api.briefs.candidates import Candidate, Indexed, Second
from api.briefs.question import Query
from api.briefs.question_words import EVERYDAY, KIND_WORDS, RELATED, SHAPES
from crawler.facts import lexicon, scope
from crawler.facts.scope import Scope
from crawler.facts.tokens import tokens

# How much of a question's word a passage accounts for, by where it has the word.
_OWN, _HEADING, _SECOND, _NEARBY, _RELATED, _IN_SCOPE = 1.0, 0.85, 0.75, 0.5, 0.8, 0.55
_NARROWER = 0.12  # the cost of each way in which a passage is more specific than the question
_ONLY = lexicon.term_of("only")
_GIVES_REASON = re.compile(
    r"\b(?:because|since|so that|to (?:prevent|avoid|ensure|mitigate)|prevent\w*|ensur\w+)\b"
)
_LIMITS = lexicon.terms("maximum minimum atmost atleast default")


class Fit(NamedTuple):
    candidate: Candidate
    seconds: list[Second]  # those that apply where the question does
    coverage: float  # the share of the question, by weight, that it accounts for
    score: float  # for ranking
    lacking: list[str]  # the question's words that it does not account for
    objection: str  # why it cannot be the answer; empty if it can


def fit(query: Query, candidate: Candidate) -> Fit:
    mention = candidate.mention
    asked = _where_asked(query, mention)
    seconds = [second for second in candidate.seconds if scope.shared(second.scope, asked) is not None]
    seconds.sort(
        key=lambda second: (_narrower(query, second.scope, mention), -len(second.scope.keys() & asked.keys()))
    )
    answers_kind = _is_of_kind(query, mention)
    credits = _credits(query, mention, seconds, asked, answers_kind)
    coverage = sum(query.weights[term] * credit for term, credit in credits.items()) / (
        sum(query.weights.values()) or 1
    )
    lacking = sorted(term for term, credit in credits.items() if not credit and query.weights[term] > 1)
    in_question = mention.content & query.weights.keys()
    score = (
        coverage
        + 0.12 * len(in_question) / len(mention.content)
        + _directness(query, mention)
        - _NARROWER * _narrower(query, mention.scope, mention)
        - (0.04 * _narrower(query, seconds[0].scope, mention) if seconds else 0)
    )
    if scope.shared(mention.scope, asked) is None:
        objection = "it applies elsewhere"
    elif absent := query.needed - {term for term, credit in credits.items() if credit >= _NEARBY}:
        objection = f"it does not mention {min(absent)}"
    elif not answers_kind:
        objection = f"it gives no {query.kind}"
    elif query.kind == "reason" and query.agent and mention.agent & lexicon.PARTIES - query.agent:
        objection = "another party acts in it"
    else:
        objection = ""
    return Fit(candidate, seconds, coverage, score, lacking, objection)


def _where_asked(query: Query, mention: Indexed) -> Scope:
    """ "Only on EVM" answers whether something works on any other network."""
    if query.is_yes_or_no and _ONLY in mention.terms and mention.terms & scope.NETWORKS.keys():
        return {name: values for name, values in query.scope.items() if name != "network"}
    return query.scope


def _credits(
    query: Query, mention: Indexed, seconds: list[Second], asked: Scope, answers_kind: bool
) -> dict[str, float]:
    others = [second.mention for second in seconds[:3]]
    where = seconds[0].scope if seconds else mention.scope
    places = (
        (_OWN, mention.terms | (KIND_WORDS.get(query.kind, frozenset()) if answers_kind else frozenset())),
        (_OWN, _scope_terms(where) | (_scope_terms(query.scope) - _scope_terms(asked))),
        (_HEADING, mention.context),
        (_SECOND, frozenset().union(*(other.terms | other.context for other in others))),
        # What holds everywhere holds where the question asks.
        (
            _IN_SCOPE,
            _scope_terms(query.scope)
            | (query.weights.keys() & scope.NETWORKS.keys() if query.kind != "chain" else set()),
        ),
        (_NEARBY, mention.nearby),
    )
    return {
        term: max(
            (
                credit
                if term in terms
                else credit * _RELATED
                if not terms.isdisjoint(RELATED.get(term, ()))
                else 0
            )
            for credit, terms in places
        )
        for term in query.weights
    }


def _scope_terms(where: Scope) -> frozenset[str]:
    return frozenset(
        lexicon.term_of(part) for values in where.values() for value in values for part in value.split("-")
    )


def _narrower(query: Query, where: Scope, mention: Indexed) -> int:
    """In how many ways a scope is more specific than the question."""
    count = 0
    for name, values in where.items():
        if name in query.scope or name in ("version", query.kind) or values == {"http"}:
            continue
        telling = _scope_terms({name: values}) - lexicon.COMMONPLACE
        count += query.weights.keys().isdisjoint(
            telling | mention.context & mention.values.keys()
        ) and not _is_acronym(query, values)
    return count


def _is_acronym(query: Query, values: frozenset[str]) -> bool:
    return any(
        "".join(part[0] for part in value.split("-")) in query.weights
        for value in values
        if value.count("-") > 1
    )


def _is_of_kind(query: Query, mention: Indexed) -> bool:
    """Whether the passage holds the kind of thing that is asked for, other than what the question names."""
    new = {value: shape for value, shape in mention.values.items() if value not in query.weights}
    match query.kind:
        case "chain" if "network" in query.scope:
            names = {
                scope.NETWORKS.get(shape.rstrip(":")) for value, shape in new.items() if "<" not in value
            }
            return not names.isdisjoint(query.scope["network"])
        case "field":
            return (
                (bool(mention.key - query.weights.keys())
                and mention.text[0].islower())
                or _has(new, SHAPES["field"])
            )
        case "quantity":
            limits = query.weights.keys() & _LIMITS
            return (_has(new, SHAPES["quantity"]) or bool(query.is_yes_or_no)) and (
                not limits or bool(limits & mention.terms) or len(new) > 1
            )
        case "party":
            return bool((mention.agent or mention.terms) & lexicon.PARTIES)
        case "extension" | "scheme":
            names = _scope_terms({query.kind: mention.scope.get(query.kind, frozenset())})
            return bool(names) and names <= mention.terms
        case "network":
            return bool(mention.terms & scope.NETWORKS.keys())
        case "token":
            return lexicon.term_of("token") in mention.terms and bool(re.search(r"[A-Z]{3}", mention.text))
        case "reason":
            return bool(_GIVES_REASON.search(mention.text))
    return query.kind not in SHAPES or _has(new, SHAPES[query.kind])


def _has(values: dict[str, str], shapes: tuple[str, ...]) -> bool:
    return any(shape.partition(" ")[0] in shapes for shape in values.values())


def _directness(query: Query, mention: Indexed) -> float:
    """A passage that opens with what was asked about is about it; one that only mentions it may not be."""
    topic = {term for term in query.weights if term not in EVERYDAY}
    bonus = 0.0
    if query.kind in ("meaning", "extension", "scheme"):
        named = topic | _scope_terms(mention.scope)
        opening = mention.key or mention.agent or _opening(mention.text)
        bonus += 0.2 if opening and opening - lexicon.FILLERS <= named and opening & named else 0
    # A row that sets versions side by side also shows a value that was not asked for.
    if mention.text.count(" | ") and any(
        word.lower() not in mention.terms for word in re.findall(r"[A-Z]+-[A-Z-]+", mention.text)
    ):
        bonus -= 0.15
    return bonus - (0.03 if mention.text.endswith(":") else 0)


def _opening(text: str) -> frozenset[str]:
    subject = re.match(r"(.{1,40}?) (?:is|are) ", text)
    return frozenset(t.term for t in tokens(subject[1]) if t.kind != "mark") if subject else frozenset()
