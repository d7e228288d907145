"""The native engine plays the game that the Python engine states."""

import json
import random
from collections import Counter

import pytest

from arena import Game, IllegalMoveError, NotationError, Record
from arena.bots import REVISIONS
from arena.game.moves import ACTIONS
from arena.native.game import NativeGame, write_decisions
from arena.native.library import HOUSE_BOTS
from arena.sdk.loader import load_bot
from arena.v1.bot_pb2 import ToBot
from tests.game.test_cases import CASES
from tests.support.agreement import assert_same_game
from tests.support.positions import ALL_RULES, shuffled


@pytest.mark.parametrize("seeds", [range(200), pytest.param(range(200, 3000), marks=pytest.mark.slow)], ids=len)
def test_both_engines_give_every_field_of_every_decision_alike(seeds):
    assert sum(map(assert_same_game, seeds)) > 30 * len(seeds)


def native_verdict(record):
    game = NativeGame(record.rules, record.deck)
    for index, move in enumerate(record.moves):
        try:
            game.apply(move)
        except (IllegalMoveError, NotationError):
            return {"status": "illegal", "move": index}
    if game.over:
        scores, places = game.outcome(record.forfeited)
        return {"status": "finished", "scores": list(scores), "places": list(places)}
    (decision,) = ToBot.FromString(write_decisions([game], 1, 0)).decisions
    return {"status": "unfinished", "to_move": game.to_move, "legal": sorted(decision.legal)}


def test_it_says_what_every_case_expects():
    lines = CASES.read_text().splitlines()
    assert [native_verdict(Record.from_json(line)) for line in lines] == [json.loads(line)["expect"] for line in lines]


@pytest.mark.parametrize("rules", ALL_RULES[::4], ids=str)
def test_it_refuses_every_illegal_move_and_changes_nothing(rules):
    rng = random.Random(1)
    deck = shuffled(rules, rng)
    game, native = Game(rules, deck), NativeGame(rules, deck)
    while True:
        for move in {*rng.sample(ACTIONS, 5), *ACTIONS[:6]} - set(game.legal_moves()):
            with pytest.raises(IllegalMoveError):
                native.apply(move.text)
        if game.over:
            break
        game.apply(move := rng.choice(game.legal_moves()))
        native.apply(move.text)
    assert native.outcome() == game.outcome()


def test_it_has_every_house_bot():
    assert set(HOUSE_BOTS) == set(REVISIONS)


@pytest.mark.parametrize("name", ["greedy", "baiter", "counter", "rusher", "champion"])
def test_a_house_bot_makes_the_same_moves_on_both(name):
    bot = load_bot(f"arena.bots.{name}")()
    for seed, rules in enumerate([*ALL_RULES, *ALL_RULES[:1] * 15] * 2):
        rng = random.Random(seed)
        deck = shuffled(rules, rng)
        game, native = Game(rules, deck), NativeGame(rules, deck)
        while not game.over:
            move = bot.choose(view := game.view(game.to_move))
            assert native.house_move(name) == str(move), view
            game.apply(move if rng.random() < 0.7 else rng.choice(view.legal))
            native.apply(game.moves[-1].text)


def test_a_seats_summary_counts_its_events():
    for seed, rules in enumerate(ALL_RULES):
        native = NativeGame(rules, shuffled(rules, random.Random(seed)))
        while not native.over:
            native.apply(native.house_move("counter"))
        game = Game(rules, native.deck)
        for move in native.moves:
            game.apply(move)
        for seat, summary in enumerate(native.summaries()):
            sizes = Counter(len(event.cards) for event in game.events if (event.kind, event.seat) == ("play", seat))
            snatches = [event for event in game.events if event.kind == "snatch"]
            assert summary.held == len(game.hands[seat])
            assert summary.snatches == sum(event.seat == seat for event in snatches)
            assert summary.snatched == sum(event.victim == seat for event in snatches)
            assert summary.sets_by_size == tuple(sizes[size] for size in range(1, 14))
