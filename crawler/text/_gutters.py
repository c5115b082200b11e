"""Give code its lines, and drop the numbers beside them."""

import re
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from crawler.text._visible import ancestors, drop

_NAMED = r"(?<!in)line[-_]?(?:num|no)|gutter|hljs-ln-n|blob-num"
_ANYWHERE = re.compile(_NAMED, re.IGNORECASE)
_IN_CODE = re.compile(rf"{_NAMED}|(?:^|[ -])(?:lnt?|gl)(?:$|[ -])|select-none", re.IGNORECASE)
_CANDIDATES = (
    "pre, [class]:is([class*=line i]:not([class=line]), [class*=gutter], [class*=blob-num], [class*=ln], "
    ".select-none), [style*=user-select]"
)
_INTEGERS = re.compile(r"\s*+(?:\d{1,6}+ ?[.:|]?\s*+)*+")


def break_lines(root: LexborNode) -> None:
    """Some highlighters leave the breaks to a style sheet, so one line's number would join the next."""
    for line in root.css("pre span:is(.line, .code-line, .token-line, [data-line]):not(:last-child)"):
        after = line.next
        if after and after.tag == "span" and not (line.text().endswith("\n") or line.css_first("br")):
            line.insert_after("\n")


def drop_line_numbers(root: LexborNode) -> None:
    found = dict.fromkeys(root.css(_CANDIDATES))
    for code in [node for node in found if node.tag == "pre"]:
        _drop_column(code)
        _drop_unnamed(code)
    drop([node for node in found if node.tag != "pre" and _is_gutter(node) and _stands_by_code(node)])


def _stands_by_code(gutter: LexborNode) -> bool:
    """And is no number in a sentence, nor a column of data."""
    holders = list(islice(ancestors(gutter), 8))
    if any(holder.tag == "pre" for holder in holders):
        return True
    if not _ANYWHERE.search(gutter.attributes.get("class") or ""):
        return False
    if gutter.tag == "td":
        table = next((holder for holder in holders if holder.tag == "table"), None)
        return table is None or not any(row.css_first("th") for row in islice(table.iter(), 2))
    before = gutter.prev.text() if gutter.prev else ""
    return gutter.tag == "div" or not before.rpartition("\n")[2].strip()


def _drop_column(code: LexborNode) -> None:
    for column in [code, *islice(ancestors(code), 3)]:
        beside = column.prev if column.prev is None or column.prev.is_element_node else column.prev.prev
        for other in (beside, column.next):
            if other is not None and other.is_element_node and _numbers_lines(other, column):
                drop([other])
                if column.tag == "td" and column.parent:  # no row of data, so the code keeps its lines
                    column.parent.insert_before(code, move=True)
                return


def _drop_unnamed(code: LexborNode) -> None:
    """Elements that open every line and count up. A number that is code does not run into a word."""
    lines = code.text().strip().split("\n")
    if len(lines) < 2 or not all(line.lstrip()[:1].isdigit() for line in lines):
        return
    numbers: list[LexborNode] = []
    opens_line = True
    for node in code.traverse(include_text=True):
        if words := node.text_content:
            if opens_line and words.strip().isdecimal() and node.parent and node.parent.text() == words:
                numbers.append(node)
            opens_line = words.rstrip(" ").endswith("\n") or (opens_line and not words.strip())
    runs_on = any(re.match(r"\s*\d+[^\W\d]", line) for line in lines)
    linked = all(node.parent and node.parent.tag == "a" for node in numbers)
    if len(numbers) == len(lines) and (runs_on or linked) and _counts_up(" ".join(n.text() for n in numbers)):
        drop(numbers)


def _numbers_lines(other: LexborNode, column: LexborNode) -> bool:
    if other.tag not in ("td", "div", "span", "pre", "code"):
        return False
    if not _INTEGERS.fullmatch(words := other.text(separator=" ")):
        return False
    if _is_gutter(other) or other.css_first(".lnt, .lineno, .linenodiv"):
        return True
    return _counts_up(words) and len(words.split()) == len(column.text().strip("\n ").split("\n"))


def _counts_up(words: str) -> bool:
    numbers = [int(number) for number in re.findall(r"\d{1,6}", words)]
    return len(numbers) > 1 and all(b == a + 1 for a, b in pairwise(numbers))


def _is_gutter(node: LexborNode) -> bool:
    attributes = node.attributes
    names, style = attributes.get("class") or "", (attributes.get("style") or "").replace(" ", "")
    # Some highlighters give the name to the line, or to all the code, and draw its numbers with CSS.
    is_code = not {"line", "code-line", "token-line"}.isdisjoint(names.split()) or node.css_first("code")
    marked = (_IN_CODE.search(names) or "user-select:none" in style) and not is_code
    return bool(marked and _INTEGERS.fullmatch(node.text(separator=" ")))
