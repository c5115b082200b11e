"""What code holds against a claim, whatever the model makes of it."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from api.tools.factcheck.documents import DOUBTING, Line
from api.tools.factcheck.readings import upright
from api.tools.factcheck.terms import (
    CONTENT,
    VALUES,
    Term,
    Terms,
    keys,
    of_kind,
    shown,
    stem,
    topic,
    without,
    wording,
)
from crawler.reading import lexicon
from crawler.reading._dates import date_parts, within
from crawler.reading._qualifiers import BOUNDS, CONDITIONS, HEDGES, MODALS, REPORTING, alike

_ROUNDING = Fraction(1, 5)  # how far "about 100" or "over 100" may lie from the source's figure
_SPEECH = re.compile(r"""["“”]|(?:^|\s)['‘`]|\b(?:I|i|me|[Mm]y|[Ww]e|[Oo]ur|[Yy]ou)\b""")
_SPEECH_REACH = 8
_WEAKER = {("about", ""), ("atleast", "more"), ("atmost", "less"), ("before", ""), ("after", "")}
_SCOPES = (lexicon.PREPOSITIONS | lexicon.CONDITIONS.keys() | BOUNDS | {"where", "while"}) - {
    "of",
    "by",
    "as",
}

_EXCLUDING = lexicon.terms("just not unless alone sole single exclusively")
_CONTESTED = lexicon.terms("allege argue insist deny predict according") | {"alleged"}
_RULING = lexicon.terms("approved permitted licensed authorised banned prohibited waived exempt")
_CAUSING = lexicon.terms(
    "because cause due owing thanks result reason led lead blame attribute as since after so"
)


class Veto(NamedTuple):
    reason: str
    found: str


def bounded(terms: Terms) -> Iterator[tuple[str, Term]]:
    """Each value with its bound. The ends of "6 to 8" are bounds too."""
    for index, term in enumerate(terms):
        if term.kind not in VALUES:
            continue
        before, after = terms[max(index - 2, 0) : index], terms[index + 1 : index + 3]
        if before and before[-1].kind == "qualifier" and before[-1].key in BOUNDS:
            yield before[-1].key, term
        else:
            pairs = (before[::-1], after)
            ranged = any(keys(pair[:1]) == ["to"] and of_kind(pair[1:], "amount") for pair in pairs)
            yield "range" if ranged and term.amount and "from" not in keys(terms[:index]) else "", term


def same_value(ours: Term, theirs: Term) -> bool:
    if ours.kind == theirs.kind == "date":
        return within(theirs.key, ours.key)
    a, b = (term.amount.key if term.amount else term.key for term in (ours, theirs))
    # An age is given with its unit or without.
    return a.removesuffix(" year") == b.removesuffix(" year")


def same_bound(ours: str, theirs: str) -> bool:
    return ours == theirs or (ours, theirs) in _WEAKER or ours == "range"


def rounds(bound: str, ours: Term, theirs: Term) -> bool:
    """Whether the source's figure makes the claim's rough one true."""
    a, b = ours.amount, theirs.amount
    if not (a and b and a.unit == b.unit and a.scale == b.scale and a.size and a.size != b.size):
        return False
    gap = (b.size - a.size) / abs(a.size)
    signs = {"about": (1, -1), "more": (1,), "atleast": (1,), "less": (-1,)}.get(bound, ())
    return any(0 < sign * gap <= _ROUNDING / len(signs) for sign in signs)


def missing_value(claim: Terms, premise: Sequence[Line], known: frozenset[str]) -> Veto | None:
    """`known` holds the cues of the cited sources, where a date may find the year that its line omits."""
    theirs = [pair for line in premise for pair in bounded(line.terms)]
    words = {term.key for line in premise for term in of_kind(line.terms, "word", "name")}
    for bound, term in bounded(claim):
        bounds = [other_bound for other_bound, other in theirs if same_value(term, other)]
        if any(same_bound(bound, other) or term.kind == "label" for other in bounds):
            continue
        if bounds:
            return Veto("qualifier_not_stated", term.text)
        year_known = term.kind == "date" and date_parts(term.key).get(0) in known and len(term.key) > 4
        if year_known and any(other.key.startswith(f"?{term.key[4:]}") for _, other in theirs):
            continue
        if term.key not in words and not any(rounds(bound, term, other) for _, other in theirs):
            return Veto("value_not_stated", term.text)
    return None


def missing_name(claim: Terms, known: frozenset[str], initials: str) -> Veto | None:
    """`initials` are the first letters of the sources' names, since "UK" is "United Kingdom"."""
    for index, term in enumerate(claim):
        if term.kind != "name" or stem(term) in known or len(term.key) < 2:
            continue
        short = term.text.replace(".", "")
        if short.isupper() and short in initials:
            continue
        pairs = (claim[max(index - 1, 0) : index + 1], claim[index : index + 2])
        spelled = ["".join(part.key[0] for part in of_kind(pair, "name")) for pair in pairs]
        if not any(len(letters) == 2 and letters in known for letters in spelled):
            return Veto("name_not_stated", term.text or term.key)
    return None


def unstated_limit(claim: Terms, premise: Sequence[Line]) -> Veto | None:
    """A cause, or an "only", needs a word for it in the source."""
    ours, theirs = keys(claim), {term.key for line in premise for term in line.terms}
    qualifiers = {term.key for line in premise for term in of_kind(line.terms, "qualifier")}
    for term in of_kind(claim, "qualifier"):
        if term.key in ("only", "few") and not theirs & (_EXCLUDING | ({term.key} & qualifiers)):
            return Veto("qualifier_not_stated", term.text)
    if "because" not in ours:
        return None
    cause = claim[ours.index("because") :]
    given = [
        line.terms[keys(line.terms).index("because") :] for line in premise if "because" in keys(line.terms)
    ]
    effect = topic(claim) - topic(cause)
    backwards = given and all(len(topic(one) & effect) > len(topic(one) & topic(cause)) for one in given)
    return (
        Veto("cause_not_stated", shown(cause)) if backwards or not theirs & (_CAUSING | {"because"}) else None
    )


def small_change(claim: Terms, line: Terms) -> Veto | None:
    """The line's own words, but with another tense, "the" for "a", or a date moved to another verb."""
    ours, theirs = wording(claim), wording(line)
    if len(ours) != len(theirs):
        return None
    changed = [{one, other} for one, other in zip(ours[1:], theirs[1:], strict=True) if one != other]
    if changed in ([{"is", "was"}], [{"are", "were"}]) or (changed == [{"a", "the"}] and "is" in ours):
        return Veto("not_stated", "")
    fronted = [term.kind for term in claim[:3]] == ["link", "date", "mark"] and ours[2:] + ours[:2] == theirs
    return Veto("not_stated", claim[1].text) if fronted and upright(claim) == claim else None


def shortened_name(claim: Terms, line: Terms) -> Veto | None:
    """The line's own words, less the end of a name. "Leeds" is not "Leeds United"."""
    for index, (before, term) in enumerate(pairwise(line), 1):
        last = before.kind == term.kind == "name" and not of_kind(line[index + 1 : index + 2], "name")
        if last and term.text and wording(line[:index] + line[index + 1 :]) == wording(claim):
            return Veto("name_shortened", before.text)
    return None


def lost_passive(claim: Terms, line: Terms) -> Veto | None:
    """ "The firm acquired" is not "the firm was acquired". A headline, with no article, may mean that."""
    if len(claim) < 3 or claim[0].kind != "article" or of_kind(claim, "auxiliary"):
        return None
    subject, verb = claim[1:3]
    between = keys(line[line.index(subject) + 1 : line.index(verb)]) if {subject, verb} <= set(line) else []
    passive = verb.text.endswith("ed") and 0 < len(between) <= 3 and between[0] in lexicon.COPULAS
    return Veto("not_stated", verb.text) if passive else None


def lost_speaker(claim: Terms, words: str, line: Line) -> bool:
    """Whether the claim gives as a fact what the source only quotes."""
    return line.quoted and not _SPEECH.search(words) and not (REPORTING | HEDGES) & set(keys(claim))


def lost_qualifier(claim: Terms, line: Terms) -> tuple[Term, Term | None] | None:
    """A modal or hedge that the line puts on a word of the claim, and the one that the claim has instead."""
    ours = [term for term in of_kind(claim, "qualifier") if term.key in MODALS | HEDGES]
    about = topic(claim)
    for index, term in enumerate(line):
        if term.kind != "qualifier" or term.key not in MODALS | HEDGES:
            continue
        governed = topic(of_kind(line[index + 1 : index + 5], *CONTENT)[:1])
        if any(alike(term.key, other.key) for other in ours):
            continue
        stronger = next((other for other in ours if other.key in ("must", "should", "will")), None)
        stronger = None if stronger and stronger.key in keys(line) else stronger
        # The word may also stand bare, earlier in the line. "Will" is dropped once the day has come.
        bare = governed <= topic(line[:index]) or term.key == "will"
        if (stronger and term.key in MODALS) or (governed and governed <= about and not bare):
            return term, stronger or next((other for other in ours if other.key in MODALS), None)
    return None


def has_limit(claim: Terms, line: Terms) -> bool:
    """Whether the line has a condition, a doubt or an opening scope for which the claim has no word."""
    ours, theirs = set(keys(claim)), set(keys(line))
    if theirs & {"if", "unless"} and not ours & (CONDITIONS | {"when", "whether", "where"}):
        return True
    if theirs & _CONTESTED and not ours & (REPORTING | HEDGES):
        return True
    opening = line[: keys(line).index(",")] if "," in keys(line[:5]) and line[0].key in _SCOPES else ()
    share = any(term.amount and term.amount.dimension == "ratio" for term in claim)
    return share and bool(topic(opening)) and not topic(opening) & topic(claim)


def lost_limit(claim: Terms, line: Terms) -> Veto | None:
    """For a claim that follows one line closely: a condition, a speaker or a scope that it leaves out."""
    wanted = {stem(term) for term in of_kind(claim, *CONTENT)}
    shared = [index for index, term in enumerate(line) if term.kind in CONTENT and stem(term) in wanted]
    if not shared:
        return None
    ours = set(keys(claim))
    for index, term in enumerate(line):
        if term.kind == "qualifier" and term.key in CONDITIONS and term.key not in ours:
            # "Only" limits what stands beside it. "When" may say what "if" does.
            beside = term.key != "only" or (
                index > shared[-1] and not of_kind(line[index + 1 :][:1], "amount")
            )
            if beside and not (term.key == "if" and ours & {"when", "whether", "where"}):
                return Veto("condition_dropped", shown(line[index : index + 6]))
    after = line[shared[-1] + 1 :]
    if DOUBTING.search(shown(after[:6])) or HEDGES.intersection(keys(after[:1])):
        return Veto("condition_dropped", shown(after[:6]))
    speaker = next((term for term in line[: shared[0]][-_SPEECH_REACH:] if term.key in REPORTING), None)
    if speaker and not ours & (REPORTING | HEDGES) and not topic(line[: line.index(speaker)]) & wanted:
        return Veto("speaker_dropped", speaker.text)
    return Veto("scope_dropped", shown(rest[:6])) if (rest := _scope(claim, line, shared[-1])) else None


def _scope(claim: Terms, line: Terms, last: int) -> Terms:
    """An event stays true without its place. A rule, a denial or a quantity holds only where stated."""
    rest = line[last + 1 :]
    qualifiers = set(keys(of_kind(claim, "qualifier")))
    amounts = [term.amount for before, term in pairwise(claim) if term.amount and before.key != "for"]
    if amounts and any(
        ours.key == theirs.key[:4] != theirs.key
        for ours in of_kind(claim[-1:], "date")
        for theirs in of_kind(line, "date")
    ):
        return of_kind(line, "date")
    if len(rest) < 2 or rest[0].key not in _SCOPES:
        return ()
    dated = without(rest[1:3], "article")[:1] == of_kind(rest[1:3], "date")[:1] != ()
    share = any(amount.dimension == "ratio" for amount in amounts)
    counted = bool(of_kind(line[max(last - 1, 0) : last + 1], "amount")) and bool(amounts)
    standing = bool({"is", "are"}.intersection(keys(claim)) or _RULING.intersection(keys(claim)))
    if "not" in qualifiers or qualifiers & (MODALS - {"will"}) or (share and not dated):
        return rest
    local = counted and rest[0].key == "in" and rest[1].kind == "name"
    return rest if local or (rest[0].key == "for" and (counted or standing)) else ()
