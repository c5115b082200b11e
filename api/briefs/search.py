"""Choose the fact that answers a question and the facts that bear on it, or say why there is none."""

from dataclasses import dataclass, field

from api.briefs import candidates
from api.briefs.candidates import Candidate
from api.briefs.fit import Fit, fit
from api.briefs.question import Query, rarity, understand
from api.briefs.question_words import RELATED
from crawler.facts import lexicon, scope
from store import facts
from store.database import Store

_ENOUGH = 0.68  # of the question, by weight, for a passage to answer it
_AGREEING = 0.45  # enough for a confirmed passage that gives the same answer as the best one
_CLEARLY_BETTER = 0.15  # an unconfirmed passage this far ahead is the real answer
_SPARE = 0.05  # another fact this close behind, with the same answer, can take the first one's place
_BEARS = 4.0  # the weight of the terms that a further claim must share with the question and its answer


@dataclass
class Selection:
    answers: list[Fit] = field(default_factory=list)  # best first; the rest are spares
    related: list[Fit] = field(default_factory=list)
    unconfirmed: Candidate | None = None  # the best passage, when no confirmed one answers
    problem: str = ""
    explanation: list[str] = field(default_factory=list)


def select(question: str, store: Store) -> Selection:
    query = understand(question, store)
    where = ", ".join(f"{name} {value}" for name, value in scope.shown(query.scope).items())
    selection = Selection(
        explanation=[
            f"Read as: {query.text}",
            f"Asks for: {query.kind or 'a statement'}. Scope: {where or 'any'}.",
            f"Terms: {', '.join(sorted(query.weights))}.",
        ]
    )
    if query.unknown:
        selection.problem = f"The documents do not mention {', '.join(map(repr, query.unknown))}."
        return selection
    wanted = set(query.weights).union(*(RELATED.get(term, ()) for term in query.weights))
    found = candidates.find(store, wanted, confirmed=80, unconfirmed=50)
    fits = sorted(
        (fit(query, candidate) for candidate in found), key=lambda f: (-f.score, f.candidate.mention.id)
    )
    _choose(selection, fits)
    if selection.answers:
        selection.related = _related(query, selection.answers[0], fits, store)
        if not selection.related:
            selection.problem = "One confirmed fact answers the question, but no second one bears on it."
    selection.explanation += _explained(selection, fits)
    return selection


def _choose(selection: Selection, fits: list[Fit]) -> None:
    possible = [f for f in fits if not f.objection]
    answering = [f for f in possible if f.coverage >= _ENOUGH and not f.lacking]
    if not answering:
        selection.problem = "No passage in the documents answers the question."
        return
    best = answering[0]
    margin = _CLEARLY_BETTER / 6 if best.answer else _CLEARLY_BETTER
    # A confirmed passage may be less direct than the best one, unless it answers otherwise.
    confirmed = [
        f
        for f in answering
        if f.seconds and not f.candidate.rival and (f.score >= best.score - margin or _same_answer(f, best))
    ] or [f for f in possible if f.seconds and not f.candidate.rival and _stands_for(f, best)]
    disputed = next((f for f in answering if f.candidate.rival), None)
    if disputed and disputed.score >= (confirmed[0].score if confirmed else best.score - _CLEARLY_BETTER):
        selection.unconfirmed = disputed.candidate
        selection.problem = f"Current documents conflict on this: {disputed.candidate.dispute}."
    elif not confirmed:
        selection.unconfirmed = best.candidate
        selection.problem = "The best answer stands in one document only, and no other states the same."
    else:
        first = confirmed[0]
        selection.answers = [
            f
            for f in confirmed
            if is_same_fact(f, first) or (f.score >= first.score - _SPARE and _same_answer(f, first))
        ]


def _stands_for(fit: Fit, best: Fit) -> bool:
    """A briefer wording of the best passage, which keeps the value that was asked for."""
    return (
        bool(fit.answer)
        and _same_answer(fit, best)
        and fit.coverage >= _AGREEING
        and len(fit.lacking) <= (fit.coverage > 0.6)
    )


def _same_answer(fit: Fit, other: Fit) -> bool:
    ours, theirs = fit.candidate.mention, other.candidate.mention
    if fit.narrower > other.narrower and (not fit.answer or fit.coverage < _ENOUGH):
        return False
    if fit.answer and other.answer and not fit.answer & lexicon.PARTIES:
        return fit.answer <= other.answer
    return 2 * len(ours.content & theirs.content) >= min(len(ours.content), len(theirs.content)) + 2


def _related(query: Query, answer: Fit, fits: list[Fit], store: Store) -> list[Fit]:
    """Other confirmed facts on the same subject, best first."""
    mention = answer.candidate.mention
    seen = {f.candidate.mention.id for f in fits}
    more = candidates.find(store, mention.content | mention.context, confirmed=50, unconfirmed=0)
    pool = [*fits, *(fit(query, candidate) for candidate in more if candidate.mention.id not in seen)]
    total = facts.size(store)
    subject = {
        term: rarity(term, uses, total)
        for term, (uses, _) in facts.term_counts(store, mention.content).items()
    }
    subject |= {term: 1.5 * weight for term, weight in query.weights.items()}
    where = {**query.scope, **answer.seconds[0].scope}
    scored = []

    for other in pool:
        theirs = other.candidate.mention
        seconds = [s for s in other.candidate.seconds if scope.shared(s.scope, where) is not None]
        if not seconds or other.candidate.rival or is_same_fact(answer, other):
            continue
        common = (
            theirs.terms & subject.keys() - lexicon.FILLERS - lexicon.LIGHT.keys() - scope.NETWORKS.keys()
        )
        same_topic = any(
            name in theirs.scope
            and theirs.scope[name] == mention.scope.get(name)
            and (common or name == "extension" or theirs.scope == mention.scope)
            for name in ("extension", "scheme")
        )
        weight = sum(subject[term] for term in common) + 4 * same_topic
        is_telling = (
            same_topic
            or len(common - lexicon.COMMONPLACE) + len(common & theirs.values.keys()) + len(common) // 2 >= 2
        )
        narrower = len(seconds[0].scope.keys() - mention.scope.keys() - query.scope.keys())
        same_table = (
            theirs.url == mention.url and theirs.context == mention.context and theirs.key and mention.key
        )
        if (is_telling and weight >= _BEARS) or same_table:
            scored.append(
                (
                    -weight * (0.5 + other.coverage) / (1 + narrower),
                    theirs.id,
                    other._replace(seconds=seconds),
                )
            )
    return [other for *_, other in sorted(scored)[:8]]


def is_same_fact(a: Fit, b: Fit) -> bool:
    """One fact in other words is not a second claim."""
    x, y = a.candidate, b.candidate
    linked = any(s.mention is y.mention for s in x.seconds) or any(s.mention is x.mention for s in y.seconds)
    common = len(x.mention.content & y.mention.content)
    return (
        linked
        or x.mention.text == y.mention.text
        or common >= 0.7 * len(x.mention.content | y.mention.content)
    )


def _explained(selection: Selection, fits: list[Fit]) -> list[str]:
    kept = {f.candidate: "kept as an answer" for f in selection.answers}
    kept |= {
        f.candidate: "kept as bearing on the answer" for f in selection.related if f.candidate not in kept
    }
    lines = []
    for index, found in enumerate(
        [*fits, *(f for f in selection.related if f.candidate not in [g.candidate for g in fits])]
    ):
        candidate = found.candidate
        if index < 15 or candidate in kept:
            verdict = kept.get(candidate) or f"dropped: {_why_dropped(found)}"
            mention = candidate.mention
            lines.append(f"{found.score:.2f} {verdict}: “{mention.text}” ({mention.url})")
    return lines


def _why_dropped(found: Fit) -> str:
    if found.objection:
        return found.objection
    if found.coverage < _ENOUGH or found.lacking:
        return f"it covers {found.coverage:.0%} of the question" + (
            f", without {', '.join(found.lacking)}" if found.lacking else ""
        )
    if found.candidate.rival:
        return f"it conflicts with {found.candidate.rival.url}"
    return "another passage answers better" if found.seconds else "no second document states it"
