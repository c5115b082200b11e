"""Say how a claim differs from the line nearest to it. Nothing here can verify a claim."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from api.briefs.findings import IssueType
from api.tools.factcheck._vetoes import bounded, lost_qualifier, rounds, same_bound, same_value
from api.tools.factcheck.terms import VALUES, Term, Terms, keys, of_kind, shown, stem, topic, without
from crawler.reading import lexicon
from crawler.reading._dates import date_parts
from crawler.reading._qualifiers import MODALS

_VAGUE_TIMES = lexicon.terms("spring summer autumn winter soon shortly early late mid coming quarter")


class Difference(NamedTuple):
    issue_type: IssueType
    reason: str
    found: str
    theirs: str = ""  # what the source has in its place


def surplus(terms: Terms, other: Terms) -> Terms:
    """The terms that `other` lacks, or has fewer times."""
    available = Counter(map(stem, other))
    found = []
    for term in terms:
        available[stem(term)] -= 1
        if available[stem(term)] < 0:
            found.append(term)
    return tuple(found)


def differences(claim: Terms, source: Terms) -> list[Difference]:
    """Where the two put different things in one place. That is a disagreement only if the rest agrees."""
    return [*_values(claim, source), *_names(claim, source), *_qualifiers(claim, source)]


def _neighbours(terms: Terms, start: int, end: int) -> tuple[str, str]:
    before, after = (without(side, "article", "qualifier", "mark") for side in (terms[:start], terms[end:]))
    return stem(before[-1]) if before else "^", stem(after[0]) if after else "$"


def _place(terms: Terms, value: Term) -> tuple[str, str]:
    index = next(index for index, term in enumerate(terms) if term is value)
    return _neighbours(terms, index, index + 1)


def _fit(ours: tuple[str, str], theirs: tuple[str, str]) -> int:
    return sum(one == other for one, other in zip(ours, theirs, strict=True))


def _values(claim: Terms, source: Terms) -> Iterator[Difference]:
    theirs = list(bounded(source))
    for bound, term in bounded(claim):
        place = _place(claim, term)
        equal = [(limit, other) for limit, other in theirs if same_value(term, other)]
        fits = [_fit(place, _place(source, other)) for _, other in equal]
        if equal and not any(same_bound(bound, limit) for limit, _ in equal):
            yield Difference("ERROR", "qualifier_changed" if bound else "qualifier_dropped", term.text)
            continue
        rivals = [
            (_fit(place, _place(source, other)), other)
            for _, other in theirs
            if other.kind == term.kind and not same_value(term, other)
        ]
        if equal:  # but it may have changed places with another
            swapped = [other for fit, other in rivals if fit and not max(fits) and term.amount]
            if swapped and _place(source, swapped[0])[1] == place[1] != "$":
                yield Difference("ERROR", "value_differs", term.text, swapped[0].text)
            continue
        spare = [
            pair for pair in rivals if not any(same_value(own, pair[1]) for own in of_kind(claim, *VALUES))
        ]
        spare.sort(key=lambda pair: -pair[0])
        if found := _date(term, spare, source) if term.kind == "date" else _amount(bound, term, spare):
            yield found


def _amount(bound: str, term: Term, spare: list[tuple[int, Term]]) -> Difference | None:
    if any(rounds(bound, term, other) for _, other in spare):
        return None
    ours = term.amount
    for _, other in spare:
        if ours and (theirs := other.amount):
            rescaled = ours.scale != theirs.scale or ours.unit != theirs.unit
            figures = {amount.digits.replace(".", "").strip("0") for amount in (ours, theirs)}
            if rescaled and (len(figures) == 1 or ours.size == theirs.size):
                return Difference("UNIT_MISMATCH", "unit_or_scale_changed", term.text, other.text)
    for fit, other in spare:
        measured = ours and other.amount and ours.unit and ours.dimension == other.amount.dimension
        holds = ours and other.amount and _satisfies(other.amount.size - ours.size, bound)
        sole = len(spare) == 1 and not (ours and other.amount and ours.scale != other.amount.scale)
        if (fit or measured or sole) and not holds:
            return Difference("ERROR", "value_differs", term.text, other.text)
    return None


def _satisfies(excess: Fraction, bound: str) -> bool:
    return bound in (("more", "atleast") if excess > 0 else ("less", "atmost"))


def _date(term: Term, spare: list[tuple[int, Term]], source: Terms) -> Difference | None:
    ours = date_parts(term.key)
    for _, other in spare:
        theirs = date_parts(other.key)
        if all(ours[place] == theirs[place] for place in ours.keys() & theirs.keys()):
            # A year that a line leaves out is likelier to be known than invented.
            sharper = max(ours) > max(theirs)
            return Difference("AMBIGUOUS", "timing_not_exact", term.text, other.text) if sharper else None
    if spare:
        return Difference("ERROR", "date_differs", term.text, spare[0][1].text)
    vague = next((word for word in source if word.key in _VAGUE_TIMES), None)
    return Difference("AMBIGUOUS", "timing_not_exact", term.text) if vague and max(ours) else None


def names(terms: Terms) -> Iterator[tuple[Terms, tuple[str, str]]]:
    """Each run of names, and its place. A capital proves nothing in the first word, so that may be one."""
    start = 0
    for named, group in groupby(
        terms, lambda term: term.kind in ("name", "word") and (term.kind == "name" or term.text[:1].isupper())
    ):
        run = tuple(group)
        if named:
            yield run, _neighbours(terms, start, start + len(run))
        start += len(run)


def _names(claim: Terms, source: Terms) -> Iterator[Difference]:
    ours, theirs = set(keys(claim)), set(keys(source))
    for run, place in names(claim):
        for other, other_place in names(source):
            differ = set(keys(run)) - theirs and set(keys(other)) - ours
            sure = of_kind(run + other, "name")
            if differ and sure and _fit(place, other_place) + bool(topic(run) & topic(other)) >= 2:
                yield Difference("NAMING_MISMATCH", "name_differs", shown(run), shown(other))
                break


def _qualifiers(claim: Terms, source: Terms) -> Iterator[Difference]:
    if (lost := lost_qualifier(claim, source)) and lost[0].key in MODALS:
        theirs, ours = lost
        if ours:
            yield Difference("ERROR", "qualifier_changed", ours.text, theirs.text)
        else:
            yield Difference("ERROR", "qualifier_dropped", shown(claim))
    if topic(claim) == topic(source) and keys(claim).count("not") != keys(source).count("not"):
        yield Difference("ERROR", "negation_differs", shown(claim))
