"""What each version has played on a milestone's deals. It is kept when the version stops being its team's entry."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.rating.sums import Sums
from arena.service.jobs.leases import UNFINISHED_STATES
from arena.store.models import BotRow, JobRow, MatchRow, TableParticipantRow, TableRow, TournamentRow, VersionRow
from arena.store.packing import unpack_sums


@dataclass
class PlayedTable:
    id: int
    void: bool
    deals_missing: int
    in_play: bool
    """Whether its result is not final. With failed deals it is not, until staff go on without them."""
    sums: list[bytes] = field(default_factory=list)


class Share(NamedTuple):
    wins: float
    """The share of its games that a version has won."""
    games: int
    forfeits: int


def played_tables(
    session: Session, row: TournamentRow, team_ids: Collection[int]
) -> dict[tuple[int, int], PlayedTable]:
    """Return, by version id and deal set, the table that counts if that version is its team's entry.

    That is the one that counts now, or else one that was played to its end before it stopped counting.
    """
    seat = TableParticipantRow
    columns = seat.version_id, TableRow.deal_set, TableRow.id, TableRow.void, TableRow.deals, TableRow.deals_unplanned
    query = select(*columns, MatchRow.id, MatchRow.deals, MatchRow.sums, JobRow.state).select_from(TableRow)
    query = query.join(seat).join(VersionRow).join(BotRow).outerjoin(MatchRow).outerjoin(JobRow)
    query = query.where(TableRow.tournament_id == row.id, seat.position == 0, BotRow.owner_id.in_(team_ids))
    found: dict[tuple[int, int, int], PlayedTable] = {}
    for version_id, deal_set, table_id, void, deals, unplanned, match_id, match_deals, sums, state in session.execute(
        query
    ):
        table = found.setdefault(
            (version_id, deal_set or 0, table_id), PlayedTable(table_id, void, deals, unplanned > 0)
        )
        if sums:
            table.sums.append(sums)
            table.deals_missing -= match_deals
        elif state in UNFINISHED_STATES or (state == "failed" and match_id > row.failures_accepted):
            table.in_play = True
    for table in found.values():
        table.in_play |= row.state == "cancelled" and table.deals_missing > 0
    usable = [(key, table) for key, table in found.items() if not (table.void and table.deals_missing)]
    return {key[:2]: table for key, table in sorted(usable, key=lambda pair: (not pair[1].void, pair[1].id))}


def shares_of(tables_by_version: Mapping[int, Sequence[PlayedTable]], seats: int) -> dict[int, Share]:
    """Add up each version's tables. One without a stored game is left out."""
    blobs = [(key, sums) for key, tables in tables_by_version.items() for table in tables for sums in table.sums]
    if not blobs:
        return {}
    numbers = {key: number for number, key in enumerate(dict(blobs))}
    # The entry has the first position. All its opponents count as one more bot, whose figures are not used.
    bots = np.full((len(blobs), seats), len(numbers))
    bots[:, 0] = [numbers[key] for key, _ in blobs]
    sums = Sums(range(len(numbers) + 1), bots, unpack_sums([sums for _, sums in blobs], seats).numbers)
    return {
        key: Share(own["win_rate"], own["games"], own["forfeits"])
        for key, own in zip(numbers, sums.statistics(), strict=False)
    }
