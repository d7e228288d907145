"""The kinds of game, and the reasons why a move cannot be made in one."""

from arena.reasons.wording import Wording


class GameCodes:
    # A kind of game, a pool, and the games that a bot enters.
    DUEL = Wording("duel")
    CLASSIC = Wording("classic, {seats} seats")
    CLASSIC_WITH_OPTIONS = Wording("classic, {seats} seats, {options}")
    WITH_CLOCK = Wording("{rules}, clock {clock}")
    CLASSIC_AT_SIZES = Wording("classic at {sizes} seats")
    DUEL_AND_CLASSIC_AT_SIZES = Wording("duel, and classic at {sizes} seats")

    # Why text is not a move.
    NOT_A_MOVE = Wording("{text} is not a move: {advice}")
    HOW_TO_PLAY = Wording('a set is up to 8 cards of one number with up to 5 jokers, as in "play 7 7 X"')
    HOW_TO_DRAW = Wording('write "draw deck", "draw 9" or "draw 3+13"')
    HOW_TO_GRAB = Wording('name one number from 1 to 12, as in "grab 5"')
    HOW_TO_MOVE = Wording("the moves are play, draw and grab, and the words take, leave, reclaim, discard, pass")
    NO_MOVE_RETURNED = Wording("did the bot forget to return one?")

    # Why a move is illegal.
    ILLEGAL_MOVE = Wording('"{move}" is illegal, {why}')
    GAME_IS_OVER = Wording("the game is over")
    MUST_PLAY_A_SET = Wording("seat {seat} must play a set")
    MUST_CHOOSE = Wording("seat {seat} must choose from: {choices}")
    HOLDS_NONE = Wording("the hand holds no {card}")
    HOLDS_ONE = Wording("the hand holds one {card}")
    HOLDS_SEVERAL = Wording("the hand holds {how_many} {card}s")
    JOKER = Wording("joker")
    # These counts are words, since a card's number follows them.
    TWO = Wording("two")
    THREE = Wording("three")
    FOUR = Wording("four")
    FIVE = Wording("five")
    SIX = Wording("six")
    SEVEN = Wording("seven")
