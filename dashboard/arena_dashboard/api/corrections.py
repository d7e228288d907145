"""Practising for a milestone, and correcting one. A correction's answer says whose marks change."""

from typing import Any

from apiflask import APIBlueprint

from arena.service.tournaments import reports
from arena.service.tournaments.milestones import appeals, corrections, readiness
from arena.service.tournaments.milestones.changed_marks import ChangedMark
from arena.service.tournaments.requests import Extension, NewDeadline, Override
from arena_dashboard.api import answers
from arena_dashboard.api.publishing import Answer
from arena_dashboard.api.queries import DryRunQuery, RequalificationQuery
from arena_dashboard.context import store
from arena_dashboard.rate_limits import CHALLENGES, limited
from arena_dashboard.security import api_account, bearer

blueprint = APIBlueprint("corrections_api", __name__, tag="Milestones", url_prefix="/api/v1/tournaments/<int:number>")


@blueprint.post("/extensions")
@blueprint.auth_required(bearer)
@blueprint.input(Extension, arg_name="body")
@blueprint.input(DryRunQuery, location="query", arg_name="query")
@blueprint.output(answers.CorrectedMilestone)
def give_extension(number: int, body: Extension, query: DryRunQuery) -> Any:
    """Give one team a later deadline in a milestone. For staff."""
    return _answer(
        number, corrections.extend(store(), api_account(), number, body.team, body.until, dry_run=query.dry_run)
    )


@blueprint.delete("/extensions/<team>")
@blueprint.auth_required(bearer)
@blueprint.input(DryRunQuery, location="query", arg_name="query")
@blueprint.output(answers.CorrectedMilestone)
def withdraw_extension(number: int, team: str, query: DryRunQuery) -> Any:
    """Withdraw a team's extension. For staff."""
    return _answer(number, corrections.withdraw_extension(store(), api_account(), number, team, dry_run=query.dry_run))


@blueprint.put("/deadline")
@blueprint.auth_required(bearer)
@blueprint.input(NewDeadline, arg_name="body")
@blueprint.input(DryRunQuery, location="query", arg_name="query")
@blueprint.output(answers.CorrectedMilestone)
def move_deadline(number: int, body: NewDeadline, query: DryRunQuery) -> Any:
    """Move everyone's deadline in a milestone that has started. For staff."""
    return _answer(
        number, corrections.move_deadline(store(), api_account(), number, body.deadline, dry_run=query.dry_run)
    )


@blueprint.put("/strike")
@blueprint.auth_required(bearer)
@blueprint.input(DryRunQuery, location="query", arg_name="query")
@blueprint.output(answers.CorrectedMilestone)
def strike(number: int, query: DryRunQuery) -> Any:
    """Strike a milestone from the marks. For staff."""
    return _answer(number, corrections.strike(store(), api_account(), number, dry_run=query.dry_run))


@blueprint.delete("/strike")
@blueprint.auth_required(bearer)
@blueprint.input(DryRunQuery, location="query", arg_name="query")
@blueprint.output(answers.CorrectedMilestone)
def put_back(number: int, query: DryRunQuery) -> Any:
    """Put a milestone back into the marks. For staff."""
    return _answer(number, corrections.strike(store(), api_account(), number, False, dry_run=query.dry_run))


@blueprint.delete("/disqualify")
@blueprint.auth_required(bearer)
@blueprint.input(RequalificationQuery, location="query", arg_name="query")
@blueprint.output(answers.CorrectedMilestone)
def requalify(number: int, query: RequalificationQuery) -> Any:
    """Take back a disqualification in a milestone. For staff."""
    return _answer(number, corrections.requalify(store(), api_account(), number, query.bot, dry_run=query.dry_run))


@blueprint.put("/overrides/<name>")
@blueprint.auth_required(bearer)
@blueprint.input(Override, arg_name="body")
@blueprint.input(DryRunQuery, location="query", arg_name="query")
@blueprint.output(answers.CorrectedMilestone)
def override(number: int, name: str, body: Override, query: DryRunQuery) -> Any:
    """Override the mark of an account, or of all in a team. For staff."""
    changed = appeals.override(store(), api_account(), number, name, body.points, body.reason, dry_run=query.dry_run)
    return _answer(number, changed)


@blueprint.delete("/overrides/<name>")
@blueprint.auth_required(bearer)
@blueprint.input(DryRunQuery, location="query", arg_name="query")
@blueprint.output(answers.CorrectedMilestone)
def withdraw_override(number: int, name: str, query: DryRunQuery) -> Any:
    """Withdraw such an override. For staff."""
    return _answer(number, appeals.withdraw_override(store(), api_account(), number, name, dry_run=query.dry_run))


@blueprint.put("/showings/<team>")
@blueprint.auth_required(bearer)
@blueprint.output({}, 204)
def show_games(number: int, team: str) -> str:
    """Let one team see its games in a milestone, for good. For staff."""
    appeals.show_games(store(), api_account(), number, team)
    return ""


@blueprint.get("/practice")
@blueprint.auth_required(bearer)
@blueprint.output(answers.Readiness)
def practice(number: int) -> Any:
    """Where your team stands before a milestone's deadline, or for staff, every team."""
    return {"teams": readiness.readiness(store(), api_account(), number)}


@blueprint.post("/practice")
@limited(CHALLENGES)
@blueprint.auth_required(bearer)
@blueprint.output(answers.Readiness)
def practise(number: int) -> Any:
    """Try those teams' entries on practice deals."""
    readiness.practise(store(), api_account(), number)
    return {"teams": readiness.readiness(store(), api_account(), number)}


def _answer(number: int, changed_marks: list[ChangedMark]) -> Answer:
    report = reports.report(store(), api_account(), number)
    head_to_head = answers.meeting_rows(report.meetings)
    return answers.CorrectedMilestone.of(report, head_to_head=head_to_head, changed_marks=changed_marks)
