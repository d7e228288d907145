"""Steering a tournament once it is announced, and concluding one that is played out. lifecycle.py has the states."""

from collections.abc import Collection
from typing import get_args

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.messages import Message, any_of
from arena.reasons import Code, Reason
from arena.service import staff_log
from arena.service.games import tables
from arena.service.jobs import leases
from arena.service.permissions import Access, Actor, Right
from arena.service.tournaments import lifecycle, progress
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.isolation import isolated
from arena.service.tournaments.lifecycle import Action
from arena.service.tournaments.participants import participants_by_number
from arena.service.tournaments.standings import refit_pools_and_tournaments, refit_tournament
from arena.store.database import Locked, Store
from arena.store.models import MatchRow, TournamentRow

ACTIONS: tuple[Action, ...] = get_args(Action)


def control(store: Store, actor: Actor, tournament_id: int, action: Action) -> None:
    """Apply the action to a tournament or a challenge. Raises InputError if its state does not allow that."""
    with store.write(exclusive=True) as session:
        row, access = progress.open_tournament(session, actor, tournament_id, _right_to(action))
        _check_state(session, row, action)
        if row.challenger_id is None or row.challenger_id != access.team_id:
            staff_log.record(session, access, Reason(Code.STEERED_TOURNAMENT, number=row.id, action=action))
        if action == "pause":
            _hold_back_its_work(session, row)
        elif action == "retry":
            _retry_failed_matches(session, row)
        elif action == "finish":
            row.failures_accepted = session.scalar(select(func.max(MatchRow.id)).filter_by(tournament_id=row.id)) or 0
        elif action == "cancel":
            tables.call_off(session, tables.of_tournament(row.id))
        lifecycle.report_event(session, row, action)
    if action == "cancel" and row.challenger_id:
        refit_tournament(store, row.id)  # Any author may cancel a challenge, and must not set off larger refits.
    elif action in ("finish", "cancel"):
        conclude_those_played_out(store, [row.id])


def end_series(store: Store, actor: Actor, tournament_id: int) -> int | None:
    """Cancel the scheduled tournament of this one's series, which is another if this one has started meanwhile.

    Returns the id of the one that was cancelled, or None if the series had ended already.
    """
    with store.write(exclusive=True) as session:
        row, access = progress.open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)
        if upcoming := progress.next_of_series(session, row):
            staff_log.record(session, access, Reason(Code.STEERED_TOURNAMENT, number=upcoming, action="cancel"))
            lifecycle.report_event(session, session.get_one(TournamentRow, upcoming), "cancel")
    return upcoming


def available_actions(access: Access, row: TournamentRow, awaiting_staff: int) -> list[Action]:
    """Return what this actor can do to the tournament now."""
    return [
        action
        for action in ACTIONS
        if row.state in lifecycle.states_that_allow(action)
        and (action != "retry" or awaiting_staff)
        and access.may(_right_to(action), row.challenger_id)
    ]


def pause(session: Session, row: TournamentRow) -> None:
    _hold_back_its_work(session, row)
    lifecycle.report_event(session, row, "pause")


def played_out(session: Session) -> list[TournamentRow]:
    """Return the running tournaments that have nothing left to play."""
    return [row for row in progress.running(session) if not progress.has_games_left(session, row.id)]


def conclude_those_played_out(store: Store, tournament_ids: Collection[int]) -> None:
    """Bring all standings up to date, and then conclude those of these tournaments that have nothing left to play."""
    # Whoever sees that a tournament is finished must also see its games in the rankings.
    refit_pools_and_tournaments(store, at_once=True)
    with store.write(exclusive=True) as session:
        for row in played_out(session):
            if row.id in tournament_ids and row.changes == row.changes_fitted:
                with isolated(session, row):
                    _conclude(session, row)


def _conclude(session: Locked, row: TournamentRow) -> None:
    """Finish the tournament, unless its format has another round. A stall keeps its seed secret."""
    if row.challenger_id is None and progress.progress_of(session, row).awaiting_staff:
        lifecycle.report_event(session, row, "matches_failed")
    elif not format_of(row).add_next_round(session):
        lifecycle.report_event(session, row, "played_out")


def _hold_back_its_work(session: Session, row: TournamentRow) -> None:
    """Start no more of its matches, and stop waiting for its offline bots. Running heats go on to their job's end."""
    for participant in participants_by_number(session, row.id):
        participant.deadline = participant.wait_left = None
    leases.recall(session, tables.job_ids(tables.of_tournament(row.id)))


def _retry_failed_matches(session: Session, row: TournamentRow) -> None:
    """Later rounds have built on the results without the matches that staff gave up, so those stay failed."""
    job_ids = tables.job_ids(tables.of_tournament(row.id)).where(MatchRow.id > row.failures_accepted)
    if not leases.retry(session, job_ids):
        raise InputError("no match of tournament {number} has failed", number=row.id)


def _right_to(action: Action) -> Right:
    return Right.CANCEL_TOURNAMENT if action == "cancel" else Right.RUN_CONTEST


def _check_state(session: Session, row: TournamentRow, action: Action) -> None:
    if row.over and (upcoming := progress.next_of_series(session, row)):
        raise InputError(
            "tournament {number} is {state}. To end its series, cancel the next: {upcoming}",
            number=row.id,
            state=row.state,
            upcoming=upcoming,
        )
    if row.over:
        raise InputError(
            "tournament {number} is {state}, and nothing is played once its seed is public",
            number=row.id,
            state=row.state,
        )
    if row.state not in lifecycle.states_that_allow(action):
        states = any_of(Message("{state}", state=state) for state in lifecycle.states_that_allow(action))
        raise InputError(
            "tournament {number} is {state}, and {action} is for one that is {states}",
            number=row.id,
            state=row.state,
            action=action,
            states=states,
        )
