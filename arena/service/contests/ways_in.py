"""How a listed person gets into their account: by the institution's login, by mail, or by a link that staff hand out.

A link or an address opens all of an account's contests, so only someone who owns them all can give it either.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.errors import InputError
from arena.messages import Message
from arena.service.accounts.listed_ids import comparable
from arena.service.contests.class_list import ListedPerson
from arena.service.permissions import Access, may_hand_out_a_link
from arena.settings import Settings
from arena.store.models import AccountRow, MailKind, MemberRole, MemberRow


@dataclass
class WayIn:
    ids: dict[str, str | None] = field(default_factory=dict)
    """What changes of the account's listed IDs, by the names of their columns."""
    loses_its_links: bool = False
    gets_a_link: bool = False
    mail: MailKind | None = None
    news: list[str] = field(default_factory=list)


class WaysIn:
    """With `new_links`, everyone who cannot log in yet gets a link for a password."""

    def __init__(self, session: Session, settings: Settings, access: Access, new_links: bool) -> None:
        self._session, self._settings, self._access, self._new_links = session, settings, access, new_links
        self._memberships = defaultdict[int, list[MemberRow]](list)
        for member in session.scalars(select(MemberRow)):
            self._memberships[member.account_id].append(member)

    def is_ours(self, account: AccountRow) -> bool:
        actor, memberships = self._access.actor, self._memberships[account.id]
        return account.id is None or may_hand_out_a_link(self._session, actor, account, memberships)

    def plan(self, person: ListedPerson, account: AccountRow, member: MemberRow | None, role: MemberRole) -> WayIn:
        """Raises InputError if the person would be left without any."""
        memberships, way = self._memberships[account.id], WayIn()
        is_ours = self.is_ours(account)
        contests = {account.home_contest_id, *(each.contest_id for each in memberships)}
        is_in_other_hands = not account.chose_its_name and contests != {self._access.contest.id}
        is_promoted = role != "contestant" and (member is None or member.role not in (role, "owner"))

        # These are the kinds of ID that the account will have, and that this contest's staff stand behind.
        trusted = set()
        for kind, listed in ("email", person.email), ("external_id", person.external_id), ("login_id", person.account):
            stored = getattr(account, kind)
            if listed and comparable(listed) == comparable(stored or ""):
                trusted.add(kind)
            elif listed and is_ours and not account.organiser:
                way.ids[kind] = listed
                trusted.add(kind)
            elif stored and is_promoted and is_in_other_hands:
                way.ids[kind] = None  # Another contest's owner may have put their own address there.
            elif stored and not is_in_other_hands:
                trusted.add(kind)

        # A link from before must open no more than it did, and one that went to a wrong address nothing.
        is_readdressed = bool(account.email and way.ids.get("email"))
        way.loses_its_links = is_promoted or is_readdressed or (is_in_other_hands and member is None)
        self._choose(way, person, account, trusted, is_new=member is None, is_ours=is_ours)
        if is_readdressed and account.has_a_holder:
            way.news.append(Message("stays with whoever has logged in, until you make a reset link"))
        if way.mail:
            way.news.append(Message("is invited by mail"))
        elif way.gets_a_link and account.id:
            way.news.append(Message("gets a new link, in place of any earlier one"))
        return way

    def _choose(
        self, way: WayIn, person: ListedPerson, account: AccountRow, trusted: set[str], *, is_new: bool, is_ours: bool
    ) -> None:
        settings = self._settings
        can_be_matched = "email" in trusted if settings.oidc_claim == "email" else bool(trusted)
        by_institution = bool(settings.oidc_issuer) and can_be_matched and not self._new_links
        by_mail = bool(settings.smtp_url) and "email" in trusted
        is_needed = is_new or way.loses_its_links or (by_mail and "email" in way.ids)
        if account.has_a_holder or by_institution:
            is_news = is_new or (is_needed and not account.has_a_holder)
            way.mail = "welcome" if settings.smtp_url and person.email and is_news else None
            return
        if not (is_needed or self._new_links):
            return
        if by_mail:
            way.mail = "invitation"
        elif is_ours:
            way.gets_a_link = True
        elif is_needed:
            raise InputError(
                "{account} is from another contest, and has not set a password yet: let them use their link first, or "
                "ask an organiser to enter them",
                account=account.name,
            )
        else:
            way.news.append(Message("has no password, and only an organiser can make a new link"))
