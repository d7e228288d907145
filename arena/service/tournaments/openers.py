"""The house bots' opening tournaments."""

from arena.bots import QUICK, REVISIONS
from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.game.rules import Rules
from arena.service.games import tables
from arena.service.tournaments import progress as tournaments
from arena.service.tournaments.announce import TournamentRequest, create
from arena.store.database import Store

_OPENERS = {"House duel": (Rules("duel", 2), 300), "House classic": (Rules("classic", 4), 150)}
_SLOW_OPENER_DEALS = 16


def start_openers(store: Store) -> None:
    """On an arena's first start, let the house bots play, so that there are rankings to look at.

    The slow ones come after the rest.
    """
    with store.write(exclusive=True) as session:
        for name, (rules, deals) in _OPENERS.items():
            if not tournaments.name_exists(session, name):
                create(session, TournamentRequest(Pool(rules), Terms(deals, name)), tables.LAST)
                slow = [bot for bot in REVISIONS if bot not in QUICK]
                terms = Terms(_SLOW_OPENER_DEALS, f"{name}: {', '.join(slow)} joins")
                create(session, TournamentRequest(Pool(rules), terms, challengers=slow), tables.LAST - 1)
