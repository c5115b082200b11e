"""What changed between two texts: by passage, with the words marked, under the section's heading."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal, NamedTuple

from crawler.text._frames import outer_notices
from crawler.text.align import Budget, gaps
from crawler.text.model import Text
from crawler.text.passages import sentences

Op = Literal["same", "removed", "added", "changed"]

# Beyond one pass over each page, this bounds the work, however large or repetitive they are.
_STEPS = 600_000
_PAIRING_REACH = 12
_CODE_CONTEXT = 3

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # scripts that put no space between words
# Addresses, amounts, header names and network ids are one word each, and so are marked whole.
WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+(?:(?:[.:/'’-]|(?<=\d),(?=\d))[^\W{_UNSPACED}]+)*|\s+|.")


class Span(NamedTuple):
    op: Op  # never "changed"
    text: str


class Relink(NamedTuple):
    """A link whose target changed. An empty target means that the text was not a link."""

    text: str
    before: str
    after: str


@dataclass(frozen=True)
class Line:
    """A sentence, table row, heading or line of code. `before` is empty if added, `after` if removed."""

    op: Op
    kind: str  # that of its block, "title" or "notice"
    before: str
    after: str
    spans: tuple[Span, ...]
    links: tuple[Relink, ...] = ()
    note: str = ""  # what changed, where no word shows it

    def as_json(self) -> dict[str, Any]:
        spans, links = [span._asdict() for span in self.spans], [link._asdict() for link in self.links]
        return {**vars(self), "spans": spans, "links": links}


@dataclass(frozen=True)
class Hunk:
    section: tuple[str, ...]  # headings, outermost first
    lines: tuple[Line, ...]  # the edits, and a little of what stands around them

    def as_json(self) -> dict[str, Any]:
        return {"section": list(self.section), "lines": [line.as_json() for line in self.lines]}


@dataclass(frozen=True)
class Diff:
    hunks: tuple[Hunk, ...]
    coarse: bool = False  # the work limit was reached, so some unchanged text may be marked

    @property
    def edits(self) -> list[Line]:
        """Without context. One edit made on many pages has the same `before` and `after` on each."""
        return [line for hunk in self.hunks for line in hunk.lines if line.op != "same"]


class _Unit(NamedTuple):
    kind: str
    text: str
    level: int = 0
    label: str = ""
    links: tuple[tuple[str, str], ...] = ()
    frame: tuple[str, ...] = ()


_Placed = tuple[tuple[str, ...], _Unit]
_Row = tuple[tuple[str, ...], Line]


def diff(old: Text, new: Text) -> Diff:
    """Has a hunk whenever the two texts would be stored as different versions."""
    before, after, budget = _Page(old), _Page(new), Budget(_STEPS)
    runs: list[list[_Row]] = []
    shown = -1  # the blocks of the new page before this one are in a run
    for gone, come in gaps(before.keys, after.keys, budget):
        if come.start - shown > 1 or not runs:
            runs.append(after.table_header(come.start - 1))
        runs[-1] += after.context(range(max(shown, come.start - 1, 0), come.start))
        runs[-1] += _changed_rows(before, gone, after, come, budget)
        shown = min(come.stop + 1, len(after.keys))
        runs[-1] += after.context(range(come.stop, shown))
    hunks = [
        hunk
        for run in runs
        for section, rows in groupby(run, key=lambda row: row[0])
        for hunk in _hunks(section, [line for _, line in rows])
    ]
    hunks[:0] = _notice_hunks(old, new, budget)
    if not hunks and old.title != new.title:
        hunks = [Hunk((), (_compare(_Unit("title", old.title), _Unit("title", new.title), budget),))]
    return Diff(tuple(hunks), coarse=budget.steps < 0)


def _notice_hunks(old: Text, new: Text, budget: Budget) -> Iterator[Hunk]:
    if old.notices != new.notices:
        before, after = outer_notices(old), outer_notices(new)
        gone: list[_Placed] = [((), _Unit("notice", words)) for words in before if words not in after]
        come: list[_Placed] = [((), _Unit("notice", words)) for words in after if words not in before]
        yield from _hunks((), [line for _, line in _paired(gone, come, budget)])


class _Page:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.links = sorted(text.links)
        self.starts = [link.start for link in self.links]
        self.keys: list[tuple[Any, ...]] = []
        self.sections: list[tuple[str, ...]] = []
        self.headers: list[int | None] = []  # for each table row, where its header is
        outline: list[tuple[int, str]] = []
        section: tuple[str, ...] = ()
        header = None
        for index, block in enumerate(text.blocks):
            words = text.body[block.start : block.end]
            if block.kind == "heading":
                outline = [*(entry for entry in outline if entry[0] < block.level), (block.level, words)]
                section = tuple(title for _, title in outline)
            self.sections.append((*section, block.label) if block.label else section)
            self.headers.append(header if block.kind == "row" else None)
            header = index if block.kind == "header_row" else self.headers[-1]
            links = tuple(
                (a - block.start, b - block.start, to) for a, b, to in self._within(block.start, block.end)
            )
            self.keys.append((block.kind, words, block.level, block.label, block.code, links, block.frame))

    def units(self, indexes: range, *, whole: bool = False) -> list[_Placed]:
        found = []
        for index in indexes:
            block, words = self.text.blocks[index], self.keys[index][1]
            if block.kind == "code" and not whole:
                parts = [(line, 0, 0) for line in (block.code or words).split("\n")]
            elif block.kind in ("paragraph", "item") and not whole:
                parts = [(part, at, at + len(part)) for at, part in sentences(words)]
            else:
                parts = [(block.code or words, 0, len(words))]
            for part, start, end in parts:
                within = self._within(block.start + start, block.start + end)
                links = tuple((self.text.body[a:b], to) for a, b, to in within)
                unit = _Unit(block.kind, part, block.level, block.label, links, block.frame)
                found.append((self.sections[index], unit))
        return found

    def length(self, indexes: range) -> int:
        return sum(len(self.keys[index][4] or self.keys[index][1]) for index in indexes)

    def context(self, indexes: range) -> list[_Row]:
        # A heading is shown above its hunk already.
        return [
            (where, _whole("same", unit)) for where, unit in self.units(indexes) if unit.kind != "heading"
        ]

    def table_header(self, index: int) -> list[_Row]:
        header = self.headers[index] if index >= 0 else None
        return [] if header is None else self.context(range(header, header + 1))

    def _within(self, start: int, end: int) -> Sequence[tuple[int, int, str]]:
        return self.links[bisect_left(self.starts, start) : bisect_left(self.starts, end)]


def _changed_rows(before: _Page, gone: range, after: _Page, come: range, budget: Budget) -> list[_Row]:
    affordable = budget.spend((before.length(gone) + after.length(come)) // 2)
    old, new = (before.units(gone), after.units(come)) if affordable else ([], [])
    if [unit for _, unit in old] == [unit for _, unit in new]:
        # Too much to cut up, or the same passages in other blocks, as when a paragraph is split.
        old, new = before.units(gone, whole=True), after.units(come, whole=True)
        return list(_paired(old, new, budget))
    rows: list[_Row] = []
    done = 0
    for left, right in gaps([unit for _, unit in old], [unit for _, unit in new], budget):
        rows += [(where, _whole("same", unit)) for where, unit in new[done : right.start]]
        rows += _paired(old[left.start : left.stop], new[right.start : right.stop], budget)
        done = right.stop
    return rows + [(where, _whole("same", unit)) for where, unit in new[done:]]


def _paired(old: list[_Placed], new: list[_Placed], budget: Budget) -> Iterator[_Row]:
    """Show a passage and its rewording as one line, and the rest as removed or added."""
    done_old = done_new = 0
    for i, j in [*_pairs(old, new, budget), (len(old), len(new))]:
        yield from ((where, _whole("removed", unit)) for where, unit in old[done_old:i])
        yield from ((where, _whole("added", unit)) for where, unit in new[done_new:j])
        if i < len(old):
            yield new[j][0], _compare(old[i][1], new[j][1], budget)
        done_old, done_new = i + 1, j + 1


def _pairs(old: list[_Placed], new: list[_Placed], budget: Budget) -> Iterator[tuple[int, int]]:
    if len(old) == len(new) == 1 and old[0][1].kind == new[0][1].kind:
        yield 0, 0
        return
    if not old or not new or budget.steps < 0:
        return
    left, right = ([set(re.findall(r"\w+|\S", unit.text)) for _, unit in side] for side in (old, new))

    def likeness(i: int, j: int) -> float:
        if (old[i][1].kind == "code") != (new[j][1].kind == "code"):
            return 0
        if not budget.spend(2 + min(len(left[i]), len(right[j])) // 8):
            return 0
        return 2 * len(left[i] & right[j]) / (len(left[i]) + len(right[j]) or 1)

    start = 0
    for i in range(len(old)):
        if start == len(new) or budget.steps < 0:
            return
        scores = [likeness(i, j) for j in range(start, min(start + _PAIRING_REACH, len(new)))]
        best = max(scores)
        j = start + scores.index(best)
        rivals = range(i + 1, min(i + _PAIRING_REACH, len(old)))
        if best >= 0.4 and all(likeness(rival, j) <= best for rival in rivals):
            yield i, j
            start = j + 1


def _whole(op: Op, unit: _Unit) -> Line:
    before, after = "" if op == "added" else unit.text, "" if op == "removed" else unit.text
    return Line(op, unit.kind, before, after, (Span(op, unit.text),))


def _compare(old: _Unit, new: _Unit, budget: Budget) -> Line:
    links, note = _relinks(old, new), ""
    if old.label != new.label:
        note = f"was under the tab “{old.label}”" if old.label else "was under no tab"
    elif old.frame != new.frame:
        note = (
            f"was inside “{' › '.join(old.frame)}”"
            if old.frame
            else f"is now inside “{' › '.join(new.frame)}”"
        )
    elif old.kind != new.kind:
        note = f"was: {old.kind.replace('_', ' ')}"
    elif old.level != new.level:
        note = f"level {old.level} became level {new.level}"
    elif old.text == new.text and not links:
        note = "a link or a break moved"
    return Line("changed", new.kind, old.text, new.text, _spans(old.text, new.text, budget), links, note)


def _relinks(old: _Unit, new: _Unit) -> tuple[Relink, ...]:
    kept = set(old.links) & set(new.links)
    gone, come = ([link for link in unit.links if link not in kept] for unit in (old, new))
    if len(gone) == len(come):
        return tuple(Relink(text, a, b) for (_, a), (text, b) in zip(gone, come, strict=True) if a != b)
    return (*(Relink(text, to, "") for text, to in gone), *(Relink(text, "", to) for text, to in come))


def _spans(before: str, after: str, budget: Budget) -> tuple[Span, ...]:
    if not budget.spend((len(before) + len(after)) // 16):
        return Span("removed", before), Span("added", after)
    old, new = WORD.findall(before), WORD.findall(after)
    stretches: list[tuple[range, range]] = []
    for gone, come in gaps(old, new, budget):
        # A lone space between two marks reads better inside one.
        if stretches and old[stretches[-1][0].stop : gone.start] == [" "]:
            left, right = stretches.pop()
            gone, come = range(left.start, gone.stop), range(right.start, come.stop)
        stretches.append((gone, come))
    spans, done = [], 0
    for gone, come in stretches:
        spans.append(Span("same", "".join(old[done : gone.start])))
        spans.append(Span("removed", "".join(old[gone.start : gone.stop])))
        spans.append(Span("added", "".join(new[come.start : come.stop])))
        done = gone.stop
    return tuple(span for span in [*spans, Span("same", "".join(old[done:]))] if span.text)


def _hunks(section: tuple[str, ...], lines: list[Line]) -> Iterator[Hunk]:
    near: set[int] = set()
    for index, line in enumerate(lines):
        if line.op != "same":
            reach = _CODE_CONTEXT if line.kind == "code" else 1
            near.update(range(index - reach, index + reach + 1))
            if line.kind == "row" and index >= 2 and lines[index - 2].kind == "header_row":
                near.add(index - 2)
    for shown, group in groupby(enumerate(lines), key=lambda entry: entry[0] in near):
        if shown:
            yield Hunk(section, tuple(line for _, line in group))
