"""Reading a team's trials and its progress. To anyone else, a trial does not exist."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.errors import NotFoundError
from arena.game.frames import Frame, open_frames
from arena.game.records import Record
from arena.game.rules import Rules
from arena.lab.review.game import GameReview, review_game
from arena.lab.trials.games import TrialGame
from arena.messages import Message
from arena.rating.share import share_interval
from arena.reasons import Code, Reason
from arena.service.jobs import heartbeats
from arena.service.permissions import Access, Actor, Right, access_by_id, access_to, require_account
from arena.service.workshop.result import TrialResult
from arena.service.workshop.stored import EXPIRED, unpack_game
from arena.store.database import Store
from arena.store.models import LARGEST_ID, BotRow, JobState, StepRow, TeamRow, TrialPurpose, TrialRow

TrialState = Literal["waiting", "playing", "done", "replaced", "error"]
"""The state "error" means that the arena failed to play it."""
_STATES: dict[JobState, TrialState] = {
    "planned": "waiting",
    "queued": "waiting",
    "running": "playing",
    "done": "done",
    "cancelled": "replaced",
    "failed": "error",
}
YOUR_BOT = Message("your bot")


@dataclass(frozen=True)
class FaultReport:
    message: Reason
    line: int | None
    move: int | None
    details: str

    @property
    def is_quoted(self) -> bool:
        """Whether the message is in another program's words."""
        return self.message.code is Code.TEXT


@dataclass(frozen=True)
class TrialReport:
    id: int
    purpose: TrialPurpose
    state: TrialState
    has_no_worker: bool
    rules: Rules
    deals: int
    opponent: str
    result: TrialResult
    fault: FaultReport | None

    @property
    def finished(self) -> bool:
        return self.state not in ("waiting", "playing")

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of its share of wins. There must be a game."""
        return share_interval(self.result.wins / self.result.games, self.result.games)


class TrialReplay(NamedTuple):
    record: Record
    seat: int
    names: list[str]
    frames: list[Frame]
    review: GameReview | None


class Progress(NamedTuple):
    steps_won: set[str]
    uploaded_opponents: list[str]
    """The staff's bots for practice, and the team's own."""


def trial_report(store: Store, actor: Actor, number: int) -> TrialReport:
    with store.read() as session:
        row, _ = _own_trial(session, actor, number)
        result, state = TrialResult.model_validate(row.result or {}), _STATES[row.job.state]
        return TrialReport(
            id=row.id,
            purpose=row.purpose,
            state=state,
            has_no_worker=state == "waiting" and not heartbeats.worker_slots(session),
            rules=Rules(row.rules, row.players),
            deals=row.deals,
            opponent=_opponents_name(row),
            result=result,
            fault=FaultReport(row.fault, result.fault_line, result.fault_move, result.fault_details)
            if row.fault
            else None,
        )


def watched_game(store: Store, actor: Actor, number: int, index: int) -> TrialGame:
    with store.read() as session:
        return _game_of(_own_trial(session, actor, number)[0], index)


def trial_replay(store: Store, actor: Actor, number: int, index: int) -> TrialReplay:
    with store.read() as session:
        row, access = _own_trial(session, actor, number)
        game, opponent, reviewed = _game_of(row, index), _opponents_name(row), access.contest.review
    seats = game.record.rules.players
    names = [opponent if seats == 2 else f"{opponent} {place}" for place in range(1, seats)]
    names.insert(game.seat, YOUR_BOT)
    frames = list(open_frames(game.record, names))
    for move, text in game.output.items():
        if move < len(game.record.moves):
            frames[move + 1]["output"] = text
        else:  # The move at which the bot failed has no frame of its own.
            frames[-1]["last_output"] = text
    return TrialReplay(
        game.record, game.seat, names, frames, review_game(game.record) if reviewed and game.record.places else None
    )


def progress(store: Store, actor: Actor, contest: str) -> Progress:
    with store.read() as session:
        access = access_to(session, actor, contest)
        team_id = access.team_id or 0
        won = set(session.scalars(select(StepRow.opponent).filter_by(team_id=team_id)))
        near = (BotRow.kind == "practice") | (BotRow.owner_id == team_id)
        playable = BotRow.active_version.is_not(None), ~BotRow.remote, ~BotRow.retired, BotRow.barred.is_(None)
        bots = select(BotRow.name).where(access.knows_of_bot, near, *playable).order_by(BotRow.name)
        return Progress(won, list(session.scalars(bots)))


def _own_trial(session: Session, actor: Actor, number: int) -> tuple[TrialRow, Access]:
    require_account(actor)
    wanted = select(TrialRow, TeamRow.contest_id).join(TeamRow, TeamRow.id == TrialRow.team_id)
    found = session.execute(wanted.where(TrialRow.id == number, ~EXPIRED)).first() if number <= LARGEST_ID else None
    access = found and access_by_id(session, actor, found[1])
    if not (found and access and access.may(Right.SEE_WORK_IN_PROGRESS, found[0].team_id)):
        raise NotFoundError("there is no such trial, or it has expired")
    return found[0], access


def _game_of(row: TrialRow, index: int) -> TrialGame:
    if (game := unpack_game(row.games, index)) is None:
        raise NotFoundError("there is no such game")
    return game


def _opponents_name(row: TrialRow) -> str:
    version = row.opponent_version
    return f"{version.bot.name}@{version.number}" if version else row.opponent or ""
