"""A visitor's game against house bots. The cookie holds only its key."""

from typing import Any

from apiflask import APIBlueprint
from flask import Response, jsonify, make_response, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from arena.bots import REVISIONS
from arena.game.rules import Rules
from arena.service.games import human_play
from arena_dashboard.context import client_address, number, rate_limits, store
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.security import page_actor

blueprint = APIBlueprint("play", __name__, url_prefix="/play", enable_openapi=False)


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
    return render_template("play.html", game=game, data=game and _as_json(game), house=REVISIONS)


@blueprint.post("/moves")
def move() -> Response:
    key = session.get("play", "")
    rate_limits().play_move(client_address(), key)
    sent = number("number", 0, least=0), request.form.get("move", ""), request.form.get("game", "")
    try:
        return jsonify(_as_json(human_play.make_move(store(), page_actor(), key, *sent)))
    except human_play.StaleGameError as error:
        return make_response(jsonify(error=str(error), stale=True), 400)


def _as_json(game: human_play.HumanGame) -> dict[str, Any]:
    return {
        **{key: getattr(game, key) for key in ("id", "seat", "names", "frames", "moves")},
        "legal": [{"text": move.text, "kind": move.kind, "cards": move.cards} for move in game.legal],
        "outcome": game.outcome and game.outcome._asdict(),
    }
