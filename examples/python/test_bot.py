"""Run it with pytest. Each test sets up a position, and says what the bot should do there."""

from bot import Snatcher

from arena import position


def test_it_prefers_the_set_that_snatches():
    game = position(hands=["3 3 3 9 9", "4 8"], stacks=["", "2 | 5 5"])
    assert str(Snatcher().choose(game.view(0))) == "play 9 9"
