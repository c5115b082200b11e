"""When two statements disagree, and how a text says so."""

import re
from itertools import pairwise
from typing import NamedTuple

from api.tools.factcheck import vocabulary as words
from api.tools.factcheck.claims import Clause, cited_clauses
from api.tools.factcheck.diagnosis import surplus
from api.tools.factcheck.readings import verbs
from api.tools.factcheck.terms import Term, Terms, keys, of_kind, topic, without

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
# Stems that tie a subject to its value, or to its new value, and say nothing else.
_SYNONYMOUS_TIES = words.listed(
    "carr bear set now report current actual reach revis amend later chang correct updat increas rais reduc "
    "lower cut"
)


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
        return first[: next(iter(verbs(first)), 0)] + side[1:]
    if verbs(side) or not side:
        return side
    value = next((term for term in side if term.kind in ("amount", "date", "name")), side[0])
    slots = [index for index, term in enumerate(first) if term.kind == value.kind]
    if not slots:
        return side
    start = slots[-1]
    while value.kind == "name" and start - 1 in slots:
        start -= 1
    before, after = side.index(value), side[side.index(value) + 1 :]
    return first[: max(start - before, 0)] + side + (() if after else first[slots[-1] + 1 :])


def disagree(ours: Terms, theirs: Terms, *, same_source: bool) -> bool:
    """Whether two statements are about one thing and cannot both hold."""
    added, lost = surplus(ours, theirs), surplus(theirs, ours)
    if _contrary(ours, added, lost):
        return True
    if _other_name(ours, added, lost):
        return not same_source
    if not _one_subject(ours, theirs, same_source) or (of_kind(added, "label") and of_kind(lost, "label")):
        return False
    if _is_change(ours) != _is_change(theirs):
        return False
    amounts = any(
        one.amount.dimension == other.amount.dimension or not (one.amount.unit and other.amount.unit)
        for one in added
        for other in lost
        if one.amount and other.amount and not any(_equal(one, term) for term in lost)
    )
    dates = [(a.key, b.key) for a in of_kind(added, "date") for b in of_kind(lost, "date")]
    if dates and not any(a.startswith(b) or b.startswith(a) for a, b in dates):
        # Another figure at another time is another fact. So is a second event in one account.
        return not amounts and not (same_source and of_kind(ours, "amount"))
    if same_source and (of_kind(added + lost, "date", "label") or len(of_kind(added, "amount")) > 1):
        return False
    modals = [words.MODALS.keys() & keys(terms) for terms in (added, lost)]
    return amounts or (all(modals) and not topic(added + lost) and not of_kind(added + lost, "amount"))


def _is_change(terms: Terms) -> bool:
    """ "Rose by 5" is not a level, as "rose to 5" is."""
    return any(link.key == "by" and value.amount for link, value in pairwise(terms))


def _equal(one: Term, other: Term) -> bool:
    a, b = one.amount, other.amount
    return a is not None and b is not None and (a.dimension, a.size) == (b.dimension, b.size)


def _contrary(ours: Terms, added: Terms, lost: Terms) -> bool:
    odd = [without(terms, "article", "auxiliary", "link", "mark") for terms in (added, lost)]
    if len(odd[0]) == len(odd[1]) == 1:
        # In the subject, as in "gross" and "net margin", an opposite names another thing.
        predicate = ours[next(iter(verbs(ours)), 0) :]
        return odd[0][0] in predicate and words.opposed(odd[0][0].key, odd[1][0].key)
    return len(odd[0] + odd[1]) == 1 and (odd[0] + odd[1])[0].key in words.NEGATIONS


def _other_name(ours: Terms, added: Terms, lost: Terms) -> bool:
    """ "The trustee is A" against "The trustee is B"."""
    verb = next(iter(verbs(ours)), 0)
    only_names = bool(added and lost) and not without(added + lost, "name", "article")
    return only_names and ours[verb].key in words.BE and all(term in ours[verb:] for term in added)


def _one_subject(ours: Terms, theirs: Terms, same_source: bool) -> bool:
    one, other = topic(ours) - _SYNONYMOUS_TIES, topic(theirs) - _SYNONYMOUS_TIES
    if one == other or same_source:
        return bool(one) and one == other
    # Another author may use another verb, or say a little more.
    nouns = one - _verb_stems(ours), other - _verb_stems(theirs)
    if nouns[0] == nouns[1]:
        return len(nouns[0]) > 1
    shorter, longer = sorted((one, other), key=len)
    return (shorter < longer and len(longer - shorter) <= len(shorter) + 1) or (
        len(min(nouns, key=len)) > 1
        and (nouns[0] < nouns[1] or nouns[1] < nouns[0])
        and len(nouns[0] ^ nouns[1]) < 3
    )


def _verb_stems(terms: Terms) -> frozenset[str]:
    return topic(terms[index] for index in verbs(terms))
