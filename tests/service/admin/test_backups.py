import gzip
import json
import stat
import subprocess
from contextlib import closing

import pytest

from arena.competition.timetable import Timetable
from arena.errors import ArenaError
from arena.service.admin.backup import back_up, restore_from
from arena.service.jobs import leases
from arena.service.permissions import OPERATOR
from arena.service.tournaments.control import control
from arena.service.tournaments.reports import report
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import GameRow, JobRow, TournamentRow
from benchmarks.support.waiting import wait_for
from tests.support.sample_arena import SAMPLES, answers, populate, records
from tests.support.site import PASSWORD, Site
from tests.support.stores import dispatch, new_tournament, play_everything, rows
from tests.support.user import ARENA

pytestmark = pytest.mark.slow

SAMPLE = SAMPLES / "0002" / "backup.gz"


def test_from_sqlite_to_postgresql_and_back_with_the_same_rankings_records_and_logins(user, postgresql_url):
    laptop, server = Settings(data=user.folder / "arena-data"), Settings(database_url=postgresql_url)
    with closing(Store.open(laptop)) as store:
        old = Site(laptop, store)
        token, browser = populate(old), old.member("eve")
        before = answers(old, token), records(old, 1), records(old, 2)

    assert "3 accounts, 5 versions, 3 tournaments, 18 games" in user.run("backup", "my arena.gz").stderr
    assert stat.S_IMODE((user.folder / "my arena.gz").stat().st_mode) == 0o600
    assert user.run("migrate", ARENA_DATABASE_URL=postgresql_url).returncode == 0
    assert "18 games" in user.run("restore", "my arena.gz", ARENA_DATABASE_URL=postgresql_url).stdout

    piped = f"ARENA_DATABASE_URL={postgresql_url} {ARENA} backup - | ARENA_DATA=again {ARENA} restore -"
    subprocess.run(piped, shell=True, check=True, cwd=user.folder, env=user.env)
    user.run("backup", "again.gz", ARENA_DATA="again")
    again, first = (
        gzip.decompress((user.folder / name).read_bytes()).split(b"\n") for name in ("again.gz", "my arena.gz")
    )
    assert [b'"scheduled"' in line for line, same in zip(first, again, strict=True) if line != same] == [True]

    with closing(Store.open(server)) as store:
        new = Site(server, store)
        assert (answers(new, token), records(new, 1), records(new, 2)) == before
        assert new.visitor().post("/login", name="ada", password=PASSWORD).status_code == 302
        moved = new.visitor()
        moved.client.set_cookie("arena_session", browser.client.get_cookie("arena_session").value)
        assert moved.get("/account").status_code == 200
        assert (new.member("newcomer").upload().status_code, new_tournament(store)) == (202, 4)


def test_a_backup_of_a_running_arena_is_one_moment_of_it(user):
    user.serve()
    wait_for(lambda: user.query("SELECT * FROM games"), "the first games")
    assert user.run("backup", "live.gz").returncode == user.run("restore", "live.gz", ARENA_DATA="copy").returncode == 0
    with closing(Store.open(Settings(data=user.folder / "copy"))) as store:
        stored = sum(games for _, games in rows(store, TournamentRow.id, TournamentRow.games_stored))
        assert len(rows(store, GameRow.deal)) == stored > 0


def test_a_match_that_was_under_way_is_played_after_the_restore(store, tmp_path):
    number = new_tournament(store)
    (job_id,) = dispatch(store)
    with store.write() as session:
        leases.claim(session, job_id, "worker", 3600, sandboxed=False)
    back_up(store, OPERATOR, tmp_path / "backup.gz")
    with closing(Store(Settings(data=tmp_path / "copy"))) as copy:
        assert restore_from(copy, OPERATOR, tmp_path / "backup.gz")[1] == [number]
        assert dispatch(copy) == []
        control(copy, OPERATOR, number, "resume")
        play_everything(copy)
        assert (report(copy, OPERATOR, number).state, rows(copy, JobRow.failures)) == ("finished", [(0,)])


def test_nothing_is_overwritten(store, tmp_path):
    dispatch(store)
    with pytest.raises(ArenaError, match="stop them all"):
        restore_from(store, OPERATOR, SAMPLE)
    new_tournament(store)
    with pytest.raises(ArenaError, match="already holds an arena"):
        restore_from(store, OPERATOR, SAMPLE)
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(ArenaError, match="exists and is not a backup"):
        back_up(store, OPERATOR, tmp_path / "thesis.txt")
    with pytest.raises(ArenaError, match=r"cannot write to .*No such file"):
        back_up(store, OPERATOR, tmp_path / "missing" / "backup.gz")
    assert back_up(store, OPERATOR, tmp_path / "backup.gz") == back_up(store, OPERATOR, tmp_path / "backup.gz")


def edited(change):
    return lambda packed: gzip.compress(b"\n".join(change(gzip.decompress(packed).split(b"\n"))))


DAMAGE = {
    "cut short": lambda packed: packed[: len(packed) // 2],
    "is cut short": edited(lambda lines: lines[:-2]),
    "compression is wrong": lambda packed: packed[:-6] + bytes([packed[-6] ^ 1]) + packed[-5:],
    "rows are missing": edited(lambda lines: lines[:-3] + lines[-2:]),
    "damaged": edited(lambda lines: [*lines[:3], b"[[", *lines[3:]]),
    "not a backup": lambda packed: b"SQLite format 3\0" + bytes(5000),
    "is not a backup": lambda packed: b"",
    "newer version": edited(lambda lines: [json.dumps({"arena_backup": 1, "schema": "9999"}).encode(), *lines[1:]]),
}


def test_a_damaged_backup_is_refused_and_changes_nothing(store, tmp_path):
    for complaint, damage in DAMAGE.items():
        (tmp_path / "bad.gz").write_bytes(damage(SAMPLE.read_bytes()))
        with pytest.raises(ArenaError, match=complaint):
            restore_from(store, OPERATOR, tmp_path / "bad.gz")
        assert rows(store, GameRow.deal) == []
    (tmp_path / "unpacked").write_bytes(gzip.decompress(SAMPLE.read_bytes()).replace(b"\n", b"\r\n"))
    assert restore_from(store, OPERATOR, tmp_path / "unpacked")[0].endswith("18 games")


def test_endless_input_is_no_backup(user):
    result = user.run("restore", "/dev/zero")
    assert (result.returncode, "not a backup" in result.stderr) == (2, True)


def test_a_scheduled_tournament_gets_a_new_seed_since_its_old_one_may_have_been_shown(store, tmp_path):
    new_tournament(store, timetable=Timetable(cron="0 3 * * *"))
    back_up(store, OPERATOR, tmp_path / "backup.gz")
    with closing(Store(Settings(data=tmp_path / "copy"))) as copy:
        restore_from(copy, OPERATOR, tmp_path / "backup.gz")
        assert rows(copy, TournamentRow.state) == [("scheduled",)]
        assert rows(copy, TournamentRow.secret) != rows(store, TournamentRow.secret)
