"""A tournament's games as a file of records, for anyone."""

from collections.abc import Iterator

from arena.service.games.results import tournament_records
from arena.service.tournaments.control import stored_tournament
from arena.store.database import Store


def export_games(store: Store, tournament_id: int) -> Iterator[str]:
    """Line by line. Raises NotFoundError at once, before a download has begun."""
    with store.read() as session:
        stored_tournament(session, tournament_id)
    return (record.public().to_json() + "\n" for record in tournament_records(store, tournament_id))
