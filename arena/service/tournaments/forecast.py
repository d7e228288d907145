"""How large a tournament will be, how long it will take, and how long a running one has left."""

from dataclasses import dataclass, field
from math import ceil

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.duration import Work, estimate_seconds, format_duration, seconds_at_worst
from arena.competition.heats import Costs, HeatLimits
from arena.errors import InputError
from arena.messages import Message, counted
from arena.rating.standing import MAX_SETTLING_ROUNDS
from arena.reasons import Code, Reason, reason_of
from arena.service.bots import paces
from arena.service.jobs import heartbeats
from arena.service.jobs.worker_memory import heat_memory_mib
from arena.service.tournaments.formats import format_of
from arena.service.tournaments.lineup import Lineup
from arena.service.tournaments.planning import costs_of
from arena.service.tournaments.start import awaits_qualifier
from arena.store.models import ParticipantRow, TournamentRow

# Less work than this is not shared among the workers.
_SHORTEST_SHARE_SECONDS = 10
_ROUND_SECONDS = 1


@dataclass(frozen=True)
class Forecast:
    """A tournament's size with the bots that are ready now. It counts tables of one author's bots, which never play."""

    bots: list[str]
    notes: list[Reason]
    tables: int = 0
    games: int = 0
    seconds: int = 0
    seconds_at_worst: int | None = None
    """How long it takes if every bot uses all that the clock allows. Without a clock there is no such bound."""
    unmeasured: list[str] = field(default_factory=list)
    """The bots whose pace is not known, and which `seconds` takes to be quick."""
    max_games: int | None = None
    """The most games that it may have in all, if it is to settle its podium."""
    seconds_with_settling: int | None = None

    def __str__(self) -> str:
        if self.notes and self.notes[0].code == Code.FINALISTS_NOT_KNOWN:
            return Message("Its size is not known yet")
        tables = counted("{count:,} table", "{count:,} tables", self.tables)
        bots = counted("{count:,} bot", "{count:,} bots", len(self.bots))
        size = Message("{bots}, {tables}, {games:,} games", bots=bots, tables=tables, games=self.games)
        if self.max_games and self.seconds_with_settling:
            return Message(
                "{size}, {time}. With settling, up to {games:,} games, {longest}",
                size=size,
                time=format_duration(self.seconds),
                games=self.max_games,
                longest=format_duration(self.seconds_with_settling),
            )
        return Message("{first}, {second}", first=size, second=format_duration(self.seconds)) if self.games else size

    def caveats(self) -> list[str]:
        """Return sentences that say what could make it take longer."""
        sentences: list[str] = []
        if count := len(self.unmeasured):
            who = self.unmeasured[0] if count == 1 else Message("{count} of the bots", count=count)
            sentences.append(Message("The pace of {who} is not known yet, and is taken to be quick.", who=who))
        if self.seconds_at_worst:
            worst = format_duration(self.seconds_at_worst)
            sentences.append(
                Message("If every bot used all the time that the clock allows, it would take {worst}.", worst=worst)
            )
        return sentences


def forecast(session: Session, row: TournamentRow, lineup: Lineup, slots_if_no_worker: int = 1) -> Forecast:
    """Estimate for the live workers, or if there are none, for `slots_if_no_worker` heats at once."""
    its_format, pool, terms, participants = format_of(row), row.pool, row.terms, lineup.participants
    names, seats, rules = [participant.name for participant in participants], pool.players, pool.pool.rules
    if awaits_qualifier(session, terms):
        return Forecast(bots=[], notes=[Reason(Code.FINALISTS_NOT_KNOWN, number=terms.final_of or 0)])
    try:
        tables = its_format.table_count(len(names), lineup.challengers)
    except InputError as error:
        return Forecast(bots=names, notes=[Reason(Code.CANNOT_START_YET, why=reason_of(error)), *lineup.notes])
    games, challengers, others = tables * terms.deals * seats, names[: lineup.challengers], names[lineup.challengers :]
    own_games = {name: games / len(challengers) for name in challengers}
    own_games |= dict.fromkeys(others, games * (seats - 1 if challengers else seats) / len(others))
    costs = Costs(rules, paces.of_versions(session, rules, {bot.name: bot.version.id for bot in participants}))
    work, slots = Work(own_games, tables), heartbeats.worker_slots(session) or slots_if_no_worker
    worst = seconds_at_worst(work, costs, pool.pool.control)
    seconds, max_games = (
        estimate_seconds(work, costs, HeatLimits(heat_memory_mib(session))),
        its_format.most_games(len(names)),
    )
    growth = max(max_games / games, 1) if max_games else 1
    # Each round waits for the one before, and starts its bots anew.
    rounds = MAX_SETTLING_ROUNDS * (seats * max(map(costs.start_seconds, names)) + _ROUND_SECONDS)
    return Forecast(
        bots=names,
        notes=lineup.notes,
        tables=tables,
        games=games,
        seconds=_shared_out(seconds, slots),
        seconds_at_worst=None if worst is None else _shared_out(worst * growth, slots),
        unmeasured=[name for name in names if name not in costs.paces],
        max_games=max_games,
        seconds_with_settling=ceil(_shared_out(seconds * growth, slots) + rounds) if max_games else None,
    )


def estimate_seconds_left(session: Session, row: TournamentRow, games_played: int) -> int | None:
    """Estimate the games that are scheduled by the latest paces. Returns None unless they are being played."""
    slots = heartbeats.worker_slots(session) if row.state == "running" else 0
    if not slots or not games_played:
        return None
    columns = ParticipantRow.key, ParticipantRow.games, ParticipantRow.stored_rating
    playing = select(*columns).where(ParticipantRow.tournament_id == row.id, ParticipantRow.disqualified.is_(None))
    unrated = {key: games - (rating["games"] if rating else 0) for key, games, rating in session.execute(playing)}
    # The games that are under way are not in the ratings yet, and are taken off evenly.
    seats, games_left = row.pool.players, max(row.games - games_played, 0)
    share = games_left * seats / max(sum(unrated.values()), 1)
    work = Work({key: games * share for key, games in unrated.items()}, games_left / seats / row.terms.deals)
    return _shared_out(estimate_seconds(work, costs_of(session, row), HeatLimits(heat_memory_mib(session))), slots)


def _shared_out(seconds: float, slots: int) -> int:
    return ceil(max(seconds / slots, min(seconds, _SHORTEST_SHARE_SECONDS)))
