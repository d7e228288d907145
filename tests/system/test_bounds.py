"""Nothing piles up, and nothing is held for ever."""

import gc
import sqlite3
from contextlib import closing

import psutil
import pytest
from sqlalchemy import text
from sqlalchemy.exc import OperationalError

from arena.cli.output.faults import KEPT_FAULTS, commands_for
from arena.game.records import Fault
from arena.settings import Settings
from arena.store import database
from arena.store.database import Store
from arena_worker import broker
from arena_worker.app import QUEUE, make_app
from tests.support.bots import DUEL
from tests.support.positions import random_record


def messages(folder):
    with closing(sqlite3.connect(folder / "broker.sqlite")) as database:
        return database.execute("SELECT count(*) FROM kombu_message").fetchone()[0]


def test_the_embedded_broker_deletes_what_it_has_delivered(tmp_path):
    settings = Settings(data=tmp_path)
    sender = broker.Broker(settings)
    with make_app(settings).connection_for_read() as connection:
        for job_id in range(20):
            sender.send(job_id)
            assert connection.default_channel.basic_get(QUEUE, no_ack=True).decode()[0] == [job_id]
    assert messages(tmp_path) == 1


def test_a_queue_that_nobody_reads_is_emptied(tmp_path, monkeypatch):
    monkeypatch.setattr(broker, "MAX_MESSAGES", 5)
    monkeypatch.setattr(broker, "_TRIM_SECONDS", 0)
    sender = broker.Broker(Settings(data=tmp_path))
    for job_id in range(20):
        sender.send(job_id)
    assert 0 < messages(tmp_path) <= 6


def test_looking_at_the_queue_leaves_no_connection_for_the_garbage_collector_to_close(tmp_path, monkeypatch, request):
    monkeypatch.setattr(broker, "_TRIM_SECONDS", 0)
    gc.disable()
    request.addfinalizer(gc.enable)
    sender, open_files = broker.Broker(Settings(data=tmp_path)), []
    for job_id in range(8):
        sender.send(job_id)
        open_files.append(sum(file.path.startswith(str(tmp_path)) for file in psutil.Process().open_files()))
    assert open_files[-1] == open_files[1]


def test_only_the_newest_faults_are_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    record = random_record(DUEL, 1)
    for _ in range(KEPT_FAULTS + 5):
        (command,) = commands_for(record, Fault(0, 0, "error"), None)
    kept = list(map(str, (tmp_path / "arena").iterdir()))
    assert (len(kept), command.split()[-3] in kept) == (KEPT_FAULTS, True)


def test_postgresql_takes_the_lock_from_a_process_that_freezes_in_a_transaction(postgresql_url, monkeypatch):
    def freeze_until_another_has_written():
        with store.write(exclusive=True) as frozen:
            with store.write(exclusive=True) as other:
                other.execute(text("INSERT INTO config VALUES ('written by', 'the other')"))
            frozen.execute(text("DELETE FROM config"))

    monkeypatch.setattr(database, "_LEAST_IDLE_SECONDS", 0)
    with closing(Store.open(Settings(database_url=postgresql_url, lease_seconds=2))) as store:
        with pytest.raises(OperationalError):
            freeze_until_another_has_written()
        with store.read() as session:
            assert session.scalar(text("SELECT value FROM config")) == "the other"
