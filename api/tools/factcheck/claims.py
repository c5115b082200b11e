"""Cut the text under check into sentences. Unlike a source, it may not hide or lose a word."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from api.tools.factcheck.documents import continues
from api.tools.factcheck.terms import Terms, of_kind, read, shown, without
from crawler.text.blocks import normalise
from crawler.text.passages import sentences

_MARKER = re.compile(r"(?:#{1,6}|[-*+•>]|[0-9]{1,2}[.)]) ")
_CITED_AFTER_STOP = re.compile(r"((?<![.!?])[.!?]++[\"”’']{0,2})((?: ?\[[^\[\]]{1,200}\])+)(?= |$)")
_AFTER_CITATION = re.compile(r"(?<=\][.!?]) ")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2})(?=\S)([^*_]{1,200})(?<=\S)\1(?![\w*])")
_TITLE_TERMS = 4
_HEADING_TERMS = 12


class Sentence(NamedTuple):
    text: str  # as written
    plain: str  # without emphasis, and with its citations before its full stop
    line: int = 1
    paragraph: int = 0


def sentences_of(text: str) -> Iterator[Sentence]:
    for paragraph, lines in enumerate(_blocks(text)):
        block = " ".join(lines.values())
        numbers, ends = list(lines), list(accumulate(len(line) + 1 for line in lines.values()))
        # Of equal length, so that offsets in one hold in the other.
        moved = _CITED_AFTER_STOP.sub(r"\2\1", block)
        cuts = {
            offset for offset, _ in sentences(moved) if not continues(moved[:offset][:-1], moved[offset:])
        }
        starts = sorted({0, *cuts, *(match.end() for match in _AFTER_CITATION.finditer(moved))})
        for start, end in zip(starts, [*starts[1:], len(block)], strict=True):
            plain = _EMPHASIS.sub(r"\2", moved[start:end]).strip()
            yield Sentence(block[start:end].strip(), plain, numbers[bisect_right(ends, start)], paragraph)


def _blocks(text: str) -> Iterator[dict[int, str]]:
    """Each paragraph, item or row, by line number."""
    block: dict[int, str] = {}
    lines = [*map(normalise, re.split(r"\r\n?|\n", text)), "", ""]
    for number, line in enumerate(lines[:-1], 1):
        marker = _MARKER.match(line)
        words = line[marker.end() :] if marker else line
        blank = not line.strip("-=*_|: ")
        ruled = bool(re.fullmatch(r"[-=|: ]{3,}", lines[number]))  # a table's head, or an underlined heading
        heading = line.startswith("#") or (ruled and not block)
        alone = heading or line.startswith("|")
        if block and (blank or marker or alone):
            yield block
            block = {}
        unfinished = words.rstrip("*").endswith(":") or (
            not lines[number] and words[-1:] not in ".!?" and not marker
        )
        if blank or (not block and (alone or unfinished) and is_title(words, heading)):
            continue
        if alone:
            yield {number: words.strip("| ")}
        else:
            block[number] = words


def is_title(line: str, heading: bool) -> bool:
    terms = without(read(line.strip("*_"), ()), "mark")
    states = of_kind(terms, "amount", "qualifier", "citation", "auxiliary")
    return len(terms) <= (_HEADING_TERMS if heading else _TITLE_TERMS) and not states


class Clause(NamedTuple):
    terms: Terms  # without citations
    cited: tuple[str, ...]
    text: str = ""  # as the writer put it, if it is a whole sentence

    @property
    def words(self) -> str:
        return self.text or f"{shown(self.terms)}."


def clause(terms: Terms, inherited: tuple[str, ...] = ()) -> Clause:
    cited = tuple(dict.fromkeys(term.key for term in of_kind(terms, "citation")))
    bare = without(terms, "citation")
    while bare and bare[-1].key in (",", ";", "."):
        bare = bare[:-1]
    return Clause(bare, cited or inherited)


def cited_clauses(parts: list[Terms]) -> list[Clause]:
    """A part without a citation of its own takes the next one in its sentence."""
    found: list[Clause] = []
    for part in reversed(parts):
        found.append(clause(part, found[-1].cited if found else ()))
    return found[::-1]
