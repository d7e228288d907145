"""Every use case, called by a visitor, another author, a bot's owner, an assistant, a contest's owner, an organiser
and the operator.
"""

import importlib
import inspect
import io
import pkgutil
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from types import SimpleNamespace

import pytest

import arena.service
from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.errors import ForbiddenError, InputError, LoginError, NotFoundError
from arena.hosting.bot_source import BotSource
from arena.service import own_data, permissions, staff_log
from arena.service.accounts import api_tokens, institution, logins, registration
from arena.service.admin import automatic_backups, await_tournament, backup, metrics, status, workload
from arena.service.bots import remote
from arena.service.contests import enrolment, members, notices, own_team
from arena.service.contests import reports as contests
from arena.service.contests import settings as contest_settings
from arena.service.contests.class_list import ListedPerson
from arena.service.copies import reports as copies
from arena.service.games import bot_games, human_play, quarantine
from arena.service.games import reports as games
from arena.service.jobs import heartbeats
from arena.service.ladders import switching
from arena.service.mail import outbox
from arena.service.marks import feedback, sheet, sources
from arena.service.moderation import accounts, bars, erasure, renaming
from arena.service.paging import Page
from arena.service.permissions import OPERATOR, VISITOR, Right
from arena.service.rankings import history, profile
from arena.service.rankings import reports as rankings
from arena.service.reviews import latest_games, one_game, visitors
from arena.service.submissions import bot_tokens, deletion, destination, manage, submit
from arena.service.submissions import reports as submissions
from arena.service.tournaments import (
    agenda,
    announce,
    challenge,
    control,
    disqualification,
    editing,
    export,
    first_tournaments,
    highlights,
    holdups,
    release,
)
from arena.service.tournaments import reports as tournaments
from arena.service.tournaments.finals import rounds
from arena.service.tournaments.milestones import appeals, corrections, readiness
from arena.service.workshop import drafts, requests, starting, versions
from arena.service.workshop import reports as workshop
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import QuarantineRow
from tests.support.bots import BIGGEST, DUEL
from tests.support.course import ok
from tests.support.site import PASSWORD, Site
from tests.support.stores import credit_games, new_tournament, play_everything
from tests.support.university import NOWHERE_TO_MAIL
from tests.support.workshop import stored_trial

ACCOUNTS = {"author", "owner", "assistant", "lecturer", "organiser"}
EVERYONE = {"visitor", "operator", *ACCOUNTS}
ORGANISERS = {"organiser", "operator"}
OWNERS = {"lecturer", *ORGANISERS}
STAFF = {"assistant", *OWNERS}
MANAGERS = {"owner", *OWNERS}
READERS = {"owner", *STAFF}
SHELL = {"operator"}

POOL, PAGE, BOT, SETTINGS = Pool(DUEL), Page(1, 5), "owner/mybot", Settings()
FINISHED, RUNNING, CHALLENGE, MILESTONE, FINAL = 1, 3, 4, 5, 2
STARTED_MILESTONE = MILESTONE + 1
REQUEST = announce.TournamentRequest(POOL, Terms(1))
CHANGES, OPTIONS = contest_settings.ContestChange(title="A title"), enrolment.ImportOptions(existing=True)
IDENTITY = institution.Identity("https://example.edu", "guess", "owner")
OWN_FILE = BotSource("mine", files={"bot.py": BIGGEST.encode()}, own_name="mine")

# Each row has the use case, who may call it, and its arguments after the actor. A function is given the `world`.
USE_CASES = [
    (logins.change_password, ACCOUNTS, PASSWORD, "another password"),
    (logins.begin_login, ACCOUNTS),
    (logins.new_reset_token, ORGANISERS, "author"),
    (switching.switch_on_first_ladders, SHELL),
    (registration.registration_mode, EVERYONE),
    (registration.set_registration_mode, ORGANISERS, "closed"),
    (registration.new_invite, ORGANISERS, "class"),
    (registration.page_of_invites, ORGANISERS, PAGE),
    (registration.revoke_invite, ORGANISERS, 1),
    (accounts.page_of_accounts, ORGANISERS, PAGE),
    (registration.has_organiser, SHELL),
    (registration.new_setup_token, SHELL),
    (api_tokens.new_api_token, ACCOUNTS, "laptop"),
    (api_tokens.own_tokens, ACCOUNTS),
    (api_tokens.revoke_token, {"owner"}, lambda world: world.owners_token_id),
    (submit.submit_bot, ACCOUNTS, SETTINGS, submit.Upload("new.py", BIGGEST.encode())),
    (submit.enrol_remote_bot, ACCOUNTS, SETTINGS, "far"),
    (manage.change_bot, MANAGERS, SETTINGS, BOT),
    (submissions.page_of_bots, EVERYONE, None, PAGE),
    (submissions.bot_info, EVERYONE, BOT, PAGE),
    (submissions.benchings, READERS, BOT),
    (submissions.version_report, READERS, BOT, 1),
    (submissions.version_files, READERS, BOT, 1),
    (submissions.stored_source, {"operator"}, BOT, 1),
    (rankings.ranking, EVERYONE, POOL),
    (rankings.all_rankings, EVERYONE, 3),
    (rankings.ranked_pools, EVERYONE),
    (rankings.head_to_head, EVERYONE, POOL),
    (history.rating_history, EVERYONE, POOL, "greedy", PAGE),
    (history.rating_curve, EVERYONE, POOL, lambda world: world.standing, 5),
    (profile.bot_profile, EVERYONE, "greedy", POOL, None, PAGE),
    (games.replay_of, EVERYONE, 1, 0, 0),
    (games.recent_games, EVERYONE, 3),
    (games.game_summary, EVERYONE, 1, 0, 0, "default"),
    (agenda.on_now, EVERYONE, 3),
    (agenda.next_deadline, EVERYONE),
    (highlights.highlights, EVERYONE, FINISHED, 3),
    (bot_tokens.bot_token, READERS, BOT),
    (bot_tokens.revoke_bot_token, MANAGERS, BOT),
    (games.match_report, EVERYONE, 1, PAGE),
    (bot_games.page_of_games, EVERYONE, "greedy", 1, POOL, None, None, PAGE),
    (bot_games.where_it_played, EVERYONE, "greedy", None, None),
    (bot_games.latest_fault, READERS, BOT),
    (bot_games.latest_records, READERS, BOT, None, 5),
    (human_play.start_game, EVERYONE, DUEL, "greedy", None),
    (human_play.find_game, EVERYONE, lambda world: world.key),
    (
        human_play.make_move,
        EVERYONE,
        lambda world: world.key,
        lambda world: world.moves,
        lambda world: world.move,
        lambda world: world.game_id,
    ),
    (human_play.played_so_far, EVERYONE, lambda world: world.key),
    (visitors.hint, EVERYONE, lambda world: world.key, lambda world: world.game_id, lambda world: world.moves),
    (visitors.review_of_own_game, EVERYONE, lambda world: world.finished_key),
    (one_game.review_of_game, EVERYONE, 1, 0, 0),
    (one_game.review_of_game, STAFF, 2, 0, 0),
    (latest_games.bot_review, READERS, BOT, None, POOL),
    (latest_games.request_review, READERS, BOT, None, POOL),
    (quarantine.quarantined_versions, ORGANISERS),
    (quarantine.release_from_quarantine, ORGANISERS, "author/mybot"),
    (announce.announce, STAFF, REQUEST),
    (announce.announce, SHELL, announce.TournamentRequest(POOL, Terms(1), [OWN_FILE, "greedy"])),
    (announce.preview, STAFF, REQUEST),
    (challenge.challenge, READERS - SHELL, BOT, "greedy", DUEL, 1),
    (control.control, STAFF, RUNNING, "pause"),
    (control.control, STAFF, RUNNING, "cancel"),
    (control.control, STAFF, CHALLENGE, "pause"),
    (control.control, READERS, CHALLENGE, "cancel"),
    (control.end_series, STAFF, RUNNING),
    (disqualification.preview_disqualification, STAFF, FINISHED, "random"),
    (disqualification.disqualify, STAFF, FINISHED, "random", "cheated"),
    (export.export_games, EVERYONE, FINISHED),
    (export.full_records, STAFF, FINISHED),
    (first_tournaments.start_first_tournaments, SHELL),
    (tournaments.summary, EVERYONE, FINISHED),
    (tournaments.report, EVERYONE, FINISHED),
    (tournaments.page_of_tournaments, EVERYONE, PAGE),
    (tournaments.page_of_challenges, EVERYONE, BOT, PAGE),
    (tournaments.page_of_matches, EVERYONE, FINISHED, PAGE),
    (holdups.waiting_for, EVERYONE, RUNNING),
    (switching.switch_ladder, STAFF, POOL, 25),
    (switching.all_ladders, EVERYONE),
    (status.arena_status, EVERYONE, "localhost"),
    (status.scheduler_is_running, ORGANISERS),
    (metrics.read_metrics, EVERYONE),
    (workload.workload, ORGANISERS, PAGE),
    (await_tournament.await_tournament, SHELL, SETTINGS, FINISHED, print, print),
    (backup.back_up, SHELL, lambda world: world.folder / "again.gz"),
    (backup.restore_from, SHELL, lambda world: world.folder / "backup.gz"),
    (deletion.delete_version, MANAGERS, BOT, 2),
    (editing.stored_choices, STAFF, MILESTONE),
    (editing.changed_request, STAFF, MILESTONE, {}),
    (editing.copied_request, STAFF, MILESTONE, {}),
    (editing.edit, STAFF, MILESTONE, {"name": "Renamed"}),
    (release.release, OWNERS, FINAL, "everyone"),
    (corrections.extend, STAFF, MILESTONE, "owner", lambda world: world.later),
    (corrections.withdraw_extension, STAFF, MILESTONE, "owner"),
    (corrections.move_deadline, STAFF, STARTED_MILESTONE, lambda world: world.later),
    (corrections.strike, STAFF, MILESTONE),
    (corrections.requalify, STAFF, STARTED_MILESTONE, "greedy"),
    (editing.edit, STAFF, FINISHED, {"name": "Renamed"}),
    (appeals.override, STAFF, MILESTONE, "owner", 1, "ill"),
    (appeals.withdraw_override, STAFF, MILESTONE, "owner"),
    (appeals.show_games, STAFF, STARTED_MILESTONE, "owner"),
    (corrections.correct, STAFF, MILESTONE, lambda world: lambda *given: (given[-1], None), False),
    (readiness.readiness, STAFF, MILESTONE),
    (readiness.practise, STAFF - SHELL, MILESTONE),
    (feedback.feedback, {"author", "owner"}, STARTED_MILESTONE, PAGE),
    (feedback.feedback, STAFF, STARTED_MILESTONE, PAGE, "owner"),
    (erasure.erase_students, ORGANISERS, "closed"),
    (enrolment.columns_of_class_list, OWNERS, "default", b"account", OPTIONS),
    (outbox.ask_for_a_reset, EVERYONE, "owner"),
    (outbox.set_reminders, ACCOUNTS, False),
    (outbox.undelivered, STAFF, PAGE),
    (outbox.send_again, STAFF),
    (logins.own_access, ACCOUNTS),
    (institution.link, ACCOUNTS, IDENTITY),
    (own_data.write_own_data, ACCOUNTS, io.BytesIO()),
    (automatic_backups.backup_status, ORGANISERS),
    (staff_log.strike_out, OWNERS, 1),
    (rounds.rounds_to_present, STAFF, FINAL),
    (rounds.game_to_present, STAFF, FINAL, 2, 0),
    (export.export_games, STAFF, FINAL),
    (games.replay_of, STAFF, 2, 0, 0),
    (games.match_report, STAFF, 2, PAGE),
    (sources.check_sources, STAFF, FINISHED),
    (sources.write_sources, STAFF, FINISHED, io.BytesIO()),
    (copies.likenesses_in_tournament, STAFF, FINISHED),
    (copies.likenesses_in_ranking, STAFF, POOL),
    (sheet.marks, STAFF),
    (sheet.own_marks, ACCOUNTS),
    (staff_log.page_of_acts, STAFF, PAGE),
    (contest_settings.new_contest, ORGANISERS, "new", CHANGES),
    (contest_settings.change_contest, OWNERS, "default", CHANGES),
    (contests.contest_info, EVERYONE, "default"),
    (contests.contest_info, ORGANISERS, "closed"),
    (contests.page_of_contests, EVERYONE, PAGE),
    (contests.usual_contest, EVERYONE),
    (contests.require_staff, STAFF, "default"),
    (notices.post_notice, STAFF, "default", "Hello"),
    (notices.delete_notice, STAFF, "default", 1),
    (notices.page_of_notices, EVERYONE, "default", PAGE),
    (members.members, STAFF, "default"),
    (members.remove_member, OWNERS, "default", "author"),
    (enrolment.enrol_people, OWNERS, "default", [ListedPerson("newcomer")], OPTIONS),
    (enrolment.import_class_list, OWNERS, "default", b"account,name,team\nnewcomer,,", OPTIONS),
    (enrolment.set_member, OWNERS, "default", "newcomer", enrolment.MemberChange()),
    (own_team.own_team, ACCOUNTS, "default"),
    (own_team.enter_contest, ACCOUNTS, "default"),
    (own_team.enter_contest, {"organiser"}, "closed"),
    (own_team.form_team, ACCOUNTS, "default", "newcomers"),
    (own_team.join_team, ACCOUNTS, "default", lambda world: world.code),
    (own_team.rename_own_team, set(), "default", "newcomer"),
    (destination.likely_contests, ACCOUNTS),
    (renaming.hide_accounts, STAFF, "default"),
    (own_team.new_join_code, ACCOUNTS, "pairs"),
    (own_team.leave_team, ACCOUNTS, "pairs"),
    (logins.new_reset_token, STAFF, "student"),
    (accounts.account_info, STAFF, "student"),
    (accounts.set_organiser, ORGANISERS, "author", True),
    (accounts.suspend, STAFF, "student", "rude"),
    (accounts.suspend, ORGANISERS, "author", "rude"),
    (accounts.reinstate, STAFF, "student"),
    (bars.bar_bot, STAFF, BOT, "cheats"),
    (renaming.rename_account, STAFF, "student", "pupil"),
    (renaming.rename_team, STAFF, "red", "blue"),
    (renaming.rename_bot, STAFF, BOT, "polite"),
    (erasure.erase_account, OWNERS, "student"),
    (drafts.save_draft, ACCOUNTS, "default", requests.DraftChange(source="")),
    (drafts.latest_draft, ACCOUNTS, "default"),
    (drafts.list_drafts, ACCOUNTS, "default"),
    (drafts.open_draft, {"owner"}, "default", 1),
    (versions.submit_text, ACCOUNTS, SETTINGS, "default", requests.Submission(source=BIGGEST, name="new")),
    (versions.open_version, READERS, "default", BOT, 1),
    (versions.own_versions, ACCOUNTS, "default"),
    (starting.start_run, ACCOUNTS, "default", requests.NewTrial(source="")),
    (starting.start_step, ACCOUNTS, "default", requests.StepAttempt(source="", opponent="random")),
    (starting.start_comparison, {"owner"}, "default", requests.NewComparison(source="", name="mybot")),
    (starting.start_question, ACCOUNTS, "default", requests.Question(source="", table=1, move=0)),
    (starting.start_question, STAFF - SHELL, "default", requests.Question(source="", table=2, move=0)),
    (workshop.trial_report, {"owner"}, 1),
    (workshop.watched_game, {"owner"}, 1, 0),
    (workshop.trial_replay, {"owner"}, 1, 0),
    (workshop.progress, EVERYONE, "default"),
]

# These take no actor, because they find out who is asking. Each is given something wrong, and must let nobody in.
WRONG_CREDENTIALS = [
    (logins.log_in, "owner", "a wrong password"),
    (logins.account_for_login, "guess"),
    (institution.log_in_by_institution, IDENTITY),
    (logins.end_login, "guess"),
    (logins.check_link, "reset", "guess"),
    (logins.reset_password, "guess", PASSWORD),
    (registration.register, "eve", PASSWORD, "guess"),
    (registration.become_organiser, "guess", "eve", PASSWORD),
    (api_tokens.account_for_api_token, "guess"),
    (remote.bot_for_token, "guess"),
]

# Only the arena's own services call these, on nobody's behalf.
MACHINERY = {
    "age_trends",
    "heartbeat",
    "refit_pools",
    "refit_pools_and_tournaments",
    "report_online",
    "run_round",
}
MACHINERY |= {"run_scheduler", "through_the_gateway", "refit_the_stale", "refit_tournament", "store_if_worthwhile"}
MACHINERY |= {"find_receipt", "open_receipt", "close_receipt", "discard_receipt"}
MACHINERY |= {"conclude_those_played_out", "wipe_what_erased_bots_wrote", "finish_wiping", "try_them_again"}
MACHINERY |= {"delete_expired_trials", "delete_old_mail", "queue_what_is_due", "send_what_is_due", "sending_mail"}
MACHINERY |= {"back_up_before_migrating", "back_up_if_due", "backing_up_nightly", "positions_for"}
MACHINERY |= {"in_its_game"}  # It only completes a request, which a use case then judges.


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    settings = Settings(data=tmp_path_factory.mktemp("world"))
    with closing(Store.open(settings)) as store:
        site = Site(settings, store)
        people = {name: site.member(name, organiser=name == "organiser") for name in sorted(ACCOUNTS)}
        actors = {name: person.account for name, person in people.items()} | {"visitor": VISITOR, "operator": OPERATOR}
        assert new_tournament(store, deals=1) == FINISHED
        play_everything(store)
        boss = people["organiser"]
        assert (
            boss.api(
                "POST", "/tournaments", json={"final_of": 1, "finalists": 2, "deals": 1, "audience": "staff"}
            ).json["id"]
            == FINAL
        )
        play_everything(store)
        assert new_tournament(store) == RUNNING
        for name in ("author", "owner"):
            people[name].upload()
            site.give_verdict(f"{name}/mybot", 1)
        people["owner"].upload()
        site.give_verdict(BOT, 2, passed=False)
        with store.write() as session:
            session.add(QuarantineRow(version_id=3, matches=2))
            heartbeats.forget(session, "worker")  # It has no sandbox, so it would have the challenge refused.
        assert challenge.challenge(store, actors["owner"], BOT, "greedy", DUEL, 1) == CHALLENGE
        soon, later = (f"{datetime.now() + timedelta(days=days):%Y-%m-%d %H:%M}" for days in (5, 6))
        assert (
            boss.api("POST", "/tournaments", json={"bots": ["greedy"], "pass_mark": 0, "at": soon}).json["id"]
            == MILESTONE
        )
        assert (
            ok(boss.api("POST", "/tournaments", json={"bots": ["greedy"], "pass_mark": 0}))["id"] == STARTED_MILESTONE
        )
        staff = [ListedPerson("assistant", role="assistant"), ListedPerson("lecturer", role="owner")]
        enrolment.enrol_people(store, OPERATOR, "default", [*staff, ListedPerson("student", team="red")], OPTIONS)
        boss.api("PATCH", "/contests/default", json={"team_size": 9})
        code = own_team.form_team(store, site.member("founder").account, "default", "founders").code
        for slug in ("closed", "pairs"):
            boss.api("POST", "/contests", json={"slug": slug, "team_size": 9})
        enrolment.enrol_people(store, OPERATOR, "pairs", [ListedPerson(name, team="all") for name in ACCOUNTS], OPTIONS)
        registration.set_registration_mode(store, OPERATOR, "invite")
        key = human_play.start_game(store, VISITOR, DUEL, "greedy", None)
        game = human_play.find_game(store, VISITOR, key)
        finished_key = human_play.start_game(store, VISITOR, DUEL, "greedy", None)
        while (other := human_play.find_game(store, VISITOR, finished_key)).legal:
            human_play.make_move(store, VISITOR, finished_key, other.moves, other.legal[-1].text, other.id)
        credit_games(store, 1, BOT)
        drafts.save_draft(store, actors["owner"], "default", requests.DraftChange(source=""))
        stored_trial(store, actors["owner"])
        backup.back_up(store, OPERATOR, settings.data / "backup.gz")
        return SimpleNamespace(
            folder=settings.data,
            actors=actors,
            key=key,
            game_id=game.id,
            finished_key=finished_key,
            code=code,
            later=later,
            moves=game.moves,
            move=game.legal[0].text,
            standing=rankings.ranking(store, VISITOR, POOL).standings[0],
            owners_token_id=api_tokens.own_tokens(store, actors["owner"])[0].id,
        )


@pytest.fixture(scope="module")
def attempt(world, tmp_path_factory):
    """Give a function that calls a use case on the world as it was made, and says whether it was let through."""
    settings = Settings(data=tmp_path_factory.mktemp("attempt"), **NOWHERE_TO_MAIL)
    file = shutil.copy(world.folder / "arena.sqlite", settings.data)

    def call(use_case, *arguments):
        original.backup(copy)
        version = copy.execute("PRAGMA data_version").fetchone()
        try:
            use_case(store, *arguments)
        except (LoginError, ForbiddenError, NotFoundError):
            assert copy.execute("PRAGMA data_version").fetchone() == version, "it was refused, but changed something"
            return False
        return True

    with (
        closing(sqlite3.connect(world.folder / "arena.sqlite")) as original,
        closing(sqlite3.connect(file)) as copy,
        closing(Store(settings)) as store,
    ):
        yield call


def who_gets_through(world, attempt, use_case, arguments):
    arguments = [value(world) if inspect.isfunction(value) else value for value in arguments]
    if use_case in (backup.restore_from, appeals.show_games, erasure.erase_students):
        use_case = partial(as_far_as_its_right, use_case)
    return {name for name, actor in world.actors.items() if attempt(use_case, actor, *arguments)}


def as_far_as_its_right(use_case, *arguments):
    """The right is checked first, and this world is in no state for the rest."""
    try:
        use_case(*arguments)
    except InputError as error:
        if isinstance(error, NotFoundError):
            raise


each_use_case = pytest.mark.parametrize("row", USE_CASES, ids=lambda row: row[0].__name__)


@each_use_case
def test_a_use_case_refuses_every_actor_without_the_right_and_no_other(world, attempt, row):
    use_case, entitled, *arguments = row
    assert who_gets_through(world, attempt, use_case, arguments) == entitled


@each_use_case
def test_a_use_case_refuses_everyone_once_the_permissions_grant_nothing(world, attempt, monkeypatch, row):
    use_case, _, *arguments = row
    monkeypatch.setattr(permissions, "WHO_MAY", {right: set() for right in Right})
    assert who_gets_through(world, attempt, use_case, arguments) == set()


@pytest.mark.parametrize("row", WRONG_CREDENTIALS, ids=lambda row: row[0].__name__)
def test_a_wrong_password_or_token_lets_nobody_in(attempt, row):
    def insist(store, *arguments):
        if row[0](store, *arguments) is None:
            raise LoginError("nobody")

    assert not attempt(insist, *row[1:])


def test_the_tables_have_every_function_that_is_given_the_store():
    found = {}
    for module in pkgutil.walk_packages(arena.service.__path__, "arena.service."):
        for name, function in inspect.getmembers(importlib.import_module(module.name), inspect.isfunction):
            parameters = list(inspect.signature(function).parameters)
            if function.__module__ == module.name and not name.startswith("_") and "store" in parameters:
                found[function] = parameters[:2] == ["store", "actor"]
    assert {function for function, has_actor in found.items() if has_actor} == {row[0] for row in USE_CASES}
    without_actor = {function.__name__ for function, has_actor in found.items() if not has_actor}
    assert without_actor == MACHINERY | {row[0].__name__ for row in WRONG_CREDENTIALS}
