"""Correcting a milestone. Each answer says whose marks change."""

from typing import Any

from apiflask import APIBlueprint

from arena.service.tournaments import reports
from arena.service.tournaments.milestones import corrections
from arena.service.tournaments.milestones.changed_marks import ChangedMark
from arena.service.tournaments.requests import Extension, NewDeadline
from arena_dashboard.api import answers
from arena_dashboard.api.publishing import Answer
from arena_dashboard.api.queries import DryRunQuery, RequalificationQuery
from arena_dashboard.context import store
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


def _answer(number: int, changed_marks: list[ChangedMark]) -> Answer:
    report = reports.report(store(), api_account(), number)
    head_to_head = answers.meeting_rows(report.meetings)
    return answers.CorrectedMilestone.of(report, head_to_head=head_to_head, changed_marks=changed_marks)
