"""Renaming an account, a team or a bot. The old name can lead on to the new one, and then stays taken."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import InputError
from arena.hosting.bot_names import checked_bot_name
from arena.reasons import Code, Named, Reason, typed_text
from arena.service import staff_log
from arena.service.accounts.logins import account_in_care
from arena.service.bots.lookup import bot_named, submitted_bot
from arena.service.permissions import Actor, Right, access_to
from arena.service.teams.membership import named_team
from arena.service.teams.names import TakenNames, checked_account_name, checked_team_name
from arena.store.database import Store
from arena.store.models import BotRow, FormerNameRow, TeamRow


def rename_account(store: Store, actor: Actor, name: str, new_name: str, *, lead_on: bool = False) -> str:
    """Rename an account, with its teams of one and their bots, and return the new name. It logs in under that."""
    with store.write(exclusive=True) as session:
        row = account_in_care(session, actor, name, Right.RUN_CONTEST)
        old, new = row.name, TakenNames(session, but=row).claim(checked_account_name(new_name))
        if new != old:
            row.name = new
            for team in session.scalars(select(TeamRow).where(TeamRow.account_id == row.id)).all():
                _rename_team(session, team, new, lead_on)
            staff_log.record_for_arena(session, actor, _renamed(row.named, old, new), about=row)
    return new


def rename_team(
    store: Store, actor: Actor, name: str, new_name: str, contest: str = DEFAULT_CONTEST, *, lead_on: bool = False
) -> str:
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest, Right.RUN_CONTEST)
        team = named_team(session, access, name)
        if team.account_id:
            raise InputError(
                "{team} is a team of one, which has its account's name: rename the account", team=team.name
            )
        old, new = team.name, TakenNames(session, but=team).claim(checked_team_name(new_name), team.contest_id)
        if new != old:
            _rename_team(session, team, new, lead_on)
            staff_log.record(session, access, _renamed(team.named, old, new))
    return new


def rename_bot(
    store: Store, actor: Actor, name: str, new_name: str, contest: str = DEFAULT_CONTEST, *, lead_on: bool = False
) -> str:
    """Change the part of a bot's name that follows its owner's, and return the whole new name."""
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest, Right.RUN_CONTEST)
        bot = submitted_bot(session, access, name)
        assert bot.owner is not None
        old, new = bot.name, f"{bot.owner.name}/{checked_bot_name(new_name.removeprefix(f'{bot.owner.name}/'))}"
        if bot_named(session, new, access.contest.id) not in (None, bot):
            raise InputError("the name {name} is taken", name=new)
        if new != old:
            _note_the_former_name(session, bot.owner, bot, old, new, lead_on)
            bot.name = new
            staff_log.record(session, access, _renamed(bot.named, old, new))
    return new


def _renamed(what: Named, old: str, new: str) -> Reason:
    """The two names are free text, which an erasure of `what` strikes out."""
    return Reason(Code.RENAMED, what=what, old=typed_text(old), new=typed_text(new))


def _rename_team(session: Session, team: TeamRow, new: str, lead_on: bool) -> None:
    _note_the_former_name(session, team, None, team.name, new, lead_on)
    team.name = new
    for bot in session.scalars(select(BotRow).where(BotRow.owner_id == team.id)).all():
        old, bot.name = bot.name, f"{new}/{bot.name.partition('/')[2]}"
        _note_the_former_name(session, team, bot, old, bot.name, lead_on)


def _note_the_former_name(
    session: Session, team: TeamRow, bot: BotRow | None, old: str, new: str, lead_on: bool
) -> None:
    """If the old name is not to lead on, then neither do any that came before it."""
    bot_id = bot.id if bot else None
    session.execute(delete(FormerNameRow).filter_by(contest_id=team.contest_id, name=new))
    if lead_on:
        session.merge(FormerNameRow(contest_id=team.contest_id, name=old, team_id=team.id, bot_id=bot_id))
    else:
        session.execute(delete(FormerNameRow).filter_by(team_id=team.id, bot_id=bot_id))
