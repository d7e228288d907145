"""Remote bots that are not there. Their absence must not hand wins to whoever happens to be due to meet them."""

from collections.abc import Collection, Mapping

from sqlalchemy.orm import Session

from arena.operations.control_tournament import strike_off
from arena.store import heartbeats, tables, tournaments
from arena.store.models import MatchRow, ParticipantRow, TournamentRow
from arena.store.now import now

WALKOUTS_A_DAY = 3
"""Without a limit, a bot could leave every match that goes badly."""


def excused(session: Session, match: MatchRow, absent: Collection[str]) -> bool:
    """Whether the match that these bots left is to be played again, rather than forfeited."""
    moment = now(session)
    bots = [entrant.version.bot for entrant in match.table.entrants if entrant.name in absent]
    recent = [[then for then in bot.walkouts if then > moment - 86400] for bot in bots]
    if any(len(walkouts) >= WALKOUTS_A_DAY for walkouts in recent):
        return False
    for bot, walkouts in zip(bots, recent, strict=True):
        bot.walkouts = [*walkouts, moment]
    return True


def charge_missed(session: Session, row: TournamentRow, games: Mapping[str, int]) -> None:
    participants, limit = tournaments.participants(session, row.id), row.terms.forfeit_limit
    for name, missed in games.items():
        bot = participants[name]
        bot.games_missed += missed
        if bot.games_missed > limit * bot.games and not bot.disqualified and row.challenger_id is None:
            reason = (
                f"it was absent for {bot.games_missed:,} of its {bot.games:,} games, over the limit of {100 * limit:g}%"
            )
            strike_off(session, row, bot, reason)


def awaited(session: Session, row: TournamentRow) -> list[ParticipantRow]:
    """The offline bots that still have games to play."""
    everyone = tournaments.participants(session, row.id).values()
    offline = [bot for bot in everyone if bot.version.bot.remote and not bot.version.bot.online]
    return [bot for bot in offline if _games_left(session, row, bot)]


def enforce_deadlines(session: Session, moment: float) -> None:
    """The wait begins when only offline bots' tables are left. At its end, nobody plays or wins those games."""
    for row in tournaments.running(session):
        if not tournaments.has_left(session, row.id, tables.awaits_a_bot()):
            continue
        if tournaments.has_left(session, row.id, ~tables.awaits_a_bot()):
            continue
        # While the gateway is down no bot can be here, so a new gateway starts the wait anew.
        gateways = [gateway.name for gateway in heartbeats.alive(session, "gateway")]
        if not gateways:
            row.absence_deadline = None
        elif row.absence_deadline is None or row.deadline_gateway not in gateways:
            row.absence_deadline, row.deadline_gateway = moment + 60 * row.terms.wait_minutes, gateways[0]
        elif moment >= row.absence_deadline:
            missed = {bot.name: _games_left(session, row, bot) for bot in awaited(session, row)}
            for name in missed:
                tables.call_off(session, tables.of_tournament(row.id, name))
            tournaments.recount(session, row)
            charge_missed(session, row, missed)


def _games_left(session: Session, row: TournamentRow, bot: ParticipantRow) -> int:
    return row.pool.players * tournaments.deals_left(session, tables.of_tournament(row.id, bot.name))
