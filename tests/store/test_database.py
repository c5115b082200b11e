import asyncio
import os
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from store import database
from store.database import Store
from store.errors import StoreError


@contextmanager
def fails_with(code):
    with pytest.raises(StoreError) as raised:
        yield
    assert raised.value.code == code


@pytest.fixture
def notes(store):
    with store.write() as db:
        db.execute("CREATE TABLE notes (text TEXT)")
    return store


def note(store, text):
    with store.write() as db:
        db.execute("INSERT INTO notes VALUES (?)", [text])


def texts(store):
    return [row["text"] for row in store.rows("SELECT text FROM notes")]


def test_a_new_store_is_in_wal_mode_and_its_views_work(tmp_path):
    with Store(tmp_path / "new" / "evidence.db") as store:
        assert store.db.journal_mode == "wal"
        assert "briefs_view" in store.db.view_names()
        for view in store.db.view_names():
            assert store.rows(f"SELECT * FROM {view} LIMIT 0") == []


def test_a_store_from_a_newer_release_is_refused_untouched(tmp_path):
    path = tmp_path / "evidence.db"
    Store(path).close()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("UPDATE _sqlite_migrations SET name = '999_later' WHERE name = '004_briefs'")
        connection.commit()
        connection.execute("PRAGMA journal_mode = DELETE")
    before = path.read_bytes()
    with fails_with("store_too_new"):
        Store(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_that_is_not_a_store_is_refused_untouched(tmp_path):
    path = tmp_path / "evidence.db"
    path.write_text("Somebody's notes. " * 100)
    with fails_with("store_corrupt"):
        Store(path)
    assert path.read_text() == "Somebody's notes. " * 100


def test_damaged_pages_are_reported(notes):
    note(notes, "kept")
    page = notes.row("SELECT rootpage FROM sqlite_master WHERE name = 'notes'")[0]
    size = notes.row("PRAGMA page_size")[0]
    notes.close()
    with notes.path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with fails_with("store_corrupt"), Store(notes.path) as reopened:
        texts(reopened)


def test_an_unwritable_place(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path / "file" / "evidence.db", tmp_path):
        with fails_with("store_unwritable"):
            Store(path)


def test_a_read_only_store(notes):
    notes.db.execute("PRAGMA query_only = ON")  # file modes would not stop root
    with fails_with("store_unwritable"):
        note(notes, "lost")


def test_a_locked_store_can_be_read_and_is_written_once_it_is_free(notes, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.01)
    with Store(notes.path) as other:
        with notes.write():
            note(notes, "first")
            assert texts(other) == []
            with fails_with("store_locked"):
                note(other, "refused")
        note(other, "second")
    assert texts(notes) == ["first", "second"]


def test_a_full_store_keeps_what_it_had_and_recovers(notes):
    note(notes, "kept")
    notes.db.execute(f"PRAGMA max_page_count = {notes.row('PRAGMA page_count')[0]}")
    with fails_with("store_full"), notes.write(durable=True):
        note(notes, "half of a transaction")
        note(notes, "x" * 2**20)
    notes.db.execute("PRAGMA max_page_count = 100000")
    note(notes, "later")
    assert texts(notes) == ["kept", "later"]


def test_a_bug_keeps_its_own_error_and_rolls_back(notes):
    with pytest.raises(sqlite3.OperationalError), notes.write() as db:
        note(notes, "nested")
        db.execute("SELECT * FROM misspelt")
    assert texts(notes) == []


def test_only_a_durable_write_is_synchronous(store):
    with store.write(durable=True):
        assert store.row("PRAGMA synchronous")[0] == 2
    with store.write():
        assert store.row("PRAGMA synchronous")[0] == 1


def test_a_durable_write_inside_an_ordinary_one_is_synced_once_committed(notes, monkeypatch):
    synced = []
    with Store(notes.path) as other:
        monkeypatch.setattr("os.fsync", lambda file: synced.append((os.fstat(file).st_ino, texts(other))))
        with notes.write():
            with notes.write(durable=True):
                note(notes, "paid")
            note(notes, "beside it")
        note(notes, "ordinary")
    assert synced == [(os.stat(f"{notes.path}-wal").st_ino, ["paid", "beside it"])]


def test_writers_that_read_first_lose_nothing(notes):
    def count_up(_):
        with notes.write():
            note(notes, str(len(texts(notes))))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count_up, range(40)))
    assert texts(notes) == [str(n) for n in range(40)]


def test_a_new_store_can_be_opened_by_several_at_once(tmp_path):
    together = threading.Barrier(4)

    def tables(path):
        together.wait()
        with Store(path) as store:
            return store.db.table_names()

    with ThreadPoolExecutor(4) as pool:
        for attempt in range(5):
            assert all("briefs" in names for names in pool.map(tables, [tmp_path / f"{attempt}.db"] * 4))


@pytest.mark.anyio
async def test_submitted_work_runs_off_the_event_loop(store):
    assert await store.submit(threading.get_ident) != threading.get_ident()


@pytest.mark.anyio
async def test_a_queue_of_writes_waits_for_a_locked_store_once(notes, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.05)
    waits, queued = [], threading.Event()

    def attempt(store):
        queued.wait(60)
        waits.append(store.row("PRAGMA busy_timeout")[0])
        note(store, "written")

    with Store(notes.path) as other:
        with notes.write():
            queue = asyncio.gather(*(other.submit(attempt, other) for _ in range(3)), return_exceptions=True)
            await asyncio.sleep(0)
            queued.set()
            assert [error.code for error in await queue] == ["store_locked"] * 3
        await other.submit(attempt, other)
    assert (waits, texts(notes)) == ([50, 0, 0, 50], ["written"])
