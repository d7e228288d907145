"""One seat's memory of a game."""

from arena.game.cards import JOKER, Cards
from arena.game.events import Event, parse_event
from arena.game.rules import DUEL_JOKERS, Rules

_FACE_UP_PICKUPS = frozenset({"take", "reclaim", "draw", "grab"})


class History:
    """The events that a seat has seen, as the text in `lines`. Nothing is parsed until a bot asks for it."""

    def __init__(self, rules: Rules, open_jokers: int | None = None) -> None:
        if open_jokers is None:
            open_jokers = DUEL_JOKERS if rules.duel else 0
        self.open_jokers = open_jokers
        """How many jokers each seat was given face up at the start."""
        self.lines: list[str] = []
        self._rules = rules
        self._known: list[list[int]]
        self._counted: int
        """How many events `_known` takes account of."""
        self._rewind()

    def events(self, count: int) -> tuple[Event, ...]:
        """Return the first `count` events."""
        return tuple(map(parse_event, self.lines[:count]))

    def known(self, count: int) -> tuple[Cards, ...]:
        """Return, for each seat, the cards that everyone knows it to hold after the first `count` events."""
        if count < self._counted:
            self._rewind()
        for happened in map(parse_event, self.lines[self._counted : count]):
            if happened.seat is None:
                continue
            known = self._known[happened.seat]
            if happened.kind in _FACE_UP_PICKUPS:
                known += happened.cards
            elif happened.kind == "play":
                for card in happened.cards:
                    if card in known:
                        known.remove(card)
        self._counted = count
        return tuple(tuple(sorted(cards)) for cards in self._known)

    def _rewind(self) -> None:
        self._known = [[JOKER] * self.open_jokers for _ in range(self._rules.players)]
        self._counted = 0
