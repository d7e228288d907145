"""Sending the queued mail. Each is sent at least once, and twice only if the arena stops at that very moment."""

import logging
import smtplib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from threading import Event, Thread

from sqlalchemy import delete, exists, select
from sqlalchemy.exc import OperationalError

from arena.service.accounts import tokens
from arena.service.mail import server
from arena.service.mail.letters import Letter, write_letter
from arena.service.mail.occasions import queue_what_is_due
from arena.store.database import Store
from arena.store.models import MailRow
from arena.store.now import Now, now

_log = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 5, 1800
MAX_ATTEMPTS = 150
"""With those pauses, this is about three days."""
KEPT_DAYS = 30
_LEASE_SECONDS = 6 * server.TIMEOUT_SECONDS
_LOOK_SECONDS = 1
_OCCASIONS_SECONDS = 15
_DUE = MailRow.due_at <= Now()


@contextmanager
def sending_mail(store: Store) -> Iterator[None]:
    """Send mail during the block, if the arena has a server. It has a thread, so one that hangs stops nothing else."""
    stopped = Event()
    if store.settings.smtp_url:
        Thread(target=_keep_sending, args=(store, stopped), name="mail", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def _keep_sending(store: Store, stopped: Event) -> None:
    occasions_due = -inf
    while not stopped.wait(_LOOK_SECONDS):
        try:
            if time.monotonic() > occasions_due:
                occasions_due = time.monotonic() + _OCCASIONS_SECONDS
                queue_what_is_due(store)
            send_what_is_due(store)
        except OperationalError:
            pass  # The scheduler says so.
        except Exception:
            _log.exception("sending mail failed")
            stopped.wait(_OCCASIONS_SECONDS)


def send_what_is_due(store: Store) -> None:
    with store.read() as session:
        if not session.scalar(select(exists().where(_DUE))):
            return
    try:
        with server.connected(store.settings.smtp_url or "") as smtp:
            while claimed := _claim(store):
                _send(store, smtp, *claimed)
    except (OSError, UnicodeError) as error:  # smtplib's errors are among the first. The second is for a password.
        _log.warning("the mail server failed: %s", server.problem_of(error))
        with store.write(exclusive=True) as session:
            moment = now(session)
            for mail in session.scalars(select(MailRow).where(_DUE)):
                _count_failure(mail, error, moment, is_final=False)


def delete_old_mail(store: Store) -> None:
    """Word of results is remembered, or a late correction would send it to everyone again."""
    old = (MailRow.created_at < Now() - KEPT_DAYS * 86400) & ~(MailRow.sent & (MailRow.kind == "results"))
    with store.read() as session:
        if not session.scalar(select(exists().where(old))):
            return
    with store.write() as session:
        session.execute(delete(MailRow).where(old).execution_options(synchronize_session=False))


def _claim(store: Store) -> tuple[int, Letter] | None:
    """Take the next mail. Somebody is waiting for a reset, so that goes before a class's invitations."""
    in_order = select(MailRow).where(_DUE).order_by(MailRow.kind != "reset", MailRow.id).limit(1)
    with store.write(exclusive=True) as session:
        while mail := session.scalar(in_order):
            if letter := write_letter(session, store.settings, mail):
                mail.due_at = now(session) + _LEASE_SECONDS
                return mail.id, letter
            mail.due_at = mail.problem = None
    return None


def _send(store: Store, smtp: smtplib.SMTP, mail_id: int, letter: Letter) -> None:
    failure = None
    try:
        smtp.send_message(letter.as_message(store.settings), to_addrs=[letter.address])
    except (OSError, ValueError) as error:
        failure = error
    with store.write(exclusive=True) as session:
        if failure and letter.token and (unsent := tokens.find(session, "reset", letter.token)):
            session.delete(unsent)
        if (mail := session.get(MailRow, mail_id)) and failure:
            _count_failure(mail, failure, now(session), is_final=server.is_final(failure))
        elif mail:
            mail.sent, mail.due_at, mail.problem = True, None, None
    if failure and smtp.sock is None:
        raise failure


def _count_failure(mail: MailRow, error: Exception, moment: float, *, is_final: bool) -> None:
    pause = min(FIRST_PAUSE_SECONDS * 2**mail.attempts, LONGEST_PAUSE_SECONDS)
    mail.attempts, mail.problem = mail.attempts + 1, server.problem_of(error)
    mail.due_at = None if is_final or mail.attempts >= MAX_ATTEMPTS else moment + pause
