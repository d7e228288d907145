"""Remote bots that are not there. Their absence must not hand wins to whoever happens to be due to meet them."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy.orm import Session

from arena.service.games import tables
from arena.service.jobs import heartbeats
from arena.service.tournaments import participants
from arena.service.tournaments import progress as tournaments
from arena.service.tournaments.control import strike_off
from arena.store.models import MatchRow, ParticipantRow, TournamentRow
from arena.store.now import now

WALKOUTS_A_DAY = 3
"""Without a limit, a bot could leave every match that goes badly."""
_LEAST_WAIT_SECONDS = 60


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
    """What such a bot did play stays in the pool's ranking, or leaving would wipe out a bad tournament."""
    everyone, limit = participants.by_name(session, row.id), row.terms.forfeit_limit
    for name, missed in games.items():
        bot = everyone[name]
        bot.games_missed += missed
        if bot.games_missed > limit * bot.games and not bot.disqualified and row.challenger_id is None:
            reason = (
                f"it was absent for {bot.games_missed:,} of its {bot.games:,} games, over the limit of {100 * limit:g}%"
            )
            strike_off(session, row, bot, reason)


def awaited(session: Session, row: TournamentRow) -> list[ParticipantRow]:
    """The offline bots that still have games to play."""
    remote = participants.remote(session, row.id)
    return [bot for bot in remote if not bot.version.bot.online and _games_left(session, row, bot)]


def enforce_deadlines(session: Session, moment: float) -> None:
    """A bot's wait runs while only offline bots' tables are left. At its end, nobody plays or wins its games."""
    for row in tournaments.running(session):
        remote = participants.remote(session, row.id)
        if not remote:
            continue
        stuck = not tournaments.can_go_on(session, row.id)
        waited_for = awaited(session, row) if stuck else []
        gateways = [gateway.name for gateway in heartbeats.alive(session, "gateway")]
        for bot in remote:
            _keep_time(bot, bot in waited_for, gateways, 60 * row.terms.wait_minutes, moment)
        missed = {bot.name: _games_left(session, row, bot) for bot in remote if bot.deadline and bot.deadline <= moment}
        if missed:
            for name in missed:
                tables.call_off(session, tables.of_tournament(row.id, name))
            tournaments.recount(session, row)
            charge_missed(session, row, missed)


def restart_waits(session: Session) -> None:
    """After a time in which no bot may have been able to connect."""
    for row in tournaments.running(session):
        for bot in participants.remote(session, row.id):
            if bot.deadline:
                bot.deadline = bot.wait_left = None


def _keep_time(bot: ParticipantRow, waited_for: bool, gateways: Sequence[str], allowance: float, moment: float) -> None:
    # While the gateway is down no bot can be here, so a new gateway starts the wait anew.
    if bot.deadline and bot.deadline_gateway not in gateways:
        bot.deadline = bot.wait_left = None
    if bot.deadline is not None and not waited_for:
        bot.wait_left = min(allowance, max(bot.deadline - moment, _LEAST_WAIT_SECONDS))
        bot.deadline = None
    elif not bot.deadline and waited_for and gateways:
        bot.deadline = moment + (allowance if bot.wait_left is None else bot.wait_left)
        bot.deadline_gateway = gateways[0]


def _games_left(session: Session, row: TournamentRow, bot: ParticipantRow) -> int:
    return row.pool.players * tournaments.deals_left(session, tables.of_tournament(row.id, bot.name))
