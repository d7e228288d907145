"""Renaming an account, a team or a bot. The old name can lead on to the new one, and nobody can take it."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import InputError
from arena.hosting.bot_names import checked_bot_name
from arena.reasons import Code, Named, Reason, typed_text
from arena.service import staff_log
from arena.service.accounts.logins import account_in_care
from arena.service.bots.lookup import bot_named, submitted_bot
from arena.service.permissions import Actor, Right, access_to
from arena.service.teams import membership
from arena.service.teams.membership import named_team
from arena.service.teams.names import (
    TakenNames,
    checked_account_name,
    checked_title,
    name_made_from,
    normal_name,
    skeleton,
)
from arena.service.teams.renaming import note_the_former_name, rename_a_team
from arena.service.teams.withheld_names import REMOVED, removed_from, set_free, withhold
from arena.store.database import Store
from arena.store.models import MemberRow, TeamRow


def rename_account(store: Store, actor: Actor, name: str, new_name: str, *, lead_on: bool = False) -> str:
    """Rename an account, with the teams that have its name, and return the new name. It logs in under that."""
    with store.write(exclusive=True) as session:
        row = account_in_care(session, actor, name, Right.RUN_CONTEST)
        old, new = row.name, _given_by_staff(session, checked_account_name(new_name))
        TakenNames(session, but=row).claim(new, may_look_alike=not row.chose_its_name)
        if new != old:
            row.name = new
            for listed in (row, *session.scalars(select(MemberRow).filter_by(account_id=row.id))):
                if normal_name(listed.login_id or "") == old:  # The list had it wrong.
                    listed.login_id = new
            _withdraw(session, old, lead_on)
            for team in session.scalars(select(TeamRow).filter_by(account_id=row.id, name=old)).all():
                rename_a_team(session, team, new, lead_on)
            staff_log.record_for_arena(session, actor, _renamed(row.named, old, new), about=row)
    return new


def rename_team(
    store: Store, actor: Actor, name: str, new_name: str, contest: str = DEFAULT_CONTEST, *, lead_on: bool = False
) -> str:
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest, Right.RUN_CONTEST)
        team = named_team(session, access, name)
        if team.account and team.account.chose_its_name and team.name == team.account.name:
            raise InputError(
                "{team} is a team of one, which has its account's name: rename the account", team=team.name
            )
        old, new = team.name, _given_by_staff(session, name_made_from(title := checked_title(new_name)))
        TakenNames(session, but=team).claim(new, team.contest_id)
        if new != old:
            _withdraw(session, old, lead_on or (team.account is not None and old == team.account.name))
            staff_log.record(session, access, _renamed(team.named, old, new))
        rename_a_team(session, team, new, lead_on, title)
    return new


def rename_bot(
    store: Store, actor: Actor, name: str, new_name: str, contest: str = DEFAULT_CONTEST, *, lead_on: bool = False
) -> str:
    """Change the part of a bot's name that follows its owner's, and return the whole new name."""
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest, Right.RUN_CONTEST)
        bot = submitted_bot(session, access, name)
        assert bot.owner is not None
        old, new = bot.name, f"{bot.owner.name}/{checked_bot_name(new_name.removeprefix(f'{bot.owner.name}/'))}"
        if bot_named(session, new, access.contest.id) not in (None, bot):
            raise InputError("the name {name} is taken", name=new)
        if new != old:
            note_the_former_name(session, bot.owner, bot, old, new, lead_on)
            bot.name = new
            set_free(session, removed_from(bot.owner_id), skeleton(new.partition("/")[2]))
            if not lead_on:
                withhold(session, removed_from(bot.owner_id), skeleton(old.partition("/")[2]))
            staff_log.record(session, access, _renamed(bot.named, old, new))
    return new


def hide_accounts(store: Store, actor: Actor, contest: str) -> int:
    """Give a neutral name to each team that shows an account from a class list, and return how many they are."""
    with store.write(exclusive=True) as session:
        access = access_to(session, actor, contest, Right.RUN_CONTEST)
        teams, names = (
            session.scalars(membership.teams_that_show_accounts(access.contest.id)).all(),
            TakenNames(session),
        )
        for team in teams:
            rename_a_team(session, team, names.claim_a_neutral_one(team.contest_id), lead_on=False)
        if teams:
            staff_log.record(session, access, Reason(Code.HID_ACCOUNTS, count=len(teams)))
    return len(teams)


def _given_by_staff(session: Session, name: str) -> str:
    """Staff can give a withdrawn name again, which undoes a renaming that was a slip."""
    set_free(session, REMOVED, skeleton(name))
    return name


def _withdraw(session: Session, name: str, leads_on: bool) -> None:
    if not leads_on:
        withhold(session, REMOVED, skeleton(name))


def _renamed(what: Named, old: str, new: str) -> Reason:
    """The two names are free text, which an erasure of `what` strikes out."""
    return Reason(Code.RENAMED, what=what, old=typed_text(old), new=typed_text(new))
