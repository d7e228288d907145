"""The tournaments of house bots that a new arena begins with, so that there are rankings to look at."""

from sqlalchemy import exists, select

from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.competition.terms import Terms
from arena.game.rules import Rules
from arena.reasons import Code, Reason
from arena.service.jobs.kinds import IDLE_PRIORITY
from arena.service.permissions import Actor, Right, access_to, require
from arena.service.tournaments.announce import TournamentRequest, create
from arena.store.database import Store
from arena.store.models import TournamentRow

_RULES_AND_DEALS = {
    Code.TITLE_HOUSE_DUEL: (Rules("duel", 2), 300, 100),
    Code.TITLE_HOUSE_CLASSIC: (Rules("classic", 4), 150, 15),
}
"""The deals at each table of the quick bots, and at each table with the champion."""


def start_first_tournaments(store: Store, actor: Actor) -> None:
    """Start them, unless they exist. The quick house bots play each other first, and the champion then joins them."""
    require(actor, Right.OPERATE)
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, DEFAULT_CONTEST)
        for code, (rules, deals, champion_deals) in _RULES_AND_DEALS.items():
            first = Reason(code)
            if session.scalar(select(exists().where(TournamentRow.stored_terms["name"].as_string() == str(first)))):
                continue
            request = TournamentRequest(Pool(rules), Terms(deals, str(first)))
            create(session, access, request, IDLE_PRIORITY).title = first
            second = Reason(Code.TITLE_CHAMPION_JOINS, what=first)
            request = TournamentRequest(Pool(rules), Terms(champion_deals, str(second)), challengers=["champion"])
            create(session, access, request, IDLE_PRIORITY - 1).title = second
