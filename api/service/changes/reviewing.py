"""Mark changes as reviewed, or as unread again."""

import re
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


def review_unread(
    store: Store, choice: reviews.Choice, reviewer: str, note: str, shown_at: float | None = None
) -> int:
    return reviews.add_to_unread(store, choice, _checked(reviewer, note), shown_at)


def undo(store: Store, change_id: int) -> None:
    reviews.undo(store, find(store, change_id).id, time.time())


def _checked(reviewer: str, note: str) -> reviews.Review:
    # A shell hands over bytes that are not UTF-8 as lone surrogates, which SQLite refuses.
    reviewer, note = (text.strip().encode(errors="replace").decode() for text in (reviewer, note))
    note = re.sub(r"\r\n?", "\n", note)  # a browser sends each line break as two characters
    for name, text, limit in (("reviewer's name", reviewer, MAX_REVIEWER), ("note", note, MAX_NOTE)):
        if len(text) > limit:
            problem = f"The {name} has {len(text):,} characters; the limit is {limit:,}."
            raise SecondsourceError("invalid_review", problem)
    return reviews.Review(reviewer or "operator", note, time.time())
