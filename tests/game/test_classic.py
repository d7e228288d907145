import pytest

from arena import Rules
from arena.game.engine import Game, IllegalMoveError
from arena.game.outcome import rank
from tests.support.positions import display, hand, legal, play, position, stack


def test_hands_are_dealt_thirteen_at_a_time_and_then_the_display():
    rules = Rules("classic", 2)
    game = Game(rules, rules.deck)
    assert hand(game, 0) == "1 1 1 1 1 1 1 1 2 2 2 2 2"
    assert hand(game, 1) == "2 2 2 3 3 3 3 3 3 3 3 4 4"
    assert display(game) == "4 4 4 4 4 4"


def test_any_part_of_a_group_may_be_laid_with_any_jokers():
    assert legal(position(["7 7 X", "1"])) == ["play 7", "play 7 X", "play 7 7", "play 7 7 X", "play X"]


@pytest.mark.parametrize(
    ("laid", "top", "options", "snatches"),
    [
        ("X X", "13 13", [], True),
        ("X X", "13 13", ["jokers13"], False),
        ("X X", "12 12", ["jokers13"], True),
        ("13 13", "X X", ["jokers13"], False),
        ("12 12 X", "6 6 6", [], True),
        ("7 7", "12 12", [], False),
        ("7 7", "7 X", [], False),
        ("7 7", "3", [], False),
    ],
)
def test_a_set_snatches_a_lower_one_of_the_same_size(laid, top, options, snatches):
    game = play(position([f"1 {laid}", "4"], ["", top], options=options), f"play {laid}")
    assert (game.phase == "take-or-leave") == snatches


@pytest.mark.parametrize(("laid", "victim"), [("7 7 7", 1), ("11 11 11 11", 2)])
def test_only_the_top_of_the_same_size_is_snatched(laid, victim):
    game = play(position([f"1 {laid}", "4", "4"], ["", "5 5 5", "10 10 10 10"]), f"play {laid}", "leave", "reclaim")
    assert [seat for seat in (1, 2) if not stack(game, seat)] == [victim]


def test_the_set_that_a_snatch_uncovers_is_safe_for_that_turn():
    game = play(position(["9 9 1", "4"], ["", "2 2 | 5 5"]), "play 9 9", "leave", "reclaim")
    assert (stack(game, 1), hand(game, 1), game.to_move) == ("2 2", "4 5 5", 1)


def test_the_display_is_refilled_after_each_victim_has_finished_drawing():
    game = play(position(["9 9 1", "4", "4"], ["", "5 5", "6 6"]), "play 9 9", "take", "draw 1")
    assert (hand(game, 0), display(game)) == ("1 5 5", "2 3 4 5 6")
    play(game, "draw 2")
    assert (display(game), game.phase, game.victim) == ("3 4 5 6 8 8", "take-or-leave", 2)


def test_a_discarded_set_leaves_the_game_and_is_replaced_by_draws():
    game = play(position(["9 1", "4"], ["", "5"]), "play 9", "leave", "discard", "draw deck")
    assert (game.discards, hand(game, 1)) == ([5], "4 8")


def test_emptying_the_hand_ends_the_game_before_any_snatch():
    game = play(position(["9", "4 4"], ["", "5"]), "play 9")
    assert game.over
    assert game.outcome().scores == (1, -1)


def test_the_last_card_drawn_ends_the_game_and_spares_the_next_victim():
    game = play(position(["9 9 1", "4", "4"], ["", "5 5", "6 6"], display="3", deck=""), "play 9 9", "take", "draw 3")
    assert (game.over, stack(game, 2)) == (True, "6 6")


def test_the_free_draw_is_only_for_a_set_that_snatched_nothing():
    game = play(position(["3 1", "9 4"], display="2 2 7", options=["free-draw"]), "play 3")
    assert (game.to_move, legal(game)) == (0, ["draw 2", "draw 7", "draw deck", "pass"])
    play(game, "pass", "play 9", "leave", "reclaim")
    assert (game.to_move, game.phase) == (0, "play")


def test_equal_scores_go_to_the_smaller_hand_and_are_then_shared():
    assert rank([5, 5, 5, 9], [2, 2, 1, 7]).places == (3, 3, 2, 1)


def test_seats_that_forfeited_keep_their_scores_and_share_the_last_place():
    assert rank([20, -9, 15], [0, 9, 1], {0, 2}) == ((20, -9, 15), (2, 1, 2))


@pytest.mark.parametrize(
    ("move", "message"),
    [
        ("play 7 7", '"play 7 7" is illegal, the hand holds one 7'),
        ("play 7 X", '"play 7 X" is illegal, the hand holds no joker'),
        ("take", '"take" is illegal, seat 0 must play a set'),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(move, message):
    game = position(["7 9", "1"])
    with pytest.raises(IllegalMoveError, match=f"^{message}$"):
        play(game, move)
    assert (hand(game, 0), game.moves) == ("7 9", [])
