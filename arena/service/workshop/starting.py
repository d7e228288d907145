"""Starting a trial: a run, a question about one position, a comparison with the active version, or a step's test."""

from math import ceil

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from arena.errors import ForbiddenError, InputError, NotFoundError
from arena.game.records import Record
from arena.game.rules import Rules
from arena.hosting.bot_source import BotSource
from arena.lab.starters import PROGRAMS, files_around
from arena.lab.trials.steps import BUILT_IN, STEPS
from arena.service.bots import versions
from arena.service.bots.lookup import bot_named, submitted_bot
from arena.service.games.quarantine import quarantined_ids
from arena.service.games.records import records_of
from arena.service.games.reports import visible_game
from arena.service.jobs import heartbeats, leases
from arena.service.jobs.kinds import PRIORITIES
from arena.service.permissions import Access, Actor, access_to, require_account
from arena.service.teams.membership import own_membership
from arena.service.workshop.reports import watched_game
from arena.service.workshop.requests import EditorText, NewComparison, NewTrial, Question, StepAttempt
from arena.store.database import Locked, Store
from arena.store.models import JobKind, JobRow, TrialPurpose, TrialRow, VersionRow
from arena.store.now import Now
from arena.text import quote

USUAL_GAMES = 20
TEST_GAMES = 2000
"""The most games of a sequential test."""
TRIALS_KEPT = 5
"""A team keeps this many for each purpose, so that one teammate's run does not take away what another is watching."""

# A sequential test takes long, and so goes through the scheduler.
_JOB_KINDS: dict[TrialPurpose, JobKind] = {
    "run": "trial",
    "question": "trial",
    "comparison": "comparison",
    "step": "comparison",
}


def start_run(store: Store, actor: Actor, contest: str, wanted: NewTrial) -> int:
    require_account(actor)
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest)
        rules = _game_of(access, wanted)
        row = _new_trial("run", wanted, rules, wanted.deals or ceil(USUAL_GAMES / rules.players))
        if wanted.opponent in BUILT_IN:
            row.opponent = wanted.opponent
        else:
            row.opponent_version = _uploaded_opponent(session, access, wanted.opponent, rules)
        return _start(session, access, row)


def start_step(store: Store, actor: Actor, contest: str, wanted: StepAttempt) -> int:
    require_account(actor)
    if wanted.opponent not in STEPS:
        raise InputError("{name} is no step: choose from {steps}", name=quote(wanted.opponent), steps=", ".join(STEPS))
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest)
        rules = _game_of(access, wanted)
        row = _new_trial("step", wanted, rules, TEST_GAMES // rules.players)
        row.opponent = wanted.opponent
        return _start(session, access, row)


def start_comparison(store: Store, actor: Actor, contest: str, wanted: NewComparison) -> int:
    require_account(actor)
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest)
        rules, team = _game_of(access, wanted), access.member and access.member.team
        bot = bot_named(session, f"{team.name}/{wanted.name.strip()}", access.contest.id) if team else None
        if bot is None or bot.active_version is None:
            raise NotFoundError(
                "{name} has no active version to compare with: submit one, and wait until it has passed",
                name=quote(wanted.name),
            )
        row = _new_trial("comparison", wanted, rules, TEST_GAMES // rules.players)
        row.opponent_version = _uploaded_opponent(session, access, bot.name, rules)
        if row.opponent_version.digest == BotSource("", files=files_around(wanted.language, row.source)).digest:
            raise InputError("this text is the active version: change something first")
        return _start(session, access, row)


def start_question(store: Store, actor: Actor, contest: str, wanted: Question) -> int:
    require_account(actor)
    record = _game_in_question(store, actor, wanted)
    # A game that has ended with a fault can be asked about at that very move.
    if wanted.move >= len(record.moves) + (record.places is None):
        raise InputError("nobody is to move there")
    row = _new_trial("question", wanted, record.rules, deals=0)
    row.question = Record(record.rules, record.deck, record.moves, seeds=record.seeds).to_json()
    row.question_move = wanted.move
    with store.write(exclusive=True) as session:
        return _start(session, access_to(session, actor, contest), row)


def _game_in_question(store: Store, actor: Actor, wanted: Question) -> Record:
    if wanted.table is None:
        return watched_game(store, actor, wanted.trial or 0, wanted.game).record
    with store.read() as session:
        game, _ = visible_game(session, actor, wanted.table, wanted.deal, wanted.rotation)
        (record,) = records_of(session, [game])
        return record


def _game_of(access: Access, wanted: NewTrial | StepAttempt | NewComparison) -> Rules:
    usual = access.contest.game
    if usual and wanted.rules in (None, usual.name) and wanted.players is None:
        return usual
    rules = Rules.of(wanted.rules or (usual.name if usual else None), wanted.players or 2)
    access.require_its_game(rules.__eq__)
    return rules


def _uploaded_opponent(session: Session, access: Access, name: str, rules: Rules) -> VersionRow:
    bot = submitted_bot(session, access, name)
    version = versions.active(session, bot)
    is_out = bot.barred or (bot.withdrawn and bot.owner_id != access.team_id)
    if version is None or version.deleted or bot.remote or is_out or version.id in quarantined_ids(session):
        raise NotFoundError("{name} has no uploaded version that can play", name=bot.name)
    if not bot.entered_games.admits(rules):
        raise InputError("{name} plays only {entered}", name=bot.name, entered=bot.entered_games)
    return version


def _new_trial(purpose: TrialPurpose, text: EditorText, rules: Rules, deals: int) -> TrialRow:
    return TrialRow(
        purpose=purpose,
        language=text.language,
        source=text.encoded(),
        rules=rules.name,
        players=rules.players,
        deals=deals,
    )


def _start(session: Locked, access: Access, row: TrialRow) -> int:
    """Store the trial with its job, in place of any that the team has under way."""
    account, team_id = require_account(access.actor), own_membership(session, access).team.id
    needs_sandbox = not account.organiser or bool(row.opponent_version and row.opponent_version.bot.needs_sandbox)
    _require_workers_that_can_run_it(session, row.language, needs_sandbox)
    leases.cancel(session, select(TrialRow.job_id).filter_by(team_id=team_id))
    earlier = select(TrialRow.id).filter_by(team_id=team_id, purpose=row.purpose).order_by(TrialRow.id.desc())
    session.execute(delete(TrialRow).where(TrialRow.id.in_(session.scalars(earlier.offset(TRIALS_KEPT - 1)).all())))
    kind = _JOB_KINDS[row.purpose]
    row.job = JobRow(
        kind=kind, priority=PRIORITIES[kind], team_id=team_id, needs_sandbox=needs_sandbox, queued_at=Now()
    )
    row.team_id, row.account_id = team_id, account.id
    session.add(row)
    session.flush()
    return row.id


def _require_workers_that_can_run_it(session: Session, language: str, needs_sandbox: bool) -> None:
    """While no worker is running, nothing is known, and the trial waits for one."""
    if needs_sandbox and heartbeats.sandbox_problem(session):
        raise ForbiddenError("this arena has no sandbox, so it cannot run your code: tell the organiser")
    workers = heartbeats.alive(session, "worker") if language in PROGRAMS else ()
    if workers and PROGRAMS[language] not in heartbeats.offered_by_all(workers, "toolchains"):
        raise InputError("this arena does not have {program}: choose another language", program=PROGRAMS[language])
