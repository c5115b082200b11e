"""The text of a PDF, as HTML paragraphs. A PDF has only lines, so paragraphs are told by their look."""

import html
import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import hypot
from typing import Any

from crawler.text.model import Unreadable

_MOST_PAGES = 500
_MOST_STEPS = 1_000_000  # drawing operators, all pages together
_MOST_DRAWN = 10 * 2**20  # bytes of them, unpacked
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\0": None})
_PAGE_NUMBER = re.compile(r"(?i:page )?[-– ]*\d{1,4}[-– ]*(?:(?:of|/) ?\d{1,4})?")
_BULLET = re.compile(r"[•◦▪●‣∙\x7f\uf0b7] *|[-–*] ")
_NUMBERED = re.compile(r"\d{1,2}[.)] [A-Z]")

# It warns of every flaw that it mends.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


@dataclass
class _Line:
    words: str
    size: float  # of its type
    y: float


def pdf_to_html(raw: bytes) -> str:
    try:
        pages = list(_pages(raw))
    except Unreadable:
        raise
    except Exception as error:  # a damaged file can raise anything
        raise Unreadable(f"it is a damaged PDF ({type(error).__name__})") from error
    lines = list(_without_margins(pages))
    if not lines:
        raise Unreadable("it is a PDF with no text, such as a scan")
    return "".join(_paragraphs(lines))


def _pages(raw: bytes) -> Iterator[list[_Line]]:
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(raw))
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable("it is a PDF that needs a password")
    if len(reader.pages) > _MOST_PAGES:
        raise Unreadable(f"it has {len(reader.pages):,} pages; the limit is {_MOST_PAGES}")
    pen, drawn = _Pen(), 0
    for page in reader.pages:
        contents = page.get_contents()
        if (drawn := drawn + (len(contents.get_data()) if contents is not None else 0)) > _MOST_DRAWN:
            raise Unreadable(f"its pages unpack to more than {_MOST_DRAWN:,} bytes")
        pen.lines, pen.ended = [], True
        page.extract_text(visitor_text=pen.write, visitor_operand_before=pen.step)
        pen.step()  # pypdf swallows what is raised inside a form
        yield [line for line in pen.lines if line.words.strip()]


class _Pen:
    """Follows pypdf through a page, to learn each line's place and size."""

    def __init__(self) -> None:
        self.lines: list[_Line] = []
        self.ended = True
        self.steps = 0

    def step(self, *operation: object) -> None:
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise Unreadable(f"it takes more than {_MOST_STEPS:,} steps to draw")

    def write(self, words: str, page: list[float], place: list[float], font: Any, size: float) -> None:
        size *= hypot(*place[2:4]) * hypot(*page[2:4])
        y = place[4] * page[1] + place[5] * page[3] + page[5]
        for index, part in enumerate(words.translate(_LIGATURES).split("\n")):
            self.ended |= index > 0
            last = self.lines[-1] if self.lines else None
            if last and part.strip() and size < 0.85 * last.size and 0.2 < (y - last.y) / last.size < 0.7:
                last.words = f"{last.words.rstrip()}^{part.lstrip()}"  # raised, or 10^6 would read 106
                self.ended = False
            elif last and not self.ended:
                last.words += part
            elif part.strip():
                self.lines.append(_Line(part, size, y - index * size))
                self.ended = False


def _without_margins(pages: list[list[_Line]]) -> Iterator[_Line]:
    """Page numbers and running heads would land in the middle of a sentence."""

    def shape(line: _Line) -> tuple[str, int]:
        return re.sub(r"^\d+|\d+$", "", line.words.strip()), round(line.y)

    edges = Counter(each for lines in pages for each in {shape(line) for line in lines[:1] + lines[-1:]})
    for lines in pages:
        for index, line in enumerate(lines):
            running = len(lines) > 2 and edges[shape(line)] > max(2, len(pages) // 2)
            if 0 < index < len(lines) - 1 or not (running or _PAGE_NUMBER.fullmatch(line.words.strip())):
                yield _Line(" ".join(line.words.split()), round(line.size, 1), line.y)


def _paragraphs(lines: list[_Line]) -> Iterator[str]:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.words)
    usual = sizes.most_common(1)[0][0]
    full = sorted(len(line.words) for line in lines)[len(lines) * 4 // 5]
    known = set(re.findall(r"\w+", " ".join(line.words for line in lines).lower()))
    run: list[str] = []
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        words = line.words
        if following is None or _ends_paragraph(line, following, full):
            words = "".join([*run, words])
            tag = "h2" if line.size > 1.15 * usual and len(words) < 150 else "p"
            if bullet := _BULLET.match(words):
                tag, words = "li", words[bullet.end() :]
            yield f"<{tag}>{html.escape(words.encode(errors='replace').decode())}</{tag}>"
            run = []
        elif broken := re.search(r"([^\W\d]+)-$", words[-40:]):
            # The hyphen is the typesetter's only if the document has the word without one.
            whole = broken[1] + re.split(r"\W", following.words, maxsplit=1)[0]
            run.append(words[:-1] if whole.lower() in known else words)
        else:
            run.append(f"{words} ")


def _ends_paragraph(line: _Line, following: _Line, full: int) -> bool:
    if _BULLET.match(following.words) or _NUMBERED.match(following.words):
        return True
    if abs(line.size - following.size) > 0.1 * line.size:
        return True
    if following.words[0].islower() and not line.words.endswith((".", "!", "?")):
        return False
    spaced = line.y - following.y > 1.7 * line.size
    return spaced or len(line.words) + len(following.words.partition(" ")[0]) < 0.7 * full
