"""One table played in this process, with no services and nothing stored."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from arena.competition.pool import Pool
from arena.game.records import Record
from arena.hosting.bot_source import BotSource
from arena.operations.play_deals import play_deals
from arena.rating.elo import fit
from arena.rating.standing import Standing
from arena.rating.tally import Tally, merged
from arena.referee.deals import Dealer, new_secret


def play_local_match(
    pool: Pool,
    sources: Sequence[BotSource],
    deals: int,
    seed: str | None,
    on_deal: Callable[[list[Record]], None],
    on_progress: Callable[[int], None],
) -> list[Standing]:
    names = [source.name for source in sources]
    dealer = Dealer(pool.rules, seed or new_secret(), 0)
    tallies: list[Tally] = []
    with ExitStack() as stack:
        bots = [stack.enter_context(source.at_home()) for source in sources]
        for deal in stack.enter_context(play_deals(dealer, bots, pool.control, range(deals), on_progress)):
            on_deal(deal)
            tallies = merged([*tallies, Tally.of_records(names, deal)])
    return fit(tallies)
