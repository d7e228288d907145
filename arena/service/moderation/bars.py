"""Barring a bot. It is like retiring it, but only staff can lift it."""

from arena.competition.pool import DEFAULT_CONTEST
from arena.messages import Message
from arena.reasons import Code, Reason, typed_text
from arena.service import pools, staff_log
from arena.service.accounts import tokens
from arena.service.bots.lookup import submitted_bot
from arena.service.permissions import Actor, Right, access_to
from arena.service.rankings.refit import relist_bot
from arena.store.database import Locked, Store
from arena.store.models import BotRow
from arena.text import one_line

MAX_REASON = 200


def bar_bot(store: Store, actor: Actor, name: str, reason: str | None, contest: str = DEFAULT_CONTEST) -> None:
    """Bar a bot for a reason that its team is told, or with None, lift the bar.

    It stays in the tournaments that have started, until it is disqualified there.
    """
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest, Right.RUN_CONTEST)
        bot = submitted_bot(session, access, name)
        why = None if reason is None else typed_text(one_line(reason, Message("a reason"), MAX_REASON))
        if why != bot.barred:
            set_bar(session, bot, why)
            act = Reason(Code.BARRED_BOT, bot=bot.named, why=why) if why else Reason(Code.UNBARRED_BOT, bot=bot.named)
            staff_log.record(session, access, act)


def set_bar(session: Locked, bot: BotRow, why: Reason | None) -> None:
    bot.barred = why
    if why:
        tokens.revoke(session, bot_id=bot.id)
    relist_bot(session, bot.id)
    pools.recheck_milestones(session, bot.contest_id or 0)
