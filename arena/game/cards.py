"""Cards and sets. A card is an int: 1 to 13, or JOKER."""

from collections.abc import Iterable, Sequence

from arena.messages import Message
from arena.reasons import Code, Reason
from arena.text import quote

JOKER = 14
NUMBERS = range(1, 14)
COPIES = 8
"""How many cards of each number the game has."""
JOKERS = 5
ALL_CARDS = (*(number for number in NUMBERS for _ in range(COPIES)), *[JOKER] * JOKERS)

Cards = tuple[int, ...]

_NAMES = {**{number: str(number) for number in NUMBERS}, JOKER: "X"}
_CARDS = {name: card for card, name in _NAMES.items()}


class NotationError(ValueError):
    """Text that does not spell a card or a move."""


class CardSet(Cards):
    """Cards of one number with any jokers, or jokers alone. It is a sorted tuple, so the jokers come last."""

    __slots__ = ()

    @property
    def value(self) -> int:
        """The set's number, or JOKER for jokers alone."""
        return self[0]

    @property
    def jokers(self) -> int:
        """How many jokers the set holds."""
        return self.count(JOKER)

    def __str__(self) -> str:
        return format_cards(self)


def format_cards(cards: Iterable[int], separator: str = " ") -> str:
    """Write cards as text, in the order given: (7, 14, 2) is "7 X 2"."""
    return separator.join([_NAMES[card] for card in cards])


def parse_cards(text: str) -> Cards:
    """Read cards separated by white space, in the order given: "7 x 2" is (7, 14, 2)."""
    try:
        return tuple([_CARDS[word] for word in text.upper().split()])
    except KeyError as error:
        raise NotationError(
            Message("{text} is not a card: cards are 1 to 13 and X", text=quote(error.args[0]))
        ) from None


def shortfall(hand: Sequence[int], wanted: Cards) -> Reason:
    """Say why a hand cannot give the `wanted` cards, as in "the hand holds one 7"."""
    lacking = next(card for card in wanted if hand.count(card) < wanted.count(card))
    held, card = hand.count(lacking), Reason(Code.JOKER) if lacking == JOKER else str(lacking)
    if held == 0:
        return Reason(Code.HOLDS_NONE, card=card)
    if held == 1:
        return Reason(Code.HOLDS_ONE, card=card)
    how_many = Code.TWO, Code.THREE, Code.FOUR, Code.FIVE, Code.SIX, Code.SEVEN
    return Reason(Code.HOLDS_SEVERAL, how_many=Reason(how_many[held - 2]), card=card)
