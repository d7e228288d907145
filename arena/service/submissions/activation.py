"""Which of a submitted bot's versions is active, and so is taken by new tournaments and ladder matches."""

from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.service import pools
from arena.service.bots import activations, versions
from arena.service.rankings.refit import relist_bot
from arena.store.database import Locked
from arena.store.models import BotRow, ValidationRow


def activate_if_newest(session: Locked, validation: ValidationRow) -> None:
    """Make a version that has just passed the active one, unless a later version already is.

    The bot then enters the games that this version was tested in, and comes back if it was retired at the upload.
    """
    version, bot = validation.version, validation.version.bot
    if version.number > (bot.active_version or 0):
        bot.active_version, bot.entered_games = version.number, validation.entered_games
        bot.retired = activations.retired_since(session, bot, version.created_at)
        if not bot.retired:
            # An upload that was in time for a deadline counts, however long it waited for its verdict.
            activations.record(session, bot, since=version.created_at)
            pools.recheck_milestones(session, bot.contest_id or 0, since=version.created_at)
        relist_bot(session, bot.id)
    else:
        activations.insert_overtaken(session, validation)
        pools.recheck_milestones(session, bot.contest_id or 0, since=version.created_at)


def activate_chosen(session: Session, bot: BotRow, number: int) -> None:
    """Make the version that the owner has chosen the active one. It must have passed validation."""
    version = versions.find(session, bot.id, number)
    validation = session.get(ValidationRow, version.id) if version else None
    if version and version.deleted:
        raise InputError("version {number} of {bot} has been deleted", number=number, bot=bot.name)
    if validation is None or not validation.passed:
        raise InputError("{bot} has no version {number} that passed validation", bot=bot.name, number=number)
    bot.active_version = number
