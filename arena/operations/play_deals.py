"""Playing deals with `greedy` as the stand-in: the one way that games are made."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from arena.bots.greedy import Greedy
from arena.game.records import Record
from arena.referee.clock import TimeControl
from arena.referee.deals import Dealer
from arena.referee.link import Entrant
from arena.referee.match import Referee


@contextmanager
def play_deals(
    dealer: Dealer,
    entrants: Sequence[Entrant],
    control: TimeControl | None,
    deals: range,
    on_tick: Callable[[int], None],
) -> Iterator[Iterator[list[Record]]]:
    """Gives each deal's games as they finish. The bots are gone when the block ends."""
    with Referee(dealer, entrants, control, Greedy().choose, on_tick=on_tick) as referee:
        yield referee.play(deals)
