"""Choose the fact that answers a question and the facts that bear on it, or say why there is none."""

from dataclasses import replace

from api.briefs.answers import _nearby
from api.briefs.answers._selection import ALONE, NO_ANSWER, ONE_DOCUMENT, in_conflict, unmentioned
from api.briefs.answers._selection import Selection as Selection
from api.briefs.answers.candidates import Candidate, Index, index_of
from api.briefs.answers.fit import SPECIAL_CASE, Fit, fits
from api.briefs.answers.question import Query, understand
from api.briefs.answers.related import is_same_fact, related
from crawler.reading import lexicon, scope
from crawler.reading.models import Models
from store import facts
from store.database import Store

# How far a confirmed passage may rank behind the best one, when nothing shows that they answer alike.
_MARGIN = 0.1
_AGREEING = 0.55  # the coverage that is enough for a confirmed passage with the best one's value
_SPARE = 0.05  # another fact this close behind, with the same answer, can take the first one's place
_EXPLAINED = 15


def select(question: str, store: Store, models: Models | None = None) -> Selection:
    query = understand(question, store)
    where = ", ".join(f"{name} {value}" for name, value in scope.shown(query.scope).items())
    selection = Selection(
        explanation=[
            f"Read as: {query.text}",
            f"Asks for: {query.kind or 'a statement'}. Scope: {where or 'any'}.",
            f"Terms: {', '.join(sorted(query.weights))}.",
        ]
    )
    index = index_of(store, facts.fingerprint(store))
    if models:
        from api.briefs.answers._choosing import choose  # loads numpy
        from api.briefs.answers._retrieval import Retrieval

        choose(selection, Retrieval(query, index, models), _ruled(query, index))
    else:
        _by_rules(selection, query, index)
    return selection


def _ruled(query: Query, index: Index) -> set[int]:
    selection = Selection()
    if not query.unknown:
        _choose(selection, _ranked(query, index, loosely=True)[1])
    return {fit.candidate.mention.id for fit in selection.answers}


def _ranked(query: Query, index: Index, *, loosely: bool = False) -> tuple[list[Candidate], list[Fit]]:
    """The confirmed candidates, and how well they and the others fit."""
    confirmed = list(index.ranked(query.weights, confirmed=True, limit=60))
    if loosely:
        confirmed = [replace(candidate, seconds=candidate.likely) for candidate in confirmed]
    others = index.ranked(query.weights, confirmed=False, limit=90)
    found = [*fits(query, confirmed), *fits(query, others)]
    return confirmed, sorted(found, key=lambda fit: (-fit.score, fit.candidate.mention.id))


def _by_rules(selection: Selection, query: Query, index: Index) -> None:
    if query.unknown:
        selection.problem = unmentioned(query.unknown)
        return
    confirmed, ranked = _ranked(query, index)
    _choose(selection, ranked)
    if selection.answers:
        selection.related = related(query, selection.answers[0], confirmed, index)
        selection.problem = "" if selection.related else ALONE
    if selection.problem:
        selection.nearby = _nearby.questions(confirmed)
    selection.explanation += _explained(selection, ranked)


def _choose(selection: Selection, ranked: list[Fit]) -> None:
    answering = [f for f in ranked if not (f.objection or f.shortfall)]
    if not answering:
        selection.problem = NO_ANSWER
        return
    best = answering[0]
    confirmed = [
        f
        for f in ranked
        if f.seconds
        and not f.candidate.rival
        and (_restates(f, best) or (not f.objection and _answers_as(f, best)))
    ]
    disputed = next(
        (f for f in answering if _blocks(f.candidate, confirmed) and not _is_outweighed(f, confirmed, best)),
        None,
    )
    if disputed:
        selection.unconfirmed = disputed.candidate
        selection.problem = in_conflict(disputed.candidate.dispute)
    elif not confirmed:
        selection.unconfirmed = best.candidate
        selection.problem = ONE_DOCUMENT
    else:
        first = confirmed[0]
        selection.answers = [
            f
            for f in confirmed
            if is_same_fact(f.candidate, first.candidate)
            or (f.score >= first.score - _SPARE and _is_alike(f, first))
        ]


def _restates(found: Fit, best: Fit) -> bool:
    """The best passage is its second, and it leaves out nothing that made that one the best."""
    return (
        found.objection in ("", SPECIAL_CASE)
        and not found.shortfall
        and best.says <= found.says
        and best.answer <= found.answer
        and _rests_on(found, best)
    )


def _rests_on(found: Fit, other: Fit) -> bool:
    """Whether the other passage is one of its seconds that apply where the question does."""
    return any(second.mention.id == other.candidate.mention.id for second in found.seconds)


def _answers_as(found: Fit, best: Fit) -> bool:
    """A confirmed passage may be less direct than the best one, unless it answers otherwise."""
    dropped = best.has - found.has
    ours, theirs = found.candidate.mention, best.candidate.mention
    if found.narrower > best.narrower and "extension" in ours.scope.keys() - theirs.scope.keys():
        return False  # an optional extension does not speak for the protocol
    if found.answer and _is_alike(found, best):
        if found.narrower > best.narrower and theirs.key >= best.answer:
            return False  # the best one defines the field, and this one only uses it
        is_brief = found.coverage >= _AGREEING and found.narrower <= best.narrower
        return len(dropped) < 2 and dropped.isdisjoint(lexicon.DECISIVE) and (is_brief or not found.shortfall)
    is_near = not best.answer and (_is_alike(found, best) or ours.content <= theirs.nearby | theirs.terms)
    margin = 2 * _MARGIN if is_near else _MARGIN
    return not found.shortfall and not dropped and found.score >= best.score - margin


def _blocks(candidate: Candidate, confirmed: list[Fit]) -> bool:
    return candidate.is_in_doubt if confirmed else candidate.rival is not None


def _is_outweighed(disputed: Fit, confirmed: list[Fit], best: Fit) -> bool:
    return disputed.score < (confirmed[0].score if confirmed else best.score - _MARGIN)


def _is_alike(found: Fit, other: Fit) -> bool:
    if found.answer and other.answer:
        return found.answer <= other.answer
    ours, theirs = found.candidate.mention, other.candidate.mention
    if found.narrower > other.narrower:
        return False
    return (
        _rests_on(found, other)
        or 2 * len(ours.content & theirs.content) >= min(len(ours.content), len(theirs.content)) + 2
    )


def _explained(selection: Selection, ranked: list[Fit]) -> list[str]:
    kept = {f.candidate: "kept as bearing on the answer" for f in selection.related[:1]}
    kept |= {f.candidate: "kept as an answer" for f in selection.answers}
    shown = {f.candidate: f for f in [*ranked[:_EXPLAINED], *selection.answers, *selection.related[:1]]}
    return [
        f"{found.score:.2f} {kept.get(candidate) or f'dropped: {_why_dropped(found)}'}: "
        f"“{candidate.mention.text}” ({candidate.mention.url})"
        for candidate, found in shown.items()
    ]


def _why_dropped(found: Fit) -> str:
    if found.objection or found.shortfall:
        return found.objection or found.shortfall
    if found.candidate.rival:
        return f"it conflicts with {found.candidate.rival.url}"
    return "another passage answers better" if found.seconds else "no second document states it"
