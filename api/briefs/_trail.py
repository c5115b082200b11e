"""Follow a quote through the versions that its page has had since it was quoted."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from typing import Literal, NamedTuple

from crawler.facts import audit, documents
from crawler.facts.mentions import Mention
from crawler.text.diff import Line, diff
from crawler.text.extract import EXTRACTOR_VERSION, Unreadable, extract
from crawler.text.model import Passage, Text
from crawler.text.passages import passages
from store import bodies, changes, snapshots
from store.database import Store
from store.snapshots import Page, Version

# `unreadable` is no change of the page's: today's rules would not have quoted it in the first place.
Fate = Literal["stands", "reworded", "removed", "withdrawn", "recast", "page_removed", "unreadable"]

_RECENT = 16  # versions that are each read; older ones are bisected
_SHOWN = 600  # characters. A standing must not hand out a whole page.
_MERGED = re.compile(r"moved to (\S+),")


class Step(NamedTuple):
    at: float  # when this was first seen
    fate: Fate
    now: str | None = None  # the new wording, or the new words around the old one


class _Point(NamedTuple):
    at: float
    version: Version | None  # None while the page is removed


def page_of(store: Store, url: str) -> Page | None:
    """The page that has this address, or had it before it moved."""
    if page := snapshots.page(store, url):
        return page
    page_id = changes.page_once_at(store, url)
    return snapshots.page_by_id(store, page_id) if page_id else None


def version_at(store: Store, page: Page, moment: float, body_sha256: str | None = None) -> Version | None:
    """The page's good version at that time. Given a hash, the one with that body."""
    fitting = [v for v in _good(store, page) if body_sha256 in (None, v.body_sha256)]
    earlier = [version for version in fitting if version.fetched_at <= moment]
    return earlier[-1] if earlier else fitting[0] if fitting and body_sha256 else None


def follow(store: Store, page: Page, quoted: Version, quote: str, since: float) -> tuple[Page, list[Step]]:
    """The page that carries the document today, and each turn in the quote's fate, starting at `since`."""
    points = [_Point(since, quoted), *_points(store, page, since)]
    if heir := _heir(store, page):
        # The two addresses are one document, so the old one's removal is no news.
        points = [point for point in points if point.version]
        later = _points(store, heir, page.since)
        if first := version_at(store, heir, page.since):
            later.insert(0, _Point(page.since, first))
        page, points = heir, points + later

    def step(index: int) -> Step:
        at, version = points[index]
        return Step(at, *_fate(store, quoted, version, quote)) if version else Step(at, "page_removed")

    def says(index: int, words: str) -> bool:
        version = points[index].version
        return version is not None and words in _text(store, version).body

    return page, [step(0), *_turns(step, says, 0, len(points) - 1, len(points) - _RECENT)]


def first_seen(store: Store, page: Page, words: str) -> float:
    """Since when the page has had these words, which it has now."""
    versions = _good(store, page)
    index = bisect_left(versions, True, key=lambda v: words in (bodies.body(store, v.body_sha256) or ""))
    return versions[min(index, len(versions) - 1)].fetched_at


def places(store: Store, version: Version, quote: str) -> list[Mention]:
    return audit.readings(version.url, _text(store, version), quote)


def _good(store: Store, page: Page) -> list[Version]:
    return [version for version in snapshots.versions(store, page.id) if version.suspect is None]


def _points(store: Store, page: Page, since: float) -> list[_Point]:
    """What the page became after `since`, in order. The last is what it is now."""
    versions = {version.id: version for version in _good(store, page)}
    points = [_Point(v.fetched_at, v) for v in versions.values() if v.fetched_at > since]
    for change in changes.listing(store, since=since, page_id=page.id):
        if change.kind in ("added", "removed"):
            points.append(_Point(change.detected_at, versions.get(change.new_version_id or 0)))
    points.sort(key=lambda point: point.at)
    current = None if page.status == "removed" else versions.get(page.version_id or 0)
    return [*points, _Point(points[-1].at if points else since, current)]


def _heir(store: Store, page: Page) -> Page | None:
    """Where a removed page lives on: it redirects there, or `x.md` became `x/index.md`."""
    if page.status != "removed":
        return None
    merged, address = _MERGED.match(page.error or ""), documents.address(page.url)
    for other in snapshots.current(store):
        if other.url == merged[1] if merged else documents.address(other.url) == address:
            return snapshots.page(store, other.url)
    return None


def _turns(
    step: Callable[[int], Step], says: Callable[[int, str], bool], low: int, high: int, recent: int
) -> Iterator[Step]:
    """Before `recent`, a stretch whose two ends have the same fate is taken to have had no turn."""
    before, after = step(low), step(high)
    if high - low == 1:
        # Of the words around a quote, only the loss of those that were told is news.
        is_news = before.now != after.now and (after.fate == "reworded" or not says(high, before.now or ""))
        if before.fate != after.fate or is_news:
            yield after
    elif before.fate != after.fate or high >= recent:
        middle = (low + high) // 2
        yield from _turns(step, says, low, middle, recent)
        yield from _turns(step, says, middle, high, recent)


@lru_cache(maxsize=4096)
def _fate(store: Store, quoted: Version, version: Version, quote: str) -> tuple[Fate, str | None]:
    then, now = _text(store, quoted), _text(store, version)
    stood, stands = (audit.readings(quoted.url, text, quote) for text in (then, now))
    was, still = _whole(then, quote), _whole(now, quote)
    if stands:
        if was and still and _columns(was).isdisjoint(_columns(still)):
            return "recast", still[0].lead[:_SHOWN]
        # A row that sets two versions side by side has a reading for each.
        if all(any(_covers(new, old) for new in stands) for old in stood if old.offset == stood[0].offset):
            return "stands", None
        return "recast", _news_near(then, now, quote, still)
    if quote in then.body and (quote not in now.body or (was and not still)):
        successor = _successor(then, now, quote)
        return ("reworded", successor[:_SHOWN]) if successor else ("removed", None)
    return ("withdrawn", _news_near(then, now, quote, still)) if stood else ("unreadable", None)


def _covers(new: Mention, old: Mention) -> bool:
    """Whether a passage still applies wherever it did, and under no new condition."""
    narrowed = any(not old.scope.get(name, {""}) <= values for name, values in new.scope.items())
    other_subject = new.subjects and old.subjects and new.subjects.isdisjoint(old.subjects)
    return not narrowed and not other_subject and new.premise <= old.premise


def _whole(text: Text, quote: str) -> list[Passage]:
    return [passage for passage in passages(text) if passage.text == quote]


def _columns(found: Sequence[Passage]) -> set[str]:
    return {passage.lead.casefold() if passage.kind == "row" else "" for passage in found}


def _successor(then: Text, now: Text, quote: str) -> str | None:
    """Its new wording: as the diff pairs them, else a like one anywhere, else whatever took its place."""
    added, in_its_place = [], []
    for hunk in diff(then, now).hunks:
        added += [line.after for line in hunk.lines if line.after not in then.body]
        for index, line in enumerate(hunk.lines):
            if line.op != "same" and line.before and (quote in line.before or line.before in quote):
                if line.after:
                    return line.after
                beside = hunk.lines[max(index - 1, 0) : index + 2]
                in_its_place += [new.after for new in beside if new.op == "added" and new.kind == line.kind]
    alike = get_close_matches(quote.split(), [words.split() for words in added], n=1)
    return " ".join(alike[0]) if alike else next((new for new in in_its_place if new not in then.body), None)


def _news_near(then: Text, now: Text, quote: str, still: Sequence[Passage]) -> str | None:
    """The edit most likely to have done it: in a section that holds the quote, and then the nearest."""
    headings, offset = still[0].headings if still else (), now.body.find(quote)

    def distance(edit: tuple[tuple[str, ...], Line]) -> tuple[bool, int]:
        section, line = edit
        return section != headings[: len(section)], abs(now.body.find(line.after) - offset)

    edits = [
        (hunk.section, line)
        for hunk in diff(then, now).hunks
        for line in hunk.lines
        if line.op != "same" and line.after not in ("", quote)
    ]
    return min(edits, key=distance)[1].after[:_SHOWN] if edits else None


@lru_cache(maxsize=16)
def _text(store: Store, version: Version) -> Text:
    """As today's extractor reads it, so that an upgrade is not taken for an edit."""
    if version.extractor != EXTRACTOR_VERSION:
        with suppress(Unreadable):
            return extract(snapshots.raw(store, version), version.content_type, version.url)
    return Text.restore(*snapshots.text_parts(store, version.id))
