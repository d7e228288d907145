"""The review of one stored game. It takes about as long as its replay, so it is neither a job nor stored."""

from arena.lab.review.game import GameReview, review_game
from arena.service.games.records import records_of
from arena.service.games.reports import visible_game
from arena.service.permissions import Actor
from arena.store.database import Store


def review_of_game(store: Store, actor: Actor, table_id: int, deal: int, rotation: int) -> GameReview:
    """Whoever may see the game may see its review, unless its contest has switched review off."""
    with store.read() as session:
        game, access = visible_game(session, actor, table_id, deal, rotation)
        access.require_review()
        (record,) = records_of(session, [game])
    return review_game(record.public())
