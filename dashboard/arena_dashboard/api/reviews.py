"""What the champion thinks of a game, and of a bot's latest games."""

from typing import Any

from apiflask import APIBlueprint

from arena.service.reviews.latest_games import bot_review, request_review
from arena.service.reviews.one_game import review_of_game
from arena_dashboard.api import review_answers
from arena_dashboard.api.queries import BotReviewQuery
from arena_dashboard.context import contest, requested_pool, store
from arena_dashboard.rate_limits import ADVICE, BOT_REVIEWS, limited
from arena_dashboard.security import api_account, api_actor, bearer

blueprint = APIBlueprint("reviews_api", __name__, tag="Reviews", url_prefix="/api/v1")


@blueprint.get("/games/<int:table>/<int:deal>/<int:rotation>/review")
@limited(ADVICE)
@blueprint.output(review_answers.GameReview)
def game(table: int, deal: int, rotation: int) -> Any:
    """For each move of a game: the seat's chance, the best move, and what the move played lost."""
    return review_of_game(store(), api_actor(), table, deal, rotation).as_json()


@blueprint.get("/bots/<owner>/<name>/review")
@blueprint.auth_required(bearer)
@blueprint.input(BotReviewQuery, location="query", arg_name="query")
@blueprint.output(review_answers.BotReview)
def bot(owner: str, name: str, query: BotReviewQuery) -> Any:
    """The latest review of a version's games in one pool. For its team and the staff."""
    return bot_review(store(), api_account(), f"{owner}/{name}", query.version, requested_pool(), contest())


@blueprint.post("/bots/<owner>/<name>/review")
@limited(BOT_REVIEWS)
@blueprint.auth_required(bearer)
@blueprint.input(BotReviewQuery, location="query", arg_name="query")
@blueprint.output(review_answers.BotReview, 202)
def ask(owner: str, name: str, query: BotReviewQuery) -> Any:
    """Have a version's latest games in one pool reviewed. Poll it until its state is not waiting."""
    return request_review(store(), api_account(), f"{owner}/{name}", query.version, requested_pool(), contest())
