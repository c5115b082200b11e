"""How well one passage answers a question, and if not, why."""

import re
from collections.abc import Set
from itertools import product
from typing import NamedTuple

from api.briefs.answers.candidates import Candidate, Indexed, Second
from api.briefs.answers.kinds import answer_in
from api.briefs.answers.question import Query
from api.briefs.answers.question_words import KIND_WORDS, RELATED
from crawler.facts import lexicon, scope
from crawler.facts.scope import Scope

# How much of a question's word a passage accounts for, by where it has the word.
_HEADING = 0.8
_SECOND = 0.75
_NEARBY = 0.45
_IN_SCOPE = 0.4  # what holds everywhere holds where the question asks
_RELATED = 0.8  # of the above, when it has only a related word

_ENOUGH = 0.67  # of the whole question, by weight; one word that many documents have may go unanswered
_ENOUGH_SPECIAL = 0.9  # of its subject, for a passage that is more specific than the question
_ENOUGH_OWN = 0.5  # of its subject, in the passage's own words


# What raises and lowers a passage's rank.
_FOCUS = 0.15
_PHRASING = 0.15
_NARROWER = 0.08
_RULING = 0.1
_CONDITIONAL = 0.12
_DEPENDENT = 0.08
_STRAY = 0.03

SPECIAL_CASE = "it is about a special case that the question does not name"

_ONLY = lexicon.term_of("only")
_SKIPPABLE = lexicon.COMMONPLACE - lexicon.STEPS
_LIMITS = lexicon.terms("limit bound cap maximum minimum")
_LOOSE_KINDS = ("party", "name", "network")  # many passages hold one, so a shared one shows nothing
_WITHOUT = re.compile(r"(?i)\bwithout \w+ing\b")
_LACK = re.compile(r"(?i)\b(?:without|no|not|never|skip\w*|avoid\w*|local\w*|\w+less)\b")
_RECEIVER = re.compile(r"(?:\bto|→) (?:the |a )?(?:resource )?(\w+)")
_IF = re.compile(r"(?:[\w ]{1,25}: )?(?:If|When|Unless) ")
_SUPPOSES = re.compile(r"(?i)\b(?:if|when|unless|after|without|no|not|missing|fail\w*)\b")
_RULE = re.compile(r"(?i)\b(?:must|may|cannot|not|never)\b")
_HEADER = re.compile(r"[A-Z]+-[A-Z-]{2,}")


class Fit(NamedTuple):
    candidate: Candidate
    seconds: list[Second]  # those that apply where the question does
    answer: frozenset[str]  # the values in it that are of the kind asked for
    coverage: float  # the share of the question, by weight, that it accounts for
    score: float  # for ranking
    has: frozenset[str]  # the question's telling terms that it has, stands under, or has a second with
    says: frozenset[str]  # those of them, and of the scope asked for, that need no second
    narrower: int  # in how many ways it is more specific than the question
    objection: str  # why it cannot be the answer; empty if it can
    shortfall: str  # what of the question it leaves unanswered; empty if nothing


def fit(query: Query, candidate: Candidate) -> Fit:
    mention = candidate.mention
    asked = _where_asked(query, mention)
    if not applies(query, mention):
        return Fit(
            candidate,
            [],
            frozenset(),
            0,
            glance(query, mention) / 2,
            frozenset(),
            frozenset(),
            0,
            "it applies elsewhere",
            "",
        )
    seconds = [second for second in candidate.seconds if scope.shared(second.scope, asked) is not None]
    seconds.sort(key=lambda s: (_narrower(query, s.scope, mention), -len(s.scope.keys() & asked.keys())))
    where = seconds[0].scope if seconds else mention.scope
    of_kind = answer_in(query, mention)
    answer = frozenset() if of_kind is None or query.kind in _LOOSE_KINDS else of_kind
    own = mention.terms | (frozenset() if of_kind is None else KIND_WORDS.get(query.kind, frozenset()))
    own |= scope.terms(query.scope) - scope.terms(asked)
    credits = _credits(query, mention, own, seconds)
    coverage = _share(query, credits, query.weights.keys())
    narrower = _narrower(query, mention.scope, mention)
    if mention.mechanisms and mention.mechanisms.isdisjoint({*query.weights, *(of_kind or ())}):
        narrower += 2  # one way among several is further from the question than one network is
    if absent := query.needed - {term for term, credit in credits.items() if credit >= _NEARBY}:
        objection = f"it does not mention {min(absent)}"
    elif of_kind is None:
        objection = f"it gives no {query.kind}"
    elif narrower and (
        _is_general(query)
        or not (answer or _own_share(query, mention, own | mention.context) >= _ENOUGH_SPECIAL)
    ):
        objection = SPECIAL_CASE
    elif (not answer or "extension" in where) and _is_wider(where, asked, own):
        objection = "it is not about the scheme or network that the question names"
    elif _has_other_agent(query, mention):
        objection = "another party acts in it"
    elif _is_opposite(query, mention) or (_WITHOUT.search(query.text) and not _LACK.search(mention.text)):
        objection = "it is about the opposite case"
    else:
        objection = ""
    score = coverage + _merit(query, mention, of_kind or frozenset()) - _NARROWER * narrower
    score -= _NARROWER / 2 * _narrower(query, where, mention)
    has = frozenset(
        term for term in query.subject - lexicon.COMMONPLACE if credits[term] >= _SECOND * _RELATED
    )
    said = own | mention.context | _scope_names(mention.scope)
    says = frozenset(term for term in has | scope.terms(query.scope) if _presence(term, said))
    shortfall = _shortfall(query, credits, coverage)
    if not (shortfall or answer) and _own_share(query, mention, own) < _ENOUGH_OWN:
        # A value under the right heading is an answer. A sentence has to say it itself.
        shortfall = "only its surroundings are about the question"
    return Fit(candidate, seconds, answer, coverage, score, has, says, narrower, objection, shortfall)


def applies(query: Query, mention: Indexed) -> bool:
    return scope.shared(mention.scope, _where_asked(query, mention)) is not None


def glance(query: Query, mention: Indexed) -> float:
    """A quick estimate of coverage, to choose the passages that are worth a `fit`."""
    found = 0.0
    for term, weight in query.weights.items():
        found += weight * (_presence(term, mention.terms) or _HEADING * _presence(term, mention.context))
    return found / (sum(query.weights.values()) or 1)


def _where_asked(query: Query, mention: Indexed) -> Scope:
    """A passage that says "only on EVM" answers whether something works on any other network."""
    if query.is_yes_or_no and _ONLY in mention.terms and mention.terms & scope.NETWORKS.keys():
        return {name: values for name, values in query.scope.items() if name != "network"}
    return query.scope


def _credits(query: Query, mention: Indexed, own: frozenset[str], seconds: list[Second]) -> dict[str, float]:
    places = (
        (1, own | _scope_names(mention.scope)),
        (_HEADING, mention.context | (scope.terms(seconds[0].scope) if seconds else frozenset())),
        (_SECOND, frozenset().union(*(second.mention.terms | second.mention.context for second in seconds))),
        (_NEARBY, mention.nearby),
        (_IN_SCOPE, query.weights.keys() - query.subject if query.kind != "chain" else frozenset()),
    )
    credits = dict.fromkeys(query.weights, 0.0)
    for credit, terms in places:
        for term, best in credits.items():
            if best < credit:
                credits[term] = max(best, credit * _presence(term, terms))
    return credits


def _presence(term: str, terms: Set[str]) -> float:
    return 1 if term in terms else 0 if terms.isdisjoint(RELATED.get(term, ())) else _RELATED


def _share(query: Query, credits: dict[str, float], terms: Set[str]) -> float:
    total = sum(query.weights[term] for term in terms)
    return sum(query.weights[term] * credits[term] for term in terms) / total if total else 0


def _shortfall(query: Query, credits: dict[str, float], coverage: float) -> str:
    lacking = sorted(term for term in query.subject - _SKIPPABLE if not credits[term])
    others = query.subject - _SKIPPABLE - set(lacking)
    if len(lacking) > (
        bool(others)
        and coverage >= _ENOUGH
        and (query.rare | lexicon.DECISIVE | lexicon.STEPS).isdisjoint(lacking)
    ):
        return f"it says nothing of {', '.join(lacking)}"
    return f"it covers {coverage:.0%} of the question" if coverage < _ENOUGH else ""


def _own_share(query: Query, mention: Indexed, own: frozenset[str]) -> float:
    if mention.key and mention.key <= query.weights.keys():
        return 1
    own |= mention.context if " | " in mention.text else frozenset()  # a row leans on its table
    subject = query.subject - _scope_names(mention.scope) or query.subject or query.weights.keys()
    return _share(query, {term: _presence(term, own) for term in subject}, subject)


def _has_other_agent(query: Query, mention: Indexed) -> bool:
    """A question about what the server sends is not answered by what the client sends."""
    is_other = bool(query.agent and mention.agent & lexicon.PARTIES - query.agent)
    receivers = lexicon.terms(" ".join(_RECEIVER.findall(mention.text.lower())))
    return is_other and query.agent.isdisjoint(mention.terms - (set() if query.is_yes_or_no else receivers))


def _is_opposite(query: Query, mention: Indexed) -> bool:
    """Asked about "the same payload", the passage is about "a different payload"."""
    for words in lexicon.CONTRASTS:
        for ours, theirs in product(
            query.weights.keys() & words - lexicon.COMMONPLACE, mention.content & words - query.weights.keys()
        ):
            swapped = {pair - {ours} | {theirs} for pair in query.pairs if ours in pair}
            if ours not in mention.terms or swapped & mention.pairs:
                return True
    return False


def _merit(query: Query, mention: Indexed, answer: frozenset[str]) -> float:
    """A passage that is about the question and little else, in the question's own phrases, ranks higher."""
    wants_rule = query.is_yes_or_no or not query.subject.isdisjoint(_LIMITS)
    strays = mention.values.keys() - query.weights.keys() - answer
    # A row that sets versions side by side also shows a value that was not asked for.
    shows_other = " | " in mention.text and any(
        n.lower() not in mention.terms for n in _HEADER.findall(mention.text)
    )
    return (
        _FOCUS * len(mention.content & query.weights.keys()) / len(mention.content)
        + _PHRASING * len(query.pairs & mention.pairs) / max(len(query.pairs), 1)
        - _STRAY * (min(len(strays), 3) + 5 * shows_other + mention.text.endswith(":"))
        + _RULING * (wants_rule and bool(_RULE.search(mention.text)))
        - _CONDITIONAL * _is_other_case(query, mention)
        - _DEPENDENT * (not mention.stands_alone)
    )


def _is_other_case(query: Query, mention: Indexed) -> bool:
    """It says what follows if something happens, and the question supposes nothing."""
    return bool(_IF.match(mention.text)) and not (
        query.kind or query.is_yes_or_no or _SUPPOSES.search(query.text)
    )


def _narrower(query: Query, where: Scope, mention: Indexed) -> int:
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
    telling = set(words) - lexicon.FUNCTION_WORDS
    opens = words[0] in asked and words[0] not in lexicon.COMMONPLACE
    return (
        opens
        or 3 * len(asked & telling) > 2 * len(telling)
        or any(_presence(term, {_initials(name)}) for term in asked)
    )


def _scope_names(where: Scope) -> frozenset[str]:
    return scope.terms(where).union(map(_initials, where.get("extension", ())))


def _initials(name: str) -> str:
    return "".join(word[:1] for word in name.split("-"))


def _is_wider(where: Scope, asked: Scope, own: frozenset[str]) -> bool:
    named = {name: values for name, values in asked.items() if name != "version"}
    return bool(named) and named.keys().isdisjoint(where) and own.isdisjoint(scope.terms(named))


def _is_general(query: Query) -> bool:
    """Whether nothing in the question singles out a corner of the protocol."""
    return query.kind != "meaning" and query.subject <= lexicon.COMMONPLACE | KIND_WORDS.get(
        query.kind, frozenset()
    )
