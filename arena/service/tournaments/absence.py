"""Waiting for a tournament's offline remote bots, and disqualifying those that miss too much.

A bot's absence must not hand wins to whoever happens to be due to meet it, so nobody gets the games that it misses.
"""

from collections.abc import Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.reasons import Code, Reason
from arena.service.games import tables
from arena.service.jobs import heartbeats
from arena.service.tournaments import progress
from arena.service.tournaments.disqualification import remove_participant
from arena.service.tournaments.isolation import isolated
from arena.service.tournaments.participants import participants_by_key
from arena.store.database import Locked
from arena.store.models import BotRow, ParticipantRow, TournamentRow, VersionRow

_LEAST_WAIT_SECONDS = 60


def count_missed_games(session: Locked, row: TournamentRow, missed: Mapping[str, int]) -> None:
    """Add to the games that these participants have missed, and disqualify any that is now over the limit.

    What such a bot did play stays in the pool's ranking, or leaving would wipe out a bad tournament.
    """
    participants, limit = participants_by_key(session, row.id), row.terms.forfeit_limit
    for key, games in missed.items():
        bot = participants[key]
        bot.games_missed += games
        if bot.games_missed > limit * bot.games and not bot.disqualified and row.challenger_id is None:
            reason = Reason(Code.ABSENT_TOO_OFTEN, missed=bot.games_missed, games=bot.games, percent=100 * limit)
            remove_participant(session, row, bot, reason)


def offline_with_games_left(session: Session, row: TournamentRow) -> list[ParticipantRow]:
    return [bot for bot in _remote(session, row) if not bot.version.bot.online and _games_left(session, row, bot)]


def enforce_deadlines(session: Locked, moment: float) -> None:
    """Run the waits for offline bots, and call off the tables of each bot whose wait is over.

    A wait runs only while the tournament has nothing left to play but the tables of offline bots.
    """
    for row in progress.running(session):
        if remote := _remote(session, row):
            with isolated(session, row):
                _enforce_deadlines_of(session, row, remote, moment)


def _enforce_deadlines_of(session: Locked, row: TournamentRow, remote: Sequence[ParticipantRow], moment: float) -> None:
    can_go_on = progress.has_games_left(session, row.id, ~tables.has_an_offline_bot() | tables.under_way())
    waited_for = [] if can_go_on else offline_with_games_left(session, row)
    gateways = [gateway.name for gateway in heartbeats.alive(session, "gateway")]
    for bot in remote:
        _update_deadline(bot, bot in waited_for, gateways, 60 * row.terms.wait_minutes, moment)
    missed = {bot.key: _games_left(session, row, bot) for bot in remote if bot.deadline and bot.deadline <= moment}
    if missed:
        for key in missed:
            tables.call_off(session, tables.of_tournament(row.id, key))
        progress.recount(session, row)
        count_missed_games(session, row, missed)


def restart_waits(session: Session) -> None:
    """Give every bot that is being waited for its whole wait again, after a time in which it could not connect."""
    for row in progress.running(session):
        for bot in _remote(session, row):
            if bot.deadline:
                bot.deadline = bot.wait_left = None


def _update_deadline(
    bot: ParticipantRow, waited_for: bool, gateways: Sequence[str], whole_wait: float, moment: float
) -> None:
    # While the gateway is down no bot can connect, so a new gateway starts the wait anew.
    if bot.deadline and bot.deadline_gateway not in gateways:
        bot.deadline = bot.wait_left = None
    if bot.deadline is not None and not waited_for:
        bot.wait_left = min(whole_wait, max(bot.deadline - moment, _LEAST_WAIT_SECONDS))
        bot.deadline = None
    elif not bot.deadline and waited_for and gateways:
        bot.deadline = moment + (whole_wait if bot.wait_left is None else bot.wait_left)
        bot.deadline_gateway = gateways[0]


def _remote(session: Session, row: TournamentRow) -> Sequence[ParticipantRow]:
    own = select(ParticipantRow).where(ParticipantRow.tournament_id == row.id)
    return session.scalars(own.join(VersionRow).join(BotRow).where(BotRow.remote).order_by(BotRow.name)).all()


def _games_left(session: Session, row: TournamentRow, bot: ParticipantRow) -> int:
    return row.pool.players * progress.deals_left(session, tables.of_tournament(row.id, bot.key))
