"""Playing NEW against copies of OLD until the sequential test decides."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from arena.competition.pool import Pool
from arena.game.records import Record
from arena.hosting.bot_source import BotSource
from arena.lab.parallel_play import play_in_parallel
from arena.rating.sequential import SequentialTest
from arena.rating.tally import Tally
from arena.referee.deals import Dealer, new_secret


def compare_bots(
    test: SequentialTest,
    pool: Pool,
    sources: Sequence[BotSource],
    most_deals: int,
    seed: str | None,
    cores: int,
    on_deal: Callable[[list[Record]], None],
) -> None:
    """NEW is the first of `sources`, and the rest are OLD. The result is in `test`."""
    names, rivals = [source.name for source in sources], len(sources) - 1
    dealer = Dealer(pool.rules, seed or new_secret(), 0)
    with ExitStack() as stack:
        bots = [stack.enter_context(source.in_place()) for source in sources]
        for deal in stack.enter_context(closing(play_in_parallel(dealer, bots, pool.control, most_deals, cores))):
            points = sum(Tally.of_records(names, deal).points[:rivals])  # NEW's pairs come first.
            # A stand-in's moves say nothing about the bot that forfeited.
            identical = all(record.moves == deal[0].moves and not record.faults for record in deal)
            test.add(points / (2 * len(deal) * rivals), identical)
            on_deal(deal)
            if test.conclusion != "undecided":
                return
