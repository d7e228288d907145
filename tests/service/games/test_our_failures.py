"""When the arena itself is broken, no bot is blamed."""

import pytest

from arena.bots import QUICK
from arena.store.models import GameRow, JobRow, ValidationRow
from tests.support.bots import bot_text
from tests.support.site import Site
from tests.support.stores import new_tournament, on_sqlite_only, play_everything, rows


@pytest.fixture
def break_protobuf(tmp_path, monkeypatch):
    """Give a function after which no new Python process can import protobuf."""
    (folder := tmp_path / "broken").mkdir()
    (folder / "google.py").write_text("raise ImportError('half upgraded')")
    return lambda: monkeypatch.setenv("PYTHONPATH", str(folder))


def assert_to_be_tried_again(store, cause):
    assert rows(store, GameRow.deal) == []
    ((failures, error),) = rows(store, JobRow.failures, JobRow.error)
    assert (failures, cause in str(error), "half upgraded" in str(error)) == (1, True, True)


@on_sqlite_only
def test_a_house_bot_that_cannot_start_forfeits_nothing(store, break_protobuf):
    new_tournament(store, ["greedy", "search"])
    break_protobuf()
    play_everything(store)
    assert_to_be_tried_again(store, "the house bot")


@on_sqlite_only
def test_the_quick_house_bots_need_no_process(store, break_protobuf):
    new_tournament(store, QUICK, deals=1)
    break_protobuf()
    play_everything(store)
    assert len(rows(store, GameRow.deal)) == 20


@on_sqlite_only
def test_authors_bots_forfeit_nothing_on_a_worker_where_no_bot_can_start(store, break_protobuf, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.py").write_text(bot_text())
    new_tournament(store, [tmp_path / "a.py", tmp_path / "b.py"])
    break_protobuf()
    play_everything(store)
    assert_to_be_tried_again(store, "not even a house bot can start")


@on_sqlite_only
def test_an_upload_gets_no_verdict_from_such_a_worker(settings, store, break_protobuf):
    Site(settings, store).member("boss", organiser=True).upload()
    break_protobuf()
    play_everything(store)
    assert_to_be_tried_again(store, "not even a house bot can start")
    assert rows(store, ValidationRow.passed) == [(None,)]
