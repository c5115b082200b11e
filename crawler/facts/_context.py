"""What a page says about its own passages: that they are withdrawn, or hold for one version only."""

import re
from collections.abc import Iterator, Sequence

from crawler.reading import scope
from crawler.reading.scope import Scope
from crawler.text.model import STRUCK, Passage, Text
from crawler.text.passages import passages, sentences

_LONGEST = 400  # of a remark that is read

# What stands under a heading, opening line or label with one of these is not how things are.
NOT_CURRENT = re.compile(
    r"(?i)out of scope|non-goals?|\bfuture\b|deprecated|obsolete|not supported|unsupported|roadmap|changelog"
    r"|version history|coming soon|misconception|\bmyths?\b|: <\w+>|mistakes|anti-?patterns?|rejected"
    r"|propos(?:al|ed)|\bplanned|not (?:yet|adopted|implemented|true|recommended)|no longer|superseded"
    r"|withdrawn|out.of.date|discontinued|\bretired\b"
    r"|\b(?:old|previous|former|earlier) (?:behavio|version|way)"
    r"|\b(?:legacy|outdated|archived?|historical|removed|incorrect|wrong|false claims?|hypothetical"
    r"|wishlist)\b"
    r"|\b(?:(?:is|are) (?:false|untrue)|false statements?|formerly|used to (?:be|work)|worked)\b"
    r"|^(?:draft|todo|ideas|open questions|alternatives)\b|\(draft\)|what not to|^don'?ts?\b"
    r"|^(?:references|further reading|related resources|next steps|next, explore|prerequisites|support)\b:?$"
)
_DEAD = (
    r"deprecated|obsolete|outdated|out.of.date|superseded|withdrawn|retracted|discontinued|sunset\w*|archived"
    r"|unmaintained|end.of.life|legacy|historical"
)
_GONE = (
    rf"{_DEAD}|no longer|any ?more|used to (?:be|work)|phased out|(?:for|as a) reference only|since changed"
    r"|(?:was|were|been|now|got) (?:\w+ )?(?:removed|dropped|replaced|retired|changed|abandoned|abolished"
    r"|reverted|rescinded|revoked|cancell?ed|rejected|disabled)"
    r"|(?:removed|dropped|changed|ended) (?:in|since|as of)"
    r"|(?:is|are|was|were|be) (?:\w+ ){0,2}(?:incorrect|inaccurate|wrong|false|untrue|mistaken|retired|a myth"
    r"|a mistake|a (?:\w+ )?mis(?:conception|understanding)"
    r"|a (?:draft|proposal)|proposed|planned|hypothetical)"
    r"|(?:not|never|n't|stopped being) (?:yet )?(?:been )?(?:true|so|correct|accurate|current|the case"
    r"|maintained|implemented|shipped|adopted|in (?:effect|force)|appl(?:y|ied)|hold)"
    r"|(?:old|older|previous|earlier|former) (?:version|release|behaviou?r|edition)"
)
_PAGE = (
    r"page|document|docs?|documentation|guide|article|specification|spec|post|site|file|content|repository"
)
_AROUND = (
    r"above|below|following|follows|preceding|foregoing"
    r"|(?:previous|prior|next|last) (?:para|sent|state|sec|point|item|bullet|step|line|row|note|claim)\w*"
)
_OPENING = r"\W*(?:\[!\w+\] )?(?:[\w ]{1,24}[:,] )?(?:(?:but|note that|please note that|support for) )?"
_POINTS = rf"(?:this|that|these|those|it|they|you(?: are|'re) \w+ing|(?:\w+ ){{0,3}}(?:{_AROUND}))\b"
_WITHDRAWS = re.compile(
    rf"(?i){_OPENING}(?:{_POINTS}[^,;]{{0,60}}?(?:\b|(?=n't))(?:{_GONE})\b|(?:none|neither) of {_POINTS}"
    rf"|(?:ignore|disregard|(?:do not|don't) (?:rely on|trust)) {_POINTS}|we\b.*\b(?:this|that) any ?more"
    rf"|we no longer\b|(?:{_DEAD}|removed|retired|no longer \w+)(?:\W*$|[:.!]| [-–—]| (?:in|since|as of|by"
    rf"|{_PAGE}|section|feature|notice)\b))"
)
_OF_PAGE = re.compile(rf"(?i)\b(?:this|these) (?:\w+ )?(?:{_PAGE})s?\b|\byou(?: are|'re) \w+ing")
_LOOKS_BACK = re.compile(
    rf"(?i){_OPENING}(?:this|that|it|these|they) (?:is|are|was|were|has|have|no|does|do)\b"
)
_NAMES_THE_GONE = re.compile(
    rf"(?i)(.{{1,80}}?)\b(?:(?:is|are) (?:now )?(?:{_DEAD}|no longer)|(?:was|were|been) removed)"
)
_NAME = re.compile(r"[A-Z]+(?:-[A-Z]+)+|\w+_\w+|\b[a-z]+[A-Z]\w+|(?<!\w)/\w+")
_ONE_VERSION = re.compile(rf"(?i){_OPENING}(?:{_POINTS}.*\b(?:only|applies|describes|covers)\b|v\d only\b)")
_SETTING = re.compile(r"([\w. -]+): (.*)")
_DOUBTS = re.compile(
    rf"(?i)(?=.*\b{_POINTS}).*(?:\b(?:not|no|never|none|was|were|old\w*|until|{_GONE})\b|n't)"
)


def withdraws(notice: str) -> bool:
    """Whether a banner, or a line of front matter, takes back its page."""
    if setting := _SETTING.fullmatch(notice):
        key, value = (part.replace("_", " ").strip("\"'") for part in setting.groups())
        if value.lower() in ("false", "no", "null", ""):
            return False
        is_state = re.search(r"(?i)status|state|stage|lifecycle|tags?$|badge", key)
        if re.search(
            rf"(?i)\b(?:{_DEAD}|draft|retired|removed|rejected|replaced by)\b", value if is_state else key
        ):
            return True
    return any(_WITHDRAWS.match(sentence) for _, sentence in sentences(notice[: 4 * _LONGEST]))


def disowned(text: Text, found: Sequence[Passage]) -> set[int]:
    """The offsets of the passages that the page takes back."""
    if any(map(withdraws, text.notices)):
        return {passage.offset for passage in found}
    gone = {passage.offset for passage in found if _is_boxed_off(passage)}
    starts = {block.start for block in text.blocks}
    for index, remark in enumerate(found):
        words = remark.text[:_LONGEST]
        if remark.kind == "row":
            continue
        if _WITHDRAWS.match(words) or (words.endswith(":") and _denies_what_follows(found, index)):
            gone.update(passage.offset for passage in _reach(found, index, starts))
        elif (subject := _NAMES_THE_GONE.match(words)) and (names := _NAME.findall(subject[1])):
            section = _section(found, remark)
            gone.update(p.offset for p in section if p is not remark and any(n in p.text for n in names))
    return gone


def versions(text: Text, found: Sequence[Passage]) -> dict[int, Scope]:
    """By offset, where a remark such as "This section applies to v1 only." sets the version."""
    set_to: dict[int, Scope] = {}
    for notice in text.notices:
        if _ONE_VERSION.match(notice) and (version := _version(notice)):
            set_to |= {passage.offset: version for passage in found}
    starts = {block.start for block in text.blocks}
    for index, remark in enumerate(found):
        if _ONE_VERSION.match(remark.text[:_LONGEST]) and (version := _version(remark.text[:_LONGEST])):
            set_to |= {passage.offset: version for passage in _reach(found, index, starts)}
        elif remark.kind == "row" and (version := _version(remark.lead)):
            set_to[remark.offset] = version
    return set_to


def surroundings(text: Text, offset: int) -> frozenset[str]:
    """The rest of a passage's section, the lines and labels above it, and the page's notices."""
    found = passages(text)
    place = next((passage for passage in found if passage.offset == offset), None)
    if place is None:
        return frozenset()
    near = (p.text for p in found if p is not place and p.headings == place.headings[: len(p.headings)])
    return frozenset((*near, *place.headings, *place.frame, place.lead, *text.notices))


def casts_doubt(remark: str) -> bool:
    """A wider net than `withdraws`, for text that has only just appeared beside a quote."""
    return bool(_DOUBTS.match(remark[:_LONGEST]))


def _version(words: str) -> Scope:
    named = scope.of_words(words).get("version", frozenset())
    return {"version": named} if len(named) == 1 else {}


def _is_boxed_off(passage: Passage) -> bool:
    labels = (*passage.frame, passage.lead if passage.kind == "row" else "")
    return any(label == STRUCK or NOT_CURRENT.search(label) or withdraws(label) for label in labels if label)


def _denies_what_follows(found: Sequence[Passage], index: int) -> bool:
    """A list knows its own opening line, and a paragraph does not."""
    is_prose = index + 1 < len(found) and found[index].kind == found[index + 1].kind == "paragraph"
    return is_prose and bool(NOT_CURRENT.search(found[index].text[:_LONGEST]))


def _section(found: Sequence[Passage], remark: Passage) -> Iterator[Passage]:
    depth = len(remark.headings)
    return (passage for passage in found if passage.headings[:depth] == remark.headings)


def _reach(found: Sequence[Passage], index: int, starts: set[int]) -> Sequence[Passage]:
    """What a remark speaks of: its page, the block before it, what it opens, or else its section."""
    remark = found[index]
    if _OF_PAGE.search(remark.text[:_LONGEST]):
        return found
    section = list(_section(found, remark))
    at = section.index(remark)
    if remark.text.endswith(":"):
        return [passage for passage in section[at:] if passage.headings == remark.headings]
    if not (at and _LOOKS_BACK.match(remark.text)):
        return section
    # It may have a paragraph of its own, after a paragraph, a list or a table.
    is_own_block = remark.offset in starts
    first = at - is_own_block
    while first and (
        section[first].offset not in starts
        or (is_own_block and section[first - 1].kind == section[first].kind != remark.kind)
    ):
        first -= 1
    return section[first : at + 1]
