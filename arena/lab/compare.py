"""`arena compare`: playing the bot NEW against copies of the bot OLD until the sequential test decides."""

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
    """Play up to `most_deals` deals and add each to `test`, which then holds the result.

    The first of `sources` is NEW, and the others are copies of OLD.
    """
    names, rivals = [source.name for source in sources], len(sources) - 1
    dealer = Dealer(pool.rules, seed or new_secret(), table=0)
    with ExitStack() as stack:
        bots = [stack.enter_context(source.in_place()) for source in sources]
        for deal in stack.enter_context(closing(play_in_parallel(dealer, bots, pool.control, most_deals, cores))):
            # The first pairs of a tally are those of its first bot, which is NEW.
            points = sum(Tally.of_records(names, deal).points[:rivals])
            # A stand-in's moves say nothing about the bot that forfeited.
            identical = all(record.moves == deal[0].moves and not record.faults for record in deal)
            test.add(points / (2 * len(deal) * rivals), identical)
            on_deal(deal)
            if test.conclusion != "undecided":
                return
