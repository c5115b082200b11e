"""A page as text: the body that is hashed and quoted, and the layout that is kept beside it."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

BlockKind = Literal["heading", "paragraph", "item", "header_row", "row", "code"]
BOLD_HEADING = 7  # the level of a bold line that stands as a heading


class Block(NamedTuple):
    """`body[start:end]`. Blocks are in order, with one space between them."""

    kind: BlockKind
    start: int
    end: int
    level: int = 0  # of a heading, or the depth of a list item
    label: str = ""  # the title of the tab that holds the block
    code: str = ""  # a code block with its line breaks and indentation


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

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.body.encode()).hexdigest()

    def layout(self) -> str:
        """Everything but the body, as JSON. Two texts with equal body and layout are one version."""
        # Lengths, not offsets: an edit then leaves the rest of the layout as it was.
        blocks = [(b.kind, b.end - b.start, b.level, b.label, b.code) for b in self.blocks]
        return json.dumps([self.title, blocks, self.links], ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def restore(cls, body: str, layout: str) -> Self:
        title, shapes, links = json.loads(layout)
        blocks, start = [], 0
        for kind, length, *rest in shapes:
            blocks.append(Block(kind, start, start + length, *rest))
            start += length + 1
        return cls(body, title, tuple(blocks), tuple(Link(*link) for link in links))


class Passage(NamedTuple):
    """A sentence, list item or table row: `body[offset:offset + len(text)] == text`."""

    text: str
    offset: int
    kind: BlockKind
    headings: tuple[str, ...] = ()  # outermost first
    label: str = ""
    lead: str = ""  # what introduces it: its list's opening line, or its table's header row
    intro: str = ""  # the line above that: what opens the outer list or the table
