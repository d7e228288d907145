"""Who plays in a tournament, and in which version."""

from collections import Counter
from typing import NamedTuple

from sqlalchemy.orm import Session

from arena.competition.pool import Pool
from arena.competition.terms import ListedBot, Terms
from arena.service.bots import versions as bots
from arena.service.games import blame as quarantines
from arena.service.jobs import heartbeats
from arena.service.submissions import validation as validations
from arena.store.models import BotRow, VersionRow


class Pinned(NamedTuple):
    name: str
    version: VersionRow
    challenger: bool = False


class Field(NamedTuple):
    bots: list[Pinned]
    """The challengers come first."""
    refused: list[str]
    """Why listed bots cannot play."""
    left_out: list[str]
    """Why bots that enter this kind of game are not taken by an open tournament."""

    @property
    def challengers(self) -> int:
        return sum(bot.challenger for bot in self.bots)


def field_of(session: Session, pool: Pool, terms: Terms, deadline: float) -> Field:
    """Nothing that was uploaded after `deadline` plays."""
    field, no_sandbox = Field([], [], []), heartbeats.sandbox_problem(session)
    quarantined = quarantines.version_ids(session)

    def objection(bot: BotRow, version: VersionRow | None) -> str | None:
        if bot.retired:
            return "it is retired"
        if version is None:
            return "it had no version that passed validation"
        if version.id in quarantined:
            return "it is quarantined"
        if not bot.entry.admits(pool.rules):
            return f"it enters only {bot.entry}"
        if bot.remote:
            return None if terms.remote else "remote bots are excluded"
        return f"no worker has a sandbox: {no_sandbox}" if bot.stranger_id and no_sandbox else None

    for listed in sorted(terms.listed, key=lambda listed: not listed.challenger):
        bot, version = _listed_version(session, listed, deadline)
        if (reason := objection(bot, version)) or version is None:
            field.refused.append(f"{listed.name} cannot play: {reason}")
        else:
            field.bots.append(Pinned(listed.name, version, listed.challenger))
    entered = Counter(pinned.version.bot.stranger_id for pinned in field.bots)
    for version in _candidates(session, pool, terms, deadline):
        bot = version.bot
        reason = objection(bot, version) or ("it is offline" if bot.remote and not bot.online else None)
        if not reason and bot.stranger_id and entered[bot.stranger_id] >= terms.bots_per_account:
            reason = f"an account may enter {terms.bots_per_account}, and its newest go first"
        if reason:
            field.left_out.append(f"{bot.name} is left out: {reason}")
        else:
            entered[bot.stranger_id] += 1
            field.bots.append(Pinned(bot.name, version))
    return field


def _listed_version(session: Session, listed: ListedBot, deadline: float) -> tuple[BotRow, VersionRow | None]:
    bot = bots.named(session, listed.bot)
    assert bot is not None
    version = bots.version(session, bot.id, listed.version or bot.active_version or 0)
    return bot, _as_of(session, version, deadline) if version and bot.owner_id else version


def _candidates(session: Session, pool: Pool, terms: Terms, deadline: float) -> list[VersionRow]:
    """For an open tournament, newest first."""
    listed = {listed.bot for listed in terms.listed}
    active = bots.active_versions(session) if terms.open else []
    entering = [
        version for version in active if version.bot.entry.admits(pool.rules) and version.bot.name not in listed
    ]
    pinned = filter(None, (_as_of(session, version, deadline) for version in entering))
    return sorted(pinned, key=lambda version: -version.id)


def _as_of(session: Session, active: VersionRow, deadline: float) -> VersionRow | None:
    return active if active.created_at <= deadline else validations.newest_passed(session, active.bot_id, deadline)
