"""The review of a bot's latest games."""

from apiflask import APIBlueprint
from flask import redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_login import login_required

from arena.service.reviews.latest_games import GAMES_REVIEWED, bot_review, request_review
from arena_dashboard.context import contest, number, requested_pool, store
from arena_dashboard.errors import shown_on_the_form
from arena_dashboard.links import here
from arena_dashboard.rate_limits import BOT_REVIEWS, limited, posting
from arena_dashboard.security import page_account

blueprint = APIBlueprint("reviews", __name__, enable_openapi=False)


@blueprint.route("/bots/<owner>/<name>/review", methods=["GET", "POST"])
@limited(BOT_REVIEWS, when=posting)
@login_required
def bot(owner: str, name: str) -> ResponseReturnValue:
    version = number("version", 1) if "version" in request.args else None
    subject = store(), page_account(), f"{owner}/{name}", version, requested_pool(), contest()
    if request.method == "POST":
        with shown_on_the_form():
            request_review(*subject)
            return redirect(here())
    return render_template("bot_review.html", review=bot_review(*subject), games_reviewed=GAMES_REVIEWED)
