"""A bot's page."""

from typing import Any, cast, get_args

from apiflask import APIBlueprint
from flask import Response, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_login import login_required

from arena.bots import REVISIONS
from arena.competition.terms import SECRET_NAME
from arena.errors import InputError, NotFoundError
from arena.service.games import bot_games
from arena.service.games.bot_games import ResultFilter
from arena.service.rankings.history import rating_curve
from arena.service.rankings.profile import bot_profile
from arena.service.reviews.latest_games import bot_review
from arena.service.submissions import reports
from arena.service.submissions.bot_tokens import bot_token
from arena.service.tournaments.reports import page_of_challenges
from arena_dashboard.context import (
    HISTORY_A_PAGE,
    contest,
    number,
    requested_page,
    requested_pool,
    status,
    store,
)
from arena_dashboard.current_contest import current_contest
from arena_dashboard.links import bot_url, here
from arena_dashboard.rate_limits import DOWNLOADS, limited
from arena_dashboard.security import page_account, page_actor
from arena_dashboard.transfers import streamed_download

blueprint = APIBlueprint("profiles", __name__, enable_openapi=False)

_ROWS = 10
_GAMES_A_DOWNLOAD = 100


@blueprint.get("/bots/<name>")
def ownerless(name: str) -> str:
    """Show a house bot, or a file that the operator gave to `arena tournament`."""
    try:
        results = _results(name)
    except NotFoundError:
        if name != SECRET_NAME:
            raise
        return render_template("secret_bot.html")
    return render_template("bot.html", name=name, bot=None, house=name in REVISIONS, **results)


@blueprint.get("/bots/<owner>/<name>")
def bot(owner: str, name: str) -> ResponseReturnValue:
    name = f"{owner}/{name}"
    found = reports.bot_info(
        store(), page_actor(), name, requested_page(_ROWS, "versions"), contest(), name_organisers=True
    )
    g.page_path = bot_url(found.name)
    if found.name != name and request.method == "GET":
        return redirect(here())  # It has been renamed.
    challenges = page_of_challenges(store(), page_actor(), name, requested_page(_ROWS, "challenges"), contest())
    private: dict[str, Any] = {}
    if found.managed:
        private["benchings"] = reports.benchings(store(), page_account(), name, contest())
        private["latest"] = bot_games.latest_fault(store(), page_account(), name, contest())
    if found.managed and found.remote:
        private |= {"token": bot_token(store(), page_account(), name, contest()), "status": status(page_actor())}
    results = _results(name)
    if found.managed and (source := results["source"]) and (shown := current_contest()) and shown.review:
        private["review"] = bot_review(store(), page_account(), name, source.version, source.pool, contest())
    private["games_a_download"] = _GAMES_A_DOWNLOAD
    return render_template("bot.html", name=name, bot=found, challenges=challenges, **private, **results)


@blueprint.get("/bots/<owner>/<name>/games.jsonl")
@limited(DOWNLOADS)
@login_required
def download_games(owner: str, name: str) -> Response:
    """Give a bot's team what `arena games` would: its latest games, with its own notes and faults."""
    opponent = request.args.get("opponent", "").strip() or None
    records = bot_games.latest_records(
        store(), page_account(), f"{owner}/{name}", _result_filter(), _GAMES_A_DOWNLOAD, opponent, contest()
    )
    return streamed_download((f"{record.to_json()}\n" for record in records), "application/jsonl", "games.jsonl")


def _result_filter() -> ResultFilter | None:
    if (result := request.args.get("result") or None) not in (None, *get_args(ResultFilter)):
        raise InputError("result is one of {choices}", choices=", ".join(get_args(ResultFilter)))
    return cast(ResultFilter | None, result)


def _results(name: str) -> dict[str, Any]:
    args = request.args
    pool = requested_pool() if "rules" in args else None
    version = number("version", 0, least=0) if "version" in args else 0
    profile = bot_profile(
        store(), page_actor(), name, pool, version or None, requested_page(_ROWS, "opponents"), contest()
    )
    if profile:
        pool, version = profile.pool, profile.standing.version
    # A version that has only played challenges has games, but no rating.
    source = bot_games.where_it_played(store(), page_actor(), name, pool, version or None, contest())
    points = profile and rating_curve(store(), page_actor(), profile.pool, profile.standing, HISTORY_A_PAGE, contest())
    # One with the same files as another has that one's rating, and no games.
    if source is None:
        return {"profile": profile, "source": None, "history": points}
    wanted = args.get("opponent", "").strip(), _result_filter(), requested_page(_ROWS)
    try:
        games, problem = (
            bot_games.page_of_games(store(), page_actor(), name, source.version, source.pool, *wanted, contest()),
            None,
        )
    except InputError as error:
        games, problem = ([], False), str(error)
    return {"profile": profile, "source": source, "history": points, "games": games, "filter_problem": problem}
