"""Cut a text into passages: sentences, list items and table rows, each with where it stands."""

import re
from itertools import pairwise

from crawler.text.model import BOLD_HEADING, Block, Passage, Text

_SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]* (?=["'“‘(\[$]?[A-Z0-9]|[a-z]+[A-Z0-9])""")
# A sentence may open with a lower-case name, such as a scheme's. Only a long run is taken for several.
_END_BEFORE_NAME = re.compile(r"(?<!\betc)\. (?=[a-z])")
_LONG = 300
_NO_END = re.compile(
    r"(?:(?<![\w.])(?:e\.g|i\.e|vs|cf|approx|incl|No|Nos|Fig|Sec|Mr|Mrs|Ms|Dr|St|U\.S|U\.K|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)"
    r"|^(?:Step )?[\d.]{1,12}|\.\.)\.$"
)
_LABELLED = re.compile(r"[A-Z][a-z]+(?: [A-Z][a-z]+)?: ")
_NEXT_LABEL = re.compile(r"(?<=[^:,] )[A-Z][a-z]+ [A-Z][a-z]+: ")
_SECTION_NUMBER = re.compile(r"\d+((?:\.\d+)*)\.? ")


def sentences(prose: str) -> list[tuple[int, str]]:
    """Each sentence of whitespace-normalised prose, with its offset."""
    found = []
    for start, sentence in _split(prose, _SENTENCE_END):
        if len(sentence) > _LONG:
            found += [(start + at, part) for at, part in _split(sentence, _END_BEFORE_NAME)]
        else:
            found.append((start, sentence))
    return found


def _split(prose: str, ending: re.Pattern[str]) -> list[tuple[int, str]]:
    found, start = [], 0
    for end in ending.finditer(prose):
        stop = end.end() - 1
        if not _NO_END.search(prose[max(start, stop - 24) : stop]):
            found.append((start, prose[start:stop]))
            start = end.end()
    if start < len(prose):
        found.append((start, prose[start:]))
    return found


def passages(text: Text) -> list[Passage]:
    found: list[Passage] = []
    outline: list[tuple[int, str]] = []
    headings: tuple[str, ...] = ()
    leads: dict[int, str] = {}  # the latest line at each list depth; 0 is the prose above the list
    header = ""
    for block in text.blocks:
        words = text.body[block.start : block.end]
        if block.kind == "heading":
            rank = _rank(block, words)
            outline = [*(entry for entry in outline if entry[0] < rank), (rank, words)]
            headings, leads, header = tuple(title for _, title in outline), {}, ""
        elif block.kind == "header_row":
            header = words
        elif block.kind == "row":
            place = (headings, block.label, header, leads.get(0, ""), block.frame)
            found.append(Passage(words, block.start, "row", *place))
        elif block.kind != "code":
            lead = leads.get(block.level - 1, "")
            intro = leads.get(0, "") if block.level > 1 else ""
            parts = [
                (at + offset, sentence)
                for at, line in _labelled_lines(words)
                for offset, sentence in sentences(line)
            ]
            place = (headings, block.label, lead, intro, block.frame)
            found += [Passage(sentence, block.start + at, block.kind, *place) for at, sentence in parts]
            last = parts[-1][1]
            leads[block.level] = last if block.level or last.endswith(":") else ""
            header = ""
    return found


def _labelled_lines(words: str) -> list[tuple[int, str]]:
    """Markdown joins lines such as "Name: …" and "Data Format: …" into one paragraph."""
    if not _LABELLED.match(words):
        return [(0, words)]
    starts = [0, *(label.start() for label in _NEXT_LABEL.finditer(words, words.index(": ") + 3))]
    return [(start, words[start:end].rstrip()) for start, end in pairwise([*starts, len(words)])]


def _rank(block: Block, words: str) -> int:
    """Bold lines have no level of their own, but their numbering tells how they nest."""
    if block.level < BOLD_HEADING:
        return block.level
    number = _SECTION_NUMBER.match(words)
    return BOLD_HEADING + (number[1].count(".") if number else 9)
