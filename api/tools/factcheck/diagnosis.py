"""Say how a claim differs from the line nearest to it. Nothing here can verify a claim."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from api.briefs.findings import IssueType
from api.tools.factcheck import vocabulary as words
from api.tools.factcheck.readings import upright, verbs
from api.tools.factcheck.terms import Term, Terms, keys, of_kind, shown, stem, topic, without


class Difference(NamedTuple):
    issue_type: IssueType
    reason: str
    found: str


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
    """Empty if the two are not about one thing, or differ in no way that a rule can name."""
    added, lost = surplus(claim, source), surplus(source, claim)
    new_words, own_words = topic(of_kind(added, "word")), topic(of_kind(claim, "word"))
    shared = len(without(claim, "article", "link", "auxiliary", "mark")) - len(
        without(added, "article", "link", "auxiliary", "mark")
    )
    replaced = len(new_words) == 1 and shared >= 2
    if not topic(claim) & topic(source) and shared < 2:
        return []
    if 2 * len(new_words) > len(own_words) and not replaced:
        return []
    found = [
        *_amounts(claim, source, added, lost),
        *_dates(source, added, lost),
        *_names(claim, source, added, lost),
    ]
    if words.CAUSAL.intersection(keys(added)) and new_words:
        return [*found, Difference("UNSUPPORTED", "cause_not_stated", shown(claim))]
    if len(new_words) <= 1 and "or" not in keys(added):
        found += _wording(claim, source, added, lost)
    if found and new_words and (len(new_words) > 1 or words.NEGATIONS.keys() & keys(added)):
        found.append(Difference("UNSUPPORTED", "not_stated", shown(of_kind(added, "word"))))
    if not added and not lost and _shape(claim) == _shape(source) and not found:
        found.append(Difference("ERROR", "roles_swapped", shown(claim)))
    return found


def _shape(terms: Terms) -> list[str]:
    """The verbs and links. Where only the rest has moved, it has changed roles."""
    terms = upright(terms)
    return [term.key for index, term in enumerate(terms) if term.kind == "link" or index in verbs(terms)[:1]]


def _amounts(claim: Terms, source: Terms, added: Terms, lost: Terms) -> Iterator[Difference]:
    spare = [term.amount for term in lost if term.amount]
    for term in added:
        if not (ours := term.amount) or not spare:
            continue
        rescaled = [
            theirs
            for theirs in spare
            if (ours.scale, ours.unit) != (theirs.scale, theirs.unit)
            and (_figures(ours.digits) == _figures(theirs.digits) or ours.size == theirs.size)
        ]
        if rescaled:
            spare.remove(rescaled[0])
            yield Difference("UNIT_MISMATCH", "unit_or_scale_changed", term.text)
            continue
        theirs = next((other for other in spare if other.dimension == ours.dimension), spare[0])
        spare.remove(theirs)
        yield Difference("ERROR", "value_differs", term.text)
        if (ours.scale, ours.unit) != (theirs.scale, theirs.unit):
            yield Difference("UNIT_MISMATCH", "unit_or_scale_changed", term.text)
    # A unit that the tables do not know is still the word after the number.
    counted = {a.key: b for a, b in itertools.pairwise(source) if a.amount and not a.amount.unit}
    for index, (number, noun) in enumerate(pairwise(claim)):
        describes = any(term.key.endswith("s") for term in of_kind(claim[index + 2 : index + 3], "word"))
        if noun in of_kind(added, "word", "name") and counted.get(number.key) in lost and not describes:
            yield Difference("UNIT_MISMATCH", "unit_or_scale_changed", shown((number, noun)))
    if of_kind(added, "label") and of_kind(lost, "label"):
        yield Difference("ERROR", "value_differs", shown(of_kind(added, "label")))


def _figures(digits: str) -> str:
    return digits.replace(".", "").strip("0")


def _dates(source: Terms, added: Terms, lost: Terms) -> Iterator[Difference]:
    theirs = keys(of_kind(lost, "date"))
    vague = any(part in words.VAGUE_TIMES for term in lost for part in term.key.lower().split("-"))
    for term in of_kind(added, "date"):
        if any(key.startswith(term.key) for key in theirs):
            continue
        sharper = any(term.key.startswith(key) or term.key[4:].startswith(key[1:]) for key in theirs)
        if sharper or any(re.search("[/.]", key) for key in theirs) or (vague and not theirs):
            yield Difference("AMBIGUOUS", "timing_not_exact", term.text)
        elif theirs:
            yield Difference("ERROR", "date_differs", term.text)
        elif vague and of_kind(source, "date"):
            yield Difference("AMBIGUOUS", "timing_not_exact", term.text)


def _names(claim: Terms, source: Terms, added: Terms, lost: Terms) -> Iterator[Difference]:
    ours, theirs = _named(claim, added), _named(source, lost)
    if ours and (theirs or _beside_name(claim, ours)):
        yield Difference("NAMING_MISMATCH", "name_differs", shown(_whole_names(claim, ours)))
    elif theirs and (kept := _beside_name(source, theirs)) and all(term.key in keys(claim) for term in kept):
        yield Difference("NAMING_MISMATCH", "name_shortened", shown(kept))
    elif theirs and len(of_kind(added, "word")) == 1 and not of_kind(lost, "word"):
        yield Difference("NAMING_MISMATCH", "name_differs", shown(of_kind(added, "word")))


def _named(sentence: Terms, odd: Terms) -> Terms:
    """A capital proves nothing in the first word, so that is a name only if it alone is the subject."""
    subject = sentence[:1] if verbs(sentence)[:1] == [1] and not sentence[0].key.endswith("s") else ()
    return tuple(term for term in odd if term.kind == "name" or (term.kind == "word" and term in subject))


def _beside_name(sentence: Terms, names: Terms) -> Terms:
    return tuple(term for term in _whole_names(sentence, names) if term not in names)


def _whole_names(sentence: Terms, parts: Terms) -> Terms:
    runs: list[list[Term]] = [[]]
    for term in sentence:
        if term.kind == "name" or term in parts:
            runs[-1].append(term)
        else:
            runs.append([])
    return tuple(term for run in runs if any(part in run for part in parts) for term in run)


def _wording(claim: Terms, source: Terms, added: Terms, lost: Terms) -> Iterator[Difference]:
    ours, theirs = of_kind(added, "qualifier"), of_kind(lost, "qualifier")
    if words.NEGATIONS.keys() & keys(ours + theirs):
        if not topic(added):
            yield Difference("ERROR", "negation_differs", shown(claim))
    elif ours or theirs:
        yield Difference("ERROR", "qualifier_changed" if ours else "qualifier_dropped", shown(ours or claim))
    for term in of_kind(added, "word"):
        if any(words.opposed(term.key, other.key) for other in lost):
            yield Difference("ERROR", "opposite_stated", term.text)
