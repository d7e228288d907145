"""A challenge: an author's unrated games against any bot, stored as a tournament of one table."""

from sqlalchemy import func, select

from arena.bots import REVISIONS
from arena.competition.pool import Pool
from arena.competition.terms import ListedBot, Terms
from arena.errors import ForbiddenError, InputError
from arena.game.rules import Rules
from arena.hosting.bot_names import claim_name
from arena.service.bots.lookup import managed_bot, submitted_bot
from arena.service.jobs.kinds import PRIORITIES
from arena.service.permissions import Actor, Right, may, require_account
from arena.service.tournaments.announce import TournamentRequest, create
from arena.service.tournaments.progress import NOT_OVER
from arena.store.database import Store
from arena.store.models import TournamentRow

MAX_CHALLENGE_DEALS = 500
MAX_OPEN_CHALLENGES = 3
_WAIT_MINUTES = 1


def challenge(store: Store, actor: Actor, bot: str, opponent: str, rules: Rules, deals: int) -> int:
    """Let `bot` play copies of `opponent` on the default clock. Returns the challenge's id among the tournaments."""
    account = require_account(actor)
    if not 1 <= deals <= MAX_CHALLENGE_DEALS:
        raise InputError(f"a challenge has 1 to {MAX_CHALLENGE_DEALS} deals")
    with store.write(exclusive=True) as session:
        own = managed_bot(session, actor, bot)
        rival = None if opponent in REVISIONS else submitted_bot(session, opponent)
        open_challenges = session.scalar(
            select(func.count()).where(TournamentRow.challenger_id == account.id, NOT_OVER)
        )
        if (open_challenges or 0) >= MAX_OPEN_CHALLENGES and not may(actor, Right.EXCEED_QUOTAS):
            raise ForbiddenError(f"{MAX_OPEN_CHALLENGES} of your challenges are under way: wait for one to end")
        names = [own.name, *[rival.name if rival else opponent] * (rules.players - 1)]
        for remote in (row for row in (own, rival) if row and row.remote):
            if not remote.online:
                raise InputError(f"{remote.name} cannot play: it is offline")
            if names.count(remote.name) > 1:
                raise InputError(f"{remote.name} is a remote bot, which can take only one seat")
        terms = Terms(deals, format="challenge", bots_per_account=rules.players, wait_minutes=_WAIT_MINUTES)
        taken: set[str] = set()
        listed = [ListedBot(name=claim_name(name, taken), bot=name) for name in names]
        request = TournamentRequest(Pool(rules), terms, listed)
        row = create(session, request, PRIORITIES["challenge"], challenger_id=account.id)
        row.name = f"{names[0]} challenges {names[1]}"
        return row.id
