"""Reading a tournament's terms, progress and results."""

from dataclasses import dataclass
from functools import partial
from math import ceil

from sqlalchemy.orm import Session

from arena.competition.duration import seconds_left
from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.competition.timetable import spell_time
from arena.rating.standing import Meetings
from arena.referee.deals import seed_hash
from arena.service.accounts.logins import Account
from arena.service.games import matches
from arena.service.jobs import heartbeats
from arena.service.paging import Page, page_or_all
from arena.service.rankings.reports import CROSS_TABLE_BOTS, VersionStanding
from arena.service.submissions.ownership import submitted_bot
from arena.service.tournaments import participants
from arena.service.tournaments import progress as tournaments
from arena.service.tournaments.absence import awaited
from arena.service.tournaments.control import Action, actions_for, stored_tournament
from arena.service.tournaments.forecast import Forecast, forecast
from arena.service.tournaments.lineup import field_of
from arena.service.tournaments.start import awaits_verdicts
from arena.store.database import Store
from arena.store.models import ParticipantRow, TournamentRow, TournamentState
from arena.store.now import now

A_WORKER = "a worker"
"""What a tournament waits for while none is running."""

_MATCHES_FOR_THE_PACE = 50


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

    @classmethod
    def of(cls, row: ParticipantRow) -> "Participant":
        return cls(
            row.name, row.version.number, row.version.bot.remote, row.challenger, row.games_missed, row.disqualified
        )


@dataclass(frozen=True)
class Report(Summary):
    winner: str | None
    bot_count: int
    participants: list[Participant]
    """Like the standings and the meetings, only those of one page if one was asked for."""
    more: bool
    absentees: list[Participant]
    """All who missed games or are disqualified."""
    seconds_left: int | None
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


def summary(store: Store, tournament_id: int) -> Summary:
    with store.read() as session:
        return _summary(session, stored_tournament(session, tournament_id))


def page_of_summaries(store: Store, page: Page) -> tuple[list[Summary], bool]:
    """Newest first. Also says whether another page follows."""
    with store.read() as session:
        rows, more = page.cut(tournaments.newest(session, *page.window))
        return [_summary(session, row) for row in rows], more


def page_of_challenges(store: Store, bot: str, page: Page) -> tuple[list[Summary], bool]:
    with store.read() as session:
        rows, more = page.cut(tournaments.challenges(session, submitted_bot(session, bot).id, *page.window))
        return [_summary(session, row) for row in rows], more


def waiting_for(store: Store, tournament_id: int) -> str | None:
    with store.read() as session:
        return _waiting_for(session, stored_tournament(session, tournament_id))


def report(store: Store, tournament_id: int, reader: Account | None = None, page: Page | None = None) -> Report:
    with store.read() as session:
        row = stored_tournament(session, tournament_id)
        brief = _summary(session, row)
        listed, more = page_or_all(page, partial(participants.best_first, session, row.id))
        ahead = None
        if row.state == "scheduled":
            ahead = forecast(session, row.pool, brief.terms, field_of(session, brief.pool, brief.terms, row.starts_at))
        return Report(
            **vars(brief),
            winner=_winner(session, row),
            bot_count=participants.count(session, row.id),
            participants=list(map(Participant.of, listed)),
            more=more,
            absentees=list(map(Participant.of, participants.absentees(session, row.id))),
            seconds_left=_seconds_left(session, brief),
            standings=[VersionStanding.of(bot) for bot in listed if bot.rank],
            meetings=participants.meetings(listed[:CROSS_TABLE_BOTS] if page else listed),
            notes=ahead.notes if ahead else row.notes,
            forecast=ahead,
            next_id=tournaments.next_of_series(session, row),
            waiting_for=_waiting_for(session, row),
            seed_hash=seed_hash(row.secret),
            seed=None if tournaments.secret_in_use(session, row.secret) else row.secret,
            last_failure=tournaments.last_failure(session, row.id) if brief.failed_matches else None,
            actions=actions_for(reader, row, brief.failed_matches),
        )


def _winner(session: Session, row: TournamentRow) -> str | None:
    if row.state != "finished":
        return None
    eligible = participants.best_challengers if row.terms.format == "gauntlet" else participants.best_first
    best = eligible(session, row.id, 2)
    return best[0].name if len(best) > 1 and best[0].rank and best[0].standing.comparable else None


def _seconds_left(session: Session, brief: Summary) -> int | None:
    slots = heartbeats.slots(session, "worker") if brief.state == "running" else 0
    if not slots:
        return None
    latest = matches.of_tournament(session, brief.id, _MATCHES_FOR_THE_PACE)
    done = [(match.games_played, match.seconds or 0) for match in latest if match.state == "done"]
    left = brief.games_scheduled - brief.games_played
    return ceil(seconds_left(left, brief.terms.deals, brief.pool.rules.players, done) / slots) if done else None


def _summary(session: Session, row: TournamentRow) -> Summary:
    played, failed = tournaments.progress(session, row)
    about = row.id, row.name, row.pool.pool, row.terms, row.state, row.rated, row.starts_at, row.finished_at
    return Summary(*about, row.games_fitted, played, row.games, failed)


def _waiting_for(session: Session, row: TournamentRow) -> str | None:
    """What holds it up, or some of its tables."""
    if row.state == "scheduled" and row.starts_at <= now(session):
        if awaits_verdicts(session, row):
            return "the verdicts on uploads that were made in time"
        return "earlier tournaments of its series" if heartbeats.slots(session, "scheduler") else "a scheduler"
    if row.state != "running":
        return None
    if not heartbeats.slots(session, "worker"):
        return A_WORKER
    if (problem := heartbeats.sandbox_problem(session)) and tournaments.still_needs_sandbox(session, row.id):
        return f"a worker with a sandbox: {problem.rstrip('.')}"
    if offline := awaited(session, row):
        if not heartbeats.alive(session, "gateway"):
            return "the gateway, without which its remote bots cannot connect"
        deadline = max(bot.deadline or 0 for bot in offline)
        until = f", until {spell_time(deadline, row.terms.timetable.timezone)}" if deadline else ""
        return f"{', '.join(bot.name for bot in offline)} to come online{until}"
    return None
