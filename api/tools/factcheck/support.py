"""Whether a line of a source states a claim. This is the only way for a claim to be verified."""

import re
from collections.abc import Iterator

from api.tools.factcheck import vocabulary as words
from api.tools.factcheck.documents import Line
from api.tools.factcheck.readings import in_the_past, upright, verbs
from api.tools.factcheck.terms import Term, Terms, keys, of_kind, without
from api.tools.factcheck.voice import regular, says_actively
from crawler.reading.same import compare

_JOINING = frozenset(["of", "in", "for", "on", "at"])


def stated(line: Line, claim: Terms, *, labelled: bool = False) -> Terms | None:
    """The reading of the line that says what the claim says.

    `labelled` is for a claim with no tense of its own, such as "a balance of 5" in a total.
    """
    exact = _exact(claim)
    for reading in line.readings:
        if _exact(reading) != exact:
            continue
        if line.cell:
            same = _same_cell(reading, claim, line.optional)
        else:
            tense = labelled or in_the_past(reading) == in_the_past(claim)
            same = _wording(reading) == _wording(claim) or (tense and _same_entry(reading, claim))
            same = same or _rearranged(reading, claim)
        if same:
            return reading
    return None


def _exact(terms: Terms) -> list[str]:
    return sorted(keys(of_kind(terms, "amount", "date", "label", "qualifier")))


def _bare(terms: Terms) -> Terms:
    return tuple(term for term in without(upright(terms), "article") if term.key != ",")


def _wording(terms: Terms) -> list[str]:
    return keys(_bare(terms))


def _rearranged(reading: Terms, claim: Terms) -> bool:
    """The same words in another voice or order.

    The briefs' rule must agree, but cannot decide alone: it knows the synonyms of one field, and it lets
    a requirement stand for a fact.
    """
    ours, theirs = _bare(claim), _bare(reading)
    moved = says_actively(ours, theirs) or says_actively(theirs, ours) or keys(ours) in _reordered(reading)
    return moved and compare(_spelled(reading), _spelled(claim)).same


def _spelled(terms: Terms) -> str:
    """With one spelling for each value and verb, where the briefs' rule would see two."""
    return " ".join(
        term.key if term.kind in ("amount", "date") else regular(term.text) for term in upright(terms)
    )


def _reordered(sentence: Terms) -> Iterator[list[str]]:
    terms, found = _bare(sentence), verbs(_bare(sentence))
    if len(found) != 1:
        return
    verb = found[0]
    # "The trustee is Acme" and "Acme is the trustee".
    named = not without(terms[1:verb], "name") or not without(terms[verb + 1 :], "name")
    definite = "t" in keys(of_kind(sentence, "article")) and not of_kind(terms, "qualifier")
    if terms[verb].key in words.BE and named and definite:
        yield keys((*terms[verb + 1 :], terms[verb], *terms[:verb]))
    # "Opened in Lyon on 3 May" and "opened on 3 May in Lyon".
    if len(terms) > verb + 3 and terms[-1].kind == "date" and terms[-2].key in ("on", "in"):
        for start in range(verb + 1, len(terms) - 2):
            if terms[start].key in ("in", "at", "for", "to", "with"):
                yield keys((*terms[:start], *terms[-2:], *terms[start:-2]))


def _entry(terms: Terms) -> tuple[Terms, list[str]] | None:
    """The label of "label is value", and what must be equal: the value, and the period of either."""
    terms, period = _take_period(_bare(terms))
    ties = [
        index for index, term in enumerate(terms) if term.key in words.BE or term.key in words.LIGHT_VERBS
    ]
    ties = [index for index in ties if index and index + 1 not in ties]
    if len(ties) != 1:
        return None
    label, value = terms[: ties[0]], terms[ties[0] + 1 :]
    if terms[ties[0]].kind == "word" and keys(value[:1]) in (["at"], ["to"]):
        value = value[1:]
    return label, [*keys(value), *period]


def _take_period(terms: Terms) -> tuple[Terms, list[str]]:
    if len(of_kind(terms, "date")) != 1 or not of_kind(terms, "amount"):
        return terms, []
    end = start = terms.index(of_kind(terms, "date")[0])
    while start and terms[start - 1].key.lower() in ("fiscal", "year", "fy", "q1", "q2", "q3", "q4"):
        start -= 1
    period = keys(terms[start : end + 1])
    start -= bool(start) and terms[start - 1].key in _JOINING
    return terms[:start] + terms[end + 1 :], period


def _same_entry(reading: Terms, claim: Terms) -> bool:
    ours, theirs = _entry(reading), _entry(claim)
    if ours is None or theirs is None or ours[1] != theirs[1] or len(verbs(reading)) > 1:
        return False
    return _nouns(ours[0]) in _compounds(theirs[0]) or _nouns(theirs[0]) in _compounds(ours[0])


def _nouns(label: Terms) -> list[str]:
    return [term.key.removesuffix("'s") for term in label]


def _compounds(label: Terms) -> Iterator[list[str]]:
    """ "The margin on the loan" is also "the loan margin" and "the loan's margin"."""
    yield _nouns(label)
    links = of_kind(label, "link", "qualifier")
    if len(links) == 1 and links[0].key in _JOINING:
        at = label.index(links[0])
        yield _nouns(label[at + 1 :] + label[:at])


def _same_cell(cell: Terms, claim: Terms, optional: frozenset[str]) -> bool:
    """A table does not say how its row's and its column's words go together, so any order will do."""
    ours, theirs = _entry(cell), _entry(claim)
    if ours is None or theirs is None or ours[1] != theirs[1]:
        return False
    if any(term.key not in _JOINING for term in of_kind(ours[0], "link")):
        return " ".join(_nouns(ours[0])) == " ".join(_nouns(theirs[0]))
    return _label_words(ours[0], optional) == _label_words(theirs[0], optional)


def _label_words(label: Terms, optional: frozenset[str]) -> set[str]:
    return {_singular(term) for term in without(label, "mark") if term.key not in _JOINING | optional}


def _singular(term: Term) -> str:
    return re.sub("'?s$", "", term.key)
