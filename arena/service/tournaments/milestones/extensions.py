"""Extending a milestone's deadline for one team, and playing that team's tables when its extension ends."""

from sqlalchemy import Select, select

from arena.competition.audience import is_wider
from arena.competition.timetable import MAX_DAYS_AHEAD, format_time, parse_deadline
from arena.errors import InputError
from arena.reasons import Code, Reason
from arena.service import staff_log
from arena.service.games import tables
from arena.service.permissions import Actor, Right
from arena.service.rankings import totals
from arena.service.teams.membership import named_team
from arena.service.tournaments import progress
from arena.service.tournaments.isolation import isolated
from arena.service.tournaments.lineup import entry_of_team
from arena.service.tournaments.schedule import add_milestone_tables
from arena.service.tournaments.standings import participants_by_number
from arena.service.tournaments.start import VERDICT_WAIT_SECONDS, awaits_verdicts
from arena.store.database import Locked, Store
from arena.store.models import ExtensionRow, TeamRow, TournamentRow
from arena.store.now import Now, now


def extend(store: Store, actor: Actor, tournament_id: int, team: str, until: str) -> None:
    """Give a team a later deadline, read in the milestone's time zone. It replaces any earlier extension.

    It may be in the past, to accept what was handed in late.
    """
    with store.write(exclusive=True) as session:
        row, access = progress.open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)
        access.require_not_archived()
        if row.terms.format != "milestone" or row.state == "cancelled":
            raise InputError("only a milestone has extensions, and only if it is not cancelled")
        if is_wider(row.audience, "own"):
            raise InputError("its games have been released, so its deals are known and no team can play them again")
        participants = participants_by_number(session, row.id)
        if any(bot.version.deleted for bot in participants if not bot.challenger):
            raise InputError("the code of one of its opponents has been erased, so no team can play it again")
        zone, stored = row.terms.timetable.timezone, named_team(session, access, team)
        if any(bot.disqualified and bot.version.bot.owner_id == stored.id for bot in participants):
            raise InputError(
                "the entry of {name} is disqualified, and an extension would not change that", name=stored.name
            )
        deadline = parse_deadline(until, zone)
        if deadline <= row.deadline:
            raise InputError(
                "an extension must end after the deadline, which is {time}", time=format_time(row.deadline, zone)
            )
        if deadline > now(session) + MAX_DAYS_AHEAD * 86400:
            raise InputError("the extension ends more than two years from now")
        earlier = session.get(ExtensionRow, (row.id, stored.id))
        if earlier is None or earlier.deadline != deadline:
            session.merge(ExtensionRow(tournament_id=row.id, team_id=stored.id, deadline=deadline, applied=False))
            act = Reason(Code.EXTENDED, team=stored.name, at=format_time(deadline, zone), number=row.id)
            staff_log.record(session, access, act)


def ended_extensions() -> Select[ExtensionRow]:
    """Select the extensions that have ended and are not applied yet, of milestones that have started."""
    started = select(ExtensionRow).join(TournamentRow).where(TournamentRow.state != "scheduled")
    return started.where(~ExtensionRow.applied, ExtensionRow.deadline <= Now())


def apply_ended_extensions(session: Locked, moment: float) -> None:
    """As at a start, an upload that was in time may first get its verdict."""
    for extension in session.scalars(ended_extensions()).all():
        row = session.get_one(TournamentRow, extension.tournament_id)
        may_wait = moment < extension.deadline + VERDICT_WAIT_SECONDS
        if may_wait and awaits_verdicts(session, row.pool, row.terms, extension.deadline, extension.team_id):
            continue
        extension.applied = True
        if row.state != "cancelled" and extension.deadline > row.deadline:
            with isolated(session, row):
                _replay(session, row, extension)


def _replay(session: Locked, row: TournamentRow, extension: ExtensionRow) -> None:
    """Replace the team's tables, if it has another entry by now. If it has none that can play, its result stands."""
    participants = participants_by_number(session, row.id)
    old = next((bot for bot in participants if bot.challenger and bot.version.bot.owner_id == extension.team_id), None)
    if old and old.disqualified:
        return
    lineup = entry_of_team(session, row.pool, row.terms, extension.deadline, extension.team_id)
    team = session.get_one(TeamRow, extension.team_id)
    row.notes = [note for note in row.notes if not is_about(note, team)] + lineup.notes
    if not lineup.participants or (old and old.version_id == lineup.participants[0].version.id):
        return
    if old:
        tables.void(session, tables.of_tournament(row.id, old.name))
        totals.reset(session, row)
        session.delete(old)
        session.flush()
    new = lineup.participants[0]
    new.tournament_id, new.number, new.games = row.id, participants[-1].number + 1, 0
    session.add(new)
    add_milestone_tables(session, row, [new], [bot for bot in participants if not bot.challenger])
    row.state, row.finished_at = "paused" if row.state == "paused" else "running", None
    progress.recount(session, row)


def is_about(note: Reason, team: TeamRow) -> bool:
    """Say whether a tournament's note is about a bot of this team."""
    return str(note.parameters.get("bot", "")).startswith(f"{team.name}/")
