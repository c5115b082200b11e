"""Scheduled backups, and restoring one."""

import json
import os
import sqlite3
import time
from contextlib import closing

import pytest

from schedules import _backups, freshness, render
from schedules.settings import BackupSettings
from store import _restore, snapshots, upkeep
from store.database import Store
from store.errors import SecondsourceError
from tests.rig.processes import run, serving, wait_for, write_config
from tests.rig.shop import client_for
from tests.schedules.evidence import DAY, SITE, crawled, watched

NOW = 1_800_000_000


def names(folder):
    return sorted(file.name for file in folder.iterdir())


def test_the_newest_are_kept_and_nothing_else_is_touched(store, tmp_path):
    settings = BackupSettings(folder=tmp_path / "backups", keep=2)
    draft = settings.folder / f"{upkeep.DRAFT_PREFIX}killed" / "store.db"
    draft.parent.mkdir(parents=True)
    strangers = ["evidence-mine.db", "other-20200101T000000Z.db"]
    for file in (draft, *(settings.folder / name for name in strangers)):
        file.touch()
        os.utime(file, (0, 0))
    made = [_backups.take(store, settings, NOW + day * DAY).name for day in range(4)]
    assert names(settings.folder) == made[2:] + strangers
    after_the_clock_went_back = _backups.take(store, settings, NOW - DAY).name
    assert names(settings.folder) == [after_the_clock_went_back, made[3], *strangers]


def test_a_backup_that_fails_removes_none(store, tmp_path):
    settings = BackupSettings(folder=tmp_path / "backups", keep=1)
    good = _backups.take(store, settings, NOW)
    (settings.folder / "evidence-20270116T080000Z.db").mkdir()
    with pytest.raises(SecondsourceError, match="not a file"):
        _backups.take(store, settings, NOW + DAY)
    assert _restore.fault(good) is None


def test_the_report_shows_a_missing_or_late_backup(store, tmp_path):
    scope = watched(docs=False, backup=BackupSettings(folder=tmp_path / "backups"))
    assert "the backup is missing" in freshness.build(store, scope, NOW)["summary"]
    _backups.take(store, scope.backup, NOW)
    report = freshness.build(store, scope, NOW + DAY)
    assert report["status"] == "fresh" and "1 of 7 kept" in render.as_text(report)
    late = freshness.build(store, scope, NOW + 2 * DAY)
    assert (late["status"], late["backups"]["state"]) == ("degraded", "overdue")


def test_a_scheduled_backup_restores_a_ruined_store(tmp_path):
    config, path = write_config(tmp_path, backup={"keep": 2}), tmp_path / "evidence.db"
    with Store(path) as store:
        crawled(store, "a", time.time())
    with serving(config) as server, client_for(server.url) as client:
        newest = wait_for(lambda: client.get("/freshness").json()["backups"]["newest"], "a backup")
        backup = tmp_path / "backups" / newest
        with pytest.raises(SecondsourceError, match="is in use"):
            _restore.restore(backup, path)
        server.kill()
        server.wait()
    path.write_bytes(b"ruined" * 1000)

    restored = run(config, "restore", backup, "--json")
    assert restored.returncode == 0, restored.stderr
    assert os.path.exists(json.loads(restored.stdout)["replaced"])
    with Store(path) as store:
        assert [page.url for page in snapshots.current(store)] == [f"{SITE}a"]
        assert upkeep.faults(store) == []


def test_only_a_sound_backup_is_restored(store, tmp_path):
    crawled(store, "a", time.time())
    for name in ("cut", "rotten", "newer", "good"):
        upkeep.backup(store, tmp_path / name)
    os.truncate(tmp_path / "cut", 20_000)
    (tmp_path / "empty").touch()
    for name, change in (
        ("rotten", "UPDATE bodies SET data = x'00'"),
        ("newer", "UPDATE _sqlite_migrations SET name = '999_next' WHERE name LIKE '001%'"),
    ):
        with closing(sqlite3.connect(tmp_path / name, isolation_level=None)) as raw:
            raw.execute(change)
    target = tmp_path / "new" / "evidence.db"
    for name, cause in (
        ("absent", "not a file"),
        ("empty", "not a secondsource store"),
        ("cut", "malformed"),
        ("rotten", "is damaged"),
        ("newer", "newer release"),
        ("evidence.db", "evidence.db-wal"),
    ):
        with pytest.raises(SecondsourceError, match=cause):
            _restore.restore(tmp_path / name, target)
    assert names(target.parent) == []
    assert _restore.restore(tmp_path / "good", target) is None
    assert names(target.parent) == ["evidence.db"]
