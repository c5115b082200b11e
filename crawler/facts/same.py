"""The same-fact rule: does one passage state everything that another does, and nothing against it?

Overlap alone proves nothing, since conflicting sentences share more words than real paraphrases. So each
check below looks for one way in which two similar passages can differ, and the first that finds one decides.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from crawler.facts import lexicon
from crawler.facts.statement import Statement, near_pairs, read, stances
from crawler.facts.tokens import Token

_NOTHING: frozenset[str] = frozenset()

_ONLY = lexicon.term_of("only")
_CONTINUING = lexicon.words("( ; — - : and to so which since because eg as")
_LIMITING = lexicon.words("on for in during under within at with from")


class Verdict(NamedTuple):
    same: bool
    reason: str


def compare(a: str, b: str) -> Verdict:
    """Whether each passage states all that the other does."""
    verdict = supports(a, b)
    return supports(b, a) if verdict.same else verdict


def supports(source: str, claim: str) -> Verdict:
    """Whether `source` states all of `claim`. It may say more."""
    objection = objection_to(read(source), read(claim))
    return Verdict(objection is None, objection or "every term, value, condition and role agrees")


def objection_to(
    source: Statement,
    claim: Statement,
    source_context: frozenset[str] = _NOTHING,
    claim_context: frozenset[str] = _NOTHING,
    slack: float = 0,
) -> str | None:
    """Why `source` does not state `claim`, or None if it does.

    A context holds the terms of the headings above a passage. `slack` is the share of the claim's
    plain words that the source may lack, so long as it does not put other words in their place.
    """
    return next(_objections(source, claim, source_context, claim_context, slack), None)


def disagreement(a: Statement, b: Statement) -> str | None:
    """How two statements that are otherwise one fact contradict each other, if they do."""
    shapes = [
        {shape.partition(" ")[0] for value, shape in one.values.items() if value not in other.terms}
        for one, other in ((a, b), (b, a))
    ]
    if (
        a.values
        and a.content ^ b.content <= lexicon.UNITS
        and a.content - b.content
        and b.content - a.content
    ):
        shapes = [{"number"}, {"number"}]
    rivals = shapes[0] & shapes[1] - {"version", "url"}
    if len(rivals) == 1 and not _are_names(a, b):
        [blind_to], difference = rivals, "they give different values"
    elif a.content == b.content and _stance_of(a) != _stance_of(b):
        blind_to, difference = "stance", "they differ in negation or in MUST, SHOULD or MAY"
    else:
        return None
    x, y = sorted((read(a.text, blind_to), read(b.text, blind_to)), key=lambda masked: len(masked.content))
    common = len(x.content & y.content - {"?"})
    # A longer row has more columns, but its other numbers are other things.
    is_whole = 3 * len(x.content) >= 2 * len(y.content) or (x.key and y.key and blind_to.endswith(":"))
    if blind_to == "standard":  # one thing can follow several
        is_whole = x.content == y.content
    if common < min(2, len(y.content) - 1) or not common or not is_whole:
        return None
    return None if objection_to(x, y) and objection_to(y, x) else difference


def _are_names(a: Statement, b: Statement) -> bool:
    """Two fields or error codes with one description are two things, not two opinions."""
    return all(
        one.tokens[0].shape in ("field", "code") and one.tokens[0].term not in other.terms
        for one, other in ((a, b), (b, a))
    )


def _stance_of(statement: Statement) -> tuple[int, set[str]]:
    return sum(c.negations for c in statement.clauses), {c.modal for c in statement.clauses} - {"", "must"}


def _objections(
    source: Statement,
    claim: Statement,
    source_context: frozenset[str],
    claim_context: frozenset[str],
    slack: float,
) -> Iterator[str]:
    if not claim.content:
        yield "the claim has no content"
    stated = source.label.union(
        map(lexicon.term_of, source.attributes.values()), *(clause.terms for clause in source.clauses)
    )
    unsaid = claim.content - stated
    missing = unsaid - source_context - source.terms
    added = (
        source.content - claim.terms - claim_context - set(map(lexicon.term_of, claim.attributes.values()))
    )
    if needed := missing & claim.strict or unsaid & claim.values.keys() - source_context - source.terms:
        yield f"the source lacks {_listed(needed)}"
    common = claim.content - unsaid
    telling = common - lexicon.COMMONPLACE

    if missing and not added:  # the source is then the claim with something left out
        slack = 0
    if len(missing) > slack * len(claim.content) or len(unsaid) > max(slack, 0.34) * len(claim.content):
        yield f"the source lacks {_listed(unsaid)}"
    if len(telling) < 2 and not common & claim.values.keys() and (missing or len(added) > 1):
        yield "they share only words that most passages have"
    if (
        source.key
        and claim.key
        and source.key.isdisjoint(claim.key)
        and not source.values.keys() & claim.values
    ):
        yield "they describe different entries"
    if len(added) > 1 and _cohesion(source, claim) < (0.5 if len(telling) >= 4 else 0.65):
        yield "the claim's words are scattered through the source"
    if len(added) > (3 if claim.values or len(telling) >= 3 else 1.2) * len(claim.content):
        yield "the source is mostly about something else"
    if source.label and claim.label and not (source.label & claim.terms or claim.label & source.terms):
        yield "they stand under different labels"
    for name, value in claim.attributes.items():
        if source.attributes.get(name, value) != value:
            yield f"one says {value} and the other {source.attributes[name]}"
    yield from _replacements(source, claim, unsaid - source_context)
    yield from _rival_values(source, claim, claim_context)
    yield from _stance_differences(source, claim)
    yield from _condition_differences(source, claim, source_context, claim_context)
    yield from _role_differences(source, claim)
    yield from _order_differences(source, claim)
    yield from _restrictions(source, claim, added)


def _cohesion(source: Statement, claim: Statement) -> float:
    """The share of the claim's neighbouring words that are near each other in the source too."""
    line = [term for term in claim.line if term in source.line]
    near = near_pairs(source.line, 3)
    # A row's first cell goes with every other cell.
    keys = source.key | claim.key
    pairs = [
        frozenset(pair) in near or pair[0] == pair[1] or not keys.isdisjoint(pair) for pair in pairwise(line)
    ]
    return sum(pairs) / len(pairs) if pairs else 0


def _replacements(source: Statement, claim: Statement, unsaid: frozenset[str]) -> Iterator[str]:
    """A word of the claim in whose place the source has another."""
    gaps = [
        gap
        for gap in SequenceMatcher(None, claim.line, source.line, False).get_opcodes()
        if gap[0] != "equal"
    ]
    # Paraphrases differ all over. Passages that differ in one or two places are about different things.
    for kind, start, end, other_start, other_end in gaps if len(gaps) <= 2 else ():
        replaced, by = (
            unsaid.intersection(claim.line[start:end]),
            set(source.line[other_start:other_end]) - claim.terms,
        )
        if kind == "replace" and replaced - source.terms and 0 < len(by) <= len(replaced) + 1:
            yield f"the source has {_listed(by)} where the claim has {_listed(replaced)}"
    ours, theirs = _neighbours(claim), _neighbours(source)
    for term in sorted(claim.terms.intersection(ours) - source.terms):
        for other in sorted(source.terms.intersection(theirs) - claim.terms):
            if term in lexicon.LIGHT and other in lexicon.LIGHT:
                differs = lexicon.LIGHT[term] != lexicon.LIGHT[other] and not claim.values
            else:
                differs = term in unsaid or (other in source.content and not claim.values)
            if differs and ours[term] & theirs[other]:
                yield f"the source has {other!r} where the claim has {term!r}"


def _neighbours(statement: Statement) -> dict[str, set[tuple[str, str]]]:
    """For each term, the pair of terms that it stands between."""
    line = ["", *(token.term for token in statement.tokens if token.kind != "mark"), ""]
    found: dict[str, set[tuple[str, str]]] = {}
    for before, term, after in zip(line, line[1:], line[2:], strict=False):
        found.setdefault(term, set()).add((before, after))
    return found


def _rival_values(source: Statement, claim: Statement, claim_context: frozenset[str]) -> Iterator[str]:
    """With two values of one shape in the source, nothing shows which of them the claim's words go with."""
    segments: dict[int, set[str]] = {}
    for clause in source.clauses:
        if not clause.example:
            segments.setdefault(clause.segment, set()).update(clause.terms)
    words = claim.content - claim.values.keys()
    for rival, shape in source.values.items():
        if (
            rival in claim.terms
            or rival in claim_context
            or "<" in rival
            or (shape == "number" and source.is_row)
        ):
            continue
        for value in (value for value in claim.values if claim.values[value] == shape):
            is_set_apart = any(
                value in terms and rival not in terms and len(terms & words) > 1
                for terms in segments.values()
            )
            if not is_set_apart and any(rival in terms for terms in segments.values()):
                yield f"the source also gives {rival!r}"


def _stance_differences(source: Statement, claim: Statement) -> Iterator[str]:
    """Negation, and MUST against SHOULD against MAY. What must be so may be stated as plain fact."""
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


def _condition_differences(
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
                lexicon.COMMONPLACE - lexicon.DECISIVE if wanted & offered else set()
            ):
                yield f"only one has the condition {clause.condition!r} {_listed(wanted)}"


def _is_aside(source: Statement, segment: int, claim: Statement) -> bool:
    """Whether a part of the source, such as a bracket, is about something that the claim does not mention."""
    main = [c for c in source.clauses if c.segment == segment and not c.condition]
    return any(c.terms & source.content for c in main) and not any(c.terms & claim.content for c in main)


def _role_differences(source: Statement, claim: Statement) -> Iterator[str]:
    ours, theirs = claim.agent - source.agent - lexicon.FILLERS, source.agent - claim.agent - lexicon.FILLERS
    exchanged = ours & source.terms and theirs & claim.terms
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


def _restrictions(source: Statement, claim: Statement, added: frozenset[str]) -> Iterator[str]:
    """Words that the source adds, and that narrow or overturn what it shares with the claim."""
    for clause in source.clauses:
        overturning = clause.terms & lexicon.REVERSING - claim.terms
        if (
            overturning
            and not clause.example
            and 2 * len(clause.terms & claim.content) >= min(len(claim.content), 4)
        ):
            yield f"the source adds {_listed(overturning)}"
    added -= source.key | (source.agent & lexicon.PARTIES)
    if not added or source.is_row:
        return
    line = [token.term for token in source.tokens if token.term not in lexicon.DETERMINERS]
    places = [index for index, term in enumerate(line) if term in added]
    first, last = places[0], places[-1]
    is_one_phrase = claim.content.isdisjoint(line[first:last])
    if (line[0] in _LIMITING and first <= 2) or (
        is_one_phrase and not _only_goes_on(line, first, last, claim)
    ):
        yield f"the source limits it with {_listed(added)}"


def _only_goes_on(line: list[str], first: int, last: int, claim: Statement) -> bool:
    """When one phrase is all that tells two passages apart, it matters, unless it is a further remark."""
    phrase, opener = line[first : last + 1], line[first - 1] if first else ""
    if phrase == [_ONLY]:
        return True
    if (
        _ONLY in phrase
        or not lexicon.REVERSING.isdisjoint(phrase)
        or (opener == "(" and len(phrase) == 1 and phrase[0].isalpha())
    ):
        return False
    if opener in lexicon.LIGHT:
        return claim.content.isdisjoint(line[last + 1 : last + 3])  # or it qualifies the claim's next word
    return opener in _CONTINUING or (
        len(phrase) >= 3 and (opener == "," or line[last + 1 : last + 2] == ["and"])
    )


def _order_differences(source: Statement, claim: Statement) -> Iterator[str]:
    """ "A and B" is not "A or B", and "A, then B" is not "B, then A"."""
    ours, theirs = _joints(claim), _joints(source)
    for pair in ours.keys() & theirs.keys():
        if ours[pair] != theirs[pair]:
            yield f"they join {_listed(pair)} differently"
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


def _around_then(statement: Statement) -> tuple[set[str], set[str]]:
    line = [token.term for token in statement.tokens]
    cut = line.index("then") if "then" in line else 0
    before, after = set(line[:cut]) & statement.content, set(line[cut:]) & statement.content
    return before - after, after - before


def _listed(found: frozenset[str] | set[str]) -> str:
    return ", ".join(map(repr, sorted(found)))
