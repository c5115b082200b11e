"""A source as the lines that a claim can rest on, each with the context that limits it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from api.briefs.findings import Citation, clip
from api.tools.factcheck import vocabulary as words
from api.tools.factcheck.amounts import Note, take_note
from api.tools.factcheck.readings import limited, readings
from api.tools.factcheck.terms import CONTENT, Term, Terms, keys, noted, of_kind, read, stem, topic, without
from crawler.text.model import Passage, Text
from crawler.text.passages import passages

MAX_SENTENCE_CHARS = 1_000
MAX_COLUMNS = 12
MAX_ALIASES = 200

_ABBREVIATED = re.compile(
    r"\b(?:[A-Z]|Inc|Ltd|Co|Corp|Bros|Jr|Sr|Prof|Gov|Sen|Gen|Mt|Art|Mar|Apr|Ju[nl]|[ap]\.m)\.$"
)
_STARTER = re.compile(r"(?:The|An?|It|Its|This|These|They|He|She|In|On|At|For|If|Each|All|No)\b")
_NOTE_WORDS = words.listed(
    "all the dollar monetary amount amounts figure figures values numbers volumes totals balances sums data "
    "quantities measurements weights masses prices costs table below in this are is stated shown given "
    "expressed reported presented measured note unless otherwise noted except per share unaudited"
)
_DOUBTING = re.compile(
    r"\b(?:myths?|misconceptions?|false|untrue|incorrect|wrong|rumou?rs?|hypothetical|superseded|obsolete"
    r"|withdrawn|retracted|repealed|rescinded|revoked|deprecated|outdated|disproved|debunked)\b",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(r"(?:However|But|Except|Unless|Only|(?:This|That|These|Those)\b(?! [A-Z0-9]))")
_NARROWING = re.compile(
    r"^(?:However|But)\b.*\b(?:not|no|never|if)\b"
    r"|\b(?:only|unless|except|excludes?|subject to|depends?|no longer"
    r"|(?:not|never|n't) (?:apply|applicable|hold|happen|true|so|the case|confirmed|verified))\b",
    re.IGNORECASE,
)
_ALIAS = re.compile(
    r"(?<![\w.&-])((?:[A-Z][\w&.-]{0,30} (?:(?:of|and|for) )?){1,6})"
    r"\((?:the )?([\"“])?([A-Z]\w{1,30})[\"”]?\)"
)


class Document(NamedTuple):
    origin: Citation
    text: Text


@dataclass(eq=False)
class Line:
    """A sentence, an item, or one cell of a row together with its row's and its column's labels."""

    origin: Citation
    passage: Passage
    terms: Terms
    position: int  # of the passage in its source
    caveat: str = ""  # neighbouring text that limits or denies it
    cell: bool = False
    optional: frozenset[str] = frozenset()  # words of a table's header that a claim may use or leave out
    topic: frozenset[str] = field(init=False)
    content: frozenset[str] = field(init=False)

    def __post_init__(self) -> None:
        self.topic = topic(self.terms)
        self.content = frozenset(map(stem, of_kind(self.terms, *CONTENT)))

    @cached_property
    def readings(self) -> list[Terms]:
        return [self.terms] if self.cell else readings(self.terms)

    @property
    def quote(self) -> str:
        return clip(self.passage.text)

    @property
    def citation(self) -> Citation:
        section = clip(" > ".join(self.passage.headings)) or None
        place = {"passage": self.quote, "offset": self.passage.offset, "section": section}
        return self.origin.model_copy(update=place)


def continues(sentence: str, following: str) -> bool:
    """Whether a full stop was only an abbreviation's, so that the second part is no statement alone."""
    return bool(_ABBREVIATED.search(sentence[-8:])) and not _STARTER.match(following)


def general_note(sentence: str) -> Note | None:
    """The note, if the sentence does nothing but declare units, as "Amounts are in thousands" does."""
    note, rest = take_note(sentence)
    if note is None or len(rest) > 200:
        return None
    terms = without(read(rest, ()), "citation", "mark")
    # One word of its own is allowed, as in "Distances are in miles".
    own = [term for term in terms if term.text.lower() not in _NOTE_WORDS]
    generic = not own or (len(own) == 1 and own[0].kind == "word" and "are" in keys(terms))
    # To overlook a scale would let a bare number pass, so any sentence without numbers may declare one.
    return note if generic or (note.scale and not of_kind(terms, "amount")) else None


def with_units(sentence: str, note: Note | None, ids: frozenset[str] | None = None) -> Terms:
    """Read a sentence under its own note on the scale of its numbers, or else under `note`."""
    own, rest = take_note(sentence)
    if own:
        terms = read(rest, ids)
        scaled = noted(terms, own)
        # "Paid in euros" is a statement, where there is no number for it to be a note on.
        if scaled != terms:
            return scaled
    return noted(read(sentence, ids), note)


def aliases(document: Document) -> dict[str, Terms]:
    """The short names that a source defines: in quotation marks, or as the initials of the long one."""
    found = {}
    for match in islice(_ALIAS.finditer(document.text.body), MAX_ALIASES):
        name = re.split(r"\bThe |\. (?=[A-Z])", match[1].strip())[-1]
        if match[2] or "".join(re.findall(r"\b[A-Z]", name)) == match[3]:
            found[match[3]] = read(f"the {name} ()")[1:-2]
    return found


def expanded(terms: Terms, names: dict[str, Terms]) -> Terms:
    """With each alias spelled out, and its definition dropped."""
    found: list[Term] = []
    for index, term in enumerate(terms):
        full = names.get(term.text)
        if (
            full
            and "(" in keys(terms[max(index - 2, 0) : index])
            and keys(terms[index + 1 : index + 2]) == [")"]
        ):
            del found[len(found) - keys(found)[::-1].index("(") - 1 :]
            return (*found, *expanded(terms[index + 2 :], names))
        in_longer_name = of_kind(terms[max(index - 1, 0) : index] + terms[index + 1 : index + 2], "name")
        found += full if full and not in_longer_name else [term]
    return tuple(found)


def whole_passages(text: Text) -> list[Passage]:
    found: list[Passage] = []
    starts = {block.start for block in text.blocks}
    for passage in passages(text):
        if passage.offset not in starts and continues(found[-1].text, passage.text):
            found[-1] = found[-1]._replace(text=f"{found[-1].text} {passage.text}")
        else:
            found.append(passage)
    return found


def lines(document: Document, found: list[Passage]) -> Iterator[Line]:
    names = aliases(document)
    quoted = _inside_quotations(document.text, found)
    notes = [general_note(passage.text) for passage in found]
    # A note covers what follows it. The first also covers what precedes it, as a footnote does.
    note = next(filter(None, notes), None)
    rival = ""  # the note before `note`, if the two stand together and nothing says which covers what
    for position, passage in enumerate(found):
        if notes[position]:
            note = notes[position]
            rival = found[position - 1].text if position and notes[position - 1] else ""
        if len(passage.text) > MAX_SENTENCE_CHARS or passage.text.endswith("?"):
            continue
        above = [text[:MAX_SENTENCE_CHARS] for text in (*passage.headings, passage.intro, passage.lead)]
        local = _nearest_note(above[:-1] if passage.kind == "row" else above) or note
        caveat = _caveat(passage, above, found[position + 1].text if position + 1 < len(found) else "")
        caveat = caveat or quoted.get(passage.offset, "")
        terms = expanded(with_units(passage.text, local), names)
        if rival and local is note and terms != expanded(with_units(passage.text, None), names):
            caveat = rival
        yield Line(document.origin, passage, terms, position, caveat)
        for cell, optional in _cells(passage, local):
            yield Line(document.origin, passage, cell, position, caveat, True, optional)
        if (
            passage.kind == "item"
            and passage.lead.endswith(":")
            and len(passage.lead) < 100
            and not passage.intro
        ):
            joined = with_units(f"{above[-1][:-1]} {passage.text[:1].lower()}{passage.text[1:]}", local)
            yield Line(document.origin, passage, joined, position, _caveat(passage, above[:-1], ""))


def _inside_quotations(text: Text, found: list[Passage]) -> dict[int, str]:
    """For each sentence that goes on with someone's quoted words, the sentence that opened them."""
    starts = {block.start for block in text.blocks}
    inside, opening = {}, ""
    for passage in found:
        opening = "" if passage.offset in starts else opening
        if opening:
            inside[passage.offset] = opening
        if sum(map(passage.text.count, '"“”')) % 2:
            opening = "" if opening else passage.text
    return inside


class _Context(NamedTuple):
    note: Note | None
    doubts: bool
    limits: bool


# Every item of a list asks about the same heading and opening line.
@lru_cache(maxsize=64)
def _context(text: str) -> _Context:
    terms = read(text)
    limits = limited(terms) or not words.MODALS.keys().isdisjoint(keys(terms))
    return _Context(take_note(text)[0], bool(_DOUBTING.search(text)), limits)


def _nearest_note(above: list[str]) -> Note | None:
    return next(filter(None, (_context(text).note for text in reversed(above))), None)


def _caveat(passage: Passage, above: list[str], following: str) -> str:
    leads = above[len(passage.headings) :][: 1 if passage.kind == "row" else 2]
    for text in above:
        if _context(text).doubts or (text in leads and _context(text).limits):
            return text
    following = following[:MAX_SENTENCE_CHARS]
    if _REFERS_BACK.match(following) and (_DOUBTING.search(following) or _NARROWING.search(following)):
        return following
    return ""


def _cells(passage: Passage, note: Note | None) -> Iterator[tuple[Terms, frozenset[str]]]:
    """Each "label is value" that a row or a "Label: value" line holds."""
    if passage.kind == "row":
        label, *values = (cell.strip() for cell in passage.text.split("|"))
        corner, *columns = (cell.strip()[:100] for cell in passage.lead[:MAX_SENTENCE_CHARS].split("|"))
    else:
        label, *values = passage.text.split(": ")
        corner, columns = "", []
    if len(values) > MAX_COLUMNS or len(label) > 100 or len(values) != max(len(columns), 1):
        return
    for column, value in zip(columns or [""], values, strict=True):
        heading = take_note(column)[1]
        subject = read(f"{take_note(label)[1]} {heading}")
        optional = frozenset([*keys(of_kind(read(take_note(corner)[1]), "word")), "value", "amount"])
        if value and len(subject) <= 12:
            stated = with_units(f"is {value}", _nearest_note([corner, column, label]) or note)
            yield (*subject, *stated), optional
