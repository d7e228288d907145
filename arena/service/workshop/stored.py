"""How a trial's games are stored, and for how long."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.game.records import Record
from arena.game.replay import redacted_for
from arena.lab.trials.games import TrialGame
from arena.service.jobs import leases
from arena.store.database import Store
from arena.store.models import DraftRow, JobRow, TeamRow, TrialRow
from arena.store.now import Now

LIFETIME_SECONDS = 3 * 3600
EXPIRED = TrialRow.created_at < Now() - LIFETIME_SECONDS
_OLD_JOBS = select(JobRow.id).where(
    JobRow.kind.in_(("trial", "comparison")),
    JobRow.queued_at < Now() - LIFETIME_SECONDS,
    JobRow.id.not_in(select(TrialRow.job_id)),
)


def pack_games(games: Sequence[TrialGame], *, against_an_upload: bool) -> bytes:
    """What an uploaded opponent has written is its own team's, and is left out."""
    kept = map(_without_the_opponents_words, games) if against_an_upload else games
    return zlib.compress(json.dumps([(game.record.to_json(), game.seat, game.output) for game in kept]).encode(), 1)


def unpack_game(packed: bytes | None, index: int) -> TrialGame | None:
    games = json.loads(zlib.decompress(packed)) if packed else []
    if index >= len(games):
        return None
    record, seat, output = games[index]
    return TrialGame(Record.from_json(record), seat, {int(move): text for move, text in output.items()})


def _without_the_opponents_words(game: TrialGame) -> TrialGame:
    own_output = redacted_for(replace(game.record, notes=game.output), [game.seat]).notes
    return TrialGame(redacted_for(game.record, [game.seat]), game.seat, own_output)


def delete_expired_trials(store: Store) -> None:
    with store.read() as session:
        if not session.scalar(select(select(TrialRow.id).where(EXPIRED).exists() | _OLD_JOBS.exists())):
            return
    with store.write(exclusive=True) as session:
        session.execute(delete(TrialRow).where(EXPIRED).execution_options(synchronize_session=False))
        old = delete(JobRow).where(JobRow.id.in_(_OLD_JOBS.correlate(None)))
        session.execute(old.execution_options(synchronize_session=False))


def delete_work_of(session: Session, account_id: int, only_contest: int | None = None) -> None:
    trials, drafts = TrialRow.account_id == account_id, DraftRow.account_id == account_id
    if only_contest:
        trials &= TrialRow.team_id.in_(select(TeamRow.id).filter_by(contest_id=only_contest))
        drafts &= DraftRow.contest_id == only_contest
    leases.cancel(session, select(TrialRow.job_id).where(trials))
    session.execute(delete(TrialRow).where(trials))
    session.execute(delete(DraftRow).where(drafts))
