"""The front page, which says what the arena is, and shows an author their own bots first."""

from typing import NamedTuple

from apiflask import APIBlueprint
from flask import render_template

from arena.competition.pool import DEFAULT_CONTEST
from arena.service.contests.notices import page_of_notices
from arena.service.contests.reports import ContestInfo, contest_info, usual_contest
from arena.service.paging import Page
from arena.service.rankings.reports import all_rankings
from arena.service.submissions.reports import BotInfo, page_of_bots
from arena.service.tournaments.agenda import Deadline, next_deadline, on_now
from arena_dashboard.context import PAGE_SIZE, contest, store
from arena_dashboard.security import logged_in_account, page_actor

blueprint = APIBlueprint("front", __name__, enable_openapi=False)

_BEST = 5
_TOURNAMENTS = 3


class OwnWork(NamedTuple):
    """An author's bots and next deadline in one contest."""

    contest: ContestInfo
    bots: list[BotInfo]
    deadline: Deadline | None


@blueprint.get("/")
def home() -> str:
    notices, _ = page_of_notices(store(), page_actor(), contest(), Page(1, 1))
    # A student who types the arena's bare address is after their course.
    slugs = [usual_contest(store(), page_actor()), contest()] if contest() == DEFAULT_CONTEST else [contest()]
    return render_template(
        "home.html",
        rankings=all_rankings(store(), page_actor(), _BEST, contest()),
        summaries=on_now(store(), page_actor(), _TOURNAMENTS, contest()),
        notices=notices,
        own_work=[work for slug in dict.fromkeys(slugs) if (work := own_work(slug))],
    )


def own_work(slug: str) -> OwnWork | None:
    """Return what a reader who is logged in has in this contest, or None if that is nothing."""
    if (account := logged_in_account()) is None:
        return None
    shown = contest_info(store(), account, slug)
    bots, _ = page_of_bots(store(), account, shown.team, Page(1, PAGE_SIZE), slug) if shown.team else ([], False)
    work = OwnWork(shown, [bot for bot in bots if not bot.retired], next_deadline(store(), account, slug))
    return work if work.bots or work.deadline or shown.role == "contestant" else None
