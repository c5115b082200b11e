"""A document as sections of lines and tables, written as Markdown, HTML or plain text.

Every string is escaped here, in one place, so that text from a page stays text in all three.
"""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#$]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
_STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem }
div { overflow-x: auto }
table { border-collapse: collapse; width: 100%; overflow-wrap: normal; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid #8885 }
li { margin: .2rem 0; white-space: pre-wrap }
"""


@dataclass(frozen=True)
class Item:
    text: str
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Section:
    """A note, then a table whose first row is its header, then a list. Each may be empty."""

    title: str
    note: str = ""
    table: Sequence[Sequence[str]] = ()
    items: Sequence[Item] = ()


def markdown(title: str, sections: Sequence[Section]) -> str:
    def escape(text: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", _one_line(text).lstrip())

    blocks = [f"# {escape(title)}"]
    for section in sections:
        rows = [f"| {' | '.join(map(escape, row))} |" for row in section.table]
        if rows:
            rows.insert(1, "|---" * len(section.table[0]) + "|")
        items = [
            f"- {escape(item.text)}" + "".join(f"\n  - {escape(detail)}" for detail in item.details)
            for item in section.items
        ]
        heading = section.title and f"## {escape(section.title)}"
        blocks += [heading, escape(section.note), "\n".join(rows), "\n".join(items)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def page(title: str, sections: Sequence[Section]) -> str:
    """One HTML file that needs nothing else."""

    def tag(name: str, text: str, inner: str = "") -> str:
        return f"<{name}>{html.escape(_one_line(text))}{inner}</{name}>"

    def wrap(name: str, children: Sequence[str]) -> str:
        return tag(name, "", "".join(children)) if children else ""

    parts = [tag("h1", title)]
    for section in sections:
        rows = [
            wrap("tr", [tag("td" if index else "th", cell) for cell in row])
            for index, row in enumerate(section.table)
        ]
        items = [
            tag("li", item.text, wrap("ul", [tag("li", detail) for detail in item.details]))
            for item in section.items
        ]
        parts += [
            section.title and tag("h2", section.title),
            section.note and tag("p", section.note),
            wrap("div", [wrap("table", rows)] if rows else []),
            wrap("ul", items),
        ]
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    body = "\n".join(filter(None, parts))
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}{tag("title", title)}<style>{_STYLE}</style></head>\n'
        f"<body><main>\n{body}\n</main></body></html>\n"
    )


def plain(sections: Sequence[Section]) -> str:
    blocks = []
    for section in sections:
        table = [[_one_line(cell) for cell in row] for row in section.table]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [_one_line(section.note)] if section.note else []
        lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]
        for item in section.items:
            lines += [f"- {_one_line(item.text)}", *(f"    {_one_line(detail)}" for detail in item.details)]
        if section.title:
            lines = [_one_line(section.title), *(f"  {line}" for line in lines)]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


def _one_line(text: str) -> str:
    return _CONTROLS.sub(lambda match: " " if match[0].isspace() else f"\\u{ord(match[0]):04x}", text)
