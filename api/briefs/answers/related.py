"""The further claims of a brief: other confirmed facts that bear on its answer."""

from api.briefs.answers.candidates import Candidate, Index, Indexed
from api.briefs.answers.fit import Fit, glance
from api.briefs.answers.kinds import answer_in
from api.briefs.answers.question import Query, rarity
from crawler.reading import lexicon, scope
from crawler.reading.scope import Scope
from store import facts

_BEARS = 4.0  # the weight, by rarity, of the terms that a fact must share with the question and its answer
_SPARES = 5
_SAYS_NOTHING = lexicon.FILLERS | lexicon.LIGHT.keys() | scope.NETWORKS.keys()


def related(query: Query, answer: Fit, found: list[Candidate], index: Index) -> list[Fit]:
    """Best first. `found` are the candidates that the question itself brought up."""
    mention = answer.candidate.mention
    total, counts = facts.size(index.store), index.counts(mention.content | mention.context)
    rarities = {term: rarity(term, uses, total) for term, (uses, _) in counts.items()}
    more = index.ranked(rarities, confirmed=True, limit=30)
    weights = {term: weight for term, weight in rarities.items() if term in mention.content}
    weights |= {term: 1.5 * weight for term, weight in query.weights.items()}
    telling_terms = weights.keys() - _SAYS_NOTHING
    where = {**query.scope, **answer.seconds[0].scope}
    topic = _topic(query, mention)
    ranked = []
    for other in {one.mention.id: one for one in (*found, *more) if one.seconds and not one.rival}.values():
        theirs = other.mention
        common = theirs.terms & telling_terms
        weight = sum(weights[term] for term in common)
        telling = len(common - lexicon.COMMONPLACE) + len(common & theirs.values.keys()) + len(common) // 2
        is_neighbour = _shares_topic(query, mention, theirs, topic)
        if (telling >= 2 and weight >= _BEARS) or is_neighbour or _has_subject(query, mention, theirs):
            seconds = [second for second in other.seconds if scope.shared(second.scope, where) is not None]
            if seconds and not is_same_fact(answer.candidate, other):
                narrower = len(seconds[0].scope.keys() - mention.scope.keys() - query.scope.keys())
                fit = Fit(other, seconds, glance(query, theirs))
                rank = (weight + _BEARS * is_neighbour) * (0.5 + fit.score) / (1 + narrower)
                ranked.append((-rank, theirs.id, fit))
    return [fit for *_, fit in sorted(ranked)[:_SPARES]]


def is_same_fact(a: Candidate, b: Candidate) -> bool:
    """One fact in other words is not a second claim."""
    x, y = a.mention, b.mention
    linked = any(second.mention.id == other.id for one, other in ((a, y), (b, x)) for second in one.seconds)
    return linked or x.text == y.text or len(x.content & y.content) >= 0.7 * len(x.content | y.content)


def _has_subject(query: Query, answer: Indexed, other: Indexed) -> bool:
    """It has the whole subject, a rare word of it, or another value of the kind asked for."""
    shared = query.subject & other.content
    is_rare = bool(shared & query.rare & answer.content - lexicon.COMMONPLACE)
    return bool(shared) and (
        shared == query.subject or is_rare or (len(shared) > 1 and bool(answer_in(query, other)))
    )


def _topic(query: Query, answer: Indexed) -> Scope:
    """The extension, scheme and network that are asked about: those that the answer has too, if any."""
    topics = {name: query.scope[name] for name in query.scope.keys() & {"extension", "scheme", "network"}}
    if "extension" in answer.scope:
        topics["extension"] = answer.scope["extension"]
    return {name: topics[name] for name in topics.keys() & answer.scope.keys()} or topics


def _shares_topic(query: Query, answer: Indexed, other: Indexed, topic: Scope) -> bool:
    """Another field of the same table, or a fact of the extension, scheme or network that is asked about."""
    if other.url == answer.url and other.context == answer.context and other.key and answer.key:
        return True
    if not query.needed.isdisjoint(other.mechanisms | other.terms) or (
        other.url == answer.url and other.mechanisms & answer.mechanisms
    ):
        return True
    return bool(topic) and all(other.scope.get(name) == values for name, values in topic.items())
