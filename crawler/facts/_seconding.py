"""Clause 3 with models: whether a second passage states a claim, which may be a part of its own passage."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from crawler.facts import confirm
from crawler.facts.confirm import Confirmation
from crawler.facts.mentions import Mention
from crawler.pages.settings import Source
from crawler.reading import _cuts, _odds, _support
from crawler.reading._odds import Signals
from crawler.reading.models import Models
from crawler.reading.statement import read

ENOUGH = 0.6  # the least chance for an answer, where both passages also fit the question
SURE = 0.87  # for any other claim, and for the list of facts
_SHORT = 5  # terms; in so short a claim, one other word makes another fact
_LEAST_ENTAILMENT = 0.05
_MOST_CONTRADICTION = 0.3


class Pair(NamedTuple):
    """One that code has no objection to."""

    wording: str
    second: Mention
    confirmation: Confirmation
    signals: Signals

    @property
    def best_chance(self) -> float:
        return _odds.chance("stated", {**self.signals, "entailment": _odds.log_odds(0.99)})


def screen(
    claim: Mention, wording: str, second: Mention, sources: tuple[Source, Source], closeness: float
) -> Pair | str:
    """The pair, or code's objection. The caller makes sure that the documents differ."""
    cut = replace(claim, statement=read(wording))
    where = confirm.shared_scope(claim, second)
    if where is None:
        return "their scopes differ"
    if confirm.stand_apart(cut, second) or confirm.is_unmet(second, cut) or confirm.is_unmet(cut, second):
        return "one holds in a corner, or under a condition, that the other knows nothing of"
    if problem := confirm.misplaced(cut, second):
        return problem
    signals = _support.compare(second.statement, cut.statement, second.known, claim.known)
    if isinstance(signals, str):
        return signals
    if wording != claim.statement.text and (
        problem := _support.parting(second.statement, claim.statement, cut.statement)
    ):
        return problem
    is_official = all(source.official for source in sources)
    if not is_official and (problem := confirm.not_independent(cut, second, *sources)):
        return problem
    rules_agree = isinstance(confirm.confirm(cut, second, *sources), Confirmation)
    if len(cut.statement.content) <= _SHORT and not (signals["nothing_missing"] or rules_agree):
        return "the second lacks a word of a short claim"
    if len(cut.statement.content) <= _SHORT + 2 and signals["one_for_another"]:
        return "the second has another word in the place of one of a short claim"
    signals |= {
        "closeness": closeness,
        "rules_agree": rules_agree,
        "second_stands_alone": second.stands_alone,
        "second_is_narrower": len(confirm.corners(second) - confirm.corners(claim)),
        "claim_is_narrower": len(confirm.corners(claim) - confirm.corners(second)),
        "is_sentence": claim.text.endswith("."),
        "is_row": cut.statement.is_row,
    }
    return Pair(
        wording, second, Confirmation("official" if is_official else "publisher-confirmed", where), signals
    )


def weigh(pairs: Sequence[Pair], models: Models) -> list[float]:
    """For each, the chance that both passages state the claim. 0 where the model objects."""
    return [_odds.chance("stated", signals) if signals else 0 for signals in read_with(pairs, models)]


def read_with(pairs: Sequence[Pair], models: Models) -> list[Signals | None]:
    texts = [
        (f"{p.second.setting}. {_cuts.as_prose(p.second.statement.text)}", _cuts.as_prose(p.wording))
        for p in pairs
    ]
    distinct = list(dict.fromkeys(texts))
    verdicts = dict(zip(distinct, models.entail(distinct).tolist(), strict=True))
    return [
        None
        if _objects(pair, entailment, contradiction)
        else {**pair.signals, "entailment": _odds.log_odds(entailment)}
        for pair, (entailment, _, contradiction) in zip(pairs, map(verdicts.__getitem__, texts), strict=True)
    ]


def _objects(pair: Pair, entailment: float, contradiction: float) -> bool:
    """The model often misreads rows and identifiers, so its veto shrinks as code's proof grows."""
    has_all, rules_agree = pair.signals["nothing_missing"], pair.signals["rules_agree"]
    if contradiction > _MOST_CONTRADICTION:
        return not (has_all and rules_agree)
    return entailment < _LEAST_ENTAILMENT and not (has_all or rules_agree)


def embedded(mention: Mention) -> str:
    return f"{mention.setting}: {mention.text}"
