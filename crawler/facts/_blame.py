"""Lay each fact that came, went or fell into conflict to the change of a page that caused it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple

from store import bodies, changes, facts, snapshots
from store.changes import Change, Event
from store.database import Store
from store.facts import Fact


class _Index(NamedTuple):
    confirmed: list[Fact]
    conflicts: list[Fact]
    wordings: set[str]  # all that are confirmed, whether or not they head a fact
    page_ids: dict[str, int]


@contextmanager
def recording(store: Store, newest_change: int) -> Iterator[None]:
    """Swap the index inside. The new one must have been read when `newest_change` was the newest."""
    with store.write():
        waiting: dict[int, list[Change]] = defaultdict(list)
        for change in changes.not_indexed(store, newest_change):
            waiting[change.page_id].append(change)
        before = _read(store)
        yield
        events = list(_events(store, waiting, before, _read(store)))
        overtaken = {change.id: change is not run[-1] for run in waiting.values() for change in run}
        changes.mark_indexed(store, overtaken, events)


def _read(store: Store) -> _Index:
    page_ids = {page.url: snapshots.version(store, page.version_id).page_id for page in facts.pages(store)}
    confirmed, conflicts = (facts.listed(store, status) for status in ("confirmed", "conflict"))
    return _Index(confirmed, conflicts, facts.confirmed_texts(store), page_ids)


def _events(store: Store, waiting: dict[int, list[Change]], before: _Index, after: _Index) -> Iterator[Event]:
    @lru_cache(maxsize=64)
    def body(version_id: int | None) -> str:
        return (version_id and bodies.body(store, snapshots.version(store, version_id).body_sha256)) or ""

    def has(version_id: int | None, quote: str) -> bool:
        return quote in body(version_id)

    for effect, index, listed, otherwise in (
        ("made", after, after.confirmed, before.wordings),
        ("broke", before, before.confirmed, after.wordings),
        ("conflicted", after, after.conflicts, {fact.text for fact in before.conflicts}),
    ):
        came = effect != "broke"
        for fact in (fact for fact in listed if fact.text not in otherwise):
            runs = [(q["quote"], run) for q in fact.quotes if (run := waiting.get(index.page_ids[q["url"]]))]
            causes = {
                place: change.id
                for place, (quote, run) in enumerate(runs)
                for change in run
                if has(change.new_version_id, quote) == came and has(change.old_version_id, quote) != came
            }
            # If no quote came or went, something around one changed, such as the heading that scopes it.
            for change_id in set(causes.values()) or {run[-1].id for _, run in runs}:
                yield Event(change_id, effect, fact.text)
