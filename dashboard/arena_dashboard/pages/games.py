"""Matches, replays, and the latest games one after another."""

from typing import Any

from apiflask import APIBlueprint
from flask import g, render_template

from arena.service.contests.reports import contest_info
from arena.service.games import reports
from arena_dashboard.api.answers import replay_answer
from arena_dashboard.context import contest, requested_page, store
from arena_dashboard.security import page_actor
from arena_dashboard.translations.wording import narrated, say

blueprint = APIBlueprint("games", __name__, enable_openapi=False)


@blueprint.get("/matches/<int:number>")
def match(number: int) -> str:
    found, games, more = reports.match_report(store(), page_actor(), number, requested_page())
    g.contest = found.contest
    return render_template("match.html", match=found, games=games, more=more)


@blueprint.get("/games/<int:table>/<int:deal>/<int:rotation>")
def replay(table: int, deal: int, rotation: int) -> str:
    found = reports.replay_of(store(), page_actor(), table, deal, rotation)
    g.contest = found.contest
    data = for_the_card_table(found)
    return render_template("replay.html", replay=found, data=data, address_parts=(table, deal, rotation))


@blueprint.get("/games/<int:table>/<int:deal>/<int:rotation>/frames")
def frames(table: int, deal: int, rotation: int) -> dict[str, Any]:
    """Give a script the game in the reader's language, which the API does not."""
    return for_the_card_table(reports.replay_of(store(), page_actor(), table, deal, rotation))


@blueprint.get("/watch")
def watch() -> str:
    contest_info(store(), page_actor(), contest())  # This refuses a contest that the reader cannot see.
    return render_template("watch.html")


def for_the_card_table(found: reports.Replay) -> dict[str, Any]:
    untranslated = replay_answer(found).model_dump(exclude={"frames"})
    return untranslated | {"title": say(found.pool), "frames": narrated(found.frames)}
