"""Deleting the files of a version that nothing needs. Its number, its games and its rating stay."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import InputError, NotFoundError
from arena.messages import Message
from arena.reasons import Code, Reason
from arena.service import staff_log
from arena.service.bots import versions
from arena.service.bots.lookup import managed_bot
from arena.service.games import tables
from arena.service.permissions import Actor, Right, access_to
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.progress import MAY_STILL_PLAY, NOT_OVER
from arena.store.database import Store
from arena.store.models import PoolRow, TableRow, TournamentRow, VersionRow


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
            staff_log.record(session, access, Reason(Code.DELETED_VERSION, bot=bot.named, version=number))


def _what_needs(session: Session, version: VersionRow, contest_id: int) -> str | None:
    bot = version.bot
    if version.number == bot.active_version and not bot.retired:
        return Message("it is active: make another one active, or retire the bot")
    if bot.barred:
        return Message("the bot is barred, and staff may need to read it")
    if versions.awaiting_verdicts(session, VersionRow.id == version.id):
        return Message("it is still being validated")
    seated = select(TableRow.id).join(TournamentRow).where(TableRow.id.in_(tables.of_version(version.id)))
    if session.scalar(seated.where(TournamentRow.challenger_id.is_(None) | NOT_OVER).limit(1)):
        return Message("it has played in a tournament, whose result must stay open to checking, or is playing now")
    for row in session.scalars(
        select(TournamentRow).join(PoolRow).filter_by(contest_id=contest_id).where(MAY_STILL_PLAY)
    ):
        if (
            any((listed.bot, listed.version) == (bot.key, version.number) for listed in row.terms.listed)
            and not row.over
        ):
            return Message("tournament {number} is to play it", number=row.id)
        # Retiring a bot keeps it out of some tournaments, but it may be brought back.
        if any(each.version is version for each in format_of(row).prospects(session, bot.owner_id or 0)):
            return Message("it was active at the deadline of a tournament that is yet to be played")
    return None
