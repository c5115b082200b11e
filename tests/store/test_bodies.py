import random

import pytest

from store import bodies
from store.errors import StoreError


def put_body(store, text):
    return bodies.put(store, bodies.pack(store, "bodies", text.encode()))


def revisions(store, count):
    """One page, too large for zlib's window, with a word inserted at each revision."""
    chance = random.Random(1)
    words, base = [f"{chance.getrandbits(40):x}" for _ in range(10_000)], None
    for _ in range(count):
        words.insert(chance.randrange(len(words)), "支払")
        packed = bodies.pack(store, "bodies", " ".join(words).encode(), base)
        base = bodies.put(store, packed)
        yield " ".join(words), packed


def test_revisions_cost_little_and_chains_are_bounded(store):
    stored = list(revisions(store, bodies.MAX_DEPTH + 3))
    assert all(bodies.body(store, packed.sha256) == text for text, packed in stored)
    assert [packed.depth for _, packed in stored] == [*range(bodies.MAX_DEPTH + 1), 0, 1]
    assert len(stored[1][1].data) < len(stored[0][1].data) / 20


def test_a_body_is_stored_once_and_an_unknown_hash_is_none(store):
    assert put_body(store, "") == put_body(store, "")
    assert bodies.body(store, put_body(store, "")) == ""
    assert [bodies.body(store, unknown) for unknown in ("0" * 64, "\ud800")] == [None, None]


@pytest.mark.parametrize("damage", ["x'00'", "substr(data, 1, 900)", "'text'"])
def test_damage_is_found_and_never_served(store, damage):
    first, second, third = (packed.sha256 for _, packed in revisions(store, 3))
    assert bodies.damaged(store) == []
    with store.write() as db:
        db.execute(f"UPDATE bodies SET data = {damage} WHERE sha256 = ?", [second])
    assert set(bodies.damaged(store)) == {second, third}
    assert bodies.body(store, first)
    with pytest.raises(StoreError, match="does not match its hash"):
        bodies.body(store, third)
    assert bodies.pack(store, "bodies", b"new", third).base is None
