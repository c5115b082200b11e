"""With models: choose the claim that answers a question, or the passages that come nearest."""

from api.briefs.answers import _beside, _nearby, _signals
from api.briefs.answers._retrieval import Retrieval
from api.briefs.answers._selection import ALONE, NO_ANSWER, ONE_DOCUMENT, Selection
from api.briefs.answers._signals import Option
from api.briefs.answers.related import is_same_fact
from crawler.reading import _odds

ENOUGH = 0.65  # the least chance that a claim answers
_SHOWN = 5  # passages of a failed brief
_ANSWERS, _BEARS = 3, -6  # the least rank of a passage that is said to answer, and of one that is shown
_EXPLAINED = 10


def choose(selection: Selection, found: Retrieval, ruled: set[int]) -> None:
    """`ruled` are the answers that rules alone would give."""
    options = [
        (0 if o.veto else _odds.chance("answers", o.signals), o) for o in _signals.options(found, ruled)
    ]
    options.sort(key=lambda each: -each[0])
    likely = [option.fit for chance, option in options if chance >= ENOUGH]
    good = [fit for fit in likely if not fit.candidate.rival]
    top = _signals.standing(found, found.passages)
    selection.explanation += [_explained(*each) for each in options[:_EXPLAINED]]
    leading = (*top[:1], *(fit.candidate for fit in likely[:1]))
    if disputed := next((c for c in leading if (c.is_in_doubt if good else c.rival)), None):
        selection.unconfirmed = disputed
        selection.problem = f"Current documents conflict on this: {disputed.dispute}."
    elif items := _beside.items(found, good[:1]):
        selection.answers, selection.related, selection.wanted = items[:1], items[1:], len(items) - 1
        selection.explanation.append(
            f"Kept the confirmed items of a list in {items[0].candidate.mention.url}."
        )
    elif good:
        selection.answers = [fit for fit in good if is_same_fact(fit.candidate, good[0].candidate)]
        selection.related, selection.wanted = _beside.related(found, good[0])
        selection.problem = "" if selection.related else ALONE
    else:
        shown = {c.mention.text: c for c in reversed(top) if found.ranks([c.mention])[0] >= _BEARS}
        best = [candidate for candidate in top if candidate in shown.values()][:_SHOWN]
        selection.unconfirmed, selection.passages = next(iter(best), None), best[1:]
        selection.problem = _missing(found, selection)
    if selection.problem:
        selection.nearby = _nearby.questions(found.claims)


def _missing(found: Retrieval, selection: Selection) -> str:
    best = selection.unconfirmed
    if found.query.unknown:
        return f"The documents do not mention {', '.join(map(repr, found.query.unknown))}."
    if best is None:
        return NO_ANSWER
    if best.likely or found.ranks([best.mention])[0] < _ANSWERS:
        return (
            "No claim that two documents state could be shown to answer it. The nearest passages are shown."
        )
    return ONE_DOCUMENT


def _explained(chance: float, option: Option) -> str:
    fit = option.fit
    fate = (
        "may answer"
        if chance >= ENOUGH
        else f"dropped: {option.veto or fit.objection or fit.shortfall or 'it is not sure to answer'}"
    )
    return f"{chance:.2f} {fate}: “{fit.seconds[0].text}” ({fit.candidate.mention.url})"
