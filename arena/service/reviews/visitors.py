"""A hint in a visitor's game, and its review afterwards. The default contest's setting can switch both off."""

from dataclasses import replace
from typing import NamedTuple

from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import InputError, NotFoundError
from arena.game.frames import Frame, open_frames
from arena.game.replay import game_before
from arena.lab.review.game import GameReview, review_game
from arena.native.champion import Judgement, advise
from arena.service.games.human_play import StaleGameError, played_so_far
from arena.service.permissions import Actor, access_to
from arena.store.database import Store


class VisitorsReview(NamedTuple):
    seat: int
    review: GameReview
    frames: list[Frame]


def hint(store: Store, actor: Actor, key: str, game_id: str, moves_seen: int) -> Judgement:
    """Return the champion's move for the position that the browser shows, which must be the present one."""
    _require_review(store, actor)
    played = played_so_far(store, actor, key)
    if played is None or (played.id, len(played.record.moves)) != (game_id, moves_seen):
        raise StaleGameError
    game = game_before(played.record, moves_seen)
    if game.over:
        raise InputError("the game is over")
    return advise(game.view(played.seat))


def review_of_own_game(store: Store, actor: Actor, key: str) -> VisitorsReview:
    """It shows every card, so it is refused until the game is over."""
    _require_review(store, actor)
    played = played_so_far(store, actor, key)
    game = played and game_before(played.record, len(played.record.moves))
    if played is None or game is None or not game.over:
        raise NotFoundError("you have no finished game to review: play one to its end")
    record = replace(played.record, **game.outcome()._asdict())
    return VisitorsReview(played.seat, review_game(record), list(open_frames(record, record.names)))


def _require_review(store: Store, actor: Actor) -> None:
    with store.read() as session:
        access_to(session, actor, DEFAULT_CONTEST).require_review()
