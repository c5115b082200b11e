"""Read a change from the store, with its diff and what it touched."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from api.service.changes import model
from crawler.pages.finding import comparable
from crawler.text.diff import Diff, diff
from crawler.text.model import Text
from store import briefs, changes, reviews, snapshots
from store.clock import iso
from store.database import Store
from store.errors import NotFound

_NO_TEXT = Text("", "", (), ())


class Extent(NamedTuple):
    edits: int
    sections: tuple[str, ...]


def listing(store: Store, choice: reviews.Choice, limit: int | None) -> list[model.Summary]:
    return [_summary(*entry) for entry in reviews.queue(store, choice, limit)]


def find(store: Store, change_id: int) -> changes.Change:
    change = changes.get(store, change_id)
    if change is None:
        raise NotFound(f"There is no change {change_id}; `secondsource changes` lists them.")
    return change


def detail(store: Store, change_id: int) -> model.Detail:
    change = find(store, change_id)
    versions = _versions(store, change.old_version_id, change.new_version_id)
    old, new = _texts(store, *versions)
    difference = diff(old, new)
    notes = reviews.of_change(store, change.id)
    return model.Detail(
        **dict(_summary(change, unread=not notes)),
        **dict(_comparison(*versions, difference)),
        page_id=change.page_id,
        facts=impacts(store, [change])[change.id],
        briefs=_quoting(store, change, old, new, difference),
        reviews=_reviews(notes),
        undone_reviews=_reviews(reviews.of_change(store, change.id, undone=True)),
    )


def compare(store: Store, old_id: int | None, new_id: int | None) -> model.Comparison:
    """Any two versions. None stands for no page."""
    versions = _versions(store, old_id, new_id)
    return _comparison(*versions, diff(*_texts(store, *versions)))


@lru_cache(maxsize=1024)  # a recorded change never alters, and the queue asks for a hundred at a time
def extent(store: Store, change_id: int) -> Extent:
    change = find(store, change_id)
    difference = diff(*_texts(store, *_versions(store, change.old_version_id, change.new_version_id)))
    sections = dict.fromkeys(hunk.section[-1] for hunk in difference.hunks if hunk.section)
    return Extent(len(difference.edits), tuple(sections))


def impacts(store: Store, listed: Sequence[changes.Change | model.Summary]) -> dict[int, model.FactImpact]:
    ids = [change.id for change in listed]
    indexed = changes.indexed(store, ids)
    found = {
        c.id: model.FactImpact(
            pending=c.kind != "moved" and c.id not in indexed, overtaken=indexed.get(c.id, False)
        )
        for c in listed
    }
    for event in changes.events(store, ids):
        getattr(found[event.change_id], event.effect).append(event.text)
    return found


def since_review(store: Store, page_id: int) -> tuple[int, int | None]:
    """The version before the oldest unread change; and the latest, or None if the page is removed."""
    page = snapshots.page_by_id(store, page_id)
    if page is None or page.version_id is None:
        raise NotFound(f"There is no page {page_id}.")
    start = reviews.reviewed_version(store, page_id) or next(
        version.id for version in snapshots.versions(store, page_id) if version.suspect is None
    )
    return start, None if page.status == "removed" else page.version_id


def _summary(change: changes.Change, unread: bool) -> model.Summary:
    fields = {**change._asdict(), "detected_at": iso(change.detected_at), "reviewed": not unread}
    return model.Summary.model_validate(fields)


def _reviews(found: Sequence[reviews.Review]) -> list[model.Review]:
    return [model.Review(reviewer=who, note=note, reviewed_at=iso(at)) for who, note, at in found]


def _versions(
    store: Store, old_id: int | None, new_id: int | None
) -> tuple[snapshots.Version | None, snapshots.Version | None]:
    old, new = (None if id is None else snapshots.version(store, id) for id in (old_id, new_id))
    return old, new


def _texts(store: Store, old: snapshots.Version | None, new: snapshots.Version | None) -> list[Text]:
    if old and new:
        return list(comparable(store, old, new))
    return [Text.restore(*snapshots.text_parts(store, v.id)) if v else _NO_TEXT for v in (old, new)]


def _comparison(
    old: snapshots.Version | None, new: snapshots.Version | None, difference: Diff
) -> model.Comparison:
    before, after = (
        model.Version(id=v.id, fetched_at=iso(v.fetched_at), body_sha256=v.body_sha256) if v else None
        for v in (old, new)
    )
    hunks = [model.Hunk.model_validate(hunk.as_json()) for hunk in difference.hunks]
    return model.Comparison(old=before, new=after, diff=hunks, coarse=difference.coarse)


def _quoting(
    store: Store, change: changes.Change, old: Text, new: Text, difference: Diff
) -> list[model.QuotingBrief]:
    # A page that moved was quoted under its earlier addresses too.
    urls = {earlier.url for earlier in changes.listing(store, page_id=change.page_id)}
    # A later brief quoted the text after it came back, so this change did not touch it.
    quoted = [
        e for url in sorted(urls) for e in briefs.quoting(store, url) if e.created_at <= change.detected_at
    ]
    # A sentence that was only extended is still in the new body, but no longer stands as it was quoted.
    reworded = {line.before for line in difference.edits} - {line.after for line in difference.edits}
    touched = {
        quote
        for quote in {entry.quote for entry in quoted}
        if quote in reworded or (quote in old.body and quote not in new.body)
    }
    return [
        model.QuotingBrief(id=e.brief_id, quote=e.quote, created_at=iso(e.created_at), charged=e.charged)
        for e in sorted(quoted, key=lambda entry: -entry.created_at)
        if e.quote in touched
    ]
