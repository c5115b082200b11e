"""What a change did to the facts, as it was kept by a page's address and body."""

from collections.abc import Mapping, Sequence

from store import changes, facts
from store.database import Store


def replace(
    store: Store,
    fingerprint: str,
    tables: facts.Tables,
    changed: Mapping[str, str],
    events: Sequence[tuple[str, str, str, str]],
) -> None:
    with store.write():
        facts.swap(store, fingerprint, tables)
        ids = {url: found for url, body in changed.items() if (found := changes.leading_to(store, url, body))}
        laid = [changes.Event(ids[url], effect, text) for url, _, effect, text in events if url in ids]
        changes.mark_indexed(store, dict.fromkeys(ids.values(), False), laid)


def events(store: Store, url: str, body_sha256: str) -> list[tuple[str, str]]:
    found = changes.events(store, [changes.leading_to(store, url, body_sha256) or 0])
    return [(event.effect, event.text) for event in found]
