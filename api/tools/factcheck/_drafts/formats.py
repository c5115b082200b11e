"""Markdown, text, HTML or PDF as paragraphs. A page's extractor would drop the citations and line numbers."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from markdown_it.token import Token
from selectolax.lexbor import LexborHTMLParser, LexborNode

from api.files import decode
from api.tools.factcheck.loading import MAX_HTML_CHARS
from api.tools.factcheck.request import too_large
from crawler.text._commonmark import new_parser, parse
from crawler.text._visible import ancestors, drop
from crawler.text.blocks import normalise
from crawler.text.extract import extract
from crawler.text.markdown import _ANY_FRONT_MATTER
from crawler.text.model import Unreadable

MAX_DRAFT_CHARS = 200_000

# Noncharacters, which no text uses, carry the structure through the parsers.
_BLOCK, _LINE, _OPEN, _TARGET, _CLOSE = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"
LINK = re.compile(f"{_OPEN}([^{_OPEN}{_TARGET}]*){_TARGET}([^{_CLOSE}]*){_CLOSE}")
_OWN_SIGNS = re.compile(f"[{_BLOCK}-{_CLOSE}]")
_NUMBERED_LINE = re.compile(f"{_LINE}([0-9]{{1,7}}){_LINE}")
_ADDRESS = re.compile(rf"{LINK.pattern}|(?P<bare>https?://(?:[^\s<>()\[\]]|\([^\s()]*\))+(?<![.,;:!?\"”]))")
_NOTE_START = re.compile(r"^( {0,3})\[(?=(?:\^[^\]\s]{1,64}|[0-9]{1,3})\]:)", re.MULTILINE)
_DEFINITION = re.compile(r'^\[(?!\^|[0-9]+\])[^\]\n]+\]: *[^\s<]+(?: +"[^"\n]*")? *$', re.MULTILINE)
_NOTE_NUMBER = re.compile(r"\[?([0-9]{1,3})\]?")
_RAISED = re.compile(r"(?:(?<=[a-z]{3})|(?<=[.,;:!?%”\"]))(?:\^\(?([0-9]+(?:, ?[0-9]+\b)*)\)?|([⁰¹²³⁴-⁹]+))")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_UNREAD = "script, style, template, noscript, svg, nav, pre, del, s, [hidden]"
_BLOCKS = "p, div, ul, ol, dt, dd, blockquote, section, article, header, footer, aside, caption, figcaption"


class Row(NamedTuple):
    line: int  # or, in HTML and PDF, the number of the paragraph
    text: str


def paragraphs(raw: bytes, path: Path) -> list[list[Row]]:
    """A heading starts with "#", an item with "-" or its number, and a table's row with "|"."""
    lined = False
    if is_pdf(raw):
        text = extract(raw, "", "")
        marks = {"heading": "# ", "item": "- "}
        blocks = [marks.get(block.kind, "") + text.body[block.start : block.end] for block in text.blocks]
    else:
        written = _OWN_SIGNS.sub("", decode(raw, str(path)))
        lined = not is_html(written, path)
        if len(written) > (limit := MAX_DRAFT_CHARS if lined else MAX_HTML_CHARS):
            raise too_large(f"{path} has {len(written):,} characters; the limit is {limit:,}.")
        blocks = _blocks(_rendered(written, tags=path.suffix.lower() != ".txt") if lined else written)
    found: list[list[Row]] = []
    line = 1
    for block in blocks:
        if rows := list(_rows(block, line if lined else len(found) + 1)):
            found.append(rows)
        line = max([line, *map(int, _NUMBERED_LINE.findall(block))])
    return found


def is_pdf(raw: bytes) -> bool:
    if raw.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise Unreadable("it is an office document or an archive; save it as PDF, HTML or text")
    return raw[:1024].lstrip().startswith(b"%PDF-")


def is_html(text: str, path: Path) -> bool:
    if "\0" in text:
        raise Unreadable("it is binary, not text")
    opens = re.match(r"\s*<(?:!doctype|html|\?xml)", text, re.IGNORECASE)
    return bool(opens) or path.suffix.lower() in (".html", ".htm", ".xhtml")


def _rendered(markdown: str, *, tags: bool) -> str:
    # Writers indent prose more often than code.
    parser = new_parser(indented_code=False, html=tags)
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # nothing is shown as HTML
    body = _ANY_FRONT_MATTER.sub(lambda front: "\n" * front[0].count("\n"), markdown)
    # Notes stay text. A link's definition that follows one would then be its next line, so it moves down.
    definitions = "\n\n".join(["", *_DEFINITION.findall(body)])
    tokens = parse(parser, _NOTE_START.sub(r"\1\\[", _DEFINITION.sub("", body)) + definitions)
    for token in tokens:
        if token.map and token.children:
            line, marked = token.map[0] + 1, []
            for child in [Token("softbreak", "", 0), *token.children]:
                if child.type in ("softbreak", "hardbreak"):
                    child, line = Token("text", "", 0, content=f" {_LINE}{line}{_LINE}"), line + 1
                marked += [] if child.type == "image" else [child]
            token.children = marked
        elif token.map and token.type == "html_block":
            token.content = f"{_LINE}{token.map[0] + 1}{_LINE}{token.content}"
    return str(parser.renderer.render(tokens, parser.options, {}))


def _blocks(html: str) -> list[str]:
    body = LexborHTMLParser(html).body
    if body is None:
        return []
    drop(body.css(_UNREAD))
    _label_notes(body)
    for numbered in body.css("ol"):
        start = numbered.attributes.get("start") or ""
        items = (node for node in numbered.iter() if node.tag == "li")
        for number, item in enumerate(items, int(start) if re.fullmatch("[0-9]{1,3}", start) else 1):
            item.attrs["value"] = str(number)
    for link in body.css("a[href]:not([href^='#'])"):
        if words := _NUMBERED_LINE.sub("", link.text()).strip():
            link.replace_with(f"{_OPEN}{words}{_TARGET}{link.attributes['href'] or ''}{_CLOSE}")
    for node in body.css("sup"):
        node.insert_before("^" if re.fullmatch("[0-9, ]+", node.text()) else "")
    for node in body.css("br, td, th"):
        node.insert_after(" " if node.tag == "br" else " | ")
    for node in body.css(f"{_BLOCKS}, h1, h2, h3, h4, h5, h6, li, tr"):
        holder = node.parent or body
        held = holder.tag in ("li", "td", "th") or "data-note" in holder.attributes
        inside = held and node.tag in ("p", "div") and "data-note" not in node.attributes
        node.insert_before(" " if inside else _BLOCK + _marker(node))
        node.insert_after(" " if inside else _BLOCK)
    return body.text().split(_BLOCK)


def _marker(node: LexborNode) -> str:
    if label := node.attributes.get("data-note"):
        return f"[{label}]: "
    if node.tag == "tr":
        return "| " if node.css_first("td") else "# "
    if node.tag == "li":
        return f"{node.attributes['value']}. " if "value" in node.attributes else "- "
    return "# " if re.fullmatch("h[1-6]", node.tag or "") else ""


def _label_notes(body: LexborNode) -> None:
    """Write a numbered link into the page as "[1]", and label the note that it leads to."""
    places = {node.id or node.attributes.get("name"): node for node in body.css("[id], a[name]")}
    for mark in body.css("a[href^='#']"):
        number = _NOTE_NUMBER.fullmatch(mark.text().strip())
        place = places.get((mark.attributes["href"] or "")[1:])
        if any("data-note" in node.attributes for node in ancestors(mark)):  # the way back from a note
            mark.replace_with("")
        elif number:
            holders = [place, *ancestors(place)] if place else []
            if note := next((node for node in holders if node.tag in ("li", "p", "div", "aside")), None):
                note.attrs["data-note"] = number[1]
            mark.replace_with(f"[{number[1]}]")


def _rows(block: str, line: int) -> Iterator[Row]:
    """`line` serves where the block names none."""
    opening, *rest = _NUMBERED_LINE.split(block)
    lines: dict[int, str] = {int(rest[0]) if rest else line: opening}
    for number, words in zip(map(int, rest[::2]), rest[1::2], strict=True):
        lines[number] = lines.get(number, "") + words
    for number, words in lines.items():
        words = _ADDRESS.sub(_as_link, normalise(words))
        words = _RAISED.sub(lambda mark: f"[{mark[1] or mark[2].translate(_LOWERED)}]", words)
        if words.strip("#-| "):
            yield Row(number, words)


def _as_link(found: re.Match[str]) -> str:
    return f"{_OPEN}{_TARGET}{found['bare']}{_CLOSE}" if found["bare"] else found[0]
