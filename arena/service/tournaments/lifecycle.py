"""A tournament's state. Nothing else assigns it: other modules report an event, and this table says what follows.

Only `played_out` finishes a tournament, and only control.conclude reports that, after it has asked the format for
another round. So no tournament can end while it owes one.
"""

from typing import Literal

from sqlalchemy.orm import Session

from arena.store.models import TournamentRow, TournamentState
from arena.store.now import now

Action = Literal["pause", "resume", "retry", "finish", "cancel"]
"""What staff can do. With "finish", a tournament goes on without its failed matches."""
Event = Action | Literal["start", "matches_failed", "failures_voided", "played_out", "tables_added", "error"]

_TRANSITIONS: dict[Event, dict[TournamentState, TournamentState]] = {
    "start": {"scheduled": "running"},
    "pause": {"running": "paused"},
    "resume": {"paused": "running"},
    "retry": {"running": "running", "paused": "paused", "stalled": "running"},
    "finish": {"stalled": "running"},
    "cancel": {"scheduled": "cancelled", "running": "cancelled", "paused": "cancelled", "stalled": "cancelled"},
    "matches_failed": {"running": "stalled"},
    "failures_voided": {"stalled": "running"},
    "played_out": {"running": "finished"},
    "tables_added": {"running": "running", "paused": "paused", "stalled": "running", "finished": "running"},
    "error": {
        "scheduled": "cancelled",
        "running": "paused",
        "paused": "paused",
        "stalled": "paused",
        "finished": "paused",
    },
}


def states_that_allow(event: Event) -> list[TournamentState]:
    return list(_TRANSITIONS[event])


def report_event(session: Session, row: TournamentRow, event: Event) -> None:
    """Change the state. An event that is impossible in the present one is an error of the arena."""
    row.state = _TRANSITIONS[event][row.state]
    row.finished_at = now(session) if row.over else None
    if row.state == "cancelled":
        row.recheck_at = None
