"""The champion's strength, what it may see, and who may use it. benchmarks/champion measures its strength in full."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from arena import Rules, position, rl
from arena.bots.champion import Champion
from arena.errors import ArenaError
from arena.hosting.bot_source import BotSource
from arena.lab.review.game import review_game
from arena.native import library, weights
from arena.native.champion import advise
from benchmarks.support.house_games import house_record
from tests.support.bots import DUEL, bot_text, house, play_match
from tests.support.positions import ALL_RULES, positions
from tests.support.sandboxes import python_source


@pytest.mark.parametrize(
    ("rules", "least"),
    [(DUEL, 0.88), (Rules("classic", 2), 0.7), (Rules.of("classic", 3, ["free-draw"]), 0.62)],
    ids=str,
)
def test_it_is_far_ahead_of_search_on_the_native_engine(rules, least):
    seats = [number % rules.players for number in range(90)]
    tables = (["champion" if seat == own else "search" for seat in range(rules.players)] for own in seats)
    scores = [review_game(house_record(rules, seed, bots)).scores[seats[seed]] for seed, bots in enumerate(tables)]
    assert sum(scores) / len(scores) > least


@pytest.mark.slow
def test_it_beats_the_search_that_plays_in_tournaments():
    records = play_match([house("champion"), house("search")], 5, clock="none")
    winners = [record.bots[record.places.index(1)] for record in records if record.places != (1, 1)]
    assert winners.count("champion") >= 8


def test_its_move_and_its_forecast_are_the_same_whatever_the_hidden_cards_are():
    rng = random.Random(1)
    for rules in ALL_RULES:
        for game in positions(rules, rng):
            if not game.over:
                view = game.view(game.to_move)
                assert advise(view) == advise(view.sample(rng).view(view.seat))


def test_it_goes_out_to_win_and_not_to_lose():
    ahead = position(["9 9 X", "2 5"], ["4 4", "7"])
    assert (str(Champion().choose(ahead.view(0))), advise(ahead.view(0)).chance) == ("play 9 9 X", 1)
    behind = position(["9 9 X", "2"], ["", "7 7 7 | 5 X"], deck="1 4 10 11 12")
    assert str(Champion().choose(behind.view(0))) != "play 9 9 X"
    with pytest.raises(ValueError, match="not to move"):
        advise(behind.view(1))


def test_a_learner_can_have_it_as_an_opponent():
    env, rewards = rl.VectorEnv(games=32, opponents=["champion"]), []
    state = env.reset()
    while len(rewards) < 32:
        seats, state = state.seats.copy(), env.step(state.masks.argmax(axis=1))
        rewards += [state.rewards[row, seats[row]] for row in state.done.nonzero()[0]]
    assert set(rewards) == {-1}


def test_its_weights_are_within_three_megabytes():
    assert 0 < sum(file.stat().st_size for file in weights.FOLDER.iterdir()) <= 3_000_000


def test_weights_that_were_cut_short_are_refused(tmp_path, monkeypatch):
    (tmp_path / "short").write_bytes(weights.weights_file("duel").read_bytes()[:-2])
    monkeypatch.setattr(weights, "weights_file", lambda network: tmp_path / "short")
    with pytest.raises(ArenaError, match="does not fit the champion's network"):
        library.load_champion.__wrapped__()


def test_an_upload_that_extends_it_is_told_that_the_weights_are_hidden(sandbox):
    code = b"from arena.bots.champion import Champion\n\n\nclass Copy(Champion):\n    pass\n"
    with BotSource("copy", files={"bot.py": code}).unpacked(sandbox) as bot:
        records = play_match([bot, house("champion")], 1)
    reasons = [(record.bots[fault.seat], fault.reason) for record in records for fault in record.faults]
    assert [(bot, "The sandbox hides them" in reason) for bot, reason in reasons] == [("copy", True)] * 2


def test_an_upload_finds_no_weights_even_if_it_may_read_the_whole_clone(sandbox):
    clone = Path(__file__).parents[2]
    sandbox = replace(sandbox, toolkit=replace(sandbox.toolkit, folders=[*sandbox.toolkit.folders, clone]))
    folders = [f"{clone}/arena", "/arena/site/arena"]
    look = f"self.note([sorted(os.listdir(f + '/weights')) + [os.path.exists(f + '/errors.py')] for f in {folders}])"
    with python_source(look).unpacked(sandbox) as bot:
        (record, _) = play_match([bot, house("greedy")], 1)
    assert set(record.notes.values()) == {"[[True], [True]]"}


def test_an_authors_own_folder_of_that_name_keeps_its_meaning(user):
    def games_with_notes():
        user.json("match", "champion", "greedy", "--deals", 1, "--out", "games.jsonl")
        return user.read("games.jsonl").count('"notes"')

    assert games_with_notes() == 0
    assert "is a house bot" in user.run("new", "champion").stderr
    user.write("champion/bot.py", bot_text("self.note('mine')"))
    assert games_with_notes() == 2
