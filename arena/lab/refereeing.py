"""The referee with `greedy` as the stand-in: the one way that games are made."""

from collections.abc import Callable, Sequence

from arena.bots.greedy import Greedy
from arena.referee.clock import TimeControl
from arena.referee.deals import Dealer
from arena.referee.link import Entrant
from arena.referee.live_game import LiveGame
from arena.referee.match import Referee


def referee_for(
    dealer: Dealer,
    entrants: Sequence[Entrant],
    control: TimeControl | None,
    on_tick: Callable[[int], None],
    on_game: Callable[[LiveGame], None] = lambda live: None,
) -> Referee:
    return Referee(dealer, entrants, control, Greedy().choose, on_tick=on_tick, on_game=on_game)
