from arena import JOKER, Rules
from arena.game.cards import format_cards
from arena.game.engine import Game
from tests.support.positions import display, hand, legal, play, position, stack

NPC = "3 3 9 9 1 1 1 4 4 4 6 6 6"


def test_each_player_gets_two_jokers_and_eleven_cards():
    game = Game(Rules("duel", 2), Rules("duel", 2).deck)
    assert [(len(cards), cards.count(JOKER)) for cards in game.hands] == [(13, 2), (13, 2)]
    assert (len(game.display), len(game.npc), len(game.deck)) == (6, 13, 64)


def test_a_beaten_npc_group_must_be_grabbed_and_a_joker_turned_up_pairs_with_the_lowest_free_card():
    game = play(position(["12 12 7", "1"], display="2+13 4 7 8 9 X", deck="2 X 5 8", npc=NPC), "play 12 12")
    assert legal(game) == ["grab 3", "grab 9"]
    play(game, "grab 3")
    assert hand(game, 0) == "3 3 7"
    assert format_cards(game.npc) == "1 1 1 2 4 4 4 5 6 6 6 9 9"
    assert display(game) == "2+13 4+X 7 8 9 X"


def test_the_opponent_is_checked_after_the_npc():
    game = play(position(["5 5 7", "1"], ["", "2 2"], npc=NPC), "play 5 5")
    assert stack(game, 1) == "2 2"
    assert play(game, "grab 3").phase == "take-or-leave"


def test_a_pair_is_one_draw_and_is_written_lower_card_first():
    npc = NPC.replace("1 1 1", "10 10 10")
    game = position(["5 5 7", "1"], ["", "2 2"], display="1+13 1+13 1+13 1+13 1+13 X", deck="13 X 8 8 8", npc=npc)
    play(game, "play 5 5", "grab 3", "take")
    assert game.discards == [JOKER]
    assert legal(game) == ["draw 1+13", "draw 13+X", "draw deck"]
    play(game, "draw 13+X")
    assert (hand(game, 1), game.draws_left) == ("1 13 X", 1)


def test_the_npc_stays_short_when_the_deck_runs_out():
    game = play(position(["5 5 7", "1"], deck="8", npc=NPC), "play 5 5", "grab 3")
    assert (len(game.npc), game.over) == (12, False)


def test_a_set_that_empties_the_hand_grabs_nothing():
    assert play(position(["12 12", "1"], npc=NPC), "play 12 12").over
