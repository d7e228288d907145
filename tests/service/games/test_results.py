"""What is stored, and what the rankings make of it."""

from arena.competition.pool import Pool
from arena.game.replay import replay
from arena.lab.rate import tally_games
from arena.rating.elo import fit
from arena.service.games import results
from arena.service.permissions import OPERATOR
from arena.service.rankings.reports import ranking
from arena.service.tournaments.export import full_records
from arena.service.tournaments.reports import report
from tests.support.bots import BIGGEST, DUEL, bot_text
from tests.support.stores import new_tournament, play_everything


def ranked(store):
    return {s.bot: (s.version, s.games) for s in ranking(store, OPERATOR, Pool(DUEL)).standings}


def test_every_game_is_stored_in_order_replays_and_gives_the_stored_ratings(store, monkeypatch):
    monkeypatch.setattr(results, "CHUNK_DEALS", 3)
    number = new_tournament(store, ["greedy", "random", "rusher"], deals=10)
    play_everything(store)
    records = list(full_records(store, OPERATOR, number))
    assert [r.deal.split("-")[1:] for r in records] == [
        [str(t), str(d)] for t in range(3) for d in range(10) for _ in "ab"
    ]
    assert {replay(record).status for record in records} == {"finished"}
    from_games = fit(tally_games(records))
    assert [(s.bot, s.elo, s.high) for s in report(store, OPERATOR, number).standings] == [
        (s.bot, s.elo, s.high) for s in from_games
    ]
    assert [(s.bot, s.elo, s.low) for s in ranking(store, OPERATOR, Pool(DUEL)).standings] == [
        (s.bot, s.elo, s.low) for s in from_games
    ]


def test_a_changed_file_is_a_new_version_and_the_stored_copy_is_what_plays(store, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(BIGGEST)
    new_tournament(store, [path, "greedy"], deals=1)
    new_tournament(store, [path, "greedy"], deals=1)
    path.unlink()
    play_everything(store)
    assert ranked(store) == {"mine": (1, 4), "greedy": (1, 4)}
    path.write_text(bot_text("print('\\0'); 1 / 0"))
    number = new_tournament(store, [path, "greedy"], deals=1)
    play_everything(store)
    assert ranked(store) == {"mine": (2, 2), "greedy": (1, 6)}
    assert "ZeroDivisionError" in next(full_records(store, OPERATOR, number)).faults[0].reason


def test_a_file_named_after_a_house_bot_does_not_take_its_place(store, tmp_path):
    (tmp_path / "greedy.py").write_text(BIGGEST)
    number = new_tournament(store, [tmp_path / "greedy.py", "greedy"], deals=1)
    play_everything(store)
    assert set(report(store, OPERATOR, number).bots) == {"greedy", "greedy#2"}
    assert ranked(store) == {"greedy (local)": (1, 2), "greedy": (1, 2)}


def test_deals_that_were_played_before_are_not_rated_again(store):
    numbers = [new_tournament(store, deals=1, seed="7") for _ in range(2)]
    play_everything(store)
    assert [(report(store, OPERATOR, n).rated, report(store, OPERATOR, n).games) for n in numbers] == [
        (True, 2),
        (False, 2),
    ]
    assert ranking(store, OPERATOR, Pool(DUEL)).games == 2
