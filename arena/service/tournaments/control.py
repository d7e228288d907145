"""The states of a tournament once it is announced: pausing, resuming, retrying, finishing and cancelling it."""

from typing import Literal, get_args

from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.messages import Message, any_of
from arena.reasons import Code, Reason
from arena.service import staff_log
from arena.service.games import tables
from arena.service.jobs import leases
from arena.service.permissions import Access, Actor, Right
from arena.service.tournaments import progress
from arena.service.tournaments.finals.knockout import advance_knockout
from arena.service.tournaments.settling import add_settling_round
from arena.service.tournaments.standings import participants_by_name, refit_pools_and_tournaments, refit_tournament
from arena.store.database import Store
from arena.store.models import TournamentRow, TournamentState
from arena.store.now import now

Action = Literal["pause", "resume", "retry", "finish", "cancel"]

ACTIONS: tuple[Action, ...] = get_args(Action)

_STATES_THAT_ALLOW: dict[Action, tuple[TournamentState, ...]] = {
    "pause": ("running",),
    "resume": ("paused",),
    "retry": ("running", "paused", "stalled"),
    "finish": ("stalled",),
    "cancel": ("scheduled", "running", "paused", "stalled"),
}


def control(store: Store, actor: Actor, tournament_id: int, action: Action) -> None:
    """Apply the action to a tournament or a challenge. Raises InputError if its state does not allow that."""
    with store.write(exclusive=True) as session:
        row, access = progress.open_tournament(session, actor, tournament_id, _right_to(action))
        _check_state(session, row, action)
        if row.challenger_id is None or row.challenger_id != access.team_id:
            staff_log.record(session, access, Reason(Code.STEERED_TOURNAMENT, number=row.id, action=action))
        if action == "pause":
            pause(session, row)
        elif action == "resume":
            row.state = "running"
        elif action == "retry":
            if not leases.retry(session, tables.job_ids(tables.of_tournament(row.id))):
                raise InputError("no match of tournament {number} has failed", number=row.id)
            row.state = "paused" if row.state == "paused" else "running"
        else:
            tables.call_off(session, tables.of_tournament(row.id))
            row.state = "finished" if action == "finish" else "cancelled"
            row.finished_at = now(session)
    if action in ("finish", "cancel") and row.challenger_id is None:
        refit_pools_and_tournaments(store, at_once=True)
    elif action in ("finish", "cancel"):
        refit_tournament(store, row.id)  # Any author may cancel a challenge, and must not set off larger refits.


def end_series(store: Store, actor: Actor, tournament_id: int) -> int | None:
    """Cancel the scheduled tournament of this one's series, which is another if this one has started meanwhile.

    Returns the id of the one that was cancelled, or None if the series had ended already.
    """
    with store.write(exclusive=True) as session:
        row, access = progress.open_tournament(session, actor, tournament_id, Right.RUN_CONTEST)
        if upcoming := progress.next_of_series(session, row):
            staff_log.record(session, access, Reason(Code.STEERED_TOURNAMENT, number=upcoming, action="cancel"))
            row = session.get_one(TournamentRow, upcoming)
            row.state, row.finished_at = "cancelled", now(session)
    return upcoming


def available_actions(access: Access, row: TournamentRow, failed_matches: int) -> list[Action]:
    """Return what this actor can do to the tournament now."""
    return [
        action
        for action in ACTIONS
        if row.state in _STATES_THAT_ALLOW[action]
        and (action != "retry" or failed_matches)
        and access.may(_right_to(action), row.challenger_id)
    ]


def pause(session: Session, row: TournamentRow) -> None:
    """Start no more of its matches, and stop waiting for its offline bots. Running heats go on to their job's end."""
    row.state = "paused"
    for participant in participants_by_name(session, row.id).values():
        participant.deadline = participant.wait_left = None
    leases.recall(session, tables.job_ids(tables.of_tournament(row.id)))


def played_out(session: Session) -> list[TournamentRow]:
    """Return the running tournaments that have nothing left to play."""
    return [row for row in progress.running(session) if not progress.has_games_left(session, row.id)]


def conclude(session: Session, row: TournamentRow) -> None:
    """Finish a tournament that is played out, unless it is due another round: of its knockout, or to settle its podium.

    With failed matches it stalls instead, which keeps its seed secret.
    """
    if row.challenger_id is None and progress.progress_of(session, row).failed_matches:
        row.state = "stalled"
    elif not (advance_knockout(session, row) or add_settling_round(session, row)):
        row.state, row.finished_at = "finished", now(session)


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
    if row.state not in _STATES_THAT_ALLOW[action]:
        states = any_of(Message("{state}", state=state) for state in _STATES_THAT_ALLOW[action])
        raise InputError(
            "tournament {number} is {state}, and {action} is for one that is {states}",
            number=row.id,
            state=row.state,
            action=action,
            states=states,
        )
