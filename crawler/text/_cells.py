"""Make each row of a table stand alone: repeat merged cells, and name the icons that stand for a value."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.text._visible import ancestors
from crawler.text.model import Unreadable

_MOST_COPIED = 500_000  # characters of HTML that merged cells may add to a page


def name_icons(root: LexborNode) -> None:
    """Before drawings are dropped, or a tick and a cross would be the same empty cell."""
    seen = set()
    for icon in root.css("td :is(img[alt]:not([alt='']), [aria-label]:is(svg, i, [role=img]))"):
        cell = next(holder for holder in ancestors(icon) if holder.tag == "td")
        if cell not in seen and not cell.text().strip():
            icon.insert_before(icon.attributes.get("aria-label") or icon.attributes.get("alt") or "")
        seen.add(cell)


def unmerge_cells(root: LexborNode) -> None:
    merged = root.css(":is(td, th):is([rowspan], [colspan])")
    rows = (cell.parent for cell in merged if (_span(cell, "rowspan"), _span(cell, "colspan")) != (1, 1))
    room = _MOST_COPIED
    for section in dict.fromkeys(row.parent for row in rows if row and row.parent):
        room = _unmerge(section, room)


def _span(cell: LexborNode, name: str) -> int:
    number = re.match(r"\s*(\d{1,9})", cell.attributes.get(name) or "")
    # rowspan="0" reaches to the end of the table.
    return (int(number[1]) or (10**9 if name == "rowspan" else 1)) if number else 1


def _unmerge(section: LexborNode, room: int) -> int:
    """Repeat a merged cell in each place that it covers, so that every row stands alone."""
    rows = [(row, [cell for cell in row.iter() if cell.tag in ("td", "th")]) for row in section.iter()]
    width = max(len(cells) for _, cells in rows)
    above: dict[int, tuple[LexborNode, int]] = {}  # by column: the cell, and the last row that it covers
    (blank,) = LexborHTMLParser("<table><td>").css("td")
    for index, (row, cells) in enumerate(rows):
        if row.tag != "tr":
            continue
        above = {column: held for column, held in above.items() if held[1] >= index}
        # A lone cell across the table is a heading or a remark, and no column's value.
        across = len(cells) == 1 and not above and _span(cells[0], "colspan") >= width
        column = 0
        for cell in [] if across and _span(cells[0], "rowspan") == 1 else cells:
            while column in above:
                room = _charged(room, above[column][0])
                cell.insert_before(above[column][0])
                column += 1
            for copy in range(min(_span(cell, "colspan"), 50)):
                if copy:
                    room = _charged(room, cell)
                    cell.insert_before(cell)
                if (down := _span(cell, "rowspan")) > 1:
                    above[column] = cell, index + down - 1
                column += 1
        for rest in range(column, max(above, default=-1) + 1):  # a row may end before a merged cell
            cell = above[rest][0] if rest in above else blank
            room = _charged(room, cell)
            row.insert_child(cell)
    return room


def _charged(room: int, cell: LexborNode) -> int:
    if (room := room - len(cell.html or "")) < 0:
        raise Unreadable(f"its merged table cells expand to more than {_MOST_COPIED:,} characters")
    return room
