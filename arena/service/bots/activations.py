"""The history of what each submitted bot has entered, by which a deadline is judged."""

from itertools import dropwhile

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.service.bots import versions
from arena.store.models import ActivationRow, BotRow, ValidationRow
from arena.store.now import now


def record(session: Session, bot: BotRow, since: float | None = None) -> None:
    """Store the bot's present version and games, as what it enters from now on, or from `since`."""
    version = None if bot.retired else versions.active(session, bot)
    moment = now(session) if since is None else since
    session.add(ActivationRow(bot_id=bot.id, since=moment, version=version, rules=bot.rules, players=bot.players))


def insert_overtaken(session: Session, validation: ValidationRow) -> None:
    """Put a version into the history that has passed only after a later one, so that it counts for the time between."""
    version = validation.version
    later = select(ActivationRow).where(
        ActivationRow.bot_id == version.bot_id, ActivationRow.since > version.created_at
    )
    rows = session.scalars(later.order_by(ActivationRow.id)).all()
    overriding = dropwhile(lambda row: row.version is not None and row.version.number < version.number, rows)
    history: list[tuple[float, int | None, list[str], list[int]]]
    history = [(version.created_at, version.id, validation.rules, validation.players)]
    history += [(row.since, row.version_id, row.rules, row.players) for row in overriding]
    for since, version_id, rules, players in history:
        session.add(
            ActivationRow(bot_id=version.bot_id, since=since, version_id=version_id, rules=rules, players=players)
        )


def retired_since(session: Session, bot: BotRow, moment: float) -> bool:
    """Say whether the bot was retired, or changed in its retirement, after that moment."""
    later = ActivationRow.bot_id == bot.id, ActivationRow.since > moment, ActivationRow.version_id.is_(None)
    return bot.retired and session.scalar(select(ActivationRow.id).where(*later).limit(1)) is not None
