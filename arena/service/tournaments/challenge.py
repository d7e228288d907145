"""A challenge: an author's unrated games against any bot, stored as a tournament of one table."""

from sqlalchemy import func, select

from arena.bots import REVISIONS
from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.competition.terms import ListedBot, Terms
from arena.errors import ForbiddenError, InputError
from arena.game.rules import Rules
from arena.hosting.bot_names import claim_name
from arena.reasons import Code, Reason
from arena.service.bots.lookup import managed_bot, submitted_bot
from arena.service.jobs.kinds import PRIORITIES
from arena.service.permissions import Actor, Right, access_to, may, require_account
from arena.service.teams.membership import own_membership
from arena.service.tournaments.announce import TournamentRequest, create, listed_bot, pinned_version
from arena.service.tournaments.progress import NOT_OVER
from arena.store.database import Store
from arena.store.models import TournamentRow
from arena.store.names import bot_of_key

MAX_CHALLENGE_DEALS = 500
MAX_OPEN_CHALLENGES = 3
_WAIT_MINUTES = 1


def challenge(
    store: Store, actor: Actor, bot: str, opponent: str, rules: Rules, deals: int, contest: str = DEFAULT_CONTEST
) -> int:
    """Let `bot` play copies of `opponent` on the default clock. Returns the challenge's id among the tournaments."""
    require_account(actor)
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest)
        own_version, rival_version = (pinned_version(session, access, name) for name in (bot, opponent))
        own = own_version.bot if own_version else managed_bot(session, access, bot)
        team_id = own_membership(session, access).team_id
        rival = rival_version.bot if rival_version else None
        if not (rival or opponent in REVISIONS):
            rival = submitted_bot(session, access, opponent)
        open_challenges = session.scalar(select(func.count()).where(TournamentRow.challenger_id == team_id, NOT_OVER))
        if (open_challenges or 0) >= MAX_OPEN_CHALLENGES and not may(actor, Right.EXCEED_QUOTAS):
            raise ForbiddenError(
                "{limit} of your challenges are under way: wait for one to end", limit=MAX_OPEN_CHALLENGES
            )
        rivals = [listed_bot(rival, rival_version) if rival else ListedBot(opponent, opponent)] * (rules.players - 1)
        seated = [listed_bot(own, own_version), *rivals]
        for remote in (row for row in (own, rival) if row and row.remote):
            if not remote.online:
                raise InputError("{name} cannot play: it is offline", name=remote.name)
            if sum(each.bot == remote.key for each in seated) > 1:
                raise InputError("{name} is a remote bot, which can take only one seat", name=remote.name)
        terms = Terms(deals, format="challenge", bots_per_account=rules.players, wait_minutes=_WAIT_MINUTES)
        taken: set[str] = set()
        listed = [each._replace(name=claim_name(each.name, taken)) for each in seated]
        secret = any(row and row.kind == "secret" for row in (own, rival))
        request = TournamentRequest(Pool(rules), terms, listed, audience="staff" if secret else None)
        row = create(session, access, request, PRIORITIES["challenge"], challenger_id=team_id)
        challenger, challenged = (bot_of_key(each.name) for each in seated[:2])
        row.title = Reason(Code.TITLE_CHALLENGE, challenger=challenger, opponent=challenged)
        return row.id
