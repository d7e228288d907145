"""An author's unrated match against any bot."""

from arena.bots import REVISIONS
from arena.competition.pool import Pool
from arena.competition.terms import ListedBot, Terms
from arena.errors import ForbiddenError, InputError
from arena.game.rules import Rules
from arena.service.accounts.logins import Account
from arena.service.games import tables
from arena.service.submissions.ownership import managed_bot, submitted_bot
from arena.service.tournaments import progress as tournaments
from arena.service.tournaments.announce import TournamentRequest, create
from arena.store.database import Store

MAX_CHALLENGE_DEALS = 500
MAX_OPEN = 3
_WAIT_MINUTES = 1


def challenge(store: Store, account: Account, bot: str, opponent: str, rules: Rules, deals: int) -> int:
    """`bot` plays copies of `opponent` on the default clock. Returns the id that it has among the tournaments."""
    if not 1 <= deals <= MAX_CHALLENGE_DEALS:
        raise InputError(f"a challenge has 1 to {MAX_CHALLENGE_DEALS} deals")
    with store.write(exclusive=True) as session:
        own = managed_bot(session, account, bot)
        rival = None if opponent in REVISIONS else submitted_bot(session, opponent)
        if not account.organiser and tournaments.open_challenges(session, account.id) >= MAX_OPEN:
            raise ForbiddenError(f"{MAX_OPEN} of your challenges are under way: wait for one to end")
        names = [own.name, *[rival.name if rival else opponent] * (rules.players - 1)]
        for remote in (row for row in (own, rival) if row and row.remote):
            if not remote.online:
                raise InputError(f"{remote.name} cannot play: it is offline")
            if names.count(remote.name) > 1:
                raise InputError(f"{remote.name} is a remote bot, which can take only one seat")
        seats = [
            ListedBot(f"{name}#{copy}" if (copy := names[: seat + 1].count(name)) > 1 else name, name)
            for seat, name in enumerate(names)
        ]
        terms = Terms(deals, format="challenge", bots_per_account=rules.players, wait_minutes=_WAIT_MINUTES)
        row = create(session, TournamentRequest(Pool(rules), terms, seats), tables.PRIORITIES["challenge"], account.id)
        row.name = f"{names[0]} challenges {names[1]}"
        return row.id
