"""Reading a tournament's terms, progress and results."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.competition.timetable import spell_time
from arena.operations.absence import awaited
from arena.operations.accounts import Account
from arena.operations.arena_status import sandbox_problem
from arena.operations.control_tournament import Action, actions_for, stored_tournament
from arena.operations.field import field_of
from arena.operations.forecast import Forecast, forecast
from arena.operations.ownership import submitted_bot
from arena.operations.rankings import VersionStanding
from arena.operations.start_tournament import awaits_verdicts
from arena.rating.elo import results_of
from arena.rating.standing import Meetings
from arena.referee.deals import seed_hash
from arena.store import heartbeats, results, tournaments
from arena.store.database import Store
from arena.store.models import TableRow, TournamentRow, TournamentState
from arena.store.now import now


@dataclass(frozen=True)
class Summary:
    id: int
    name: str
    pool: Pool
    terms: Terms
    state: TournamentState
    rated: bool
    starts_at: float
    finished_at: float | None
    games: int
    """Stored, and counted in the standings."""
    games_played: int
    """Includes those of matches under way."""
    games_scheduled: int
    failed_matches: int

    @property
    def finished(self) -> bool:
        return self.finished_at is not None

    @property
    def provisional(self) -> bool:
        return self.state != "finished" or self.failed_matches > 0


@dataclass(frozen=True)
class Participant:
    bot: str
    version: int
    remote: bool
    challenger: bool
    games_missed: int
    disqualified: str | None


@dataclass(frozen=True)
class Report(Summary):
    participants: list[Participant]
    standings: list[VersionStanding]
    meetings: dict[tuple[str, str], Meetings]
    notes: list[str]
    forecast: Forecast | None
    """Before the start."""
    next_id: int | None
    """The next of its series."""
    waiting_for: str | None
    seed_hash: str
    seed: str | None
    last_failure: str | None
    actions: list[Action]
    """What the reader can do to it."""

    @property
    def bots(self) -> list[str]:
        """Best first, then those that have not played yet."""
        playing = (participant.bot for participant in self.participants if not participant.disqualified)
        return list(dict.fromkeys([*(standing.bot for standing in self.standings), *playing]))

    @property
    def winner(self) -> str | None:
        eligible = {p.bot for p in self.participants if p.challenger or self.terms.format != "gauntlet"}
        best = (standing.bot for standing in self.standings if standing.bot in eligible and standing.comparable)
        return next(best, None) if self.state == "finished" and len(eligible) > 1 else None


def summary(store: Store, tournament_id: int) -> Summary:
    with store.read() as session:
        return _summary(session, stored_tournament(session, tournament_id))


def page_of_summaries(store: Store, page: int, size: int) -> tuple[list[Summary], bool]:
    """Newest first, with pages counted from 1. Also says whether another page follows."""
    with store.read() as session:
        rows = tournaments.newest(session, size + 1, (page - 1) * size)
        return [_summary(session, row) for row in rows[:size]], len(rows) > size


def page_of_challenges(store: Store, bot: str, page: int, size: int) -> tuple[list[Summary], bool]:
    with store.read() as session:
        rows = tournaments.challenges(session, submitted_bot(session, bot).id, size + 1, (page - 1) * size)
        return [_summary(session, row) for row in rows[:size]], len(rows) > size


def waiting_for(store: Store, tournament_id: int) -> str | None:
    with store.read() as session:
        return _waiting_for(session, stored_tournament(session, tournament_id))


def report(store: Store, tournament_id: int, reader: Account | None = None) -> Report:
    with store.read() as session:
        row = stored_tournament(session, tournament_id)
        brief, pinned = _summary(session, row), tournaments.participants(session, row.id)
        standings, meetings = results_of(results.tournament_sums(session, row.id))
        ahead = None
        if row.state == "scheduled":
            ahead = forecast(session, row.pool, brief.terms, field_of(session, brief.pool, brief.terms, row.starts_at))
        return Report(
            **vars(brief),
            participants=[
                Participant(
                    p.name, p.version.number, p.version.bot.remote, p.challenger, p.games_missed, p.disqualified
                )
                for p in pinned.values()
            ],
            standings=[VersionStanding.of(standing, pinned[standing.bot].version) for standing in standings],
            meetings=meetings,
            notes=ahead.notes if ahead else row.notes,
            forecast=ahead,
            next_id=tournaments.next_of_series(session, row),
            waiting_for=_waiting_for(session, row),
            seed_hash=seed_hash(row.secret),
            seed=None if tournaments.secret_in_use(session, row.secret) else row.secret,
            last_failure=tournaments.last_failure(session, row.id),
            actions=actions_for(reader, row, brief.failed_matches),
        )


def _summary(session: Session, row: TournamentRow) -> Summary:
    stored, played, failed = tournaments.progress(session, row.id)
    about = row.id, row.name, row.pool.pool, row.terms, row.state, row.rated, row.starts_at, row.finished_at
    return Summary(*about, stored, played, row.games, failed)


def _waiting_for(session: Session, row: TournamentRow) -> str | None:
    """What holds it up, or some of its tables."""
    if row.state == "scheduled" and row.starts_at <= now(session):
        if awaits_verdicts(session, row):
            return "the verdicts on uploads that were made in time"
        return "earlier tournaments of its series" if heartbeats.slots(session, "scheduler") else "a scheduler"
    if row.state != "running":
        return None
    if not heartbeats.slots(session, "worker"):
        return "a worker"
    if (problem := sandbox_problem(session)) and tournaments.has_left(
        session, row.id, TableRow.needs_sandbox.is_(True)
    ):
        return f"a worker with a sandbox: {problem.rstrip('.')}"
    if offline := awaited(session, row):
        if not heartbeats.alive(session, "gateway"):
            return "the gateway, without which its remote bots cannot connect"
        deadline = max(bot.deadline or 0 for bot in offline)
        until = f", until {spell_time(deadline, row.terms.timetable.timezone)}" if deadline else ""
        return f"{', '.join(bot.name for bot in offline)} to come online{until}"
    return None
