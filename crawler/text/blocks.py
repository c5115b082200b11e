"""Walk an HTML tree into a body, its blocks and its links."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import partial

from selectolax.lexbor import LexborNode

from crawler.text.model import BOLD_HEADING, Block, BlockKind, Link, Text

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BREAKS = frozenset(
    {"address", "article", "aside", "blockquote", "caption", "dd", "details", "div", "dl", "dt", "fieldset"}
    | {"figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "ol", "p", "pre", "section"}
    | {"summary", "table", "td", "th", "tr", "ul", *_HEADINGS}
)
_MEANINGFUL = _BREAKS | {"a", "br"}  # any other element is only its text
_LONGEST_LABEL = 300
_MOST_FRAMES = 16
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


def read_blocks(
    root: LexborNode, fallback_title: str, frames: Mapping[int, tuple[str, ...]] | None = None
) -> Text:
    """`frames` has the labels that elements give to what they hold, by the element's `mem_id`."""
    walk = _Walk()
    # A stack, not recursion: a page may nest as deep as it likes.
    while_open: list[tuple[LexborNode | None, Callable[[], None] | None]] = []
    node: LexborNode | None = root.first_child
    while node is not None or while_open:
        if node is None:
            node, leave = while_open.pop()
            if leave:
                leave()
        elif (words := node.text_content) is not None:
            walk.pieces.append(words)
            node = node.next
        else:
            tag = node.tag
            leave = walk.enter(node, tag) if tag in _MEANINGFUL else None
            if frames and (labels := frames.get(node.mem_id)):
                leave = walk.enter_frame(labels, leave)
            while_open.append((node.next, leave))
            node = node.first_child
    walk.flush()
    body = " ".join(walk.texts)
    titles = (body[b.start : b.end] for b in walk.blocks if b.kind == "heading" and b.level == 1)
    return Text(body, next(titles, normalise(fallback_title)), tuple(walk.blocks), tuple(walk.links))


def normalise(text: str) -> str:
    return _single_spaced(_compose(text))


def _single_spaced(text: str) -> str:
    # The space is the only white space that is printable, and most blocks need no splitting.
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def _compose(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


class _Walk:
    def __init__(self) -> None:
        self.texts: list[str] = []
        self.blocks: list[Block] = []
        self.links: list[Link] = []
        self.pieces: list[str] = []  # of the block being read
        self.anchors: list[tuple[int, int, str]] = []  # its links, as ranges of pieces
        self.kind: BlockKind = "paragraph"
        self.level = 0
        self.label = ""
        self.cells = 0
        self.frame: tuple[str, ...] = ()
        self.inner: dict[str, None] = {}  # the labels of frames that end inside the block being read

    def enter(self, node: LexborNode, tag: str) -> Callable[[], None] | None:
        """Start an element, and return what to do at its end."""
        if tag == "a":
            return partial(self._end_link, self.pieces, len(self.pieces), node.attributes.get("href"))
        if tag == "br":
            self.pieces.append("\n")
            return None
        if self.kind in ("row", "header_row", "code", "heading"):
            return self._enter_inner(tag)
        self.flush()
        leave = partial(self._leave, self.kind, self.level, self.label)
        if tag in _HEADINGS:
            self.kind, self.level = "heading", _HEADINGS[tag]
        elif tag == "li":
            self.kind, self.level = "item", self.level + 1
        elif tag == "pre":
            self.kind, self.level = "code", 0
        elif tag == "tr" and not node.css_first("table, h1, h2, h3"):  # those are tables for page layout
            self.kind, self.level, self.cells = "row" if node.css_first("td") else "header_row", 0, 0
        elif tag == "div":
            self.label = normalise(node.attributes.get("data-label") or self.label)[:_LONGEST_LABEL]
        elif tag == "p" and self.kind == "paragraph" and _is_bold_title(node):
            self.kind, self.level = "heading", BOLD_HEADING
        return leave

    def enter_frame(self, labels: tuple[str, ...], leave: Callable[[], None] | None) -> Callable[[], None]:
        outer, self.frame = self.frame, _nested(*self.frame, *labels)

        def leave_frame() -> None:
            if leave:
                leave()
            if self.pieces:
                self.inner.update(dict.fromkeys(labels))
            self.frame = outer

        return leave_frame

    def flush(self) -> None:
        if not self.pieces:
            return
        raw = "".join(self.pieces)
        if raw != "\n" and (text := _single_spaced(raw := _compose(raw))).strip("| "):
            start = self.blocks[-1].end + 1 if self.blocks else 0
            code = "\n".join(map(str.rstrip, raw.strip("\r\n").splitlines())) if self.kind == "code" else ""
            frame = _nested(*self.frame, *self.inner) if self.inner else self.frame
            self.blocks.append(
                Block(self.kind, start, start + len(text), self.level, self.label, code, frame)
            )
            self.texts.append(text)
            if self.anchors:
                self._place_links(text, start)
        self.pieces, self.anchors, self.inner = [], [], {}

    def _enter_inner(self, tag: str) -> Callable[[], None] | None:
        """Rows, headings and code stay one block, whatever they hold."""
        if self.kind == "code":
            return self._end_line
        if tag in ("td", "th"):
            self.pieces.append(" | " if self.cells else "")
            self.cells += 1
            return None
        self.pieces.append(" ")
        return self._end_line

    def _end_line(self) -> None:
        if self.pieces and not self.pieces[-1].endswith("\n"):
            self.pieces.append("\n")

    def _leave(self, kind: BlockKind, level: int, label: str) -> None:
        self.flush()
        self.kind, self.level, self.label = kind, level, label

    def _end_link(self, pieces: list[str], first: int, target: str | None) -> None:
        if not target or (target.startswith("#") and self.kind == "heading"):
            return
        if pieces is self.pieces:
            self.anchors.append((first, len(pieces), target.strip()))
        elif self.blocks:  # the link wraps whole blocks
            self.links.append(Link(self.blocks[-1].start, self.blocks[-1].end, target.strip()))

    def _place_links(self, text: str, start: int) -> None:
        position = read = 0
        for first, last, target in self.anchors:
            position += len(normalise("".join(self.pieces[read:first])))
            words = normalise("".join(self.pieces[first:last]))
            if words and (found := text.find(words, position)) >= 0:
                position, read = found + len(words), last
                self.links.append(Link(start + found, start + position, target))
            else:
                read = first


def _nested(*labels: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(label[:_LONGEST_LABEL] for label in labels))[:_MOST_FRAMES]


def _is_bold_title(paragraph: LexborNode) -> bool:
    bold = paragraph.first_child
    if bold is None or bold.tag not in ("strong", "b") or bold.next is not None:
        return False
    words = bold.text().strip()
    return len(words) <= 80 and not words.endswith((".", "!"))
