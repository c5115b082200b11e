"""The newest changes as an Atom feed (RFC 4287)."""

from itertools import islice

from api.service import _atom
from api.service.changes.plain import bracketed, diff_rows
from api.service.changes.reading import compare
from store import reviews
from store.changes import Change
from store.clock import iso
from store.database import Store

_ENTRIES = 50
_ROWS = 60
_CHARACTERS = 20_000


def atom(store: Store, base_url: str, weight: str | None) -> bytes:
    changes = [entry.change for entry in reviews.queue(store, reviews.Choice(weight=weight), _ENTRIES)]
    address = f"{base_url}changes.atom" + (f"?weight={weight}" if weight else "")
    updated = iso(max((change.detected_at for change in changes), default=0))
    title, console = f"secondsource: {weight or 'all'} changes", f"{base_url}console/changes"
    feed = _atom.new_feed(address, title, updated, address, console)
    for change in changes:
        entry = _atom.add_entry(
            feed,
            # With the time, because a new store counts its changes from 1 again.
            f"{change.url} {change.id} {change.detected_at}",
            f"{change.kind.capitalize()} ({change.weight}): {change.url}",
            iso(change.detected_at),
            f"{console}/{change.id}",
            change.weight,
        )
        _atom.add(entry, "summary", change.reason, type="text")
        _atom.add(entry, "content", _content(store, change), type="text")
    return _atom.written(feed)


def _content(store: Store, change: Change) -> str:
    if change.kind != "edited":
        return change.reason
    rows = diff_rows(compare(store, change.old_version_id, change.new_version_id))
    lines, length = [change.reason], 0
    for line in map(bracketed, islice(rows, _ROWS)):
        # Cut between lines only, so that no address is ever shortened.
        if (length := length + len(line)) > _CHARACTERS:
            break
        lines.append(line)
    if length > _CHARACTERS or next(rows, None) is not None:
        lines += ["", "The console has the rest."]
    return "\n".join(lines)
