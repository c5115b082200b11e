"""markdown-it, made safe to share between threads, with a limit on the work that a text can cause."""

import threading
from functools import cache
from typing import TYPE_CHECKING

from crawler.text.model import Unreadable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

# The parser makes about one object for each of these signs, and three for each block or cell.
_SIGNS = "\n|[<*_`~&\\"
_MOST_SIGNS = 300_000
_MOST_TOKENS = 300_000

_building = threading.Lock()


def commonmark(source: str, *, indented_code: bool) -> str:
    with _building:
        parser = _parser(indented_code)
    rendered: str = parser.renderer.render(parse(parser, source), parser.options, {})
    return rendered


def new_parser(*, indented_code: bool, html: bool = True) -> "MarkdownIt":
    """For `parse`, which gives it its limit."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": html}).enable(["table", "strikethrough"])
    if not indented_code:
        parser.disable("code")
    # A table asks the rules of the "blockquote" chain before each row.
    parser.block.ruler.before("table", "limit", _within_limit, {"alt": ["blockquote"]})
    return parser


def parse(parser: "MarkdownIt", source: str) -> list["Token"]:
    if len(source) > _MOST_SIGNS and (signs := sum(map(source.count, _SIGNS))) > _MOST_SIGNS:
        raise Unreadable(f"it has {signs:,} line breaks and markup signs; the limit is {_MOST_SIGNS:,}")
    env = {"most_tokens": min(1000 + 2 * len(source), _MOST_TOKENS)}
    tokens = parser.parse(source, env)
    if "references" in env:  # each use of one repeats its address
        values = (
            value for token in tokens for child in token.children or () for value in child.attrs.values()
        )
        if sum(len(str(value)) for value in values) > 200_000 + 10 * len(source):
            raise Unreadable("its link references expand to over ten times its size")
    return tokens


@cache
def _parser(indented_code: bool) -> "MarkdownIt":
    parser = new_parser(indented_code=indented_code)
    # The parser and mdurl fill their tables on first use, and another thread would see them half full.
    parser.render("[a](/b%20c) <http://d/%20e>", {"most_tokens": _MOST_TOKENS})
    return parser


def _within_limit(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """A short row is filled up with cells, so a small text can make a huge table."""
    if len(state.tokens) > (most := state.env["most_tokens"]):
        raise Unreadable(f"it expands to more than {most // 3:,} table cells and blocks, its limit")
    return False
