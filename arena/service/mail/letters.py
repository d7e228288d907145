"""What each kind of mail says, and to which address it goes. No mail has a mark in it."""

from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from textwrap import fill
from typing import NamedTuple
from urllib.parse import urlsplit

from sqlalchemy.orm import Session

from arena.competition.timetable import format_time
from arena.service.accounts import tokens
from arena.service.tournaments.milestones.readiness import Readiness
from arena.settings import Settings
from arena.store.models import MailRow, MemberRow, TournamentRow
from arena.store.names import one_with_names


class Letter(NamedTuple):
    address: str
    subject: str
    paragraphs: list[str]
    token: str | None = None
    """That of the one-time link in it."""

    def as_message(self, settings: Settings) -> EmailMessage:
        message = EmailMessage()
        message["From"], message["To"] = settings.mail_from, self.address
        # A header takes =?…?= for encoded text, which could hold anything.
        message["Subject"] = " ".join(self.subject.split()).replace("=?", "= ?")
        message["Date"], message["Auto-Submitted"] = formatdate(), "auto-generated"
        message["Message-ID"] = make_msgid(domain=urlsplit(settings.public_url or "").hostname)
        text = "\n\n".join(fill(each, 76, break_long_words=False, break_on_hyphens=False) for each in self.paragraphs)
        # Encoding would break a link's line, so it is used only where the text needs it.
        message.set_content(text, cte="7bit" if text.isascii() else "base64")
        return message


def address_for(session: Session, mail: MailRow) -> str | None:
    """A link goes only to the account's own address. Anything else goes to that which the contest's list has."""
    if mail.kind in ("invitation", "reset"):
        return mail.account.email if mail.account else None
    member = session.get(MemberRow, (mail.contest_id, mail.account_id))
    return member.email if member else None


def write_letter(session: Session, settings: Settings, mail: MailRow) -> Letter | None:
    """Return the mail as things stand, or None if it is no longer wanted. This stores any token that it has."""
    account, address, site = mail.account, address_for(session, mail), settings.public_url or ""
    if account is None or address is None or account.suspended:
        return None
    if mail.kind == "reset":
        token = tokens.issue(session, "reset", seconds=tokens.LINK_SECONDS, account_id=account.id)
        paragraphs = [
            f"Someone has asked for a new password for your account {account.name}. This link sets one, within a day:",
            f"{site}/reset/{token}",
            "If that was not you, you need do nothing.",
        ]
        return Letter(address, "A new password for the Abluxxen arena", paragraphs, token)
    if (member := session.get(MemberRow, (mail.contest_id, account.id))) is None:
        return None
    if mail.kind in ("invitation", "welcome"):
        return _invitation(session, mail, member, address, site)
    return _about_a_tournament(session, mail, member, address, site)


def _invitation(session: Session, mail: MailRow, member: MemberRow, address: str, site: str) -> Letter:
    account, contest = member.account, member.contest
    subject = f"{contest.title}: your account"
    opening = f"You have been entered into {contest.title} on the Abluxxen arena, with the account {account.name}."
    if mail.kind == "welcome" or account.has_a_holder:
        way = "Log in as usual:" if account.has_a_holder else "Log in with your institution's login:"
        return Letter(address, subject, [opening, way, f"{site}/login?next=/contests/{contest.slug}"])
    token = tokens.issue(session, "reset", seconds=tokens.INVITATION_DAYS * 86400, account_id=account.id)
    way = f"This link sets your password once, within {tokens.INVITATION_DAYS} days. Keep it to yourself."
    return Letter(address, subject, [opening, way, f"{site}/reset/{token}"], token)


def _about_a_tournament(session: Session, mail: MailRow, member: MemberRow, address: str, site: str) -> Letter | None:
    account, contest, row = member.account, member.contest, session.get_one(TournamentRow, mail.tournament_id)
    name = one_with_names(session, row.title)
    if row.state == "cancelled" or row.struck:
        return None
    if mail.deadline is None:
        paragraphs = [f"The results of {name} in {contest.title} are here:", f"{site}/tournaments/{row.id}"]
        return Letter(address, f"{contest.title}: the results of {name}", paragraphs)
    # A mail may have waited for hours, in which the team has uploaded or has got an extension.
    readiness = Readiness(session, row, only_teams=[member.team_id])
    is_still_true = readiness.with_nothing_valid() and readiness.marking.deadline_of(member.team_id) == mail.deadline
    if not (is_still_true and account.wants_reminders):
        return None
    due = format_time(mail.deadline, row.terms.timetable.timezone)
    paragraphs = [
        f"{name} in {contest.title} is due at {due}, and your team has no bot yet that can play. Submit one here:",
        f"{site}/workshop?contest={contest.slug}",
        f"To get no more reminders, switch them off at {site}/account",
    ]
    return Letter(address, f"{contest.title}: {name} is due soon", paragraphs)
