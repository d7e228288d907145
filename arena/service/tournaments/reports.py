"""Reading tournaments and challenges: their terms, progress, results and matches."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.rating.standing import SURE, Meetings, podium_verdict
from arena.reasons import Reason
from arena.referee.deals import seed_hash
from arena.service.bots.lookup import submitted_bot
from arena.service.games import matches
from arena.service.games.reports import MatchSummary, Participant, match_summaries
from arena.service.paging import Page, page_or_all
from arena.service.permissions import Actor, Right, may, require
from arena.service.rankings.reports import CROSS_TABLE_BOTS, VersionStanding
from arena.service.tournaments import progress
from arena.service.tournaments.control import Action, available_actions
from arena.service.tournaments.forecast import Forecast, estimate_seconds_left, forecast
from arena.service.tournaments.holdups import what_it_waits_for
from arena.service.tournaments.lineup import lineup_of
from arena.service.tournaments.progress import stored_tournament
from arena.service.tournaments.standings import best_first, meetings_among, winners_of
from arena.store.database import Store
from arena.store.models import JobRow, MatchRow, ParticipantRow, TournamentRow, TournamentState, VersionRow


@dataclass(frozen=True)
class TournamentSummary:
    id: int
    name: str
    pool: Pool
    terms: Terms
    state: TournamentState
    rated: bool
    starts_at: float
    finished_at: float | None
    games: int
    """How many games are stored and counted in the standings."""
    games_played: int
    """Unlike `games`, this includes the games of matches that are under way."""
    games_scheduled: int
    failed_matches: int

    @property
    def finished(self) -> bool:
        """Whether it is over, by finishing or by being cancelled."""
        return self.finished_at is not None

    @property
    def provisional(self) -> bool:
        """Whether games are missing from its standings."""
        return self.state != "finished" or self.failed_matches > 0


@dataclass(frozen=True)
class TournamentParticipant(Participant):
    remote: bool
    challenger: bool
    games_missed: int
    disqualified: Reason | None


@dataclass(frozen=True)
class TournamentReport(TournamentSummary):
    """All about one tournament. If a page was asked for, the participants, standings and meetings are that page's."""

    winners: list[str]
    """All who share first place, once it has finished."""
    leader_chance: float | None
    """The chance that its leader is really the best of the bots that can win."""
    in_doubt: list[list[str]] | None
    """If it is to settle its podium, the groups of bots whose order leaves that in doubt."""
    settling_rounds: int
    bot_count: int
    participants: list[TournamentParticipant]
    more: bool
    """Whether another page of participants follows."""
    absentees: list[TournamentParticipant]
    """All the participants that missed games or are disqualified, on any page."""
    seconds_left: int | None
    standings: list[VersionStanding]
    meetings: dict[tuple[str, str], Meetings]
    notes: list[Reason]
    forecast: Forecast | None
    """There is a forecast only until the tournament starts."""
    next_id: int | None
    """The id of the next tournament of its series."""
    waiting_for: Reason | None
    seed_hash: str
    seed: str | None
    """The seed is secret as long as any tournament may still deal from it."""
    last_failure: Reason | None
    """Why its latest failed match failed. Only those who may cancel the tournament are told."""
    actions: list[Action]
    """What the actor can do to the tournament now."""

    @property
    def winner(self) -> str | None:
        """The one bot that has won, or None if nobody has or first place is shared."""
        return self.winners[0] if len(self.winners) == 1 else None

    @property
    def too_close_to_call(self) -> bool:
        """Whether the games so far leave first place, or the places that it is to settle, in doubt."""
        return self.lead_is_in_doubt if self.in_doubt is None else bool(self.in_doubt)

    @property
    def lead_is_in_doubt(self) -> bool:
        return self.leader_chance is not None and self.leader_chance < SURE

    @property
    def settled(self) -> bool | None:
        """Whether it has finished with the places sure that it was to settle, or None if there are no such places."""
        return self.state == "finished" and self.in_doubt == [] if self.terms.settle else None

    @property
    def podium_verdict(self) -> str:
        return "" if self.in_doubt is None else podium_verdict(self.terms.settle, self.in_doubt)

    @property
    def bots(self) -> list[str]:
        """The names of the bots that are not disqualified: best first, and then those that have not played yet."""
        playing = (participant.bot for participant in self.participants if not participant.disqualified)
        return list(dict.fromkeys([*(standing.bot for standing in self.standings), *playing]))


def summary(store: Store, actor: Actor, tournament_id: int) -> TournamentSummary:
    require(actor, Right.VISIT)
    with store.read() as session:
        return _summary(session, stored_tournament(session, tournament_id))


def page_of_tournaments(store: Store, actor: Actor, page: Page) -> tuple[list[TournamentSummary], bool]:
    """Return a page of the tournaments that are not challenges, newest first, and whether another page follows."""
    require(actor, Right.VISIT)
    with store.read() as session:
        return _page_of_summaries(session, TournamentRow.challenger_id.is_(None), page)


def page_of_challenges(store: Store, actor: Actor, bot: str, page: Page) -> tuple[list[TournamentSummary], bool]:
    """Return a page of the challenges that a bot has made or got, newest first, and whether another page follows."""
    require(actor, Right.VISIT)
    with store.read() as session:
        bot_id = submitted_bot(session, bot).id
        played = select(ParticipantRow.tournament_id).join(VersionRow).where(VersionRow.bot_id == bot_id)
        return _page_of_summaries(
            session, TournamentRow.challenger_id.is_not(None) & TournamentRow.id.in_(played), page
        )


def page_of_matches(store: Store, actor: Actor, tournament_id: int, page: Page) -> tuple[list[MatchSummary], bool]:
    require(actor, Right.VISIT)
    with store.read() as session:
        row = stored_tournament(session, tournament_id)
        rows, more = page.cut(matches.of_tournament(session, row.id, page.limit, page.offset))
        return match_summaries(session, rows), more


def report(store: Store, actor: Actor, tournament_id: int, page: Page | None = None) -> TournamentReport:
    require(actor, Right.VISIT)
    with store.read() as session:
        row = stored_tournament(session, tournament_id)
        brief, ranked = _summary(session, row), best_first(row.id)
        shown, more = page_or_all(page, lambda limit, offset: session.scalars(ranked.limit(limit).offset(offset)).all())
        absent = ranked.where(ParticipantRow.disqualified.is_not(None) | (ParticipantRow.games_missed > 0))
        expected = None
        if row.state == "scheduled":
            lineup = lineup_of(session, brief.pool, brief.terms, row.starts_at)
            expected = forecast(session, row.pool, brief.terms, lineup)
        seed_in_use = session.scalar(select(exists().where(TournamentRow.secret == row.secret, progress.NOT_OVER)))
        explain_failure = brief.failed_matches and may(actor, Right.CANCEL_TOURNAMENT, row.challenger_id)
        return TournamentReport(
            **vars(brief),
            winners=winners_of(session, row),
            leader_chance=row.leader_chance,
            in_doubt=row.in_doubt,
            settling_rounds=row.settling_rounds,
            bot_count=session.scalar(select(func.count()).where(ParticipantRow.tournament_id == row.id)) or 0,
            participants=[_participant(participant) for participant in shown],
            more=more,
            absentees=[_participant(participant) for participant in session.scalars(absent)],
            seconds_left=estimate_seconds_left(session, row, brief.games_played),
            standings=[VersionStanding.of(participant) for participant in shown if participant.rank],
            meetings=meetings_among(shown[:CROSS_TABLE_BOTS] if page else shown),
            notes=expected.notes if expected else row.notes,
            forecast=expected,
            next_id=progress.next_of_series(session, row),
            waiting_for=what_it_waits_for(session, row, store.disk_is_full()),
            seed_hash=seed_hash(row.secret),
            seed=None if seed_in_use else row.secret,
            last_failure=_last_failure(session, row) if explain_failure else None,
            actions=available_actions(actor, row, brief.failed_matches),
        )


def _page_of_summaries(
    session: Session, which: ColumnElement[bool], page: Page
) -> tuple[list[TournamentSummary], bool]:
    newest_first = select(TournamentRow).where(which).order_by(TournamentRow.id.desc())
    rows, more = page.cut(session.scalars(newest_first.limit(page.limit).offset(page.offset)).all())
    return [_summary(session, row) for row in rows], more


def _summary(session: Session, row: TournamentRow) -> TournamentSummary:
    games_played, failed_matches = progress.progress_of(session, row)
    return TournamentSummary(
        id=row.id,
        name=row.name,
        pool=row.pool.pool,
        terms=row.terms,
        state=row.state,
        rated=row.rated,
        starts_at=row.starts_at,
        finished_at=row.finished_at,
        games=row.games_fitted,
        games_played=games_played,
        games_scheduled=row.games,
        failed_matches=failed_matches,
    )


def _participant(row: ParticipantRow) -> TournamentParticipant:
    return TournamentParticipant(
        bot=row.name,
        arena_name=row.version.bot.name,
        version=row.version.number,
        remote=row.version.bot.remote,
        challenger=row.challenger,
        games_missed=row.games_missed,
        disqualified=row.disqualified,
    )


def _last_failure(session: Session, row: TournamentRow) -> Reason | None:
    errors = select(JobRow.error).join(MatchRow).where(MatchRow.tournament_id == row.id, JobRow.state == "failed")
    return session.scalar(errors.order_by(MatchRow.id.desc()).limit(1))
