import json

from store import briefs

QUOTE = briefs.Quote("https://docs.example/a", "ab" * 32, "It's “quoted”.")


def add(store, id, *, at=100.0, status="pass", seconds=0.01, paid=False):
    document = json.dumps({"id": id, "answer": QUOTE.quote, "charged": False})
    briefs.add(store, briefs.NewBrief(id, at, "x402_spec", status, seconds, document, [QUOTE]), paid=paid)


def test_a_free_brief_is_readable_and_is_never_marked_charged(store):
    add(store, "free")
    assert briefs.release(store, "free") == {"id": "free", "answer": QUOTE.quote, "charged": False}
    assert briefs.cites(store, "free", QUOTE.body_sha256)
    assert not briefs.cites(store, "free", "cd" * 32)
    assert briefs.get(store, "other") is None


def test_a_paid_brief_is_hidden_until_it_is_released(store):
    add(store, "paid", paid=True)
    assert briefs.get(store, "paid") is None
    assert not briefs.cites(store, "paid", QUOTE.body_sha256)
    assert briefs.quoting(store, QUOTE.url) == []
    assert json.loads(store.row("SELECT brief FROM briefs WHERE id = 'paid'")["brief"])["charged"] is False
    for _ in range(2):
        assert briefs.release(store, "paid") == {"id": "paid", "answer": QUOTE.quote, "charged": True}
    assert briefs.cites(store, "paid", QUOTE.body_sha256)
    assert briefs.quoting(store, QUOTE.url) == [("paid", QUOTE.quote, 100.0, True)]


def test_a_failed_brief_is_neither_charged_nor_counted_as_delivered(store):
    add(store, "held", status="fail", paid=True)
    add(store, "shown", status="fail")
    assert briefs.release(store, "held") is None
    assert briefs.quoting(store, QUOTE.url) == []


def test_pruning_takes_old_free_briefs_only(store, monkeypatch):
    monkeypatch.setattr(briefs, "_PRUNE_BATCH", 2)
    for number in range(5):
        add(store, f"old-{number}")
    add(store, "new", at=200)
    add(store, "held", paid=True)
    add(store, "sold", paid=True)
    briefs.release(store, "sold")
    assert briefs.prune(store, 200) == 5
    for query in ("SELECT id FROM briefs_view", "SELECT brief_id FROM brief_quotes"):
        assert {row[0] for row in store.rows(query)} == {"new", "held", "sold"}


def test_stats(store):
    assert briefs.stats(store, 0)["pass_rate"] is briefs.stats(store, 0)["p50_ms"] is None
    add(store, "earlier", at=1, seconds=99)
    for number in range(1, 21):
        add(store, str(number), status="pass" if number % 4 else "fail", seconds=number / 1000)
    assert briefs.stats(store, 50) == {
        "total": 20,
        "passed": 15,
        "failed": 5,
        "pass_rate": 0.75,
        "p50_ms": 10,
        "p95_ms": 19,
        "by_type": {"x402_spec": {"total": 20, "passed": 15}},
    }
