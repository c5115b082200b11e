"""Audit a total: its parts are cited, distinct and in one unit, and they add up."""

from decimal import Context, Decimal
from fractions import Fraction
from itertools import combinations

from api.tools.factcheck.documents import Line
from api.tools.factcheck.matching import SCANNED_PER_STEP, Library, Match, Outcome
from api.tools.factcheck.terms import keys, of_kind, shown, topic
from api.tools.factcheck.totals import Sum, as_entry
from crawler.reading import lexicon

_CONTAINING = lexicon.terms("include comprise consist part portion within")


def check_sum(total: Sum, library: Library, outcome: Outcome) -> None:
    matches: list[Match] = []
    for part in total.parts:
        # "The field yielded 5" is a statement already, and "a balance of 5" is not.
        entry = part if library.repeated(part) else part._replace(terms=as_entry(part.terms))
        matches += library.require(entry, outcome, labelled=True)[:1]
    if outcome.issues:
        return
    for one, other in combinations(matches, 2):
        library.spend(len(one.reading) + len(other.reading) + len(library.lines) // SCANNED_PER_STEP)
        if evidence := _overlap(one, other, library):
            found = f"{shown(one.reading)}; {shown(other.reading)}"
            outcome.fail("DOUBLE_COUNT", "counted_twice", evidence[-1].quote, found, evidence)
            return
    _check_arithmetic(total, [match.line for match in matches], outcome)
    if total.label and not outcome.issues:
        library.require(total.label, outcome, labelled=True)


def _overlap(one: Match, other: Match, library: Library) -> list[Line]:
    """The lines that show two parts to be one item, or one to lie within the other."""
    first, second = topic(one.reading), topic(other.reading)
    marks = [keys(of_kind(match.reading, "date", "label")) for match in (one, other)]
    if marks[0] != marks[1] and all(marks):
        return []
    amounts = [keys(of_kind(match.reading, "amount")) for match in (one, other)]
    if first == second or (amounts[0] == amounts[1] and (first < second or second < first)):
        return list(dict.fromkeys([one.line, other.line]))
    for match, rest in ((one, second), (other, first)):
        if "total" in keys(match.reading[:2]) and topic(match.reading) <= rest:
            return [one.line, other.line]
    # The shared head, as in "term loan balance" and "revolver balance", is often left out.
    own = (first - second or first) | (second - first or second)
    for line in library.lines:
        said = set(keys(line.terms)) if own <= line.topic else set()
        if said & _CONTAINING and not said & {"not", "unless"} and not _lists_both(line, first, second):
            return [line]
    return []


def _lists_both(line: Line, first: frozenset[str], second: frozenset[str]) -> bool:
    """ "Debt includes A and B" puts neither within the other."""
    verb = next(index for index, term in enumerate(line.terms) if term.key in _CONTAINING)
    return not topic(line.terms[:verb]) & (first ^ second or first)


def _check_arithmetic(total: Sum, lines: list[Line], outcome: Outcome) -> None:
    stated = total.total.amount
    parts = [term.amount for part in total.parts for term in part.terms if term.amount]
    assert stated is not None
    if any(of_kind(part.terms, "qualifier") for part in total.parts):
        outcome.fail("UNSUPPORTED", "parts_not_exact", "Parts that are exact and unconditional.", lines=lines)
        return
    if len({part.unit for part in parts}) > 1:
        outcome.fail("UNIT_MISMATCH", "parts_in_mixed_units", "Parts that are all in one unit.", lines=lines)
        return
    value = sum((part.written_value for part in parts), Fraction())
    scale = stated.scale if stated.scale in {part.scale for part in parts} else parts[0].scale
    figure = Context(prec=120).divide(Decimal(value.numerator), Decimal(value.denominator * 10**scale))
    first = of_kind(total.parts[0].terms, "amount")[0]
    expected = f"The cited parts total {figure:,f}, in the unit of {first.text}."
    if stated.unit != parts[0].unit or stated.scale != scale:
        outcome.fail("UNIT_MISMATCH", "unit_or_scale_changed", expected, total.total.text, lines)
    elif stated.written_value != value:
        outcome.fail("ERROR", "total_differs", expected, total.total.text, lines)
