"""Rankings."""

from typing import cast, get_args

from apiflask import APIBlueprint
from flask import render_template, request
from flask_login import login_required

from arena.errors import InputError
from arena.service.copies.reports import likenesses_in_ranking
from arena.service.rankings import reports as rankings
from arena.service.rankings.reports import Order
from arena_dashboard.context import (
    STANDINGS_A_PAGE,
    contest,
    names_a_pool,
    requested_page,
    requested_pool,
    store,
)
from arena_dashboard.current_contest import current_contest
from arena_dashboard.security import page_account, page_actor

blueprint = APIBlueprint("rankings", __name__, enable_openapi=False)


@blueprint.get("/rankings")
def ranking() -> str:
    pool, page = requested_pool(), requested_page(STANDINGS_A_PAGE)
    pools = rankings.ranked_pools(store(), page_actor(), contest())
    if pools and pool not in pools and not names_a_pool():
        pool = pools[0]
    sort, search = request.args.get("sort") or "-elo", request.args.get("q", "")
    if (order := sort.removeprefix("-")) not in get_args(Order):
        raise InputError(
            "sort is one of {choices}, with a minus in front for the largest first", choices=", ".join(get_args(Order))
        )
    found = rankings.ranking(
        store(), page_actor(), pool, page, search, cast(Order, order), sort.startswith("-"), contest()
    )
    at_the_top = page.number == 1 and sort == "-elo" and not search
    meetings = rankings.head_to_head(store(), page_actor(), pool, contest=contest()) if at_the_top else {}
    best = [standing.bot for standing in found.standings[: rankings.CROSS_TABLE_BOTS]]
    is_staff = (shown := current_contest()) is not None and shown.may_run
    likenesses = likenesses_in_ranking(store(), page_actor(), pool, contest()) if is_staff and at_the_top else None
    return render_template(
        "ranking.html", ranking=found, sort=sort, best=best, meetings=meetings, pools=pools, likenesses=likenesses
    )


@blueprint.get("/rankings/copies")
@login_required
def copies() -> str:
    found = likenesses_in_ranking(store(), page_account(), requested_pool(), contest())
    return render_template("ranking_copies.html", found=found, pool=requested_pool())
