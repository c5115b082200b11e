"""What else a sentence says outright: its clauses, and itself without a detail that limits nothing."""

import itertools
import re
from collections.abc import Iterator
from itertools import pairwise

from api.tools.factcheck import vocabulary as words
from api.tools.factcheck.terms import Term, Terms, keys, of_kind, without

MAX_READINGS = 16
MAX_TERMS = 60  # a longer sentence can only be quoted whole
_SUBORDINATE = frozenset(["that", "which", "who", "whose", "whom", "because", "so", "than"])
_NEW_CLAUSE = _SUBORDINATE | words.OPENERS | {"and", "but", "whereas", ",", ";", ":"}
_SETTINGS = frozenset(["in", "on", "at", "for", "during", "among", "across", "with", "from", "by", "per"])
_DETAILS = frozenset(["in", "on", "at", "across", "near", "from", "to", "for", "with"])


def verbs(terms: Terms) -> list[int]:
    """Where each finite verb seems to stand. A chain such as "must not be sold" counts once."""
    found: list[int] = []
    chained, awaited = False, True  # awaited: this clause has had no verb yet
    for index, term in enumerate(terms):
        helper = term.kind == "auxiliary" or term.key in words.MODALS
        if not chained and index and (helper or _looks_finite(terms, index, awaited)):
            found.append(index)
            awaited = False
        awaited = awaited or term.key in _NEW_CLAUSE
        chained = helper or (chained and (term.kind == "qualifier" or term.key.endswith("ly")))
    return found


def _looks_finite(terms: Terms, index: int, awaited: bool) -> bool:
    term, before, after = terms[index], terms[index - 1], terms[index + 1 : index + 3]
    if term.kind != "word" or before.kind == "article" or (before.kind == "link" and before.key != "and"):
        return False
    if _is_past(term):
        # In "sold 12 refurbished trams", the second such word only describes.
        in_noun = of_kind(terms[max(index - 2, 0) : index], "amount", "link", "article") or "-" in term.key
        return awaited or not (in_noun and of_kind(after[:1], "word", "name"))
    if not after or not awaited or before.kind == "amount" or not term.key.endswith("s") or "'" in term.key:
        return False
    dated = after[0].key == "on" and after[-1].kind == "date"
    return dated or after[0].kind in ("article", "amount", "name") or after[0].key in words.BOUNDS


def _is_past(term: Term) -> bool:
    return term.key in words.IRREGULAR_PAST or (term.key.endswith("ed") and not term.key.endswith("eed"))


def in_the_past(terms: Terms) -> bool:
    for index in verbs(terms)[:1]:
        verb, rest = terms[index], terms[index + 1 : index + 2]
        if verb.key in ("has", "have"):
            return any(_is_past(term) or term.key == "been" for term in rest)
        return verb.key in ("was", "were", "had", "did") or _is_past(verb)
    return False


def limited(terms: Terms) -> bool:
    return any(
        term.key in words.LIMITERS or term.key in words.NEGATIONS for term in of_kind(terms, "qualifier")
    )


def upright(terms: Terms) -> Terms:
    """Move an opening phrase, such as "On 3 March,", to the end, where it can attach to one verb only."""
    comma = next((index for index, term in enumerate(terms) if term.key == ","), 0)
    if not comma or not (terms[0].key in _SETTINGS or terms[0].key in words.OPENERS):
        return terms
    main = terms[comma + 1 :]
    if len(verbs(main)) > 1 or _SUBORDINATE.intersection(keys(main)) or _has_infinitive(main):
        return terms
    # At the end of "repaid the loan due", a date would be the loan's.
    open_ended = any(
        term.key == "due" or term.key.endswith(("ing", "ed")) for term in of_kind(main[-1:], "word")
    )
    if open_ended and verbs(main)[:1] < [len(main) - 2]:
        return terms
    return (*main, *terms[:comma])


def _has_infinitive(terms: Terms) -> bool:
    return any(
        a.key == "to" and b.kind in ("word", "auxiliary") and not re.search("[^su]s$", b.key)
        for a, b in itertools.pairwise(terms)
    )


def clauses(terms: Terms) -> list[Terms]:
    """The two statements that "and" or a semicolon joins, where each stands without the other."""
    if not terms or terms[0].kind in ("link", "qualifier") or _SUBORDINATE.intersection(keys(terms)):
        return []
    if any(term.key in words.LIMITERS for term in of_kind(terms, "qualifier")):
        return []
    for index, term in enumerate(terms):
        if term.key not in ("and", ";"):
            continue
        left, right = _trimmed(terms[:index]), _trimmed(terms[index + 1 :])
        found = verbs(left)
        if len(found) != 1 or not right or ":" in keys(left) or _reaches_back(left, right):
            continue
        if 1 in verbs((term, *right)) or verbs(terms).count(index + 1):
            # "Was arrested and charged" shares more than its subject.
            if limited(left) or (left[found[0]].kind != "word" and _is_past(right[0])):
                continue
            return [left, (*without(left[: found[0]], "citation"), *right)]
        if verbs(right):
            return [left, right]
    return []


def _reaches_back(left: Terms, right: Terms) -> bool:
    """In "A was 5 and B was 6 in 2024", the year may belong to both."""
    cited = bool(of_kind(left, "citation"))
    scopes = _SETTINGS | words.OPENERS
    return not cited and bool(scopes.intersection(keys(right[-4:]))) and not scopes.intersection(keys(left))


def _trimmed(terms: Terms) -> Terms:
    while terms and terms[-1].key == ",":
        terms = terms[:-1]
    return terms[1:] if terms and terms[0].key == "and" else terms


def readings(terms: Terms) -> list[Terms]:
    """The sentence itself first."""
    found = [terms]
    for reading in found if len(terms) <= MAX_TERMS else ():
        for shorter in (
            upright(reading),
            *clauses(reading),
            *_without_aside(reading),
            *_without_detail(reading),
        ):
            if shorter not in found and len(found) < MAX_READINGS:
                found.append(shorter)
    return found


def _without_aside(terms: Terms) -> Iterator[Terms]:
    """Drop ", which ...,", a description between commas after the subject, or a closing reason."""
    if limited(terms):
        return
    commas = [index for index, term in enumerate(terms) if term.key == ","]
    for start, end in zip(commas, [*commas[1:], len(terms)], strict=False):
        aside = terms[start + 1 : end]
        if not aside or of_kind(aside, "qualifier") or words.UNDOING.intersection(keys(aside)):
            continue
        describes = aside[0].key == "a" and end < len(terms) and end + 1 in verbs(terms)[:1]
        if aside[0].key in ("which", "who") or describes:
            yield terms[:start] + terms[end + 1 :]
    if "because" in keys(terms) and in_the_past(terms):
        main = _trimmed(terms[: keys(terms).index("because")])
        if len(verbs(main)) == 1:
            yield main


def _without_detail(terms: Terms) -> Iterator[Terms]:
    """An event still happened if its day, place or price is left out. A rule or a state may not hold."""
    found = verbs(terms)
    if len(found) != 1 or not in_the_past(terms) or limited(terms):
        return
    measures = words.MEASURING.intersection(keys(terms))
    verb = found[0]
    if terms[verb].kind == "auxiliary" and not any(_is_past(term) for term in terms[verb + 1 : verb + 3]):
        return
    starts = [index for index in range(verb + 1, len(terms)) if terms[index].key in _DETAILS]
    for start, end in zip(starts, [*starts[1:], len(terms)], strict=False):
        link, phrase = terms[start], without(terms[start + 1 : end], "article")
        dated = link.key in ("on", "in") and [term.kind for term in phrase] == ["date"]
        if measures:
            if dated and link.key == "on":
                yield terms[:start] + terms[end:]
        elif dated:
            yield terms[:start] + terms[end:]
            for date in _coarser(phrase[0], to_year=not _counts(terms)):
                yield (*terms[:start], Term("link", "in", "in"), date, *terms[end:])
        elif _is_detail(terms[:start], link, phrase) and (end == len(terms) or terms[-1].kind == "date"):
            yield terms[:start] + terms[end:]


def _is_detail(main: Terms, link: Term, phrase: Terms) -> bool:
    # A bare noun may be an idiom that takes the event back: "on paper", "in error".
    placed = link.key in ("at", "near", "from") and bool(of_kind(phrase, "name"))
    if not (placed or of_kind(phrase[:1], "name", "amount")) or words.RULING.intersection(keys(main)):
        return False
    # A share is of some group, a count is for some place, and "from 5 to 9" is one range.
    share = any(term.amount and term.amount.dimension == "ratio" for term in (*main, *phrase))
    local = link.key in ("in", "for") and phrase[0].kind == "name" and _counts(main)
    in_range = link.key in ("from", "to") and phrase[0].kind == "amount"
    return not (share or local or in_range or of_kind(phrase, "qualifier", "mark", "auxiliary", "date"))


def _counts(terms: Terms) -> bool:
    """Whether it gives a quantity other than a price, which a wider place or period would make a total."""
    return any(term.amount and before.key != "for" for before, term in pairwise(terms))


def _coarser(date: Term, *, to_year: bool) -> Iterator[Term]:
    parts = date.key.split("-")
    if parts[0].isdigit():
        for length in range(1 if to_year else 2, len(parts)):
            yield Term("date", "-".join(parts[:length]), date.text)
