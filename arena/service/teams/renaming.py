"""Giving a team and its bots another name, and noting which former names lead on."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.store.models import BotRow, FormerNameRow, TeamRow


def rename_a_team(session: Session, team: TeamRow, new: str, lead_on: bool, title: str | None = None) -> None:
    team.title = title
    if new == team.name:
        return
    note_the_former_name(session, team, None, team.name, new, lead_on)
    team.name = new
    for bot in session.scalars(select(BotRow).where(BotRow.owner_id == team.id)).all():
        old, bot.name = bot.name, f"{new}/{bot.name.partition('/')[2]}"
        note_the_former_name(session, team, bot, old, bot.name, lead_on)


def note_the_former_name(
    session: Session, team: TeamRow, bot: BotRow | None, old: str, new: str, lead_on: bool
) -> None:
    """If the old name is not to lead on, then neither do any that came before it."""
    bot_id = bot.id if bot else None
    session.execute(delete(FormerNameRow).filter_by(contest_id=team.contest_id, name=new))
    if lead_on:
        session.merge(FormerNameRow(contest_id=team.contest_id, name=old, team_id=team.id, bot_id=bot_id))
    else:
        session.execute(delete(FormerNameRow).filter_by(team_id=team.id, bot_id=bot_id))
