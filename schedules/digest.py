"""Changes, grouped so that one edit made on many pages shows once."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from crawler.text.diff import diff
from crawler.text.model import Text
from schedules._report import ChangeGroup, Edit
from store import snapshots
from store.changes import Change
from store.clock import iso
from store.database import Store

# Bounds on the work and on the size of a report. What lies beyond them is still listed or counted.
_MAX_COMPARED = 300
_MAX_EDITS_COMPARED = 200
_MAX_EDITS_SHOWN = 10


class _Edit(NamedTuple):
    before: str
    after: str
    links: tuple[tuple[str, str, str], ...]
    note: str


def grouped(store: Store, changes: Sequence[Change]) -> list[ChangeGroup]:
    """Material groups first. Edits that were made on exactly the same pages share a group."""
    ordered = sorted(changes, key=lambda change: (change.weight != "material", -change.id))
    compared = [change for change in ordered if change.kind == "edited"][:_MAX_COMPARED]
    made_in: dict[_Edit, list[Change]] = defaultdict(list)
    sections: dict[_Edit, str] = {}
    unseen: dict[int, int] = {}
    for change in compared:
        edits, left_out = _edits(store, change.old_version_id, change.new_version_id)
        if edits:
            unseen[change.id] = left_out
        for edit, section in edits.items():
            made_in[edit].append(change)
            sections.setdefault(edit, section)

    shared: dict[tuple[Change, ...], list[Edit]] = defaultdict(list)
    for edit, members in made_in.items():
        links = [dict(zip(("text", "before", "after"), link, strict=True)) for link in edit.links]
        shared[tuple(members)].append(
            {
                "section": sections[edit],
                "before": edit.before,
                "after": edit.after,
                "links": links,
                "note": edit.note,
            }
        )
    groups = [
        _group(members, edits, max(unseen[change.id] for change in members))
        for members, edits in shared.items()
    ]

    alike: dict[tuple[str, str, str], list[Change]] = defaultdict(list)
    for change in ordered:
        if change.id not in unseen:
            alike[change.kind, change.weight, change.reason].append(change)
    groups += [_group(members, [], 0) for members in alike.values()]
    return sorted(groups, key=lambda group: (group["weight"] != "material", group["kind"] != "edited"))


def _group(members: Sequence[Change], edits: list[Edit], unseen: int) -> ChangeGroup:
    first = members[0]
    return {
        "kind": first.kind,
        "weight": first.weight,
        "reason": first.reason,
        "edits": edits[:_MAX_EDITS_SHOWN],
        "more_edits": len(edits[_MAX_EDITS_SHOWN:]) + unseen,
        "pages": [
            {"url": change.url, "change_id": change.id, "detected_at": iso(change.detected_at)}
            for change in sorted(members, key=lambda change: change.url)
        ],
    }


# Versions never change, and the console's overview asks for the same ones again and again.
@lru_cache(maxsize=_MAX_COMPARED)
def _edits(store: Store, old_id: int | None, new_id: int | None) -> tuple[dict[_Edit, str], int]:
    """Each distinct edit with its section, and how many more there were."""
    if old_id is None or new_id is None:
        return {}, 0
    old, new = (Text.restore(*snapshots.text_parts(store, version)) for version in (old_id, new_id))
    found = [
        (_Edit(line.before, line.after, line.links, line.note), " › ".join(hunk.section))
        for hunk in diff(old, new).hunks
        for line in hunk.lines
        if line.op != "same"
    ]
    return dict(found[:_MAX_EDITS_COMPARED]), len(found[_MAX_EDITS_COMPARED:])
