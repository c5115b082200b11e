"""A brief after its sale: opened again, with its standing, or as a feed."""

import time
from typing import Any

from api.briefs._verdicts import Standing, Verdict
from api.briefs.model import Brief
from api.service import Service, _atom
from store import briefs
from store.errors import NotFound


def stored(service: Service, id: str) -> dict[str, Any]:
    """Exactly as it was delivered."""
    found = briefs.get(service.store, id) if id.isascii() else None
    if found is None:
        raise NotFound("No brief has this id. Free briefs are kept for a limited time.")
    return found


def with_standing(service: Service, id: str) -> tuple[Brief, Standing]:
    """Call this off the event loop."""
    from api.briefs._standing import standing

    brief = Brief.model_validate(stored(service, id))
    return brief, standing(brief, service.store, service.settings, time.time())


def feed(service: Service, id: str, origin: str) -> bytes:
    """An entry for the brief, and one for each time that a claim's evidence changed or came back."""
    brief, standing = with_standing(service, id)
    page = f"{origin}/briefs/{brief.id}"
    made = "Delivered" if brief.status == "pass" else "Not verified"
    entries = [(brief.created_at, "", f"{made}: {brief.question}", page, "delivered", brief.answer)]
    for number, claim in enumerate(standing.claims, 1):
        for turn in claim.history:
            happened = "has changed" if turn.standing == "changed" else "has a quote back"
            title = f"Claim {number} {happened}: {claim.text}"
            # Not the page's address, which may move: a reader would show the entry again.
            key = f"{number} {turn.changed_at} {turn.change} {turn.was}"
            link = f"{page}#claim-{number}"
            entries.append((turn.changed_at or "", key, title, link, turn.standing, _told(turn)))
    entries = sorted({entry[1]: entry for entry in entries}.values(), reverse=True)
    title = f"Standing of the brief: {brief.question}"
    document = _atom.new_feed(brief.id, title, entries[0][0], f"{page}/standing.atom", page)
    for at, key, title, link, term, content in entries:
        entry = _atom.add_entry(document, f"{brief.id} {key}", title, at, link, term)
        _atom.add(entry, "content", content, type="text")
    return _atom.written(document)


def _told(turn: Verdict) -> str:
    parts = {"Quoted": turn.was, "Now": turn.now, "Page": turn.url}
    return "\n".join([turn.reason, *(f"{name}: {text}" for name, text in parts.items() if text)])
