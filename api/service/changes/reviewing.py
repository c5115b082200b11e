"""Mark changes as reviewed."""

import time

from api.service.changes.reading import find
from store import reviews
from store.database import Store
from store.errors import SecondsourceError

MAX_NOTE = 2000
MAX_REVIEWER = 80


def review(store: Store, change_id: int, reviewer: str, note: str) -> reviews.Review:
    made = _checked(reviewer, note)
    reviews.add(store, find(store, change_id).id, made)
    return made


def review_unread(store: Store, choice: reviews.Choice, reviewer: str, note: str) -> int:
    return reviews.add_to_unread(store, choice, _checked(reviewer, note))


def _checked(reviewer: str, note: str) -> reviews.Review:
    # A shell hands over bytes that are not UTF-8 as lone surrogates, which SQLite refuses.
    reviewer, note = (text.strip().encode(errors="replace").decode() for text in (reviewer, note))
    for name, text, limit in (("reviewer's name", reviewer, MAX_REVIEWER), ("note", note, MAX_NOTE)):
        if len(text) > limit:
            problem = f"The {name} has {len(text)} characters; the limit is {limit}."
            raise SecondsourceError("invalid_review", problem)
    return reviews.Review(reviewer or "operator", note.replace("\r\n", "\n"), time.time())
