import hashlib
from collections import Counter

import pytest

from arena.bots import QUICK, REVISIONS, search
from arena.bots.greedy import Greedy
from arena.game.engine import Game
from arena.referee.deals import Dealer
from arena.sdk.loader import load_bot
from tests.support.positions import ALL_RULES, play, position


def greedy(game):
    return str(Greedy().choose(game.view(game.to_move)))


@pytest.mark.parametrize(
    ("cards", "move"),
    [("2 5 5 9 9 X", "play 5 5"), ("2 9 9 9 X X", "play 9 9 9"), ("4 4 X X", "play 4 4 X X"), ("X X", "play X X")],
)
def test_greedy_lays_its_largest_group_and_keeps_jokers_for_the_last(cards, move):
    assert greedy(position([cards, "1"])) == move


@pytest.mark.parametrize(("top", "move"), [("5 X", "take"), ("3 3", "take"), ("5 5", "leave")])
def test_greedy_takes_a_joker_or_a_number_that_it_holds(top, move):
    assert greedy(play(position(["9 9 3", "1"], ["", top]), "play 9 9")) == move


@pytest.mark.parametrize(
    ("laid", "top", "move"), [("9 9", "5 X", "reclaim"), ("9 9 9", "5 5 5", "reclaim"), ("9 9", "5 5", "discard")]
)
def test_greedy_reclaims_a_joker_or_three_cards(laid, top, move):
    assert greedy(play(position([f"{laid} 3", "5"], ["", top]), f"play {laid}", "leave")) == move


@pytest.mark.parametrize(("rest", "move"), [("3", "grab 3"), ("3 5", "grab 5"), ("1", "grab 7")])
def test_greedy_grabs_what_it_holds_most_of_and_the_highest_on_a_tie(rest, move):
    assert greedy(play(position([f"9 {rest}", "1"], npc="3 5 7"), "play 9")) == move


@pytest.mark.parametrize(
    ("cards", "display", "deck", "move"),
    [
        ("3 3 7", "3 7 9", "8", "draw 3"),
        ("3 7", "3 7 9", "8", "draw 7"),
        ("3 3 3", "3 X", "8", "draw X"),
        ("3", "3 3+13", "8", "draw 3+13"),
        ("3 13", "3+13 13", "8", "draw 3+13"),
        ("4", "3 7", "8", "draw deck"),
        ("4", "3 7", "", "draw 7"),
    ],
)
def test_greedy_draws_the_slot_worth_most(cards, display, deck, move):
    assert greedy(play(position(["9 1", cards], ["", "5"], display, deck, npc="12"), "play 9", "take")) == move


def test_greedy_passes_a_free_draw_that_is_worth_nothing():
    assert greedy(play(position(["9 12", "1"], options=["free-draw"]), "play 9")) == "pass"


def self_play(name, deals):
    """The views and moves of a bot that plays itself under every rule set and option."""
    for rules in ALL_RULES:
        for deal in range(deals):
            game = Game(rules, Dealer(rules, "house", 0).deck(deal))
            bots = [load_bot(f"arena.bots.{name}")() for _ in range(rules.players)]
            while not game.over:
                view = game.view(game.to_move)
                move = bots[game.to_move].choose(view)
                game.apply(move)
                yield view, move


PLAYTHROUGHS = {
    ("random", 1): "f9a1b1dbe3cf",
    ("greedy", 1): "fe0872a984e1",
    ("baiter", 1): "83d102dd433a",
    ("counter", 1): "8fbf58146e93",
    ("search", 1): "10716b03a9bb",
    ("rusher", 1): "7212f03679d6",
    ("champion", 1): "c49e0105f39e",
}


@pytest.mark.parametrize("name", REVISIONS)
def test_a_house_bot_plays_every_rule_set_and_changes_only_with_its_revision(name, monkeypatch):
    monkeypatch.setattr(search, "PLAYOUTS", 12)
    moves = " ".join(str(move) for _, move in self_play(name, deals=4 if name in QUICK else 1))
    assert hashlib.sha256(moves.encode()).hexdigest()[:12] == PLAYTHROUGHS[name, REVISIONS[name]]


def test_any_two_house_bots_often_disagree():
    bots = {name: load_bot(f"arena.bots.{name}")() for name in QUICK}
    views = [view for view, _ in self_play("greedy", deals=1) if view.phase == "play" and len(set(view.hand)) > 2]
    same = Counter(
        (a, b) for v in views for a in bots for b in bots if a < b and bots[a].choose(v) is bots[b].choose(v)
    )
    assert max(same.values()) < 0.7 * len(views), same


def test_search_does_a_fixed_amount_of_work_and_less_as_its_clock_runs_low(monkeypatch):
    def playouts(time_left):
        played = []
        monkeypatch.setattr(search, "play_out", lambda *arguments, **keys: played.append(1) or 0)
        search.Search().choose(position(["1 2 3 4 5 6 7 8", "9"], deck="9").view(0, time_left))
        return len(played)

    assert playouts(None) == playouts(5) == playouts(2) > playouts(1) > playouts(0.1) == 0


def test_search_snatches_instead_of_going_out_into_a_loss():
    game = position(["9 9 X", "2"], ["", "7 7 7 | 5 X"], deck="1 4 10 11 12")
    assert str(search.habit(game)) == "play 9 9 X"
    assert str(search.Search().choose(game.view(0))) in ("play 9 9", "play 9 X")
