"""Copying a game, sampling one from a view, and writing one as text."""

import random
from collections import Counter
from itertools import chain

import pytest
from hypothesis import given, settings

from arena import IllegalMoveError, position
from arena.game.cards import ALL_CARDS
from arena.game.moves import PLAYS
from tests.support.positions import any_rules, every_card, everything_in, play, positions, seeds


@settings(max_examples=40)
@given(any_rules, seeds)
def test_every_sample_gives_the_seat_the_same_view_back_and_has_all_109_cards(rules, seed):
    rng = random.Random(seed)
    for game in positions(rules, rng):
        view = game.view(rng.choice([game.to_move, rng.randrange(rules.players)]))
        sample = view.sample(rng)
        assert everything_in(sample.view(view.seat)) == everything_in(view)
        assert every_card(sample) == ALL_CARDS
        assert game.over or sample.to_move == game.to_move


@settings(max_examples=40)
@given(any_rules, seeds)
def test_a_sample_that_is_given_the_true_cards_goes_on_just_as_the_game_does(rules, seed):
    rng = random.Random(seed)
    for game in positions(rules, rng):
        sample, true = game.view(game.to_move).sample(rng), game.copy()
        sample.hands, sample.deck = [hand[:] for hand in game.hands], game.deck[:]
        for _ in range(8):
            assert (sample.legal_moves(), sample.over) == (true.legal_moves(), true.over)
            if not true.over:
                assert sample.to_move == true.to_move
                move = rng.choice(true.legal_moves())
                play(true, move), play(sample, move)


@settings(max_examples=40)
@given(any_rules, seeds)
def test_sampling_never_reads_the_hidden_cards(rules, seed):
    for game in positions(rules, random.Random(seed)):
        seat, blanked = game.to_move, game.copy()
        blanked.deck = [None] * len(game.deck)
        blanked.hands = [hand if other == seat else [None] * len(hand) for other, hand in enumerate(game.hands)]
        blanked._log = [(e.kind, e.seat, e.seen_by(seat).cards, e.victim) for e in game.events]
        ours, theirs = (table.view(seat).sample(random.Random(1)) for table in (game, blanked))
        assert vars(ours) | {"_flattening": None} == vars(theirs) | {"_flattening": None}


def test_each_unseen_card_is_as_likely_as_any_to_be_in_a_hand_or_on_top_of_the_deck():
    view, rng = position(["9", "1"], display="5", deck="2 3 3").view(0), random.Random(1)
    samples = [view.sample(rng) for _ in range(4000)]
    for cards in ([game.hands[1][0] for game in samples], [game.deck[-1] for game in samples]):
        assert Counter(cards) == pytest.approx({1: 1000, 2: 1000, 3: 2000}, rel=0.1)


@settings(max_examples=20)
@given(any_rules, seeds)
def test_playing_on_a_copy_leaves_the_game_as_it_was(rules, seed):
    rng = random.Random(seed)
    for game in positions(rules, rng):
        before, twin = (everything_in(game.view(0)), repr([game.hands, game.deck, game.moves])), game.copy()
        while not twin.over and len(twin.moves) < len(game.moves) + 10:
            twin.apply(rng.choice(twin.legal_moves()))
            twin.view(0)
        assert (everything_in(game.view(0)), repr([game.hands, game.deck, game.moves])) == before


def test_apply_takes_just_the_plays_that_are_listed_even_if_nobody_has_asked_for_the_list():
    def allowed(move):
        try:
            game.copy().apply(move)
        except IllegalMoveError:
            return False
        return True

    for hand in ("7 7 9 X X", "X", "1 1 1 13"):
        game = position([hand, "4"])
        assert set(filter(allowed, PLAYS.values())) == set(game.legal_moves())


def test_a_position_is_filled_up_to_a_whole_game_that_can_be_sampled():
    game = play(position(["1", "9 9 x"], ["2 | 5 5", ""], npc="12 12", turn=1), "play 9 9")
    assert (every_card(game), len(game.display), game.view(1).snatched) == (ALL_CARDS, 6, (5, 5))
    assert list(chain(*game.view(1).known)) == [14]
    assert everything_in(game.view(1).sample(random.Random(1)).view(1)) == everything_in(game.view(1))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"hands": "9 9 1"}, "one hand and one stack for each seat"),
        ({"stacks": ["5 5"]}, "one hand and one stack for each seat"),
        ({"hands": ["9"]}, "2 to 5 players"),
        ({"hands": ["9 J", "1"]}, '"J" is not a card'),
        ({"hands": ["X X X", "X X X"]}, "so X is too many"),
        ({"hands": ["9", ""]}, "that game is over"),
        ({"stacks": ["2 5 5", ""]}, "separate a stack's sets with"),
        ({"display": "3+13"}, "only a Duel has pairs"),
        ({"display": "1 2 3 4 5 6 7"}, "at most 6"),
        ({"npc": "13"}, "no 13 and no joker"),
        ({"turn": 2}, "the seats are 0 to 1"),
    ],
)
def test_an_impossible_position_is_refused(keys, cause):
    with pytest.raises(ValueError, match=cause):
        position(**{"hands": ["9", "1"]} | keys)
