"""Deleting the files of a version that nothing needs. Its number, its games and its rating stay."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import InputError, NotFoundError
from arena.messages import Message
from arena.reasons import Code, Reason
from arena.service import staff_log
from arena.service.bots import activations, versions
from arena.service.bots.lookup import managed_bot
from arena.service.games import tables
from arena.service.permissions import Actor, Right, access_to
from arena.service.tournaments.progress import NOT_OVER
from arena.store.database import Store
from arena.store.models import ExtensionRow, ParticipantRow, PoolRow, TableRow, TournamentRow, VersionRow


def delete_version(store: Store, actor: Actor, name: str, number: int, contest: str = DEFAULT_CONTEST) -> None:
    """Raises InputError if something needs the version. Deleting it a second time changes nothing."""
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest)
        bot = managed_bot(session, access, name, Right.MANAGE_BOT)
        if bot.remote or (version := versions.find(session, bot.id, number)) is None:
            raise NotFoundError("the bot has no such uploaded version")
        if version.deleted:
            return
        if need := _what_needs(session, version, access.contest.id):
            raise InputError(
                "version {number} of {bot} cannot be deleted, since {need}", number=number, bot=bot.name, need=need
            )
        on_ladders = select(TableRow.id).where(
            TableRow.id.in_(tables.of_version(version.id)), TableRow.kind == "ladder"
        )
        tables.call_off(session, on_ladders.correlate(None))
        versions.delete_files(session, version)
        if bot.owner_id != access.team_id:
            staff_log.record(session, access, Reason(Code.DELETED_VERSION, bot=bot.name, version=number))


def _what_needs(session: Session, version: VersionRow, contest_id: int) -> str | None:
    bot = version.bot
    if version.number == bot.active_version and not bot.retired:
        return Message("it is active: make another one active, or retire the bot")
    if bot.barred:
        return Message("the bot is barred, and staff may need to read it")
    if versions.awaiting_verdicts(session, VersionRow.id == version.id):
        return Message("it is still being validated")
    pinned = select(TournamentRow.id).join(ParticipantRow).where(ParticipantRow.version_id == version.id)
    if session.scalar(pinned.where(TournamentRow.challenger_id.is_(None) | NOT_OVER).limit(1)):
        return Message("it has played in a tournament, whose result must stay open to checking, or is playing now")
    scheduled = (
        select(TournamentRow).join(PoolRow).filter_by(contest_id=contest_id).where(TournamentRow.state == "scheduled")
    )
    for row in session.scalars(scheduled):
        if any((listed.bot, listed.version) == (bot.name, version.number) for listed in row.terms.listed):
            return Message("tournament {number} is to play it", number=row.id)
    due = select(TournamentRow.early_deadline, TournamentRow.starts_at).join(PoolRow).filter_by(contest_id=contest_id)
    deadlines = [early or start for early, start in session.execute(due.where(TournamentRow.state == "scheduled"))]
    deadlines += session.scalars(select(ExtensionRow.deadline).filter_by(team_id=bot.owner_id, applied=False))
    for deadline in deadlines:
        entered = activations.as_of(session, contest_id, deadline).get(bot.id)
        if entered and entered.version_id == version.id:
            return Message("it was active at the deadline of a tournament that is yet to be played")
    return None
