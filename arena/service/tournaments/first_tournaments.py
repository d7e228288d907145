"""The tournaments of house bots that a new arena begins with, so that there are rankings to look at."""

from sqlalchemy import exists, select

from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.competition.terms import Terms
from arena.competition.usual_names import CHAMPION_JOINS, HOUSE_CLASSIC, HOUSE_DUEL
from arena.game.rules import Rules
from arena.messages import Message
from arena.service.jobs.kinds import IDLE_PRIORITY
from arena.service.permissions import Actor, Right, access_to, require
from arena.service.tournaments.announce import TournamentRequest, create
from arena.store.database import Store
from arena.store.models import TournamentRow

_RULES_AND_DEALS = {HOUSE_DUEL: (Rules("duel", 2), 300, 100), HOUSE_CLASSIC: (Rules("classic", 4), 150, 15)}
"""The deals at each table of the quick bots, and at each table with the champion."""


def start_first_tournaments(store: Store, actor: Actor) -> None:
    """Start them, unless they exist. The quick house bots play each other first, and the champion then joins them."""
    require(actor, Right.OPERATE)
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, DEFAULT_CONTEST)
        for name, (rules, deals, champion_deals) in _RULES_AND_DEALS.items():
            if not session.scalar(select(exists().where(TournamentRow.name == name))):
                create(session, access, TournamentRequest(Pool(rules), Terms(deals, name)), IDLE_PRIORITY)
                terms = Terms(champion_deals, Message(CHAMPION_JOINS, what=name))
                create(
                    session, access, TournamentRequest(Pool(rules), terms, challengers=["champion"]), IDLE_PRIORITY - 1
                )
