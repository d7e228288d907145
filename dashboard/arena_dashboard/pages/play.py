"""A visitor's game against house bots. The cookie holds only its key."""

from typing import Any

from apiflask import APIBlueprint
from flask import Response, g, jsonify, make_response, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from arena.bots import REVISIONS
from arena.competition.pool import DEFAULT_CONTEST
from arena.game.rules import Rules
from arena.service.contests.reports import contest_info
from arena.service.games import human_play
from arena.service.requests import GameChoice
from arena.service.reviews import visitors
from arena_dashboard.context import number, store, with_the_pool
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.rate_limits import ADVICE, HINTS_BY_GAME, MOVES_BY_ADDRESS, MOVES_BY_GAME, PLAYS, limited, posting
from arena_dashboard.security import page_actor
from arena_dashboard.translations.wording import narrated, say

blueprint = APIBlueprint("play", __name__, url_prefix="/play", enable_openapi=False)

_WORST_SHOWN = 3
_CHOICES = ("rules", "players", "option", "opponent")


@blueprint.route("", methods=["GET", "POST"])
@limited(PLAYS, when=posting)
def table() -> ResponseReturnValue:
    key = session.get("play", "")
    if request.method == "POST":
        with shown_on_the_form():
            wanted = with_the_pool(GameChoice, request.form)
            # Only the classic game has more seats or options, so whoever asks for those means it.
            rule_set = "classic" if wanted.players > 2 or wanted.options else wanted.rules
            rules, opponent = Rules.of(rule_set, wanted.players, wanted.options), request.form.get("opponent", "greedy")
            session["play"] = human_play.start_game(store(), page_actor(), rules, opponent, key)
            return redirect(url_for("play.table"))
    game = human_play.find_game(store(), page_actor(), key)
    advice = contest_info(store(), page_actor(), DEFAULT_CONTEST).review
    asked_for = MultiDict((key, value) for key, value in request.args.items(multi=True) if key in _CHOICES)
    if request.method == "GET":
        g.filled_in = asked_for or (game and _choices_of(game))
    return render_template(
        "play.html",
        game=game,
        data=game and _as_json(game),
        house=REVISIONS,
        advice=advice,
        asks_for_a_new_game=bool(asked_for) or request.method == "POST",
    )


@blueprint.post("/moves")
@limited(MOVES_BY_GAME, MOVES_BY_ADDRESS)
def move() -> Response:
    key = session.get("play", "")
    sent = number("number", 0, least=0), request.form.get("move", ""), request.form.get("game", "")
    try:
        return jsonify(_as_json(human_play.make_move(store(), page_actor(), key, *sent)))
    except human_play.StaleGameError as error:
        return _refuse_as_stale(error)


@blueprint.get("/hint")
@limited(HINTS_BY_GAME, ADVICE)
def hint() -> Response:
    shown = request.args.get("game", ""), number("number", 0, least=0)
    try:
        advice = visitors.hint(store(), page_actor(), session.get("play", ""), *shown)
    except human_play.StaleGameError as error:
        return _refuse_as_stale(error)
    return jsonify(best=advice.best.text, chance=advice.chance)


@blueprint.get("/review")
@limited(ADVICE)
def review() -> str:
    seat, found, frames = visitors.review_of_own_game(store(), page_actor(), session.get("play", ""))
    record = found.record
    data = {
        "rules": record.rules.name,
        "bots": [{"bot": say(name)} for name in record.names],
        "record": {"scores": record.scores, "places": record.places},
        "frames": narrated(frames),
        "review": found.as_json(),
        "seat": seat,
        "own_seat": seat,
    }
    marked = sorted((move for move in found.own_moves(seat) if move.mark), key=lambda move: -move.loss)
    worst = [move.as_json() for move in marked[:_WORST_SHOWN]]
    return render_template("play_review.html", rules=record.rules, data=data, balance=found.balance(seat), worst=worst)


def _choices_of(game: human_play.HumanGame) -> MultiDict[str, str]:
    """Return the form as it was filled in for this game."""
    rules = game.rules
    chosen = [("rules", rules.name), ("players", str(rules.players)), ("opponent", game.opponent)]
    return MultiDict([*chosen, *(("option", option) for option in rules.options)])


def _refuse_as_stale(error: human_play.StaleGameError) -> Response:
    return make_response(jsonify(error=say(error), stale=True), 400)


def _as_json(game: human_play.HumanGame) -> dict[str, Any]:
    return {
        **{key: getattr(game, key) for key in ("id", "seat", "moves")},
        "names": [say(name) for name in game.names],
        "frames": narrated(game.frames),
        "legal": [{"text": move.text, "kind": move.kind, "cards": move.cards} for move in game.legal],
        "outcome": game.outcome and game.outcome._asdict(),
    }
