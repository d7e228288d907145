"""The workshop's page. workshop_scripts.py answers what its scripts ask."""

import io
from dataclasses import asdict
from typing import Any

from apiflask import APIBlueprint
from flask import Response, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from arena.errors import NotFoundError
from arena.game.frames import seat_frame
from arena.hosting.archive import pack
from arena.lab.starters import LANGUAGES, PROGRAMS, STARTERS, first_text, starter
from arena.lab.trials.steps import BUILT_IN, STEPS
from arena.service.accounts.registration import registration_mode
from arena.service.contests.reports import contest_info
from arena.service.workshop import job, starting
from arena.service.workshop.drafts import OpenedText, latest_draft
from arena.service.workshop.lessons import LESSONS, Lesson
from arena.service.workshop.reports import YOUR_BOT, progress
from arena.service.workshop.versions import own_versions
from arena_dashboard import manual
from arena_dashboard.context import contest, number, status, store
from arena_dashboard.current_contest import detour_to_own_contest
from arena_dashboard.security import logged_in_account, page_actor
from arena_dashboard.translations.wording import say

blueprint = APIBlueprint("workshop", __name__, url_prefix="/workshop", enable_openapi=False)

LANGUAGE_NAMES = {"python": "Python", "javascript": "JavaScript", "cpp": "C++", "rust": "Rust", "java": "Java"}
_FIRST_NAME = "mybot"


@blueprint.get("")
def page() -> ResponseReturnValue:
    if detour := detour_to_own_contest():
        return detour
    account, shown, offer = logged_in_account(), contest_info(store(), page_actor(), contest()), status(page_actor())
    so_far = progress(store(), page_actor(), contest())
    draft = latest_draft(store(), account, contest()) if account else None
    versions = own_versions(store(), account, contest()) if account else []
    lessons = LESSONS if shown.lessons else {}
    data = {
        "account": account and account.id,
        "slug": shown.slug,
        "text": asdict(draft or OpenedText("python", first_text("python"))),
        "completions": manual.completions(),
        "positions": {step: _position_of(step, lesson) for step, lesson in lessons.items()},
        "replay": _replay_asked_for(),
    }
    return render_template(
        "workshop.html",
        data=data,
        status=offer,
        registration=registration_mode(store(), page_actor()),
        languages={
            key: LANGUAGE_NAMES[key] for key in LANGUAGES if key not in PROGRAMS or PROGRAMS[key] in offer.toolchains
        },
        starters=STARTERS,
        steps=STEPS,
        next_step=next((step for step in STEPS if step not in so_far.steps_won), STEPS[-1]),
        steps_won=so_far.steps_won,
        other_opponents=[*BUILT_IN[len(STEPS) :], *so_far.uploaded_opponents],
        lessons=lessons,
        bot_name=versions[0].bot.partition("/")[2] if versions else _FIRST_NAME,
        reference=manual.manual_page("reference"),
        budget={"games": starting.TEST_GAMES, "seconds": job.PLAYING_SECONDS},
    )


@blueprint.get("/starters/<name>.zip")
def starter_zip(name: str) -> Response:
    if name not in STARTERS:
        raise NotFoundError("there is no such starter")
    packed = io.BytesIO(pack(starter(name)))
    return send_file(packed, "application/zip", as_attachment=True, download_name=f"{name}-starter.zip")


def _position_of(step: str, lesson: Lesson) -> dict[str, Any]:
    names = [say(YOUR_BOT), step]
    return {"frame": seat_frame(lesson.game().view(0), 0, 0, names), "names": names, "better": lesson.better}


def _replay_asked_for() -> dict[str, Any] | None:
    """A replay's page links here, so that the editor's text can be asked about its game."""
    if "table" not in request.args:
        return None
    game: dict[str, Any] = {key: number(key, 0, least=0) for key in ("table", "deal", "rotation")}
    return {"url": url_for("games.frames", **game), "game": game, "move": number("move", 0, least=0)}
