"""Rewrite what would be misread as plain text: raised digits, formulas, line numbers and merged cells."""

import re
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from crawler.text._visible import ancestors, drop
from crawler.text.model import Unreadable

# Each holds a formula twice or more: as MathML, as drawn, and as its source.
_FORMULA = ".katex, mjx-container, .mwe-math-element, .MathJax, math"
_SHAPES = {
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munderover": "{}_{}^{}",
    "munder": "{}_{}",
    "mover": "{}^{}",
    "mfrac": "{}/{}",
    "mroot": "{}^(1/{})",
}
_SEPARATORS = {"mtable": "; ", "mtr": ", ", "mfenced": ", "}
_INVISIBLE_OPERATORS = {0x2061: None, 0x2062: "·", 0x2063: ",", 0x2064: "+"}
_ATOM = re.compile(r"[-−+]?(?:\d+(?:[.,]\d+)*|[^\W\d]+)|\([^()]*\)|.")

_NOTE_MARK = "[role=doc-noteref], [data-footnote-ref], a.footnote-ref, a.footnote-reference, a.footnote"
_NOTE_SIGNS = re.compile(r"\[[^\]]{1,20}\]|[*†‡§¶]+")
_AS_WRITTEN = re.compile(r"st|nd|rd|th|er|re|e|ème|[ºª°®©™]|TM|SM")
_LINE_NUMBER = re.compile(r"line-?(?:num|no)|gutter|(?:^|[ -])(?:lnt?|gl)(?:$|[ -])|select-none", re.I)
_MAYBE_GUTTER = (
    ":is(span, a, div):is([class*=ln], [class*=line i]:not([class=line]), [class*=gutter], .select-none, "
    "[style*=user-select])"
)
_INTEGERS = re.compile(r"\s*+(?:\d{1,6}+[.:]?\s*+)*+")
_MOST_COPIED = 500_000  # characters of HTML that merged cells may add to a page


def rewrite_formulas(root: LexborNode) -> None:
    """Before hidden text is dropped, since the readable form of a formula is often the hidden one."""
    done: set[LexborNode] = set()
    for node in root.css(_FORMULA):
        if node in done:
            continue
        done.update(node.css(_FORMULA))
        if (math := node.css_first("math")) is not None:
            words = _linear(math).translate(_INVISIBLE_OPERATORS)
        else:  # only drawn, and stacked parts are in no reading order
            words = "[formula]" if node.css_first(".vlist, svg, mjx-math") else node.text()
        node.insert_before(f" {words} " if math and math.attributes.get("display") == "block" else words)
        drop([node])
    for script in root.css("script[type^='math/tex']"):
        if script.prev is None or not script.prev.is_element_node:
            script.insert_before(script.text())


def rewrite_notation(root: LexborNode) -> None:
    found = root.css(f"sup, sub, pre, td[class], [rowspan], [colspan], {_NOTE_MARK}")
    tables: dict[LexborNode, None] = {}
    for node in dict.fromkeys(found):
        tag = node.tag
        if tag in ("sup", "sub"):
            _mark_script(node)
        elif tag == "pre":
            _drop_line_numbers(node)
        elif tag not in ("td", "th"):
            drop([node] if tag in ("a", "span") else [])
        elif _is_gutter(node, r"line-?(?:num|no)|hljs-ln-n|blob-num|gutter"):
            drop([] if node.parent and node.parent.css_first("pre") else [node])
        elif (
            (_span(node, "rowspan"), _span(node, "colspan")) != (1, 1) and node.parent and node.parent.parent
        ):
            tables[node.parent.parent] = None
    room = _MOST_COPIED
    for section in tables:
        room = _unmerge(section, room)


def _linear(node: LexborNode, depth: int = 0) -> str:
    tag = node.tag or ""
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    children = [child for child in node.iter() if child.is_element_node]
    if not children or depth > 50:
        return f" {node.text().strip()} " if tag == "mtext" and depth > 1 else node.text().strip()
    parts = [_linear(child, depth + 1) for child in children]
    if (shape := _SHAPES.get(tag)) and shape.count("{}") == len(parts):
        return shape.format(*map(_grouped, parts))
    joined = parts[0]
    for before, part in pairwise(parts):  # 2 and a half is not 21/2
        joined += _SEPARATORS.get(tag, " " * (before[-1:].isdigit() and part[:1].isdigit())) + part
    return {"msqrt": f"√({joined})", "mfenced": f"({joined})"}.get(tag, joined)


def _grouped(words: str) -> str:
    return words if _ATOM.fullmatch(words := words.strip()) else f"({words})"


def _mark_script(node: LexborNode) -> None:
    words = node.text().strip()
    before = node.prev.text()[-1:] if node.prev else ""
    if node.tag == "sup" and _is_note_mark(node, words, before):
        drop([node])
    # Apart from any word and of several words, it is only small print.
    elif words and not _AS_WRITTEN.fullmatch(words) and (before.strip() or len(words.split()) == 1):
        runs_on = node.next is not None and node.next.text()[:1].isdigit()
        shown = f"({words})" if runs_on else _grouped(words)
        node.insert_before(("^" if node.tag == "sup" else "_") + shown)
        drop([node])


def _is_note_mark(node: LexborNode, words: str, before: str) -> bool:
    parent = node.parent
    in_link = parent is not None and parent.tag == "a" and parent.text().strip() == words
    named = re.search("note|ref|cite|fn", f"{node.id} {node.attributes.get('class')}", re.IGNORECASE)
    after_pause = before in tuple('.,;:!?%”"') and words.replace(",", "").replace(" ", "").isdigit()
    marked = in_link or named or after_pause or node.css_first("a[href]") or _NOTE_SIGNS.fullmatch(words)
    return bool(marked) and len(words) <= 22


def _drop_line_numbers(code: LexborNode) -> None:
    drop([node for node in code.css(_MAYBE_GUTTER) if _is_gutter(node)])
    # Or they stand in a column of their own, beside the code.
    for column in [code, *islice(ancestors(code), 3)]:
        beside = column.prev if column.prev is None or column.prev.is_element_node else column.prev.prev
        for other in (beside, column.next):
            if other is not None and other.is_element_node and _numbers_lines(other, column):
                drop([other])
                if column.tag == "td" and column.parent:  # no row of data, so the code keeps its lines
                    column.parent.insert_before(code, move=True)
                return


def _numbers_lines(other: LexborNode, column: LexborNode) -> bool:
    if other.tag not in ("td", "div", "span", "pre", "code"):
        return False
    if not _INTEGERS.fullmatch(words := other.text(separator=" ")):
        return False
    if _is_gutter(other) or other.css_first(".lnt, .lineno, .linenodiv"):
        return True
    numbers = [int(number) for number in re.findall(r"\d{1,6}", words)]
    counts_up = len(numbers) > 1 and all(b == a + 1 for a, b in pairwise(numbers))
    return counts_up and len(numbers) == len(column.text().strip("\n ").split("\n"))


def _is_gutter(node: LexborNode, named: str | re.Pattern[str] = _LINE_NUMBER) -> bool:
    attributes = node.attributes
    style = (attributes.get("style") or "").replace(" ", "")
    marked = re.search(named, attributes.get("class") or "") or "user-select:none" in style
    return bool(marked and _INTEGERS.fullmatch(node.text(separator=" ")))


def _span(cell: LexborNode, name: str) -> int:
    number = re.match(r"\s*(\d{1,9})", cell.attributes.get(name) or "")
    # rowspan="0" reaches to the end of the table.
    return (int(number[1]) or (10**9 if name == "rowspan" else 1)) if number else 1


def _unmerge(section: LexborNode, room: int) -> int:
    """Repeat a merged cell in each place that it covers, so that every row stands alone."""
    rows = [(row, [cell for cell in row.iter() if cell.tag in ("td", "th")]) for row in section.iter()]
    width = max(len(cells) for _, cells in rows)
    above: dict[int, tuple[LexborNode, int]] = {}  # by column: the cell, and the last row that it covers
    for index, (row, cells) in enumerate(rows):
        if row.tag != "tr":
            continue
        above = {column: held for column, held in above.items() if held[1] >= index}
        # A lone cell across the table is a heading or a remark, and no column's value.
        across = len(cells) == 1 and not above and _span(cells[0], "colspan") >= width
        column = 0
        for cell in [] if across and _span(cells[0], "rowspan") == 1 else [*cells, None]:
            while column in above:
                room = _charged(room, above[column][0])
                (cell.insert_before if cell else row.insert_child)(above[column][0])
                column += 1
            for copy in range(min(_span(cell, "colspan"), 50)) if cell else ():
                assert cell is not None
                if copy:
                    room = _charged(room, cell)
                    cell.insert_before(cell)
                if (down := _span(cell, "rowspan")) > 1:
                    above[column] = cell, index + down - 1
                column += 1
    return room


def _charged(room: int, cell: LexborNode) -> int:
    if (room := room - len(cell.html or "")) < 0:
        raise Unreadable(f"its merged table cells expand to more than {_MOST_COPIED:,} characters")
    return room
