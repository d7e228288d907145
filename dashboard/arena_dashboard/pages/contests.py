"""Contests: the list of them, a front page, and the staff's pages for its settings, its marks and its log."""

from apiflask import APIBlueprint
from flask import Response, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from flask_login import login_required

from arena.competition.ladder import DEFAULT_TARGET
from arena.service import staff_log
from arena.service.contests import notices, reports
from arena.service.contests.requests import ContestChange, NewContest
from arena.service.contests.settings import change_contest, new_contest
from arena.service.copies.reports import likenesses_in_tournament
from arena.service.ladders.requests import LadderChange
from arena.service.ladders.switching import all_ladders, switch_ladder
from arena.service.marks import sheet
from arena.service.tournaments.reports import page_of_tournaments
from arena_dashboard.context import (
    RECENT,
    contest,
    from_fields,
    number,
    requested_page,
    store,
    with_the_pool,
)
from arena_dashboard.errors import require_tick, shown_on_the_form
from arena_dashboard.pages.front import own_work
from arena_dashboard.security import page_account, page_actor
from arena_dashboard.transfers import marks_download

blueprint = APIBlueprint("contests", __name__, url_prefix="/contests", enable_openapi=False)

_NOTICES = 10
_ACTS = 50
_MARKS = 100


@blueprint.get("")
def contests() -> str:
    found, more = reports.page_of_contests(store(), page_actor(), requested_page())
    return render_template("contests.html", contests=found, more=more)


@blueprint.post("")
@login_required
def create() -> ResponseReturnValue:
    form = request.form
    with shown_on_the_form():
        is_public = form.get("seen_by") == "everyone"
        wanted = from_fields(NewContest, form, slug=form.get("slug", ""), public=is_public, **_chosen_game())
        slug = new_contest(store(), page_account(), wanted.slug, wanted)
        return redirect(url_for("contests.desk", contest=slug))
    return contests()


@blueprint.get("/<contest>")
def front() -> str:
    return render_template(
        "contest.html",
        own_work=own_work(contest()),
        notices=notices.page_of_notices(store(), page_actor(), contest(), requested_page(_NOTICES, "notices")),
        summaries=page_of_tournaments(store(), page_actor(), RECENT, contest())[0],
    )


@blueprint.post("/<contest>/notices")
@login_required
def change_notices() -> ResponseReturnValue:
    with shown_on_the_form():
        if "delete" in request.form:
            notices.delete_notice(store(), page_account(), contest(), number("delete", 0))
        else:
            notices.post_notice(store(), page_account(), contest(), request.form.get("notice", ""))
        return redirect(url_for("contests.front"))
    g.page_path = url_for("contests.front")
    return front()


@blueprint.get("/<contest>/staff")
@login_required
def desk() -> str:
    return _desk()


@blueprint.post("/<contest>/staff")
@login_required
def change() -> ResponseReturnValue:
    form = request.form
    with shown_on_the_form():
        wanted = from_fields(
            ContestChange,
            form,
            title=form.get("title"),
            text=form.get("text"),
            public=form["seen_by"] == "everyone" if "seen_by" in form else None,
            self_enrol="self_enrol" in form,
            team_size=form.get("team_size") or 1,
            archived="archived" in form,
            review="no_review" not in form,
            lessons="no_lessons" not in form,
            **_chosen_game(),
        )
        change_contest(store(), page_account(), contest(), wanted)
        flash(gettext("Saved."))
        return redirect(url_for("contests.desk"))
    return _desk()


@blueprint.post("/<contest>/ladders")
@login_required
def set_ladder() -> ResponseReturnValue:
    with shown_on_the_form():
        switch_the_chosen_ladder()
        flash(gettext("Saved."))
        return redirect(url_for("contests.desk"))
    return _desk()


@blueprint.get("/<contest>/marks")
@login_required
def marks() -> str:
    found = sheet.marks(store(), page_account(), contest(), requested_page(_MARKS))
    return render_template(
        "marks.html",
        milestones=found.milestones,
        members=found.members,
        more=found.more,
        without_ids=found.unknown_to_moodle,
        likenesses=[likenesses_in_tournament(store(), page_account(), each.id) for each in found.milestones],
    )


@blueprint.get("/<contest>/marks.<any(csv,xlsx):kind>")
@login_required
def download_marks(kind: str) -> Response:
    return marks_download(page_account(), kind)


@blueprint.get("/<contest>/log")
@login_required
def log() -> str:
    acts, more = staff_log.page_of_acts(store(), page_account(), requested_page(_ACTS), contest())
    return render_template("staff_log.html", acts=acts, more=more)


@blueprint.post("/<contest>/log")
@login_required
def strike_out() -> ResponseReturnValue:
    with shown_on_the_form():
        require_tick()
        staff_log.strike_out(store(), page_account(), number("line", 0), contest())
        return redirect(url_for("contests.log"))
    return log()


def switch_the_chosen_ladder() -> None:
    target = None if "off" in request.form else request.form.get("target") or DEFAULT_TARGET
    wanted = with_the_pool(LadderChange, request.values, target=target)
    switch_ladder(store(), page_account(), wanted.chosen_pool(), wanted.target, contest())


def _chosen_game() -> dict[str, str | None]:
    """The form has one choice for both, such as "classic 4"."""
    rules, _, players = request.form.get("game", "").partition(" ")
    return {"rules": rules or None, "players": players or None}


def _desk() -> str:
    reports.require_staff(store(), page_account(), contest())
    return render_template(
        "contest_desk.html",
        summaries=page_of_tournaments(store(), page_account(), RECENT, contest())[0],
        ladders=all_ladders(store(), page_account(), contest()),
        usual_target=DEFAULT_TARGET,
    )
