"""The further claims of a brief: other confirmed facts that bear on its answer."""

from api.briefs.answers import candidates
from api.briefs.answers.candidates import Indexed
from api.briefs.answers.fit import Fit, fit
from api.briefs.answers.question import Query, rarity
from crawler.facts import lexicon, scope
from store import facts
from store.database import Store

_BEARS = 4.0  # the weight, by rarity, of the terms that a fact must share with the question and its answer
_SPARES = 8
_SAYS_NOTHING = lexicon.FILLERS | lexicon.LIGHT.keys() | scope.NETWORKS.keys()


def related(query: Query, answer: Fit, fits: list[Fit], store: Store) -> list[Fit]:
    """Best first. `fits` are the candidates that the question itself found."""
    mention = answer.candidate.mention
    seen = {found.candidate.mention.id for found in fits}
    more = candidates.find(store, mention.content | mention.context, confirmed=50, unconfirmed=0)
    total = facts.size(store)
    weights = {
        term: rarity(term, uses, total)
        for term, (uses, _) in facts.term_counts(store, mention.content).items()
    }
    weights |= {term: 1.5 * weight for term, weight in query.weights.items()}
    where = {**query.scope, **answer.seconds[0].scope}
    ranked = []
    for other in [*fits, *(fit(query, found) for found in more if found.mention.id not in seen)]:
        theirs = other.candidate.mention
        seconds = [
            second for second in other.candidate.seconds if scope.shared(second.scope, where) is not None
        ]
        if seconds and not other.candidate.rival and not is_same_fact(answer, other):
            common = theirs.terms & weights.keys() - _SAYS_NOTHING
            weight = sum(weights[term] for term in common)
            telling = (
                len(common - lexicon.COMMONPLACE) + len(common & theirs.values.keys()) + len(common) // 2
            )
            is_neighbour = _shares_topic(query, mention, theirs)
            if (telling >= 2 and weight >= _BEARS) or is_neighbour or _has_subject(query, answer, other):
                narrower = len(seconds[0].scope.keys() - mention.scope.keys() - query.scope.keys())
                rank = (weight + _BEARS * is_neighbour) * (0.5 + other.coverage) / (1 + narrower)
                ranked.append((-rank, theirs.id, other._replace(seconds=seconds)))
    return [other for *_, other in sorted(ranked)[:_SPARES]]


def is_same_fact(a: Fit, b: Fit) -> bool:
    """One fact in other words is not a second claim."""
    x, y = a.candidate.mention, b.candidate.mention
    linked = any(
        second.mention is other for one, other in ((a, y), (b, x)) for second in one.candidate.seconds
    )
    return linked or x.text == y.text or len(x.content & y.content) >= 0.7 * len(x.content | y.content)


def _has_subject(query: Query, answer: Fit, other: Fit) -> bool:
    """It has the whole subject, a rare word of it, or another value of the kind asked for."""
    shared = query.subject & other.candidate.mention.content
    is_rare = any(
        term in query.rare and term in answer.candidate.mention.content
        for term in shared - lexicon.COMMONPLACE
    )
    return bool(shared) and (shared == query.subject or is_rare or (bool(other.answer) and len(shared) > 1))


def _shares_topic(query: Query, answer: Indexed, other: Indexed) -> bool:
    """Another field of the same table, or a fact of the extension, scheme or network that is asked about."""
    if other.url == answer.url and other.context == answer.context and other.key and answer.key:
        return True
    if not query.needed.isdisjoint(other.mechanisms | other.terms) or (
        other.url == answer.url and other.mechanisms & answer.mechanisms
    ):
        return True
    topics = {
        **query.scope,
        **({"extension": answer.scope["extension"]} if "extension" in answer.scope else {}),
    }
    names = topics.keys() & {"extension", "scheme", "network"}
    return bool(names) and all(
        other.scope.get(name) == topics[name] for name in names & answer.scope.keys() or names
    )
