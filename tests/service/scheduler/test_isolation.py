"""An error in one tournament, ladder or fit does not stop the scheduler's work on the others."""

import pytest

from arena.competition.pool import Pool
from arena.competition.timetable import Timetable
from arena.service.ladders import planning
from arena.service.ladders.switching import switch_ladder
from arena.service.permissions import OPERATOR
from arena.service.scheduler import next_job
from arena.service.tournaments import standings, start
from arena.service.tournaments.reports import report
from arena.store.models import TournamentRow
from tests.support.bots import DUEL
from tests.support.stores import change, dispatch, new_tournament, play_everything, rows


@pytest.fixture
def sabotage(monkeypatch):
    """Give a function that makes another raise, after its work, whenever `when` holds for its second argument."""

    def patch(module, name, when):
        real = getattr(module, name)

        def broken(session, subject, *more):
            result = real(session, subject, *more)
            if when(subject):
                raise ZeroDivisionError
            return result

        monkeypatch.setattr(module, name, broken)

    return patch


def states(store):
    return [state for _, state in rows(store, TournamentRow.id, TournamentRow.state)]


def test_a_start_that_fails_is_undone_and_cancelled_while_its_series_and_others_go_on(store, sabotage):
    for _ in range(2):
        new_tournament(store, timetable=Timetable(cron="0 3 1 1 *"))
    change(store, TournamentRow, starts_at=1)
    sabotage(start, "start", lambda row: row.id == 1)
    assert dispatch(store)
    assert states(store) == ["cancelled", "running", "scheduled", "scheduled"]
    failed = report(store, OPERATOR, 1)
    assert (failed.participants, "ZeroDivisionError" in str(failed.notes[0])) == ([], True)


def test_a_tournament_that_cannot_be_planned_is_paused_with_a_note(store, sabotage):
    for _ in range(2):
        new_tournament(store)
    sabotage(next_job, "TournamentPlanner", lambda row: row.id == 1)
    assert dispatch(store) + dispatch(store)
    assert states(store) == ["paused", "running"]
    assert "paused by an error of the arena" in str(report(store, OPERATOR, 1).notes[0])


def test_a_tournament_whose_fit_fails_gets_no_winner_and_holds_up_no_other(store, sabotage, caplog):
    for _ in range(2):
        new_tournament(store, deals=1)
    sabotage(standings, "_read_matches", lambda row: row.id == 1)
    play_everything(store)
    dispatch(store)
    assert states(store) == ["running", "finished"]
    assert caplog.messages.count("the fit of number 1 among the tournaments failed") == 1


def test_a_ladder_that_fails_rests_while_tournaments_are_played(store, sabotage):
    switch_ladder(store, OPERATOR, Pool(DUEL), 25)
    new_tournament(store, deals=1)
    sabotage(planning, "Field", lambda pool: True)
    play_everything(store)
    assert states(store) == ["finished"]
