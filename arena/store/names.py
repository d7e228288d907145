"""Adding names on reading. What is stored has only ids, so a renaming changes one row and an erasure forgets by itself.

In tournaments, tables and records, a submitted bot has a key in place of its name: "/17" for the bot with the id 17.
A suffix may follow, as in "/17@3" or "/17#2". A milestone may play several versions of one bot, so its keys also have
the version, as in "/17/3", which is not shown. Any other bot's key is its name, which never changes.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.reasons import Named, Parameter, Reason
from arena.store.models import AccountRow, BotRow, TeamRow
from arena.store.models.seats import SUBMITTED_KEY

_MODELS: dict[str, type[AccountRow] | type[TeamRow] | type[BotRow]] = {
    "account": AccountRow,
    "team": TeamRow,
    "bot": BotRow,
}


def bot_of_key(key: str) -> Named | str:
    """Return what stands for this bot in a reason."""
    found = SUBMITTED_KEY.fullmatch(key)
    return Named("bot", int(found["id"]), found["suffix"]) if found else key


def names_of_keys(session: Session, keys: Iterable[str]) -> dict[str, str]:
    bots = {key: bot_of_key(key) for key in keys}
    named = _with_their_names(session, bots.values())
    return {key: str(named.get(bot, bot)) for key, bot in bots.items()}


def with_names(session: Session, reasons: Sequence[Reason]) -> list[Reason]:
    """Return the reasons with the present names of all that they mention, in at most one query for each kind."""
    named = _with_their_names(session, (part for reason in reasons for part in reason.parts()))
    return [reason.changed(lambda part: named[part] if isinstance(part, Named) else part) for reason in reasons]


def one_with_names(session: Session, reason: Reason) -> Reason:
    return with_names(session, [reason])[0]


def _with_their_names(session: Session, parts: Iterable[Parameter]) -> dict[Parameter, Named]:
    by_kind = defaultdict[str, set[Named]](set)
    for part in parts:
        if isinstance(part, Named):
            by_kind[part.kind].add(part)
    named: dict[Parameter, Named] = {}
    for kind, wanted in by_kind.items():
        model = _MODELS[kind]
        names = dict(session.execute(select(model.id, model.name).where(model.id.in_({w.id for w in wanted}))).all())
        named |= {each: replace(each, name=names[each.id]) for each in wanted}
    return named
