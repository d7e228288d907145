"""A visitor's game against house bots. The cookie holds only its key."""

from typing import Any

from apiflask import APIBlueprint
from flask import Response, jsonify, make_response, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from arena.bots import REVISIONS
from arena.competition.pool import DEFAULT_CONTEST
from arena.game.rules import Rules
from arena.service.contests.reports import contest_info
from arena.service.games import human_play
from arena.service.reviews import visitors
from arena_dashboard.context import client_address, number, rate_limits, store
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.security import page_actor

blueprint = APIBlueprint("play", __name__, url_prefix="/play", enable_openapi=False)

_WORST_SHOWN = 3


@blueprint.route("", methods=["GET", "POST"])
def table() -> ResponseReturnValue:
    key = session.get("play", "")
    if request.method == "POST":
        with shown_on_the_form():
            form = request.form
            rules = Rules.of(form.get("rules"), number("players", 2), form.getlist("option"))
            rate_limits().new_play(client_address())
            session["play"] = human_play.start_game(store(), page_actor(), rules, form.get("opponent", "greedy"), key)
            return redirect(url_for("play.table"))
    game = human_play.find_game(store(), page_actor(), key)
    advice = contest_info(store(), page_actor(), DEFAULT_CONTEST).review
    return render_template("play.html", game=game, data=game and _as_json(game), house=REVISIONS, advice=advice)


@blueprint.post("/moves")
def move() -> Response:
    key = session.get("play", "")
    rate_limits().play_move(client_address(), key)
    sent = number("number", 0, least=0), request.form.get("move", ""), request.form.get("game", "")
    try:
        return jsonify(_as_json(human_play.make_move(store(), page_actor(), key, *sent)))
    except human_play.StaleGameError as error:
        return _refuse_as_stale(error)


@blueprint.get("/hint")
def hint() -> Response:
    rate_limits().advice(client_address())
    shown = request.args.get("game", ""), number("number", 0, least=0)
    try:
        advice = visitors.hint(store(), page_actor(), session.get("play", ""), *shown)
    except human_play.StaleGameError as error:
        return _refuse_as_stale(error)
    return jsonify(best=advice.best.text, chance=advice.chance)


@blueprint.get("/review")
def review() -> str:
    rate_limits().advice(client_address())
    seat, found, frames = visitors.review_of_own_game(store(), page_actor(), session.get("play", ""))
    record = found.record
    data = {
        "rules": record.rules.name,
        "bots": [{"bot": name} for name in record.names],
        "record": {"scores": record.scores, "places": record.places},
        "frames": frames,
        "review": found.as_json(),
        "seat": seat,
    }
    marked = sorted((move for move in found.own_moves(seat) if move.mark), key=lambda move: -move.loss)
    worst = [move.as_json() for move in marked[:_WORST_SHOWN]]
    return render_template("play_review.html", rules=record.rules, data=data, balance=found.balance(seat), worst=worst)


def _refuse_as_stale(error: human_play.StaleGameError) -> Response:
    return make_response(jsonify(error=str(error), stale=True), 400)


def _as_json(game: human_play.HumanGame) -> dict[str, Any]:
    return {
        **{key: getattr(game, key) for key in ("id", "seat", "names", "frames", "moves")},
        "legal": [{"text": move.text, "kind": move.kind, "cards": move.cards} for move in game.legal],
        "outcome": game.outcome and game.outcome._asdict(),
    }
