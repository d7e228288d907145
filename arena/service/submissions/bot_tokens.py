"""The token with which a remote bot connects: whether it has one, and revoking it."""

from typing import NamedTuple

from sqlalchemy import select

from arena.competition.pool import DEFAULT_CONTEST
from arena.reasons import Code, Reason
from arena.service import staff_log
from arena.service.accounts import tokens
from arena.service.bots.lookup import managed_bot
from arena.service.permissions import Actor, Right, access_to
from arena.store.database import Store
from arena.store.models import TokenRow


class BotToken(NamedTuple):
    made_at: float
    made_by: str | None


def bot_token(store: Store, actor: Actor, name: str, contest: str = DEFAULT_CONTEST) -> BotToken | None:
    with store.read() as session:
        bot = managed_bot(session, access_to(session, actor, contest), name)
        row = session.scalar(select(TokenRow).filter_by(kind="bot", bot_id=bot.id))
        return BotToken(row.created_at, row.account.name if row.account else None) if row else None


def revoke_bot_token(store: Store, actor: Actor, name: str, contest: str = DEFAULT_CONTEST) -> None:
    """Revoke the bot's token, whoever of its team has made it. The gateway then drops its connection."""
    with store.write() as session:
        access = access_to(session, actor, contest)
        bot = managed_bot(session, access, name, Right.MANAGE_BOT)
        tokens.revoke(session, bot_id=bot.id)
        if bot.owner_id != access.team_id:
            staff_log.record(session, access, Reason(Code.CHANGED_BOT, bot=bot.named))
