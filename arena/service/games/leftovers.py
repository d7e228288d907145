"""Parking the matches that a job did not finish, as new heats that suit the paces that it has measured."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy.orm import Session

from arena.competition.heats import TARGET_SECONDS, Costs, HeatLimits, OpenTable, match_deals, regroup
from arena.referee.live_match import LiveMatch
from arena.referee.pace import Pace
from arena.service.games import matches
from arena.service.games.stored_heat import StoredHeat
from arena.store.database import Locked
from arena.store.models import MatchRow
from arena.store.parking import pack_progress

# A match is cut up only if what is left of it would take this many jobs.
_JOBS_WORTH_CUTTING = 3


class _Piece(NamedTuple):
    """A parked match, or a run of its deals that becomes a match of its own."""

    match_id: int
    deals: range
    progress: bytes
    games_finished: int
    left: OpenTable
    """Its id is its index among the pieces, and its deals are as many as its games that are left would make."""


class Leftovers:
    """With `halve`, the machine ran short of memory, and the new heats get half as many bots and matches."""

    def __init__(self, heat: StoredHeat, paces: Mapping[str, Pace], *, halve: bool) -> None:
        self._costs, self._pieces = Costs(heat.pool.rules, paces), list[_Piece]()
        smaller = {"bots": len(heat.bots) // 2, "matches": len(heat.matches) // 2} if halve else {}
        self._limits = HeatLimits(heat.memory_mib, **smaller)

    def add(self, match_id: int, match: LiveMatch) -> None:
        """Pack a match's progress. A match that has turned out far too long is cut into several."""
        seats, remote = len(match.names), match.dealer.attempt is not None
        deals_a_job = TARGET_SECONDS / self._costs.deal_seconds(match.names)
        too_long = match.games_left / seats > _JOBS_WORTH_CUTTING * deals_a_job
        rest = match.deals
        while rest:
            deals = rest[: match_deals(len(rest), deals_a_job, remote=remote)] if too_long else rest
            progress = match.progress.of_deals(deals, with_timings=rest == match.deals)
            finished, rest = len(progress.finished), rest[len(deals) :]
            left = OpenTable(len(self._pieces), tuple(match.names), len(deals) - finished / seats, remote)
            self._pieces.append(_Piece(match_id, deals, pack_progress(progress), finished, left))

    def park(self, session: Locked, rows: Mapping[int, MatchRow]) -> None:
        """Store the pieces of these matches, by id, under new jobs."""
        pieces = [piece for piece in self._pieces if piece.match_id in rows]
        if not pieces:
            return
        job = rows[pieces[0].match_id].job
        stored = {piece.left.id: _store_piece(session, rows[piece.match_id], piece) for piece in pieces}
        session.flush()
        for heat in regroup([piece.left for piece in pieces], self._costs, self._limits):
            matches.move_to_a_new_job(session, job, [stored[left.id].id for left in heat])


def _store_piece(session: Session, match: MatchRow, piece: _Piece) -> MatchRow:
    row = match
    if piece.deals.start != match.first_deal:
        same = {
            key: getattr(match, key) for key in ("job_id", "table_id", "tournament_id", "rated", "earlier_attempts")
        }
        session.add(row := MatchRow(**same, first_deal=piece.deals.start))
    row.deals, row.progress, row.games_parked = len(piece.deals), piece.progress, piece.games_finished
    row.parked_in_attempt = match.earlier_attempts + match.job.attempt
    return row
