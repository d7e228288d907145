"""The backups of each night, and before a migration."""

import errno
import gzip
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from arena.service.admin.automatic_backups import back_up_if_due
from arena.store import dump, schema
from benchmarks.support.waiting import wait_for
from tests.support.sample_arena import SAMPLES
from tests.support.stores import on_sqlite_only
from tests.support.university import site_with

NOON = datetime(2030, 1, 1, 12)


def files_in(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != ".lock")


def test_there_is_one_for_each_night_and_only_the_newest_few_are_kept(store):
    boss, folder = site_with(store, backups_kept=3).member("boss", organiser=True), store.settings.data_file("backups")
    assert "No automatic backup has been made" in boss.get("/organiser").text
    for hours in (0, 1, 14.9):
        back_up_if_due(store, NOON + timedelta(hours=hours))
    assert files_in(folder) == ["nightly-2030-01-01.gz"]
    (folder / "mine.gz").touch()
    (folder / ".nightly-2029-12-31.gz.half").touch()
    for days in range(1, 5):
        back_up_if_due(store, NOON + timedelta(days=days))
    assert files_in(folder) == ["mine.gz", *(f"nightly-2030-01-0{day}.gz" for day in (3, 4, 5))]
    assert (
        folder.stat().st_mode & 0o077,
        b"boss" in gzip.decompress((folder / files_in(folder)[-1]).read_bytes()),
    ) == (0, True)
    assert "The last automatic backup succeeded at" in boss.get("/organiser").text


@on_sqlite_only
def test_a_full_disk_never_costs_the_last_good_one(store, monkeypatch):
    def fill_the_disk(connection, revision, write):
        write(os.urandom(100_000))
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    boss, folder = site_with(store, backups_kept=1).member("boss", organiser=True), store.settings.data_file("backups")
    back_up_if_due(store, NOON)
    good = (folder / "nightly-2030-01-01.gz").read_bytes()
    nearly_full = shutil.disk_usage(folder)._replace(free=1 << 20)
    for patch, complaint in (
        ((dump, "dump", fill_the_disk), "No space left"),
        ((shutil, "disk_usage", lambda _: nearly_full), "1 MiB free"),
    ):
        with monkeypatch.context() as patched:
            patched.setattr(*patch)
            back_up_if_due(store, NOON + timedelta(days=1))
        assert [(folder / name).read_bytes() for name in files_in(folder)] == [good]
        assert complaint in boss.get("/organiser").text
    back_up_if_due(store, NOON + timedelta(days=1))
    assert (files_in(folder), "backup failed" in boss.get("/organiser").text) == (["nightly-2030-01-02.gz"], False)


@pytest.mark.slow
def test_arena_up_migrates_only_after_a_backup_and_then_makes_the_nights(user):
    (data := user.folder / "arena-data").mkdir()
    with closing(sqlite3.connect(data / "arena.sqlite")) as database:
        database.executescript(gzip.decompress((SAMPLES / "0008" / "sqlite.sql.gz").read_bytes()).decode())
    refused = user.run("up", "--port", 0, ARENA_BACKUP_FOLDER=str(user.folder / "mybot.py"))
    assert (refused.returncode, "nothing was migrated" in refused.stderr) == (1, True)
    assert user.query("SELECT * FROM alembic_version") == [("0008",)]

    user.serve()
    before, nightly = wait_for(
        lambda: len(found := sorted(data.glob("backups/[bn]*.gz"))) == 2 and found, "both backups"
    )
    assert before.name == f"before-{schema.revisions()[-1]}.gz"
    assert gzip.decompress(before.read_bytes()).startswith(b'{"arena_backup":1,"schema":"0008"}')
    for number, backup in enumerate((before, nightly)):
        assert user.run("restore", backup, ARENA_DATA=f"restored-{number}").returncode == 0
