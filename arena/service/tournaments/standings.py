"""A tournament's standings: fitting them to its matches, and storing them with the places that its format gives."""

import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import cast

import numpy as np
from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from arena.rating.elo import Fit
from arena.rating.standing import ANCHOR, Meetings, Rating
from arena.rating.sums import Sums
from arena.service.rankings import totals
from arena.service.rankings.refit import refit_pools
from arena.service.rankings.staleness import mark_fitted, refit_the_stale
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.participants import participants_by_key, participants_by_number
from arena.store.database import Store
from arena.store.models import MatchRow, ParticipantRow, TableParticipantRow, TableRow, TournamentRow
from arena.store.packing import MatchSums, pack_meetings, unpack_meetings, unpack_sums


def refit_pools_and_tournaments(store: Store, at_once: bool = False) -> None:
    """Bring all standings up to date. With `at_once`, those whose last fit was slow do not wait out their pause."""
    refit_pools(store, at_once)
    refit_the_stale(store, TournamentRow, refit_tournament, at_once)


def meetings_among(participants: Sequence[ParticipantRow]) -> dict[tuple[str, str], Meetings]:
    """Return the results of these participants against each other, by the names of the bot and its opponent."""
    names = {row.number: row.name for row in participants}
    return {
        (row.name, names[opponent]): meetings
        for row in sorted(participants, key=lambda row: row.name)
        for opponent, meetings in unpack_meetings(row.meetings, list(names)).items()
    }


def refit_tournament(store: Store, tournament_id: int) -> None:
    """Bring one tournament's standings up to date, and leave its pool's to the scheduler."""
    began = time.thread_time()
    with store.read() as session:
        row = session.get_one(TournamentRow, tournament_id)
        participants = participants_by_number(session, tournament_id)
        read = totals.read(session, row, row.pool.players, partial(_read_matches, session, row))
    sums = read.sums.named({bot.number: bot.key for bot in participants}) if read.sums else None
    fit, its_format = Fit(sums, ANCHOR) if sums else None, format_of(row)
    # Where Elo decides nothing, no chances are given.
    by_elo = [bot for bot in participants if its_format.places_by_elo and bot.version.bot.kind == "contestant"]
    can_win = [bot.key for bot in its_format.contenders(by_elo)]
    ratings = fit.ratings({bot.key for bot in by_elo}) if fit else {}
    chances = fit.chances_of_being_best(can_win) if fit else {}
    in_doubt = fit.in_doubt(row.terms.settle, can_win) if fit and row.terms.settle else None

    with store.write(exclusive=True) as session:
        present = participants_by_key(session, tournament_id)
        # After a correction meanwhile, this fit may be of bots that are no longer there.
        if present.keys() >= ratings.keys() and mark_fitted(session, row, sums, began):
            stored = session.get_one(TournamentRow, tournament_id)
            _replace_ratings(session, present, sums, ratings, format_of(stored).ranks(present.values(), ratings))
            stored.leader_chance, stored.in_doubt = next(iter(chances.values()), None), in_doubt
    totals.store_if_worthwhile(store, read)


def _read_matches(session: Session, row: TournamentRow, which: ColumnElement[bool]) -> MatchSums:
    """Return the sums of such matches that count, with the numbers of their participants."""
    counts = select(MatchRow.sums).join(TableRow).where(which, MatchRow.tournament_id == row.id, ~TableRow.void)
    seated = counts.join(TableParticipantRow).with_only_columns(TableParticipantRow.key)
    numbers = {bot.key: bot.number for bot in participants_by_number(session, row.id)}
    keys = session.connection().execute(seated.order_by(MatchRow.id, TableParticipantRow.position)).scalars()
    bots = np.array([numbers[key] for key in keys], np.int64).reshape(-1, row.pool.players)
    blobs = session.connection().execute(counts.order_by(MatchRow.id)).scalars().all()
    return unpack_sums(cast(Sequence[bytes], blobs), row.pool.players)._replace(bots=bots)


def _replace_ratings(
    session: Session,
    participants: Mapping[str, ParticipantRow],
    sums: Sums[str] | None,
    ratings: dict[str, Rating],
    ranks: dict[str, int],
) -> None:
    meetings = pack_meetings(sums, [participants[key].number for key in sums.keys]) if sums else {}
    changes = [
        {
            "tournament_id": row.tournament_id,
            "key": key,
            "rank": ranks.get(key),
            "meetings": meetings.get(key),
            "stored_rating": vars(ratings[key]) if key in ratings else None,
        }
        for key, row in participants.items()
    ]
    # Changed one by one, hundreds of rows would keep every worker waiting for the lock.
    if changes:
        session.execute(update(ParticipantRow), changes)
