"""The newest changes as an Atom feed (RFC 4287)."""

import re
import uuid
from itertools import islice
from xml.etree.ElementTree import Element, SubElement, tostring

from api.service.changes.plain import bracketed, diff_rows
from api.service.changes.reading import compare
from store import reviews
from store.changes import Change
from store.clock import iso
from store.database import Store

_ENTRIES = 50
_ROWS = 60
_CHARACTERS = 20_000
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def atom(store: Store, base_url: str, weight: str | None) -> bytes:
    changes = [entry.change for entry in reviews.queue(store, reviews.Choice(weight=weight), _ENTRIES)]
    address = f"{base_url}changes.atom" + (f"?weight={weight}" if weight else "")
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, "id", uuid.uuid5(uuid.NAMESPACE_URL, address).urn)
    _add(feed, "title", f"secondsource: {weight or 'all'} changes")
    _add(feed, "updated", iso(max((change.detected_at for change in changes), default=0)))
    _add(SubElement(feed, "author"), "name", "secondsource")
    _add(feed, "link", rel="self", href=address)
    _add(feed, "link", href=f"{base_url}console/changes")
    for change in changes:
        entry = SubElement(feed, "entry")
        # With the time, because a new store counts its changes from 1 again.
        _add(
            entry, "id", uuid.uuid5(uuid.NAMESPACE_URL, f"{change.url} {change.id} {change.detected_at}").urn
        )
        _add(entry, "title", f"{change.kind.capitalize()} ({change.weight}): {change.url}", type="text")
        _add(entry, "updated", iso(change.detected_at))
        _add(entry, "link", href=f"{base_url}console/changes/{change.id}")
        _add(entry, "category", term=change.weight)
        _add(entry, "summary", change.reason, type="text")
        _add(entry, "content", _content(store, change), type="text")
    document: bytes = tostring(feed, encoding="utf-8", xml_declaration=True)
    return document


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


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> None:
    child = SubElement(
        parent, tag, {name: _NOT_XML.sub("\ufffd", value) for name, value in attributes.items()}
    )
    child.text = _NOT_XML.sub("\ufffd", text)
