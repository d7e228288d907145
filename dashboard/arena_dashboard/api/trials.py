"""The workshop's trials."""

from typing import Any

from apiflask import APIBlueprint

from arena.service.workshop import reports
from arena.service.workshop.requests import NewTrial
from arena.service.workshop.starting import start_run
from arena_dashboard.api.publishing import publish
from arena_dashboard.context import store
from arena_dashboard.rate_limits import TRIALS, limited
from arena_dashboard.security import api_account, bearer
from arena_dashboard.transfers import contest_for_a_bot

blueprint = APIBlueprint("trials_api", __name__, tag="Trials", url_prefix="/api/v1")

publish(
    "TrialFault",
    reports.FaultReport,
    "message",
    line="The line of the source, from 1, if that is known.",
    move="The move of its game, from 0, if it happened in one.",
    details="The traceback, or what the bot or its build printed.",
)
Trial = publish(
    "Trial",
    reports.TrialReport,
    "id finished opponent rules=rules.name rules.players deals result.games result.wins",
    state="waiting, playing, done, replaced by a later trial, or error if the arena failed to play it.",
    fault="The bot's first, at which the trial stops.",
)


@blueprint.post("/trials")
@limited(TRIALS)
@blueprint.auth_required(bearer)
@blueprint.input(NewTrial, arg_name="body")
@blueprint.output(Trial, 202)
def start(body: NewTrial) -> Any:
    """Play some text against an opponent, privately and unrated. It replaces the team's trial that is under way."""
    number = start_run(store(), api_account(), contest_for_a_bot(api_account()), body)
    return reports.trial_report(store(), api_account(), number)


@blueprint.get("/trials/<int:number>")
@blueprint.auth_required(bearer)
@blueprint.output(Trial)
def trial(number: int) -> Any:
    """A trial's result. Poll it until it is finished. For its team alone."""
    return reports.trial_report(store(), api_account(), number)
