"""A diff as lines of text, for the terminal and the feed."""

from collections.abc import Iterator
from typing import Literal

from api.service.changes.model import Comparison, Detail, Line, Review

Role = Literal["plain", "heading", "context", "removed", "added", "removed word", "added word"]
Row = list[tuple[Role, str]]

_BRACKETS = {"removed word": "[-{}-]", "added word": "{{+{}+}}"}
_BRIEFS_SHOWN = 20


def diff_rows(comparison: Comparison) -> Iterator[Row]:
    for hunk in comparison.diff:
        yield from _apart("heading", f"@@ {' > '.join(hunk.section) or 'top of the page'}")
        for line in hunk.lines:
            yield from _line_rows(line)
    if not comparison.diff:
        yield from _apart("context", "The text is the same.")
    if comparison.coarse:
        yield from _apart("context", "The edit is very large, so whole blocks are marked in place of words.")


def impact_rows(change: Detail) -> Iterator[Row]:
    briefs = [f"{b.id} ({'paid' if b.charged else 'free'}, {b.created_at}): {b.quote}" for b in change.briefs]
    if len(briefs) > _BRIEFS_SHOWN:
        briefs[_BRIEFS_SHOWN:] = [f"and {len(briefs) - _BRIEFS_SHOWN} more, which --json lists"]
    if change.facts.pending:
        yield from _apart("context", "Its effect on the facts will be known after the next crawl.")
    if change.facts.overtaken:
        yield from _apart(
            "context",
            "The page changed again before its facts were read: only effects that lasted are listed.",
        )
    for title, entries in (
        ("Confirmed facts that it broke", change.facts.broke),
        ("Facts that it put in conflict", change.facts.conflicted),
        ("Confirmed facts that it made", change.facts.made),
        ("Delivered briefs that quoted the changed text", briefs),
        ("Reviews", list(map(_review, change.reviews))),
        ("Reviews that were undone", list(map(_review, change.undone_reviews))),
    ):
        if entries:
            yield from _apart("heading", title)
            yield from (_signed("  ", "plain", [("plain", entry)]) for entry in entries)


def bracketed(row: Row) -> str:
    """Where there is no colour, words are marked as `git diff --word-diff` marks them."""
    return "".join(_BRACKETS.get(role, "{}").format(text) for role, text in row)


def _review(review: Review) -> str:
    return f"{review.reviewed_at} by {review.reviewer}{review.note and ': '}{review.note}"


def _apart(role: Role, text: str) -> list[Row]:
    return [[], [(role, text)]]


def _line_rows(line: Line) -> Iterator[Row]:
    if line.op == "same":
        yield _signed("  ", "context", [("context", line.after)])
    elif line.op == "removed":
        yield _signed("- ", "removed", [("removed", line.before)])
    elif line.op == "added":
        yield _signed("+ ", "added", [("added", line.after)])
    elif line.before == line.after:
        yield _signed("~ ", "plain", [("plain", line.after)])
    else:
        before = [span for span in line.spans if span.op != "added"]
        after = [span for span in line.spans if span.op != "removed"]
        yield _signed(
            "- ", "removed", [("removed" if s.op == "same" else "removed word", s.text) for s in before]
        )
        yield _signed("+ ", "added", [("added" if s.op == "same" else "added word", s.text) for s in after])
    for link in line.links:
        yield [
            ("context", f"    link “{link.text}”: "),
            ("removed word", link.before) if link.before else ("context", "none"),
            ("context", " -> "),
            ("added word", link.after) if link.after else ("context", "none"),
        ]
    if line.note:
        yield [("context", f"    ({line.note})")]


def _signed(sign: str, role: Role, pieces: Row) -> Row:
    """Every line of a whole code block gets the sign, so that none can pass for our own output."""
    return [(role, sign), *((part, text.replace("\n", f"\n{sign}")) for part, text in pieces)]
