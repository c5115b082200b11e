"""Render Markdown and MDX to HTML, so that one extractor reads every page."""

import html
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n((?:[\w-]+:.*\n)(?:.*\n){0,200}?)---[ \t]*(?:\n|\Z)")
_FENCE = re.compile(r"[ \t>]*(`{3,}(?=[^`]*$)|~{3,})(.*)")
_ATTRIBUTES = r"""(?:\s(?:"[^"\n]*"|'[^'\n]*'|[^<>"']){0,500}+)?/?"""
_COMPONENT = re.compile(
    rf"^[ \t]*<(?P<close>/?)(?P<name>[A-Z][\w.]*+)(?P<attributes>{_ATTRIBUTES})>|</[A-Z][\w.]*>[ \t]*$",
    re.MULTILINE,
)
_DIVISION = re.compile(r'^(</div>|<div data-label="[^"]*">)$', re.MULTILINE)
_LABEL = re.compile(r"""\b(?:title|label|path|name)=(?:"([^"]*)"|'([^']*)')""")
_SCRIPT = re.compile(
    r"""^import .{1,300} from ['"].*$|^export (?:const|default|function) .*(?:\n.+)*"""
    r"|\{/\*(?s:.{0,2000}?)\*/\}",
    re.MULTILINE,
)
# Documentation hosts add these to each page's Markdown twin. They say nothing about the page.
_BANNER = re.compile(r"^> ?#* ?\**(?:Documentation Index|Agent Instructions)\b.*(?:\n>.*)*", re.MULTILINE)
_CREDIT = re.compile(r"\n[^\n]{0,80}\]\(https://(?:www\.)?mintlify\.com[^)\n]*\)[^\n]{0,80}\s*\Z")


def to_html(source: str) -> str:
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    heading = ""
    if front := _FRONT_MATTER.match(source):
        heading, source = _heading(front[1]), source[front.end() :]
    source = _CREDIT.sub("", _BANNER.sub("", source))
    parts, components = [], 0
    for part, fenced in _split_fences(source):
        if not fenced:
            part, count = _COMPONENT.subn(_as_division, _SCRIPT.sub("", part))
            components += count
        parts.append(part)
    source = "".join(parts)
    if components:  # inside them, indentation is only for the eye
        source = "".join(map(_dedented, _DIVISION.split(source)))
    rendered: str = _parser(indented_code=not components).render(heading + source)
    return rendered


@cache
def _parser(indented_code: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return parser if indented_code else parser.disable("code")


def _dedented(part: str) -> str:
    indent = re.search(r"^[ \t]*(?=\S)", part, re.MULTILINE)
    return re.sub(rf"(?m)^[ \t]{{1,{len(indent[0])}}}", "", part) if indent and indent[0] else part


def _heading(front_matter: str) -> str:
    """The title and description, as a site would show them."""
    fields = dict(re.findall(r"""^(title|description):[ \t]*["']?(.*?)["']?$""", front_matter, re.MULTILINE))
    lines = [mark + fields[key] for key, mark in (("title", "# "), ("description", "> ")) if key in fields]
    return "".join(f"{line}\n\n" for line in lines)


def _split_fences(source: str) -> Iterator[tuple[str, bool]]:
    """Runs of lines, each with whether it is a fenced code block."""
    run: list[str] = []
    opening = ""
    for line in source.splitlines(keepends=True):
        fence = _FENCE.match(line)
        if fence and not opening:
            yield "".join(run), False
            run, opening = [], fence[1]
        elif fence and fence[1].startswith(opening) and not fence[2].strip():
            yield "".join([*run, line]), True
            run, opening = [], ""
            continue
        run.append(line)
    yield "".join(run), bool(opening)


def _as_division(tag: re.Match[str]) -> str:
    """A component becomes a plain division. Its title is kept, since a tab says which SDK is meant."""
    if tag["name"] is None or tag["close"]:
        return "\n\n</div>\n\n"
    if tag["attributes"].endswith("/"):
        return "\n\n"
    label = _LABEL.search(tag["attributes"])
    title = html.escape(label[1] or label[2] or "") if label else ""
    return f'\n\n<div data-label="{title}">\n\n'
