"""What staff do with one tournament: editing, copying, releasing, renaming, its sources, and presenting a final."""

from functools import partial
from typing import Literal, NamedTuple

from apiflask import APIBlueprint
from flask import Response, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from flask_login import login_required

from arena.errors import NotFoundError
from arena.service.games.reports import replay_of
from arena.service.marks.sources import check_sources
from arena.service.tournaments import editing, reports
from arena.service.tournaments.announce import announce
from arena.service.tournaments.choices import Choices
from arena.service.tournaments.finals.rounds import Round, game_to_present, rounds_to_present
from arena.service.tournaments.release import release
from arena.service.tournaments.requests import Release
from arena_dashboard import context
from arena_dashboard.context import store
from arena_dashboard.errors import require_tick, shown_on_the_form
from arena_dashboard.pages.games import for_the_card_table
from arena_dashboard.pages.tournament_form import as_form, is_preview, tournament_form
from arena_dashboard.pages.tournaments import tournament
from arena_dashboard.rate_limits import DOWNLOADS, FINDINGS, limited
from arena_dashboard.repeated_forms import previews
from arena_dashboard.security import page_account, page_actor
from arena_dashboard.transfers import sources_download

blueprint = APIBlueprint("tournament_staff", __name__, url_prefix="/tournaments/<int:number>", enable_openapi=False)


@blueprint.route("/edit", methods=["GET", "POST"])
@previews(is_preview)
@login_required
def edit(number: int) -> ResponseReturnValue:
    def save(choices: Choices) -> int:
        editing.edit(store(), page_account(), number, choices)
        return number

    _fill_in_the_form(number)
    return tournament_form(partial(editing.changed_request, store(), page_account(), number), save, edited=number)


@blueprint.route("/copy", methods=["GET", "POST"])
@previews(is_preview)
@login_required
def copy(number: int) -> ResponseReturnValue:
    _fill_in_the_form(number, deadline=None)
    wanted = partial(editing.copied_request, store(), page_account(), number)
    return tournament_form(wanted, lambda choices: announce(store(), page_account(), wanted(choices)))


def _fill_in_the_form(number: int, **changes: object) -> None:
    choices = editing.stored_choices(store(), page_account(), number)
    g.contest = reports.summary(store(), page_account(), number).contest
    if request.method == "GET":
        g.filled_in = as_form(choices | changes)


@blueprint.post("/release")
@login_required
def release_results(number: int) -> ResponseReturnValue:
    form = request.form
    with shown_on_the_form():
        require_tick()
        wanted = context.from_fields(Release, form)
        release(store(), page_account(), number, wanted.audience, wanted.rounds)
        flash(gettext("It is released."))
        if "step" in form:
            return redirect(url_for("tournament_staff.present", number=number, step=context.number("step", 1)))
        return redirect(url_for("tournaments.tournament", number=number))
    return tournament(number)


@blueprint.post("/terms")
@login_required
def amend(number: int) -> ResponseReturnValue:
    form = request.form
    changes = (
        {"points": form["points"], "practice": "practice" in form} if "points" in form else {"name": form.get("name")}
    )
    with shown_on_the_form():
        editing.edit(store(), page_account(), number, changes)
        return redirect(url_for("tournaments.tournament", number=number))
    return tournament(number)


@blueprint.get("/sources")
@limited(FINDINGS)
@login_required
def sources(number: int) -> str:
    findings, summary = check_sources(store(), page_account(), number), reports.summary(store(), page_account(), number)
    g.contest = summary.contest
    return render_template("sources.html", findings=findings, summary=summary)


@blueprint.get("/sources.zip")
@limited(DOWNLOADS)
@login_required
def download_sources(number: int) -> Response:
    return sources_download(page_account(), number)


class _Step(NamedTuple):
    shows: Literal["pairings", "game", "result", "winner"]
    round: int
    pairing: int
    """The index of the pairing that it is about. Those before it in the round have been revealed."""


@blueprint.get("/present")
def present(number: int) -> str:
    """Each step has its own address, and its page holds nothing of the later ones."""
    rounds, report = rounds_to_present(store(), page_actor(), number), reports.report(store(), page_actor(), number)
    g.contest, steps, position = report.contest, _steps(rounds), context.number("step", 1)
    if position > len(steps):
        raise NotFoundError("this final is shown in {count} steps", count=len(steps))
    step, game = steps[position - 1], None
    if step.shows == "game":
        pairing = rounds[step.round].pairings[step.pairing]
        winner, table = next((n for n, side in enumerate(pairing.bots) if side.won), 0), pairing.table or 0
        if found := game_to_present(store(), page_actor(), number, table, winner):
            address = url_for("games.replay", table=table, deal=found[0], rotation=found[1])
            game = for_the_card_table(replay_of(store(), page_actor(), table, *found)) | {"address": address}
    ends_its_round = position == len(steps) or steps[position].shows == "pairings"
    return render_template(
        "present.html",
        report=report,
        rounds=rounds,
        step=step,
        position=position,
        steps=len(steps),
        game=game,
        ends_its_round=ends_its_round,
    )


def _steps(rounds: list[Round]) -> list[_Step]:
    steps = []
    for number, shown in enumerate(rounds):
        steps.append(_Step("pairings", number, 0))
        for index, pairing in enumerate(shown.pairings):
            if pairing.table and pairing.decided_by != "disqualification":
                steps.append(_Step("game", number, index))
            if pairing.decided_by != "bye":
                steps.append(_Step("result", number, index))
    return [*steps, _Step("winner", len(rounds) - 1, 0)]
