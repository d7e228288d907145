"""The native engine plays the game that the Python engine states."""

import json
import random
from collections import Counter
from math import floor

import pytest

from arena import Game, IllegalMoveError, NotationError, Record
from arena.bots import REVISIONS, search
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


class NativeShuffles:
    """Shuffles as `Random` in abluxxen.hpp does, so that both searches sample the same games."""

    def __init__(self, seed):
        self.state, self.has_sampled = seed, False

    def below(self, limit):
        bits = self.state = (self.state + 0x9E3779B97F4A7C15) % 2**64
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            bits = (bits ^ bits >> shift) * factor % 2**64
        return (bits >> 32) * limit >> 32

    def shuffle(self, cards):
        if not self.has_sampled:  # Only the Python bot needs a sample to find its usual move.
            self.has_sampled = True
            return
        for last in reversed(range(1, len(cards))):
            other = self.below(last + 1)
            cards[last], cards[other] = cards[other], cards[last]


@pytest.mark.parametrize(
    "rules", [ALL_RULES[0], *(pytest.param(r, marks=pytest.mark.slow) for r in ALL_RULES[1::3])], ids=str
)
def test_search_makes_the_same_moves_on_both_from_the_same_samples(rules, monkeypatch):
    # C++ rounds 12.5 samples up, and Python to even. Changing either would change the games that seeds give.
    monkeypatch.setattr(search, "round", lambda samples: floor(samples + 0.5), raising=False)
    deck, bot = shuffled(rules, random.Random(1)), search.Search()
    game, native = Game(rules, deck), NativeGame(rules, deck)
    while not game.over:
        seed = len(game.moves)
        bot.rng = NativeShuffles(seed)
        move = bot.choose(view := game.view(game.to_move))
        assert native.house_move("search", seed) == str(move), view
        game.apply(move)
        native.apply(move.text)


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
