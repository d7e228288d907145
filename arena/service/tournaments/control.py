"""An organiser's hand on a tournament: pause, resume, retry, finish, cancel, disqualify."""

from typing import Literal, get_args
from unicodedata import normalize

from sqlalchemy.orm import Session

from arena.errors import ForbiddenError, InputError, NotFoundError
from arena.service import pools
from arena.service.accounts.logins import Account
from arena.service.games import tables
from arena.service.jobs import leases
from arena.service.rankings.refit import refit_stale
from arena.service.tournaments import participants
from arena.service.tournaments import progress as tournaments
from arena.store.database import Store
from arena.store.models import ParticipantRow, TournamentRow, TournamentState
from arena.store.now import now
from arena.text import did_you_mean, quote

Action = Literal["pause", "resume", "retry", "finish", "cancel"]

ACTIONS: tuple[Action, ...] = get_args(Action)
MAX_REASON = 200

_ALLOWED: dict[Action, tuple[TournamentState, ...]] = {
    "pause": ("running",),
    "resume": ("paused",),
    "retry": ("running", "paused", "stalled"),
    "finish": ("stalled",),
    "cancel": ("scheduled", "running", "paused", "stalled"),
}


def stored_tournament(session: Session, tournament_id: int) -> TournamentRow:
    row = tournaments.find(session, tournament_id)
    if row is None:
        raise NotFoundError("there is no such tournament")
    return row


def actions_for(account: Account | None, row: TournamentRow, failed_matches: int) -> list[Action]:
    """What this reader can do to it now."""
    possible = [action for action in ACTIONS if row.state in _ALLOWED[action] and (action != "retry" or failed_matches)]
    return [action for action in possible if account and _may(account, row, action)]


def control(store: Store, tournament_id: int, action: Action, account: Account | None = None) -> None:
    """Without an `account`, it is done by someone who has the database."""
    with store.write(exclusive=True) as session:
        row = stored_tournament(session, tournament_id)
        if account and not _may(account, row, action):
            raise ForbiddenError("only an organiser may do that")
        if row.over and (upcoming := tournaments.next_of_series(session, row)):
            raise InputError(f"tournament {row.id} is {row.state}. To end its series, cancel the next: {upcoming}")
        if row.over:
            raise InputError(f"tournament {row.id} is {row.state}, and nothing is played once its seed is public")
        if row.state not in _ALLOWED[action]:
            states = " or ".join(_ALLOWED[action])
            raise InputError(f"tournament {row.id} is {row.state}, and {action} is for one that is {states}")
        own = tables.of_tournament(row.id)
        if action == "pause":
            pause(session, row)
        elif action == "resume":
            row.state = "running"
        elif action == "retry":
            if not leases.retry(session, own):
                raise InputError(f"no match of tournament {row.id} has failed")
            row.state = "paused" if row.state == "paused" else "running"
        else:
            tables.call_off(session, own)
            row.state, row.finished_at = "finished" if action == "finish" else "cancelled", now(session)
    refit_stale(store, at_once=action in ("finish", "cancel"))


def pause(session: Session, row: TournamentRow) -> None:
    row.state = "paused"
    for participant in participants.by_name(session, row.id).values():
        participant.deadline = participant.wait_left = None
    leases.recall(session, tables.of_tournament(row.id))


def disqualify(store: Store, tournament_id: int, name: str, reason: str, account: Account | None = None) -> None:
    """Possible after the end too, since cheating may come to light late."""
    if account:
        account.require_organiser()
    reason = " ".join(reason.split())
    if not (0 < len(reason) <= MAX_REASON and reason.isprintable()):
        raise InputError(f"give a reason of up to {MAX_REASON} printable characters: everyone will see it")
    with store.write(exclusive=True) as session:
        row = stored_tournament(session, tournament_id)
        everyone = participants.by_name(session, row.id)
        participant = everyone.get(normalize("NFC", name))
        if participant is None:
            raise InputError(f"no bot called {quote(name)} plays in tournament {row.id}{did_you_mean(name, everyone)}")
        tables.unrate(session, row.id, participant.name)
        pools.mark_changed(session, row.pool_id)
        strike_off(session, row, participant, reason)
    refit_stale(store, at_once=True)


def strike_off(session: Session, row: TournamentRow, participant: ParticipantRow, reason: str) -> None:
    """Its tables go whole, since at three or more seats it has shaped the others' results too."""
    participant.disqualified = reason
    tables.void(session, tables.of_tournament(row.id, participant.name))
    tournaments.recount(session, row)
    if row.state == "stalled" and not tournaments.progress(session, row).failed_matches:
        row.state, row.finished_at = "finished", now(session)


def played_out(session: Session) -> list[TournamentRow]:
    return [row for row in tournaments.running(session) if not tournaments.has_games_left(session, row.id)]


def conclude(session: Session, row: TournamentRow) -> None:
    """With failed matches it stalls, and keeps its seed secret so that an organiser can have them retried."""
    if row.challenger_id is None and tournaments.progress(session, row).failed_matches:
        row.state = "stalled"
    else:
        row.state, row.finished_at = "finished", now(session)


def _may(account: Account, row: TournamentRow, action: Action) -> bool:
    return account.organiser or (action == "cancel" and account.id == row.challenger_id)
