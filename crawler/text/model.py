"""A page as text: the body that is hashed and quoted, and the layout that is kept beside it."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

BlockKind = Literal["heading", "paragraph", "item", "header_row", "row", "code"]
BOLD_HEADING = 7  # the level of a bold line that stands as a heading
STRUCK = "struck out"  # the frame of what a struck-out heading, term or first cell introduces


class Unreadable(ValueError):
    """The bytes give no text. `str()` says why, in words that can follow an address and a colon."""


class Selection(NamedTuple):
    """CSS selectors that choose an HTML page's content. With no `keep`, the extractor finds it."""

    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()


class Block(NamedTuple):
    """`body[start:end]`. Blocks are in order, with one space between them."""

    kind: BlockKind
    start: int
    end: int
    level: int = 0  # of a heading, or the depth of a list item
    label: str = ""  # the title of the tab that holds the block
    code: str = ""  # a code block with its line breaks and indentation
    frame: tuple[str, ...] = ()  # the labels of the boxes, tabs and folds that hold it, outermost first


class Link(NamedTuple):
    start: int
    end: int
    target: str  # as written on the page


@dataclass(frozen=True)
class Text:
    body: str
    title: str
    blocks: tuple[Block, ...]
    links: tuple[Link, ...]
    notices: tuple[str, ...] = ()  # said of the whole page: front matter as "key: value", and banners
    selection: Selection | None = None  # the selectors that it was read under

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.body.encode()).hexdigest()

    def layout(self) -> str:
        """Everything but the body, as JSON. Two texts with equal body and layout are one version."""
        # Lengths, not offsets: an edit then leaves the rest of the layout as it was.
        blocks = [(b.kind, b.end - b.start, b.level, b.label, b.code) for b in self.blocks]
        frames: dict[tuple[str, ...], list[int]] = {}
        for index, block in enumerate(self.blocks):
            if block.frame:
                frames.setdefault(block.frame, []).append(index)
        parts: list[object] = [self.title, blocks, self.links]
        if frames or self.notices or self.selection:
            parts += [list(frames.items()), self.notices, self.selection]
        return json.dumps(parts, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def restore(cls, body: str, layout: str) -> Self:
        title, shapes, links, *more = json.loads(layout)
        frames, notices, selection = more or ((), (), None)
        blocks, start = [], 0
        for kind, length, *rest in shapes:
            blocks.append(Block(kind, start, start + length, *rest))
            start += length + 1
        for frame, indexes in frames:
            for index in indexes:
                blocks[index] = blocks[index]._replace(frame=tuple(frame))
        chosen = Selection(*map(tuple, selection)) if selection else None
        return cls(body, title, tuple(blocks), tuple(Link(*link) for link in links), tuple(notices), chosen)


class Passage(NamedTuple):
    """A sentence, list item or table row: `body[offset:offset + len(text)] == text`."""

    text: str
    offset: int
    kind: BlockKind
    headings: tuple[str, ...] = ()  # outermost first
    label: str = ""
    lead: str = ""  # what introduces it: its list's opening line, or its table's header row
    intro: str = ""  # the line above that: what opens the outer list or the table
    frame: tuple[str, ...] = ()  # as its block's
