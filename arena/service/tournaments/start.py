"""Starting stored tournaments: pinning their bots and laying their tables."""

from collections import Counter

from sqlalchemy.orm import Session

from arena.bots import REVISIONS
from arena.competition.friends import without_friends
from arena.errors import InputError
from arena.referee.deals import new_secret
from arena.service.bots import versions as bots
from arena.service.games import tables
from arena.service.submissions import validation as validations
from arena.service.tournaments import progress as tournaments
from arena.service.tournaments.lineup import Field, field_of
from arena.store.models import ParticipantRow, TournamentRow

VERDICT_WAIT_SECONDS = 15 * 60
MAX_RUNNING_OF_A_SERIES = 3

_NAMES_IN_TITLE = 4


def start_due(session: Session, now: float) -> None:
    """Needs an exclusive transaction. Since it also stores a series' next tournament, each slot fires once."""
    for row in tournaments.due(session, now):
        # An upload that was in time counts, though the queue for validation is longest just then.
        if now < row.starts_at + VERDICT_WAIT_SECONDS and awaits_verdicts(session, row):
            continue
        if row.series_id and len(tournaments.running(session, row.series_id)) >= MAX_RUNNING_OF_A_SERIES:
            continue
        for listed in row.terms.listed:
            if listed.bot in REVISIONS:
                bots.house_version(session, listed.bot)
        field = field_of(session, row.pool.pool, row.terms, row.starts_at)
        try:
            _schedule_the_next(session, row, now)
            start(session, row, field)
        except InputError as error:
            row.state, row.finished_at = "cancelled", now
            row.notes = [f"it could not start: {error}", *field.refused, *field.left_out]


def awaits_verdicts(session: Session, row: TournamentRow) -> bool:
    terms, rules = row.terms, row.pool.pool.rules
    listed = {entry.bot for entry in terms.listed}
    pending = validations.pending_since(session, row.starts_at)
    return any(entry.admits(rules) and (terms.open or name in listed) for name, entry in pending)


def start(session: Session, row: TournamentRow, field: Field) -> None:
    """Raises InputError, before it changes anything, if this field cannot play."""
    terms, seats = row.terms, row.pool.players
    schedule = terms.tables(len(field.bots), field.challengers, seats)
    if terms.format != "challenge":
        schedule = without_friends(schedule, [bot.version.bot.stranger_id for bot in field.bots])
    row.state, row.notes = "running", field.refused + field.left_out
    row.name, row.games = terms.name or _title(terms.format, field), len(schedule) * terms.deals * seats
    sittings = Counter(entrant for table in schedule for entrant in table)
    session.add_all(
        ParticipantRow(
            tournament_id=row.id,
            name=bot.name,
            number=number,
            version_id=bot.version.id,
            challenger=bot.challenger,
            games=sittings[number] * terms.deals * seats,
        )
        for number, bot in enumerate(field.bots)
    )
    tables.create(
        session,
        "challenge" if row.challenger_id else "tournament",
        [[field.bots[entrant][:2] for entrant in table] for table in schedule],
        terms.deals,
        tournament_id=row.id,
        pool_id=row.pool_id,
        secret=row.secret,
        rated=row.rated,
        priority=row.priority,
        account_id=row.challenger_id,
    )


def _schedule_the_next(session: Session, row: TournamentRow, now: float) -> None:
    """Slots that passed while the arena was down are made up for by this one tournament."""
    if row.series_id and (slot := next(row.terms.timetable.slots(now), None)):
        shared = {key: getattr(row, key) for key in ("name", "pool_id", "stored_terms", "priority", "series_id")}
        session.add(TournamentRow(**shared, secret=new_secret(), rated=True, state="scheduled", starts_at=slot))


def _title(kind: str, field: Field) -> str:
    names = [bot.name for bot in field.bots if bot.challenger or kind != "gauntlet"]
    return f"{kind.capitalize()} of {', '.join(names) if len(names) <= _NAMES_IN_TITLE else f'{len(names)} bots'}"
