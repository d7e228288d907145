"""Reading tournaments and challenges: their terms, progress, results and matches."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from arena.competition.audience import Audience
from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.competition.terms import Terms
from arena.rating.standing import SETTLED, SURE, Meetings, podium_verdict
from arena.reasons import Reason
from arena.referee.deals import seed_hash
from arena.service.bots.lookup import submitted_bot
from arena.service.games import matches
from arena.service.games.reports import MatchSummary, Participant, match_summaries
from arena.service.paging import Page, paged
from arena.service.permissions import Access, Actor, Right, access_to
from arena.service.rankings.reports import CROSS_TABLE_BOTS, VersionStanding
from arena.service.tournaments import progress
from arena.service.tournaments.control import available_actions
from arena.service.tournaments.finals.rounds import Round, bracket_of
from arena.service.tournaments.forecast import Forecast, estimate_seconds_left, forecast
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.holdups import what_it_waits_for
from arena.service.tournaments.lifecycle import Action
from arena.service.tournaments.own_faults import first_fault, with_its_fault
from arena.service.tournaments.participants import best_first, participants_by_number
from arena.service.tournaments.progress import open_tournament
from arena.service.tournaments.schedule import audience_of_games
from arena.service.tournaments.standings import meetings_among
from arena.service.tournaments.team_results import TeamResult
from arena.store.database import Store
from arena.store.models import (
    AccountRow,
    JobRow,
    MatchRow,
    MemberRow,
    ParticipantRow,
    PoolRow,
    TournamentRow,
    TournamentState,
    VersionRow,
)
from arena.store.names import names_of_keys, one_with_names, with_names


@dataclass(frozen=True)
class TournamentSummary:
    """For an actor outside its audience, it has only the announcement, and counts no games."""

    id: int
    contest: str
    name: str
    pool: Pool
    terms: Terms
    state: TournamentState
    rated: bool
    struck: bool
    """Whether it is a milestone that does not count for the marks."""
    audience: Audience
    hidden: bool
    """Whether the actor is outside its audience."""
    starts_at: float
    deadline: float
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
    rank: int | None
    """In a knockout, a bot can have a place although none of its games count."""
    remote: bool
    challenger: bool
    games_missed: int
    disqualified: Reason | None


@dataclass(frozen=True)
class TournamentReport(TournamentSummary):
    """All about one tournament. If a page was asked for, the participants, standings and meetings are that page's."""

    seed_hash: str
    next_id: int | None
    """The id of the next tournament of its series."""
    own_deadline: float | None
    """The end of the extension that the actor's team has, if any."""
    rounds_released: int
    win_rule: str
    can_be_rated: bool
    gives_marks: bool
    seed: str | None = None
    """The seed is secret as long as its games are, or any tournament may still deal from it."""
    winners: list[str] = field(default_factory=list)
    """All who share first place, once it has finished."""
    leader_chance: float | None = None
    """The chance that its leader is really the best of the bots that can win."""
    in_doubt: list[list[str]] | None = None
    """If it is to settle its podium, the groups of bots whose order leaves that in doubt."""
    settling_rounds: int = 0
    bot_count: int = 0
    participants: list[TournamentParticipant] = field(default_factory=list)
    more: bool = False
    """Whether another page of participants follows."""
    absentees: list[TournamentParticipant] = field(default_factory=list)
    """All the participants that missed games or are disqualified, on any page."""
    seconds_left: int | None = None
    standings: list[VersionStanding] = field(default_factory=list)
    meetings: dict[tuple[str, str], Meetings] = field(default_factory=dict)
    teams: list[TeamResult] = field(default_factory=list)
    """What came of each team, in a milestone or in an open tournament of any contest but the default one."""
    own_faults: list[Reason] = field(default_factory=list)
    """For a team that sees only its own standings, why each of its bots first forfeited."""
    overridden: list[tuple[str, TeamResult]] = field(default_factory=list)
    """For staff, the marks that they have given in place of the derived ones, with the accounts' names."""
    bracket: list[Round] = field(default_factory=list)
    notes: list[Reason] = field(default_factory=list)
    forecast: Forecast | None = None
    """There is a forecast only until the tournament starts."""
    waiting_for: Reason | None = None
    last_failure: Reason | None = None
    """Why its latest failed match failed. Only those who may cancel the tournament are told."""
    actions: list[Action] = field(default_factory=list)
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
        return self.leader_chance is not None and self.leader_chance < (SETTLED if self.terms.settle else SURE)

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
    with store.read() as session:
        row, access = open_tournament(session, actor, tournament_id)
        return summaries_of(session, [row], access)[0]


def page_of_tournaments(
    store: Store, actor: Actor, page: Page, contest: str = DEFAULT_CONTEST
) -> tuple[list[TournamentSummary], bool]:
    """Return a page of the tournaments that are not challenges, newest first, and whether another page follows."""
    with store.read() as session:
        return _page_of_summaries(
            session, access_to(session, actor, contest), TournamentRow.challenger_id.is_(None), page
        )


def page_of_challenges(
    store: Store, actor: Actor, bot: str, page: Page, contest: str = DEFAULT_CONTEST
) -> tuple[list[TournamentSummary], bool]:
    """Return a page of the challenges that a bot has made or got, newest first, and whether another page follows."""
    with store.read() as session:
        access = access_to(session, actor, contest)
        bot_id = submitted_bot(session, access, bot).id
        played = select(ParticipantRow.tournament_id).join(VersionRow).where(VersionRow.bot_id == bot_id)
        shown = TournamentRow.challenger_id.is_not(None) & TournamentRow.audience.in_(access.audiences)
        return _page_of_summaries(session, access, shown & TournamentRow.id.in_(played), page)


def page_of_matches(store: Store, actor: Actor, tournament_id: int, page: Page) -> tuple[list[MatchSummary], bool]:
    with store.read() as session:
        row, access = open_tournament(session, actor, tournament_id)
        rows, more = paged(session, matches.of_tournament(row.id, access.audiences), page)
        return match_summaries(session, rows), more


def report(store: Store, actor: Actor, tournament_id: int, page: Page | None = None) -> TournamentReport:
    """Return the announcement, with as much of the results as the actor may see. Only here is that decided."""
    with store.read() as session:
        row, access = open_tournament(session, actor, tournament_id)
        its_format = format_of(row)
        own_deadline = its_format.deadline_of(session, access.team_id)
        announcement = TournamentReport(
            **vars(summaries_of(session, [row], access)[0]),
            seed_hash=seed_hash(row.secret),
            next_id=progress.next_of_series(session, row),
            own_deadline=own_deadline if own_deadline > row.deadline else None,
            rounds_released=row.rounds_released,
            win_rule=its_format.win_rule,
            can_be_rated=its_format.can_be_rated,
            gives_marks=its_format.gives_marks,
        )
        if not announcement.hidden:
            results = _with_results(session, row, access, announcement, page)
            return replace(results, waiting_for=what_it_waits_for(session, row, access, store.disk_is_full()))
        if row.audience == "own" and access.member:
            announcement = _with_own_result(session, row, access.member, announcement)
        return replace(announcement, bracket=bracket_of(session, row)[: row.rounds_released])


def _with_results(
    session: Session, row: TournamentRow, access: Access, announcement: TournamentReport, page: Page | None
) -> TournamentReport:
    ranked, its_format = best_first(row.id), format_of(row)
    shown, more = paged(session, ranked, page)
    absent = ranked.where(ParticipantRow.disqualified.is_not(None) | (ParticipantRow.games_missed > 0))
    everyone, expected = participants_by_number(session, row.id), None
    names = {bot.key: bot.name for bot in everyone}
    if row.state == "scheduled":
        expected = forecast(session, row, its_format.lineup(session))
    explain_failure = announcement.failed_matches and access.may(Right.CANCEL_TOURNAMENT, row.challenger_id)
    results = its_format.team_results(session)
    overridden = results.overridden if access.may(Right.RUN_CONTEST) else {}
    return replace(
        announcement,
        seed=row.secret if _seed_is_spent(session, row) else None,
        winners=sorted(bot.name for bot in its_format.winners(everyone)) if row.state == "finished" else [],
        leader_chance=row.leader_chance,
        in_doubt=row.in_doubt and [[names[key] for key in group] for group in row.in_doubt],
        settling_rounds=row.settling_rounds,
        bot_count=len(everyone),
        participants=[_participant(participant) for participant in shown],
        more=more,
        absentees=[_participant(participant) for participant in session.scalars(absent)],
        seconds_left=estimate_seconds_left(session, row, announcement.games_played),
        standings=[VersionStanding.of(participant) for participant in shown if participant.stored_rating],
        meetings=meetings_among(shown[:CROSS_TABLE_BOTS] if page else shown),
        teams=results.by_name(),
        overridden=sorted((session.get_one(AccountRow, key).name, mark) for key, mark in overridden.items()),
        bracket=bracket_of(session, row),
        notes=expected.notes if expected else with_names(session, row.notes),
        forecast=expected,
        last_failure=_last_failure(session, row) if explain_failure else None,
        actions=available_actions(access, row, progress.progress_of(session, row).awaiting_staff),
    )


def _with_own_result(
    session: Session, row: TournamentRow, member: MemberRow, announcement: TournamentReport
) -> TournamentReport:
    """In a milestone, that is the team's share of wins. In other formats, it is its bots' standings at the end.

    Someone who has changed teams since is shown the result that their mark comes from.
    """
    results, own = format_of(row).team_results(session, only_account=member.account_id), []
    result, team_id = (
        results.of_account(member.account_id),
        results.team_of_account.get(member.account_id, member.team_id),
    )
    if row.state == "finished" and not announcement.gives_marks:
        own = [bot for bot in session.scalars(best_first(row.id)) if bot.version.bot.owner_id == team_id]
    own = [bot for bot in own if bot.version.bot.kind == "contestant"]
    faults = [first_fault(session, row.id, bot.version_id) for bot in own if team_id == member.team_id]
    if result and result.forfeits and team_id == member.team_id:
        result = with_its_fault(session, row, team_id, result)
    return replace(
        announcement,
        own_faults=[fault for fault in faults if fault],
        teams=[result] if result else [],
        participants=[_participant(bot) for bot in own],
        absentees=[_participant(bot) for bot in own if bot.disqualified],
        standings=[VersionStanding.of(bot) for bot in own if bot.stored_rating],
    )


def _seed_is_spent(session: Session, row: TournamentRow) -> bool:
    """Say whether no tournament can deal from the seed again, and no other that has it is still hidden."""
    return all(
        format_of(other).is_final(session) and (other is row or audience_of_games(other) == "everyone")
        for other in session.scalars(select(TournamentRow).where(TournamentRow.secret == row.secret))
    )


def in_the_contest(access: Access) -> ColumnElement[bool]:
    """Return the condition that a tournament or a challenge is in the contest."""
    return TournamentRow.pool_id.in_(select(PoolRow.id).where(PoolRow.contest_id == access.contest.id))


def _page_of_summaries(
    session: Session, access: Access, which: ColumnElement[bool], page: Page
) -> tuple[list[TournamentSummary], bool]:
    newest_first = select(TournamentRow).where(in_the_contest(access), which).order_by(TournamentRow.id.desc())
    rows, more = paged(session, newest_first, page)
    return summaries_of(session, rows, access), more


def summaries_of(session: Session, rows: Sequence[TournamentRow], access: Access) -> list[TournamentSummary]:
    """Return the summaries, with names in place of the ids that their titles and their terms hold."""
    titles, all_terms = with_names(session, [row.title for row in rows]), [row.terms for row in rows]
    names = names_of_keys(session, [key for terms in all_terms for key in terms.keys_of_bots()])
    how_far = progress.progress_of_each(session, rows)
    return [
        _summary(row, access, str(title), terms.with_names(names), how_far[row.id])
        for row, title, terms in zip(rows, titles, all_terms, strict=True)
    ]


def _summary(
    row: TournamentRow, access: Access, name: str, terms: Terms, how_far: progress.Progress
) -> TournamentSummary:
    hidden = row.audience not in access.audiences
    return TournamentSummary(
        id=row.id,
        contest=access.contest.slug,
        name=name,
        pool=row.pool.pool,
        terms=terms,
        state=row.state,
        rated=row.rated,
        struck=row.struck,
        audience=row.audience,
        hidden=hidden,
        starts_at=row.starts_at,
        deadline=row.deadline,
        finished_at=row.finished_at,
        games=0 if hidden else row.games_fitted,
        games_played=0 if hidden else how_far.games_played,
        games_scheduled=0 if hidden else row.games,
        failed_matches=0 if hidden else how_far.failed_matches,
    )


def _participant(row: ParticipantRow) -> TournamentParticipant:
    return TournamentParticipant(
        **vars(Participant.of(row)),
        rank=row.rank,
        remote=row.version.bot.remote,
        challenger=row.challenger,
        games_missed=row.games_missed,
        disqualified=row.disqualified,
    )


def _last_failure(session: Session, row: TournamentRow) -> Reason | None:
    errors = select(JobRow.error).join(MatchRow).where(MatchRow.tournament_id == row.id, JobRow.state == "failed")
    error = session.scalar(errors.order_by(MatchRow.id.desc()).limit(1))
    return error and one_with_names(session, error)
