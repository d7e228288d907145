"""Which bots are admitted to a tournament, and in which versions."""

from collections import Counter
from dataclasses import dataclass, field

from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.competition.terms import ListedBot, Terms
from arena.reasons import Code, Reason
from arena.service.bots import activations, versions
from arena.service.bots.lookup import bot_named
from arena.service.games.quarantine import quarantined_ids
from arena.service.jobs import heartbeats
from arena.store.models import ActivationRow, BotRow, ParticipantRow, VersionRow

_Entries = dict[int, ActivationRow]


@dataclass
class Lineup:
    """Who would play if the tournament started now, and why the others would not."""

    participants: list[ParticipantRow] = field(default_factory=list)
    """The challengers come first. These rows are not stored until the tournament starts."""
    refused: list[Reason] = field(default_factory=list)
    """Why bots that the terms list cannot play."""
    left_out: list[Reason] = field(default_factory=list)
    """Why an open tournament does not take bots that enter its kind of game."""

    @property
    def challengers(self) -> int:
        return sum(participant.challenger for participant in self.participants)

    @property
    def notes(self) -> list[Reason]:
        return self.refused + self.left_out


def lineup_of(session: Session, pool: Pool, terms: Terms, deadline: float) -> Lineup:
    """Choose the participants. A submitted bot plays what it entered at the `deadline`, unless it has retired since."""
    lineup, quarantined, no_sandbox = Lineup(), quarantined_ids(session), heartbeats.sandbox_problem(session)

    entries = activations.as_of(session, deadline)

    def objection(bot: BotRow, version: VersionRow | None) -> Reason | None:
        if bot.retired:
            return Reason(Code.RETIRED)
        if version is None:
            return Reason(Code.NOT_ENTERED_IN_TIME if bot.active_version else Code.NO_PASSED_VERSION)
        if version.id in quarantined:
            return Reason(Code.QUARANTINED)
        if not (entered := entries.get(bot.id, bot).entered_games).admits(pool.rules):
            return Reason(Code.ENTERS_OTHER_GAMES, entered=str(entered))
        if bot.remote and not terms.remote:
            return Reason(Code.REMOTE_BOTS_EXCLUDED)
        if bot.needs_sandbox and no_sandbox:
            return Reason(Code.NO_SANDBOX, remedy=no_sandbox)
        return None

    for listed in sorted(terms.listed, key=lambda listed: not listed.challenger):
        bot, version = _listed_version(session, listed, entries)
        if why := objection(bot, version):
            lineup.refused.append(Reason(Code.CANNOT_PLAY, bot=listed.name, why=why))
        else:
            lineup.participants.append(ParticipantRow(name=listed.name, version=version, challenger=listed.challenger))

    bots_of_account = Counter(participant.version.bot.untrusted_owner_id for participant in lineup.participants)
    for version in _unlisted_versions(pool, terms, entries) if terms.open else ():
        bot, why = version.bot, objection(version.bot, version)
        if not why and bot.remote and not bot.online:
            why = Reason(Code.OFFLINE)
        if not why and bot.untrusted_owner_id and bots_of_account[bot.untrusted_owner_id] >= terms.bots_per_account:
            why = Reason(Code.TOO_MANY_OF_ONE_ACCOUNT, limit=terms.bots_per_account)
        if why:
            lineup.left_out.append(Reason(Code.LEFT_OUT, bot=bot.name, why=why))
        else:
            bots_of_account[bot.untrusted_owner_id] += 1
            lineup.participants.append(ParticipantRow(name=bot.name, version=version, challenger=False))
    return lineup


def _listed_version(session: Session, listed: ListedBot, entries: _Entries) -> tuple[BotRow, VersionRow | None]:
    bot = bot_named(session, listed.bot)
    assert bot is not None
    if bot.owner_id:
        return bot, entries[bot.id].version if bot.id in entries else None
    return bot, versions.find(session, bot.id, listed.version or bot.active_version or 0)


def _unlisted_versions(pool: Pool, terms: Terms, entries: _Entries) -> list[VersionRow]:
    """Return a version of each submitted bot that enters these rules and is not listed, newest upload first."""
    listed = {listed.bot for listed in terms.listed}
    entered = [entry.version for entry in entries.values() if entry.version and entry.entered_games.admits(pool.rules)]
    unlisted = [version for version in entered if version.bot.name not in listed and not version.bot.retired]
    return sorted(unlisted, key=lambda version: -version.id)
