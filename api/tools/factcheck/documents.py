"""A source as the lines that a claim can rest on, each with the context that limits it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from api.briefs.findings import Citation, clip
from api.tools.factcheck.readings import limited, readings
from api.tools.factcheck.terms import CONTENT, Term, Terms, keys, noted, of_kind, read, stem, topic, without
from crawler.reading._amounts import Note, take_note
from crawler.reading._dates import date_parts
from crawler.text.model import STRUCK, Passage, Text
from crawler.text.passages import passages, sentences

MAX_SENTENCE_CHARS = 1_000
MAX_COLUMNS = 12
MAX_ALIASES = 200

_ABBREVIATED = re.compile(
    r"\b(?:[A-Zcv]|ca|pp?|Inc|Ltd|Co|Corp|Bros|Jr|Sr|Prof|Gov|Sen|Gen|Rep|Rev|Lt|Col|Mt|Art|Mar|Apr|Ju[nl]"
    r"|[ap]\.m)\.$|[a-z] [A-Z]\w+!$"  # "at Yahoo! Finance"
)
_STARTER = re.compile(r"[\"“]?(?:The|An?|It|Its|This|These|They|He|She|In|On|At|For|If|Each|All|No)\b(?!\.)")
# Ends that the extractor leaves alone: in lower-case text, with no space after the stop, and after "U.S."
_LOOSE_END = re.compile(
    r"(?:(?<=[a-z]{5})|(?<= ))[.!?]['\"]* (?=\S)|(?<=[a-z0-9]{2})[.!?]\"?(?=\"?[A-Z][a-z ])"
    rf"|(?<=\.[A-Z])\. (?={_STARTER.pattern})"
)
_DECLARING = re.compile(r"\b(?:are|amounts?|figures?|values|numbers|stated|shown|expressed)\b|^\W*$", re.I)
_LAPSED = re.compile("superseded|obsolete|withdrawn|retracted|repealed|rescinded|deprecated|outdated", re.I)
_DOUBT = (
    r"myths?|misconceptions?|false|untrue|incorrect|wrong|rumou?rs?|hypothetical"
    rf"|revoked|overturned|disproved|debunked|{_LAPSED.pattern}"
)
DOUBTING = re.compile(rf"\b(?:{_DOUBT})\b", re.IGNORECASE)
_TAKEN_BACK = re.compile(
    r"(?:(?:however|but|yet),? )?(?:this|that|these|those)(?: \w+)? (?:"
    rf"(?:is|are|was|were|has|have|turned out|proved)(?: \w+){{0,3}} "
    rf"(?:{_DOUBT}|subject to|not (?:true|so|the case))"
    r"|only (?:appl|hold)\w+|(?:appl|hold)\w+ only|(?:do(?:es)?(?: not|n't)|no longer) (?:appl|hold)\w*)\b"
    r"|(?:except|unless|(?:but )?only (?:if|for|when))\b[^,]*$",
    re.IGNORECASE,
)
_ALIAS = re.compile(
    r"(?<![\w.&-])((?:[A-Z][\w&.-]{0,30} (?:(?:of|and|for) )?){1,6})"
    r"\((?:the )?([\"“])?([A-Z]\w{1,30})[\"”]?\)"
)
_QUOTATION = re.compile(r'(?<![^\s(])["“]([^\s"“”][^"“”]{1,1000})["”](?!\w)')
_TITLE_WORDS = 4  # a longer heading that says "wrong" tells a story, and does not label what follows


class Document(NamedTuple):
    origin: Citation
    text: Text


@dataclass(eq=False)
class Line:
    """A sentence, a heading, an item, or one cell of a row with its row's and its column's labels."""

    origin: Citation
    passage: Passage
    terms: Terms
    position: int  # of the passage in its source
    caveat: str = ""  # neighbouring text that limits or denies it
    cell: bool = False
    optional: frozenset[str] = frozenset()  # words of a table's header or a note, which a claim may use
    says: str = ""  # what the model reads; empty for a row, which it reads cell by cell
    quoted: bool = False  # it goes on a quotation that an earlier sentence opened
    topic: frozenset[str] = field(init=False)
    content: frozenset[str] = field(init=False)

    def __post_init__(self) -> None:
        self.topic = topic(self.terms)
        self.content = cues(self.terms) | self.optional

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


def cues(terms: Terms) -> frozenset[str]:
    """What a line is found by. A date is found by each of its parts, and an amount by its digits."""
    found = set()
    for term in of_kind(terms, *CONTENT):
        if term.kind == "date":
            parts = date_parts(term.key)
            found |= {parts.get(0, ""), f"-{parts.get(1, '')}", f"-{parts.get(1, '')}-{parts.get(2, '')}"}
        else:
            found.add(term.amount.digits if term.amount else stem(term))
    return frozenset(cue for cue in found if cue and not cue.endswith("-"))


def continues(sentence: str, following: str) -> bool:
    """Whether a full stop was only an abbreviation's, so that the second part is no statement alone."""
    if re.search(r"\b[A-Z]\w{1,3}\.$", sentence[-6:]) and re.match(r"[0-9]+[^\w ]", following):  # "(Ch. 9)"
        return True
    ending = sentence[-20:].title() if sentence[1:].islower() and following[:1].islower() else sentence[-20:]
    return bool(_ABBREVIATED.search(sentence[-20:]) or _ABBREVIATED.search(ending)) and not _STARTER.match(
        following
    )


def general_note(sentence: str) -> Note | None:
    """The note, if the sentence does nothing but declare units, as "Amounts are in thousands" does."""
    note, rest = take_note(sentence)
    if note is None or len(rest) > 200 or of_kind(terms := read(rest, ()), "amount"):
        return None
    # "Found in millions of homes" declares nothing, and nor does "Staff are paid in euros".
    few = len(of_kind(terms, "word", "name")) <= 1 or re.match(r"(?i)(?:all )?(?:amounts|figures)", rest)
    scales = note.scale and (not note.noun or few)
    return note if scales or (few and _DECLARING.search(rest)) else None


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
    """All of the text, in sentences. Indented prose comes as code, and a heading may hold a fact."""
    found = passages(text)
    for block in text.blocks:
        if block.kind in ("heading", "code"):
            parts = sentences(text.body[block.start : block.end])
            found += (Passage(words, block.start + at, block.kind) for at, words in parts)
    joined: list[Passage] = []
    starts = {block.start for block in text.blocks}
    for passage in sorted(found, key=lambda passage: passage.offset):
        if joined and passage.offset not in starts and continues(joined[-1].text, passage.text):
            joined[-1] = joined[-1]._replace(text=f"{joined[-1].text} {passage.text}")
        else:
            joined.append(passage)
    return [piece for passage in joined for piece in _cut(passage)]


def _cut(passage: Passage) -> Iterator[Passage]:
    text = passage.text
    ends = [] if passage.kind == "row" else [match.end() for match in _LOOSE_END.finditer(text)]
    for start, end in pairwise([0, *ends, len(text)]):
        while start < end:
            stop = end if end - start <= MAX_SENTENCE_CHARS else start + MAX_SENTENCE_CHARS
            stop = stop if stop == end else text.rfind(" ", start + 1, stop) + 1 or stop
            yield passage._replace(text=text[start:stop].rstrip(), offset=passage.offset + start)
            start = stop


def lines(document: Document, found: list[Passage]) -> Iterator[Line]:
    names = aliases(document)
    notes = [general_note(passage.text) if passage.kind != "heading" else None for passage in found]
    # A note covers what follows it. The first also covers what precedes it, as a footnote does.
    note = next(filter(None, notes), None)
    rival = ""  # the note before `note`, if the two stand together and nothing says which covers what
    banners = list(filter(_is_lapsed, document.text.notices))[:1]
    quoted = _quoted(document.text, found)
    for position, passage in enumerate(found):
        if notes[position]:
            note = notes[position]
            rival = found[position - 1].text if position and notes[position - 1] else ""
        above = [text[:MAX_SENTENCE_CHARS] for text in (*passage.headings, passage.intro, passage.lead)]
        local = _nearest_note(above[:-1] if passage.kind == "row" else above) or note
        caveat = _caveat(passage, above, found[position + 1].text if position + 1 < len(found) else "")
        lapsed = (notice for notice in (*passage.frame, *banners) if passage.text not in notice)
        caveat = caveat or next(filter(_is_lapsed, lapsed), "")
        terms = with_units(passage.text, local)
        scaled = bool(local) and terms != with_units(passage.text, None)
        caveat = rival if rival and scaled and local is note else caveat
        cells = list(_cells(passage, local))
        says = "" if cells and passage.kind == "row" else passage.text
        noun = local.noun if local and scaled else ""
        if says and passage.kind == "item" and passage.lead.endswith(":") and len(passage.lead) < 200:
            says, noun = f"{passage.lead} {says}", f"{noun} {passage.lead}"
        elif says and noun:
            says = f"{says.rstrip('.')} {noun}."
        optional = topic(read(noun))
        terms = expanded(terms, names)
        yield Line(document.origin, passage, terms, position, caveat, False, optional, says, quoted[position])
        for cell, optional, stating in cells:
            yield Line(document.origin, passage, cell, position, caveat, True, optional, stating)


def _is_lapsed(notice: str) -> bool:
    return notice == STRUCK or bool(_LAPSED.search(notice) and not notice.lower().endswith(": false"))


def _quoted(text: Text, found: list[Passage]) -> list[bool]:
    inside = bytearray(len(text.body) + 1)
    for block in text.blocks:
        for speech in _QUOTATION.finditer(text.body, block.start, block.end):
            inside[speech.start(1) + 1 : speech.end(1)] = b"\1" * (len(speech[1]) - 1)
    # One that closes it and goes on names its speaker itself.
    return [all(inside[passage.offset : passage.offset + len(passage.text) - 2]) for passage in found]


class _Context(NamedTuple):
    note: Note | None
    doubts: bool
    limits: bool


# Every item of a list asks about the same heading and opening line.
@lru_cache(maxsize=64)
def _context(text: str) -> _Context:
    return _Context(take_note(text)[0], bool(DOUBTING.search(text)), limited(read(text)))


def _nearest_note(above: list[str]) -> Note | None:
    return next(filter(None, (_context(text).note for text in reversed(above))), None)


def _caveat(passage: Passage, above: list[str], following: str) -> str:
    headings, leads = above[: len(passage.headings)], above[len(passage.headings) :]
    for text in headings:
        if _context(text).doubts and len(text.split()) <= _TITLE_WORDS:
            return text
    for text in leads[: 1 if passage.kind == "row" else 2]:
        if _context(text).doubts or _context(text).limits:
            return text
    return following if _TAKEN_BACK.match(following) else ""


def _cells(passage: Passage, note: Note | None) -> Iterator[tuple[Terms, frozenset[str], str]]:
    """Each "label is value" that a row or a "Label: value" line holds."""
    if passage.kind == "row":
        label, *values = (cell.strip() for cell in passage.text.split("|"))
        corner, *columns = (cell.strip()[:100] for cell in passage.lead[:MAX_SENTENCE_CHARS].split("|"))
    else:
        label, *values = passage.text.split(": ")
        corner, columns = "", []
        if len(passage.text) > 100 or not of_kind(read("".join(values))[:1], "amount", "date"):
            return
    if len(values) > MAX_COLUMNS or len(label) > 100 or len(values) != max(len(columns), 1):
        return
    for column, value in zip(columns or [""], values, strict=True):
        row, heading = take_note(label)[1], take_note(column)[1]
        subject = without(read(f"{row}, {heading}"), "mark")
        if value and len(subject) <= 12:
            stated = with_units(f"is {value}", _nearest_note([corner, column, label]) or note)
            optional = topic(read(f"{take_note(corner)[1].lower()} value"))
            yield (*subject, *stated), optional, f"{row}{f' ({heading})' if heading else ''} is {value}."
