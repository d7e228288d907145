"""Making a milestone's participants and tables agree with its marks. Only a version without a result plays."""

from collections import Counter
from itertools import count

from sqlalchemy import select, update

from arena.reasons import Code
from arena.service.games import tables
from arena.service.rankings import totals
from arena.service.tournaments import lifecycle, progress
from arena.service.tournaments.milestones.marking import Facts, Marking
from arena.service.tournaments.schedule import add_tables
from arena.store.database import Locked
from arena.store.models import ParticipantRow, TableRow, TournamentRow

# Whatever changes a fact asks for a check. This one is in case something has not.
_RECHECK_SECONDS = 3600


def seat_the_entries(session: Locked, row: TournamentRow) -> bool:
    """Seat each team's entry in a milestone that has started, and return whether any got new tables."""
    marking = Marking(session, row, Facts.read(session, row))
    deadlines = [at for at in (row.deadline, *marking.extensions.values()) if at > marking.now]
    row.recheck_at = min([*deadlines, marking.now + _RECHECK_SECONDS])
    if row.deadline > marking.now:  # It has been moved, and nobody knows their entry yet.
        return False
    errors = [note for note in row.notes if note.code == Code.PAUSED_BY_ERROR]
    row.notes = [*(each.note for each in marking.admissions_now() if each.note), *errors]

    entries = _replace_participants(session, row, marking)
    needed = {(bot.version_id, deal_set) for bot in entries for deal_set in marking.groups}
    to_void = [table.id for key, table in marking.tables.items() if key not in needed and not table.void]
    to_restore = [table.id for key, table in marking.tables.items() if key in needed and table.void]
    missing = needed - marking.tables.keys()
    if not (to_void or to_restore or missing):
        return False

    tables.void(session, select(TableRow.id).where(TableRow.id.in_(to_void)).correlate(None))
    session.execute(update(TableRow).where(TableRow.id.in_(to_restore)).values(void=False))
    for deal_set, group in marking.groups.items():
        waiting = [bot for bot in entries if (bot.version_id, deal_set) in missing]
        schedule = [(len(group) + index, *range(len(group))) for index in range(len(waiting))]
        add_tables(session, row, [*group, *waiting], schedule, row.terms.deals, deal_set)
    _count_games(row, marking, entries)
    totals.reset(session, row)
    progress.recount(session, row)
    if missing:
        lifecycle.report_event(session, row, "tables_added")
    progress.go_on_unless_failed(session, row)
    return bool(missing)


def _replace_participants(session: Locked, row: TournamentRow, marking: Marking) -> list[ParticipantRow]:
    """Give each team the participant of its entry, and return those that are not disqualified."""
    numbers = count(max(bot.number for bot in (*marking.opponents, *marking.seated.values())) + 1)
    entries = []
    for team_id in sorted(marking.teams):
        seated, entry = marking.seated.get(team_id), marking.entry_of(team_id)
        if marking.disqualification_of(team_id):
            continue
        if seated and entry and seated.version is entry.plays:
            entries.append(seated)
            continue
        if seated:
            session.delete(seated)
        if entry and entry.plays:
            new = ParticipantRow(tournament_id=row.id, key=entry.key, version_id=entry.plays.id, version=entry.plays)
            new.number, new.challenger, new.games = next(numbers), True, 0
            session.add(new)
            entries.append(new)
    return sorted(entries, key=lambda bot: bot.number)


def _count_games(row: TournamentRow, marking: Marking, entries: list[ParticipantRow]) -> None:
    games_a_table = row.terms.deals * row.pool.players
    for bot in entries:
        bot.games = len(marking.groups) * games_a_table
    groups_of = Counter(bot.key for group in marking.groups.values() for bot in group)
    for bot in marking.opponents:
        bot.games = groups_of[bot.key] * len(entries) * games_a_table
