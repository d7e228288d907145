"""The job that plays a trial. arena/lab/trials/ has the playing itself."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import cast

from sqlalchemy import select
from sqlalchemy.orm import undefer

from arena.game.records import Record
from arena.game.rules import Rules
from arena.hosting.bot_source import BotSource
from arena.hosting.build import BuildError, build
from arena.hosting.hosted_bot import HostedBot
from arena.lab.field import Result
from arena.lab.review.game import review_game
from arena.lab.review.summary import Summary
from arena.lab.starters import Language, files_around
from arena.lab.trials.asking import ask
from arena.lab.trials.faults import TrialFault, build_fault
from arena.lab.trials.games import Opponent, TrialGame, TrialTable
from arena.lab.trials.steps import built_in_opponent
from arena.rating.sequential import Hypotheses, SequentialTest
from arena.reasons import Code, Reason
from arena.referee.deals import Dealer, new_secret
from arena.sdk.overhearing import CUT_MARK, OUTPUT_LIMIT
from arena.service.bots import versions
from arena.service.jobs.held_lease import HeldLease, LeaseLostError
from arena.service.workshop.result import TrialResult
from arena.service.workshop.stored import pack_games
from arena.store.database import Locked
from arena.store.models import ContestRow, StepRow, TeamRow, TrialRow

BUILD_SECONDS = 60
PLAYING_SECONDS = 20
GAMES_KEPT = 20
HYPOTHESES = Hypotheses(elo1=20)
"""`arena compare` looks for a lead of half this, which the budget could seldom decide."""
_HABITS_KEPT = 3
_OWN_NAME = "bot"


def play_trial(held: HeldLease) -> None:
    with held.worker.store.read() as session:
        own_row = select(TrialRow).options(undefer(TrialRow.source), undefer(TrialRow.question))
        if (row := session.scalar(own_row.filter_by(job_id=held.lease.job_id))) is None:
            raise LeaseLostError
        uploaded = versions.source_of(session, row.opponent_version, "") if row.opponent_version else None
        reviewed = session.scalars(select(ContestRow.review).join(TeamRow).where(TeamRow.id == row.team_id)).one()
    trial = _Trial(held, row, uploaded)
    trial.play()
    if reviewed and not trial.fault:
        trial.find_habits()
    result, fault = trial.result, trial.fault
    if fault:
        result.fault_line, result.fault_move = fault.line, fault.move
        result.fault_details, result.other_faulty_lines = fault.details, fault.other_lines
    games = pack_games(trial.kept, against_an_upload=uploaded is not None)

    def store_results(session: Locked) -> None:
        held.finish(session)
        if stored := session.get(TrialRow, row.id):
            stored.result, stored.games, stored.fault = result.model_dump(), games, fault.message if fault else None
        if result.step_won:
            session.merge(StepRow(team_id=row.team_id, opponent=row.opponent))

    held.commit(store_results)


class _Trial:
    def __init__(self, held: HeldLease, row: TrialRow, uploaded_opponent: BotSource | None) -> None:
        self.result, self.kept = TrialResult(), list[TrialGame]()
        self.fault: TrialFault | None = None
        self._held, self._row, self._uploaded_opponent = held, row, uploaded_opponent
        self._language, self._sandbox = cast(Language, row.language), held.worker.sandbox

    def play(self) -> None:
        row, files = self._row, files_around(self._language, self._row.source)
        if self._uploaded_opponent and not self._uploaded_opponent.files:
            self.fault = TrialFault(Reason(Code.TRIAL_OPPONENT_GONE))
            return
        try:
            built = build(files, self._sandbox, self._renewing_for(BUILD_SECONDS))
            with ExitStack() as stack:
                bot = stack.enter_context(BotSource(_OWN_NAME, files=files, built=built.files).unpacked(self._sandbox))
                if row.question:
                    self._ask(bot, Record.from_json(row.question), row.question_move or 0)
                else:
                    self._play_games(bot, [self._opponent(f"opponent {n}", stack) for n in range(1, row.players)])
        except BuildError as error:
            self.fault = build_fault(self._language, error)
        except _OverdueError as error:
            self.fault = TrialFault(Reason(Code.TRIAL_OVERDUE, seconds=error.args[0]))

    def find_habits(self) -> None:
        summary = Summary(limit=0)
        for index, game in enumerate(self.kept):
            self._held.renew()
            summary.add(index, review_game(game.record, only_seat=game.seat), game.seat)
        self.result.habits = summary.as_json()["habits"][:_HABITS_KEPT] if summary.games else []

    def _renewing_for(self, seconds: int) -> Callable[[], None]:
        deadline = time.monotonic() + seconds

        def renew() -> None:
            self._held.renew()
            if time.monotonic() > deadline:
                raise _OverdueError(seconds)

        return renew

    def _opponent(self, name: str, stack: ExitStack) -> Opponent:
        if self._uploaded_opponent:
            return stack.enter_context(replace(self._uploaded_opponent, name=name).unpacked(self._sandbox))
        return built_in_opponent(self._row.opponent or "", name)

    def _ask(self, bot: HostedBot, record: Record, move: int) -> None:
        answer = ask(self._language, bot, record, move, self._renewing_for(PLAYING_SECONDS))
        if isinstance(answer, TrialFault):
            self.fault = answer
        else:
            self.result.reply = answer

    def _play_games(self, bot: HostedBot, opponents: list[Opponent]) -> None:
        row, result, is_a_run = self._row, self.result, self._row.purpose == "run"
        # One process plays all rotations. So where a step is at stake, each game has a shuffle of its own.
        dealer = Dealer(Rules(row.rules, row.players), new_secret(), 0, attempt=0 if row.purpose == "step" else None)
        table, test = TrialTable(self._language, bot, opponents, dealer, self._held.renew), SequentialTest(HYPOTHESES)
        with closing(table.play(row.deals, PLAYING_SECONDS, for_watching=is_a_run)) as deals:
            for games in deals:
                records = [game.record for game in games]
                result.games += len(games)
                result.wins += sum(game.won for game in games)
                result.opponents_forfeits += sum(bool(record.faults) for record in records)
                if is_a_run:
                    self.kept += games[: GAMES_KEPT - len(self.kept)]
                    continue
                identical = all(record.moves == records[0].moves and not record.faults for record in records)
                test.add(Result.of(_OWN_NAME, records).share, identical)
                if test.conclusion != "undecided":
                    break
        if test.deals and not table.fault:
            result.conclusion, result.difference, result.identical = test.conclusion, test.difference, test.identical
            result.step_won = row.purpose == "step" and test.conclusion == "better"
        result.watchable, self.fault = [game.won for game in self.kept], table.fault
        if game := table.game_with_the_fault:
            self.kept.append(game if is_a_run else replace(game, output={}))
        printed = (text for game in self.kept for text in game.output.values())
        result.output_was_cut = any(len(text) == OUTPUT_LIMIT and text.endswith(CUT_MARK) for text in printed)


class _OverdueError(Exception):
    """A build or a question has taken longer than the seconds that this is raised with."""
