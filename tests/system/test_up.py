import os
import signal
from contextlib import closing

import pytest

from arena.bots import QUICK
from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.hosting.bot_source import find_bot
from arena.referee.clock import parse_clock
from arena.service.admin.preflight import only_arena_up
from arena.service.permissions import OPERATOR
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.settings import Settings
from benchmarks.support.waiting import wait_for
from tests.support import web
from tests.support.bots import DUEL, bot_text
from tests.support.site import PASSWORD
from tests.support.stores import open_sqlite_store


def start_a_match_that_never_ends(user):
    """The quick house bots need no process, and the champion gets one only after all their games, for a few seconds."""
    started = user.folder / "started"
    user.write("stuck.py", bot_text(f"open({str(started)!r}, 'w').close(); signal.pause()"))
    bots = [find_bot(str(user.folder / "stuck.py")), "greedy"]
    with closing(open_sqlite_store(Settings(data=user.folder / "arena-data"))) as store:
        announce(store, OPERATOR, TournamentRequest(Pool(DUEL, parse_clock("none")), Terms(1), bots))
    wait_for(started.exists, "a match to start")
    assert user.processes("arena.sdk")


def test_the_first_start_ranks_the_house_bots_and_ctrl_c_stops_everything(user):
    arena = user.serve()
    assert arena.get("/healthz") == {"status": "ok"}
    for pool in ("rules=duel&players=2", "rules=classic&players=4"):
        path = f"/api/v1/rankings?{pool}"
        wait_for(lambda path=path: {s["bot"] for s in arena.get(path)["standings"]} >= set(QUICK), pool)
    start_a_match_that_never_ends(user)
    os.killpg(arena.pid, signal.SIGINT)
    assert arena.wait(20) == 0
    assert user.processes() == []
    assert [line for line in user.read("stderr.log").splitlines() if "there is no sandbox" not in line] == []


@pytest.mark.slow
def test_a_second_arena_on_the_same_data_folder_is_refused(user):
    with only_arena_up(Settings(data=user.folder / "arena-data")):
        second = user.run("up", "--port", 0, "--grpc-port", 0)
    assert (second.returncode, "is running already with the data folder" in second.stderr) == (1, True)
    assert not (user.folder / "arena-data" / "arena.sqlite").exists()


def test_the_services_end_when_only_their_parent_is_killed(user):
    user.skip_first_tournaments()
    arena = user.serve()
    start_a_match_that_never_ends(user)
    arena.kill()
    wait_for(lambda: not user.processes(), "every process to end", seconds=20)
    with pytest.raises(OSError, match="refused"):
        arena.get("/healthz")


@pytest.mark.slow
def test_after_kill_9_of_everything_a_restart_stores_each_game_exactly_once(user):
    user.env["ARENA_LEASE_SECONDS"] = "4"
    own = "SELECT count(*) FROM matches JOIN jobs ON jobs.id = job_id WHERE tournament_id = 5 AND state = "
    hold, held, database = (user.folder / name for name in ("hold", "held", "arena-data/arena.sqlite"))
    # Once some games are stored, the bot stops answering. Its job could otherwise end before the kill arrives.
    hold_midway = f"""
        if self.first and os.path.exists({str(hold)!r}):
            if sqlite3.connect({str(database)!r}, timeout=30).execute({own + "'done'"!r}).fetchone()[0]:
                open({str(held)!r}, "w").close()
                signal.pause()
    """
    user.write("mybot.py", bot_text(hold_midway, on_import="import sqlite3"))
    tournament = ["tournament", "mybot.py", "greedy", "random", "--deals", 120, "--seed", 3, "--clock", "none"]
    user.json(*tournament, "--out", "undisturbed.jsonl", ARENA_DATA="elsewhere")
    user.skip_first_tournaments()
    user.serve()
    hold.touch()
    user.start(*tournament)
    wait_for(held.exists, "the tournament to be under way")
    user.kill_everything()
    assert user.query(own + "'done'")[0][0] > 0
    assert user.query(own + "'running'")[0][0] > 0

    hold.unlink()
    arena = user.serve()
    wait_for(lambda: arena.get("/api/v1/tournaments/5")["finished"], "the tournament to finish", seconds=180)
    download = web.get(f"{arena.address}/api/v1/tournaments/5/records").raise_for_status()
    assert download.content.decode() == user.read("undisturbed.jsonl")
    assert user.query("SELECT count(*) FROM games JOIN tables t ON t.id = table_id WHERE t.tournament_id = 5") == [
        (720,)
    ]
    assert user.query("SELECT count(*) FROM tournaments") == [(5,)]


@pytest.mark.slow
def test_a_service_that_dies_is_started_again(user):
    user.skip_first_tournaments()
    arena = user.serve()
    arena.get("/healthz")
    (dashboard,) = [p for p in user.processes("arena_dashboard") if "keeper.py" not in " ".join(p.cmdline())]
    dashboard.kill()
    wait_for(lambda: "the dashboard was killed by SIGKILL" in user.read("stderr.log"), "the restart")
    assert arena.get("/healthz") == {"status": "ok"}


def test_on_a_new_arena_an_upload_ends_with_its_first_rating(user, sandbox):
    address = user.serve().address
    user.run("login", address, "--register", input=f"ada\n{PASSWORD}\n")
    submitted = user.run("submit", "mybot.py", "--rules", "duel")
    assert (submitted.returncode, "In duel, version 1 has rank " in submitted.stdout) == (0, True)
    assert ", Elo " in user.run("status").stdout
