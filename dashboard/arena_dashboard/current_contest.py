"""Keeping a reader in their contest: every link and form of a page leads on within the contest that the page is in."""

from typing import Any

from flask import Flask, g, has_request_context, redirect, render_template, request
from flask.typing import ResponseReturnValue

from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import NotFoundError
from arena.service.contests.reports import ContestInfo, contest_info, page_of_contests
from arena.service.paging import Page
from arena.service.submissions.destination import likely_contests
from arena_dashboard.context import contest, store
from arena_dashboard.links import here
from arena_dashboard.security import logged_in_account, page_actor

_WITHOUT_A_CONTEST = (
    "static",
    "guides.chart_library",
    "guides.editor_library",
    "organiser.",
    "accounts.reset",
    "accounts.back_from",
)


def follow_contests(app: Flask) -> None:
    app.jinja_env.globals.update(
        current_contest=current_contest, has_several_contests=_has_several_contests, contest_flag=_contest_flag
    )

    @app.url_value_preprocessor
    def take_it_from_the_path(_: str | None, values: dict[str, Any] | None) -> None:
        if values and "contest" in values:
            g.contest = values.pop("contest")

    @app.url_defaults
    def put_it_into_links(endpoint: str, values: dict[str, Any]) -> None:
        in_the_path = app.url_map.is_endpoint_expecting(endpoint, "contest")
        if "contest" not in values and (in_the_path or _needs_it_in_the_query(endpoint, values)):
            shown = current_contest() if has_request_context() and contest() != DEFAULT_CONTEST else None
            values["contest"] = shown.slug if shown else DEFAULT_CONTEST
        if values.get("contest") == DEFAULT_CONTEST and not in_the_path:
            del values["contest"]


def current_contest() -> ContestInfo | None:
    """Return the page's contest, or None if the reader cannot see it."""
    if "database_down" in g:
        return None
    known: dict[str, ContestInfo | None] = g.setdefault("contests", {})
    if contest() not in known:
        try:
            known[contest()] = contest_info(store(), page_actor(), contest())
        except NotFoundError:
            known[contest()] = None
    return known[contest()]


def detour_to_own_contest() -> ResponseReturnValue | None:
    """On a page that takes bots, lead someone who names no contest to theirs, or ask them which they mean."""
    account = logged_in_account()
    slugs = likely_contests(store(), account) if account and not request.args.get("contest") else [DEFAULT_CONTEST]
    if len(slugs) > 1:
        contests = [contest_info(store(), page_actor(), slug) for slug in slugs]
        return render_template("which_contest.html", contests=contests)
    return None if slugs == [DEFAULT_CONTEST] else redirect(here(contest=slugs[0]))


def _needs_it_in_the_query(endpoint: str, values: dict[str, Any]) -> bool:
    """The number of a tournament, a match or a table says which contest it is in."""
    is_numbered = "owner" not in values and ("number" in values or "table" in values)
    return not is_numbered and not endpoint.startswith(_WITHOUT_A_CONTEST)


def _has_several_contests() -> bool:
    return "database_down" not in g and page_of_contests(store(), page_actor(), Page(1, 1))[1]


def _contest_flag() -> str:
    shown = current_contest()
    return f" --contest {shown.slug}" if shown and not shown.is_default else ""
