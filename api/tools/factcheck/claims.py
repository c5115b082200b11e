"""Cut the text under check into sentences. Unlike a source, it may not hide or lose a word."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from api.tools.factcheck.documents import continues
from api.tools.factcheck.readings import verbs
from api.tools.factcheck.terms import Terms, of_kind, read, without
from crawler.text.blocks import normalise
from crawler.text.passages import sentences

_MARKER = re.compile(r"(?:#{1,6}|[-*+•>]|[0-9]{1,2}[.)]) ")
_CITED_AFTER_STOP = re.compile(r"([.!?][\"”]?)((?: ?\[[^\[\]]{1,200}\])+)(?= |$)")
_AFTER_CITATION = re.compile(r"(?<=\][.!?]) ")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2})(?=\S)([^*_]{1,200})(?<=\S)\1(?![\w*])")


class Sentence(NamedTuple):
    text: str  # as written
    plain: str  # without emphasis, and with its citations before its full stop


def sentences_of(text: str) -> Iterator[Sentence]:
    for block in _blocks(text):
        # Of equal length, so that offsets in one hold in the other.
        moved = _CITED_AFTER_STOP.sub(r"\2\1", block)
        cuts = {
            offset for offset, _ in sentences(moved) if not continues(moved[:offset][:-1], moved[offset:])
        }
        starts = sorted({0, *cuts, *(match.end() for match in _AFTER_CITATION.finditer(moved))})
        for start, end in zip(starts, [*starts[1:], len(block)], strict=True):
            yield Sentence(block[start:end].strip(), _EMPHASIS.sub(r"\2", moved[start:end]).strip())


def _blocks(text: str) -> Iterator[str]:
    block: list[str] = []
    for line in [*map(normalise, text.splitlines()), ""]:
        marker = _MARKER.match(line)
        words = line[marker.end() :] if marker else line
        blank = not line.strip("-=*_|: ")
        alone = line.startswith(("#", "|"))
        if block and (blank or marker or alone):
            yield " ".join(block)
            block = []
        if blank or (not block and (alone or words.rstrip("*").endswith(":")) and _is_title(words)):
            continue
        if alone:
            yield words.strip("| ")
        else:
            block.append(words)


def _is_title(line: str) -> bool:
    terms = read(line.strip("*_"), ())
    return len(terms) <= 4 and not verbs(terms) and not of_kind(terms, "amount", "qualifier", "citation")


class Clause(NamedTuple):
    terms: Terms  # without citations
    cited: tuple[str, ...]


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
