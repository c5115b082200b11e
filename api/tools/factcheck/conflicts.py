"""When two statements disagree, and how a text says so."""

import re
from itertools import pairwise
from typing import NamedTuple

from api.tools.factcheck._vetoes import same_value
from api.tools.factcheck.claims import Clause, cited_clauses
from api.tools.factcheck.diagnosis import differences, surplus
from api.tools.factcheck.readings import upright
from api.tools.factcheck.support import TIES
from api.tools.factcheck.terms import Term, Terms, keys, of_kind, read, stem, topic

_SOURCES = (
    r"(?:the |our |these )?(?:two |three )?(?:sources|documents|reports|filings|records|figures|accounts)"
)
_DISAGREE = (
    r"(?:conflict|disagree|differ|contradict each other|are (?:in conflict|inconsistent|contradictory))"
)
_FLAG = (
    rf"(?:{_SOURCES} {_DISAGREE}|(?:there is |note )?an? (?:conflict|discrepancy)(?: between {_SOURCES})?"
    rf"|conflict(?:ing {_SOURCES})?|discrepancy)"
)
_OPENING = re.compile(
    rf"(?:note: |however, )?{_FLAG}(?: (?:on|about|over|as to) (?P<subject>[^:\[]{{1,200}}?))?"
    r"(?:[:;,]| [—–-]|\.?$) ?",
    re.IGNORECASE,
)
_SOURCE_SAYS = re.compile(
    r"(?:source )?(\[[^\[\]]+\]) (?:says|states|gives|reports|has)(?: that)? ([^\[]+?)"
    r"(?=[,;]? (?:while|but|whereas|and) (?:source )?\[|[,;] (?:source )?\[|\.?$)",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    rf"(?:[;,]| [—–-]| \()(?: so| and)? ?{_FLAG}(?: on this(?: point)?)?\)?\.?$", re.IGNORECASE
)
_MIDDLE = re.compile(
    r",? (?:which|but this|and this) (?:conflicts with|contradicts|differs from) ", re.IGNORECASE
)
_REPORTING = re.compile(
    r"\b(?:(?:one|another|the other|the first|the second)(?: source| document| report)? "
    r"(?:says|states|gives|reports|has)(?: that)? "
    r"|(?:according to|per|in) (?:one source|another(?: source)?|the other|source(?= \[)|(?=\[)))",
    re.IGNORECASE,
)
_BETWEEN_SIDES = frozenset(["or", "but", "while", "whereas", "versus", "vs", "and", "against", ",", ";", "."])
# These tie a subject to its value, or to its new value, and say nothing else.
_TIES = TIES | topic(read("set currently revised amended later changed corrected updated raised reduced cut"))


class Flag(NamedTuple):
    subject: str  # what the sources are said to disagree on, if that is said
    rest: str  # the statements that disagree; none in "The sources conflict."


def take_flag(sentence: str) -> Flag | None:
    """A sentence's announcement of a conflict, if it makes one."""
    if match := _OPENING.match(sentence):
        subject, rest = match["subject"] or "", _unattributed(sentence[match.end() :])
        if rest and subject.lower() not in rest.lower():
            rest = f"{subject} is {re.sub('^it (?:is|was) ', '', rest)}"
        return Flag(subject, rest)
    for pattern, replacement in ((_CLOSING, ""), (_MIDDLE, " or ")):
        if pattern.search(sentence):
            return Flag("", _unattributed(pattern.sub(replacement, sentence)))
    return None


def _unattributed(statements: str) -> str:
    return _REPORTING.sub("", _SOURCE_SAYS.sub(r"\2 \1", statements))


def sides(terms: Terms) -> list[Clause]:
    """Each side as a whole statement: "X is 5 [1] or 6 [2]" has the sides "X is 5" and "X is 6"."""
    parts: list[list[Term]] = [[]]
    for term in terms:
        if parts[-1] and parts[-1][-1].kind == "citation" and term.kind != "citation":
            parts.append([])
        if parts[-1] or term.key not in _BETWEEN_SIDES:
            parts[-1].append(term)
    found = cited_clauses([tuple(term for term in part if term.key != "either") for part in parts if part])
    if len(found) > 2 and not found[-1].cited:  # words after the last citation close every side
        *found, ending = found
        found = [side._replace(terms=side.terms + ending.terms) for side in found]
    return found[:1] + [side._replace(terms=_completed(side.terms, found[0].terms)) for side in found[1:]]


def _completed(side: Terms, first: Terms) -> Terms:
    if keys(side[:1]) == ["it"]:
        verb = next((index for index, term in enumerate(first) if keys([term]) == keys(side[1:2])), 0)
        return first[:verb] + side[1:]
    value = next((term for term in side if term.kind in ("amount", "date", "name")), None)
    if value is None or of_kind(side[: side.index(value)], "word", "auxiliary"):
        return side
    slots = [index for index, term in enumerate(first) if term.kind == value.kind]
    if not slots:
        return side
    start = slots[-1]
    while value.kind == "name" and start - 1 in slots:
        start -= 1
    before, after = side.index(value), side[side.index(value) + 1 :]
    return first[: max(start - before, 0)] + side + (() if after else first[slots[-1] + 1 :])


def disagree(ours: Terms, theirs: Terms, *, same_source: bool) -> bool:
    """Whether two statements say the same words about one thing, and cannot both hold."""
    if not (odds := at_odds(ours, theirs, same_source=same_source)):
        return False
    one, other = (topic(terms) - _TIES - topic(read(" ".join(odds))) for terms in (ours, theirs))
    # Another author may say a little more.
    return bool(one) and (one == other or (not same_source and one < other and len(other - one) <= 2))


def at_odds(ours: Terms, theirs: Terms, *, same_source: bool) -> tuple[str, str] | None:
    """What each puts in one place, unless they speak of different times or of a narrower thing."""
    added, lost = surplus(ours, theirs), surplus(theirs, ours)
    if (of_kind(added, "label") and of_kind(lost, "label")) or _is_change(ours) != _is_change(theirs):
        return None
    if _narrows(upright(theirs), ours) or (same_source and len(of_kind(added, "amount")) > 1):
        return None
    found = {difference.reason: difference for difference in differences(ours, theirs)}
    if "date_differs" in found:
        # Another figure at another time is another fact. So is a second event in one account.
        another = of_kind(added, "amount") or (
            same_source and (of_kind(ours, "amount") or not _is_definite(ours))
        )
        return None if another else found["date_differs"][2:]
    if same_source and of_kind(added + lost, "date", "label"):
        return None
    if "name_differs" in found:
        # Two firms may both employ 40, but "the operator" is one of them.
        sole = _is_definite(ours) and ours[-1].kind == "name" and of_kind(ours, "auxiliary")
        return found["name_differs"][2:] if sole and not same_source and len(found) == 1 else None
    if any(_equal(one, other) for one in of_kind(added, "amount") for other in of_kind(lost, "amount")):
        return None
    for reason in ("value_differs", "unit_or_scale_changed", "negation_differs", "qualifier_changed"):
        if reason in found and (found[reason].theirs or reason == "negation_differs"):
            return found[reason][2:] if found[reason].theirs else ("", "")
    return None


def _narrows(theirs: Terms, ours: Terms) -> bool:
    """ "The late fee" and "the fee for children" are not "the fee"."""
    about = topic(ours)
    for before, term in pairwise(theirs):
        if term.kind in ("word", "name") and stem(term) in about:
            if before.kind in ("word", "name") and stem(before) not in about:
                return True
            break
    return bool({"for", "if", "unless"}.intersection(keys(theirs)) - set(keys(ours)))


def _is_definite(terms: Terms) -> bool:
    return [(term.key, following.kind) for term, following in pairwise(terms[:2])] == [("the", "word")]


def _is_change(terms: Terms) -> bool:
    """ "Rose by 5" is not a level, as "rose to 5" is."""
    return any(link.key == "by" and value.amount for link, value in pairwise(terms))


def _equal(one: Term, other: Term) -> bool:
    a, b = one.amount, other.amount
    return same_value(one, other) or bool(a and b and (a.dimension, a.size) == (b.dimension, b.size))
