"""How two passages with the same words can still differ: negation, force, conditions, roles and order."""

from collections.abc import Iterator, Set
from dataclasses import replace
from itertools import pairwise

from crawler.reading import lexicon
from crawler.reading.statement import Statement, is_order, stances
from crawler.reading.tokens import Token


def listed(terms: Set[str]) -> str:
    return ", ".join(map(repr, sorted(terms)))


def stance_differences(source: Statement, claim: Statement) -> Iterator[str]:
    """Negation, and MUST against SHOULD against MAY. What must be so may be stated as plain fact."""
    if is_order(source) and not any(clause.modal for clause in source.clauses):
        source = replace(source, clauses=tuple(replace(clause, modal="must") for clause in source.clauses))
    ours, theirs = stances(claim), stances(source)
    for clause in claim.clauses:
        if clause.negations or clause.modal:
            governed = {token.term for token in clause.tokens[clause.predicate :]}
            if not any(
                other.negations == clause.negations
                and _as_strong(other.modal, clause.modal)
                and (governed & other.terms or not governed & source.terms)
                for other in source.clauses
            ):
                yield "the claim's negation or its MUST, SHOULD or MAY is not in the source"
    for term in sorted(ours.keys() & theirs.keys()):
        for stance in filter(None, ours[term]):
            if not any(
                stance != (0, "")
                if other is None
                else other[0] == stance[0] and _as_strong(other[1], stance[1])
                for other in theirs[term]
            ) and not (stance == (0, "") and _only_subject_of_must(source, term)):
                yield f"they differ in negation or in MUST, SHOULD or MAY about {term!r}"


def _as_strong(source_modal: str, claim_modal: str) -> bool:
    return source_modal == claim_modal or (source_modal, claim_modal) == ("must", "")


def _only_subject_of_must(source: Statement, term: str) -> bool:
    return any(c.modal == "must" and not c.negations and term in c.terms for c in source.clauses)


def condition_differences(
    source: Statement, claim: Statement, source_context: frozenset[str], claim_context: frozenset[str]
) -> Iterator[str]:
    for one, other, context in ((source, claim, claim_context), (claim, source, source_context)):
        for clause in one.clauses:
            if not clause.condition or (one is source and _is_aside(source, clause.segment, claim)):
                continue
            wanted = clause.terms & one.content
            # A table states its condition in a cell, with no "if".
            alike = [c for c in other.clauses if c.condition == clause.condition or other.is_row]
            offered = context.union(*(c.terms for c in alike), *(t.parts for c in alike for t in c.tokens))
            if not alike or wanted - offered - (
                lexicon.COMMONPLACE - lexicon.DECISIVE - lexicon.STEPS if wanted & offered else set()
            ):
                yield f"only one has the condition {clause.condition!r} {listed(wanted)}"


def _is_aside(source: Statement, segment: int, claim: Statement) -> bool:
    """Whether a part of the source, such as a bracket, is about something that the claim does not mention."""
    main = [c for c in source.clauses if c.segment == segment and not c.condition]
    return any(c.terms & source.content for c in main) and not any(c.terms & claim.content for c in main)


def role_differences(source: Statement, claim: Statement) -> Iterator[str]:
    ours, theirs = claim.agent - source.agent - lexicon.FILLERS, source.agent - claim.agent - lexicon.FILLERS
    # "A puts it in B" and "B holds it" have different subjects, and no one has changed roles.
    is_place = bool(ours & _places(source)) != bool(theirs & _places(claim))
    exchanged = ours & source.terms and theirs & claim.terms and not is_place
    shared = claim.content & source.content
    other_party = ours & lexicon.PARTIES and theirs & lexicon.PARTIES
    turned = claim.targets - source.targets & source.agent or claim.agent - source.agent & source.targets
    crossed = claim.targets - source.targets & shared and source.targets - claim.targets & shared
    if exchanged or other_party or turned or crossed:
        yield "they differ in who does what"
    here, there = _slots(claim.tokens), _slots(source.tokens)
    moved = [term for term in here if term in there and not here[term] & there[term]]
    for index, first in enumerate(moved):
        for second in moved[:index]:
            if (
                here[first] & there[second]
                and here[second] & there[first]
                and not _peers(claim, first, second)
            ):
                yield f"{first!r} and {second!r} have changed places"


def _places(statement: Statement) -> set[str]:
    line = [token.term for token in statement.tokens if token.term not in lexicon.DETERMINERS]
    return {term for before, term in pairwise(line) if before in ("in", "of")}


def _slots(found: tuple[Token, ...]) -> dict[str, set[tuple[str, str]]]:
    """For each term, the words right before and after it, articles apart."""
    line = [Token("", "mark"), *(t for t in found if t.term not in lexicon.DETERMINERS), Token("", "mark")]
    slots: dict[str, set[tuple[str, str]]] = {}
    for before, token, after in zip(line, line[1:], line[2:], strict=False):
        if token.kind != "mark":
            slots.setdefault(token.term, set()).add((before.term, after.term))
    return slots


def _peers(statement: Statement, first: str, second: str) -> bool:
    """Two items of one list, or two sides of an "is", may come in either order."""
    line = [token.term for token in statement.tokens if token.term not in lexicon.DETERMINERS]
    start, end = sorted((line.index(first), line.index(second)))
    between = line[start + 1 : end]
    return bool(between) and set(between) <= {",", "and", "or", "is", "are", "match"}


def order_differences(source: Statement, claim: Statement) -> Iterator[str]:
    """ "A and B" is not "A or B", and "A, then B" is not "B, then A"."""
    ours, theirs = _joints(claim), _joints(source)
    for pair in ours.keys() & theirs.keys():
        if ours[pair] != theirs[pair]:
            yield f"they join {listed(pair)} differently"
    marks = [{token.term for token in statement.tokens} for statement in (source, claim)]
    if "either" in marks[0] and "or" not in marks[1] and not claim.content.isdisjoint(_after_either(source)):
        yield "the source gives it as one of two ways"
    halves = [_around_then(statement) for statement in (claim, source)]
    if halves[0][0] & halves[1][1] and halves[0][1] & halves[1][0]:
        yield "they put the steps in a different order"


def _joints(statement: Statement) -> dict[frozenset[str], str]:
    line = [token.term for token in statement.tokens if token.kind != "mark" or token.term in ("and", "or")]
    return {
        frozenset((a, b)): word
        for a, word, b in zip(line, line[1:], line[2:], strict=False)
        if word in ("and", "or")
    }


def _after_either(statement: Statement) -> set[str]:
    line = [token.term for token in statement.tokens]
    return set(line[line.index("either") :]) - set(line[: line.index("either")]) if "or" in line else set()


def _around_then(statement: Statement) -> tuple[set[str], set[str]]:
    line = [token.term for token in statement.tokens]
    cut = line.index("then") if "then" in line else 0
    before, after = set(line[:cut]) & statement.content, set(line[cut:]) & statement.content
    return before - after, after - before
