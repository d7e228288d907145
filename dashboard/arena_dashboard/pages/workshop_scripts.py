"""What the workshop's scripts ask. The answers are JSON in the reader's language, with any markup made by templates."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

from apiflask import APIBlueprint
from flask import render_template, request, url_for
from flask_wtf.csrf import generate_csrf

from arena.errors import NotFoundError
from arena.lab.starters import LANGUAGES, first_text
from arena.lab.trials.steps import STEPS
from arena.service.permissions import Actor, require_account
from arena.service.workshop import drafts, job, reports, starting, versions
from arena.service.workshop.requests import (
    DraftChange,
    EditorText,
    NewComparison,
    NewTrial,
    Question,
    StepAttempt,
    Submission,
)
from arena.store.database import Store
from arena_dashboard.context import contest, from_fields, settings, store
from arena_dashboard.links import bot_url
from arena_dashboard.pages.workshop import LANGUAGE_NAMES
from arena_dashboard.rate_limits import ADVICE, DOWNLOADS, DRAFTS, TRIALS, UPLOADS, limited
from arena_dashboard.security import logged_in_account, page_actor
from arena_dashboard.translations.wording import narrated, say

blueprint = APIBlueprint("workshop_scripts", __name__, url_prefix="/workshop", enable_openapi=False)

_Json = dict[str, Any]
_Text = TypeVar("_Text", bound=EditorText)


@blueprint.get("/login")
def login() -> _Json:
    """A page that has outlived its login finds out here whether its author has logged in again."""
    account = logged_in_account()
    return {"account": account and account.id, "csrf_token": generate_csrf()}


@blueprint.post("/drafts")
@limited(DRAFTS)
def save_draft() -> _Json:
    return drafts.save_draft(store(), page_actor(), contest(), _sent(DraftChange))._asdict()


@blueprint.get("/drafts/<int:draft>")
def draft(draft: int) -> _Json:
    return asdict(drafts.open_draft(store(), page_actor(), contest(), draft))


@blueprint.get("/languages/<language>")
def text_in(language: str) -> _Json:
    """Give the latest draft in this language, or with `starter` or without a draft, the starter."""
    for known in LANGUAGES:
        if known == language:
            has_drafts = logged_in_account() and "starter" not in request.args
            latest = drafts.latest_draft(store(), page_actor(), contest(), known) if has_drafts else None
            return asdict(latest or drafts.OpenedText(known, first_text(known)))
    raise NotFoundError("there is no such starter")


@blueprint.get("/texts")
def texts() -> _Json:
    who = store(), page_actor(), contest()
    listed = {"drafts": drafts.list_drafts(*who), "versions": versions.own_versions(*who)}
    return {"html": render_template("workshop_texts.html", **listed, language_names=LANGUAGE_NAMES)}


@blueprint.get("/bots/<owner>/<name>/versions/<int:number>")
@limited(DOWNLOADS)
def version(owner: str, name: str, number: int) -> _Json:
    return asdict(versions.open_version(store(), page_actor(), contest(), f"{owner}/{name}", number))


@blueprint.post("/submissions")
@limited(UPLOADS)
def submit() -> _Json:
    name, number, _ = versions.submit_text(store(), page_actor(), settings(), contest(), _sent(Submission))
    return {"url": bot_url(name, "bots.version", number=number)}


@blueprint.post("/runs")
@limited(TRIALS)
def run() -> _Json:
    return _start(starting.start_run, NewTrial)


@blueprint.post("/steps")
@limited(TRIALS)
def attempt_step() -> _Json:
    return _start(starting.start_step, StepAttempt)


@blueprint.post("/comparisons")
@limited(TRIALS)
def compare() -> _Json:
    return _start(starting.start_comparison, NewComparison)


@blueprint.post("/questions")
@limited(TRIALS)
def ask() -> _Json:
    return _start(starting.start_question, Question)


@blueprint.get("/trials/<int:number>")
def trial(number: int) -> _Json:
    report = reports.trial_report(store(), page_actor(), number)
    result, fault = report.result, report.fault
    marked = [(fault.line, say(fault.message)), *result.other_faulty_lines] if fault and fault.line else []
    return {
        "id": report.id,
        "finished": report.finished,
        "html": render_template("trial.html", trial=report, steps=STEPS, seconds=job.PLAYING_SECONDS),
        "marked_lines": marked,
        "step_won": report.opponent if result.step_won else None,
        "move": result.reply and result.reply.move,
    }


@blueprint.get("/trials/<int:number>/games/<int:index>")
@limited(ADVICE)
def game(number: int, index: int) -> _Json:
    record, seat, names, frames, review = reports.trial_replay(store(), page_actor(), number, index)
    return {
        "rules": record.rules.name,
        "bots": [{"bot": say(name)} for name in names],
        "record": {"scores": record.scores, "places": record.places},
        "frames": narrated(frames),
        "review": review and review.as_json(),
        "seat": seat,
    }


def _sent(model: type[_Text]) -> _Text:
    require_account(page_actor())  # Someone whose login has ended must hear of that first.
    return from_fields(model, request.form, source=request.form.get("source", ""))


def _start(use_case: Callable[[Store, Actor, str, _Text], int], model: type[_Text]) -> _Json:
    return {"url": url_for(".trial", number=use_case(store(), page_actor(), contest(), _sent(model)))}
