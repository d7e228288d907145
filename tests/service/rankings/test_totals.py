"""A refit reads the running totals and the new matches, and gives what all the matches would."""

import pytest

from arena.competition.pool import Pool
from arena.service.permissions import OPERATOR
from arena.service.rankings import totals
from arena.service.rankings.reports import ranking
from arena.service.tournaments.disqualification import disqualify
from arena.service.tournaments.reports import report
from arena.service.tournaments.standings import refit_pools_and_tournaments
from arena.store.models import MatchRow, PoolRow, TotalsRow, TournamentRow
from tests.support.bots import DUEL
from tests.support.stores import change, new_tournament, play_everything, rows


@pytest.fixture
def played(store, monkeypatch):
    monkeypatch.setattr(totals, "_FEWEST_NEW_MATCHES", 1)
    for _ in range(2):
        new_tournament(store, ["rusher", "greedy", "random"], deals=2)
        play_everything(store)
    return store


def refitted(store):
    for model in (PoolRow, TournamentRow):
        change(store, model, changes=model.changes + 1)
    refit_pools_and_tournaments(store, at_once=True)
    return ranking(store, OPERATOR, Pool(DUEL)).standings, report(store, OPERATOR, 2).standings


def test_the_totals_give_the_standings_of_the_matches_without_reading_them(played):
    change(played, TotalsRow, sums=None)
    from_the_matches = refitted(played)
    assert [standing.games for standing in from_the_matches[0]] == [16] * 3
    change(played, MatchRow, sums=b"unreadable")
    assert refitted(played) == from_the_matches
    assert rows(played, PoolRow.changes - PoolRow.changes_fitted) == [(0,)]


def test_a_disqualification_takes_its_matches_out_of_the_totals(played):
    disqualify(played, OPERATOR, 2, "random", "copied")
    pool, tournament = refitted(played)
    assert {s.bot: s.games for s in pool} == {"rusher": 12, "greedy": 12, "random": 8}
    assert {s.bot: s.games for s in tournament} == {"rusher": 4, "greedy": 4}


def test_totals_that_were_read_before_a_disqualification_are_not_stored_after_it(played, monkeypatch):
    late = []
    change(played, TotalsRow, sums=None)
    with monkeypatch.context() as patch:
        patch.setattr(totals, "store_if_worthwhile", lambda store, read: late.append(read))
        refitted(played)
    disqualify(played, OPERATOR, 2, "random", "copied")
    for read in late:
        totals.store_if_worthwhile(played, read)
    assert [sum(s.games for s in standings) for standings in refitted(played)] == [32, 8]
