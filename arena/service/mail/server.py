"""Talking to the mail server that ARENA_SMTP_URL names."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from urllib.parse import unquote, urlsplit

from arena.remote.endpoint import is_loopback
from arena.text import printable

TIMEOUT_SECONDS = 20
_LONGEST_PROBLEM = 300


@contextmanager
def connected(smtp_url: str) -> Iterator[smtplib.SMTP]:
    """Connect and log in. Only loopback goes without TLS, unless the URL says starttls=no. Raises OSError."""
    url = urlsplit(smtp_url)
    host = url.hostname or ""
    if url.scheme == "smtps":
        server: smtplib.SMTP = smtplib.SMTP_SSL(
            host, url.port or 465, timeout=TIMEOUT_SECONDS, context=ssl.create_default_context()
        )
    else:
        server = smtplib.SMTP(host, url.port or 587, timeout=TIMEOUT_SECONDS)
    with closing(server):
        if url.scheme == "smtp" and not (is_loopback(host) or url.query):
            server.starttls(context=ssl.create_default_context())
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
        yield server
        with suppress(OSError):
            server.quit()


def problem_of(error: Exception) -> str:
    """Say what went wrong, with the server's own words if it has answered."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        error = smtplib.SMTPResponseException(*next(iter(error.recipients.values())))
    if isinstance(error, smtplib.SMTPResponseException):
        words = error.smtp_error
        text = f"{error.smtp_code} {words.decode(errors='replace') if isinstance(words, bytes) else words}"
    else:
        text = str(error) or type(error).__name__
    return printable(" ".join(text.split()))[:_LONGEST_PROBLEM]


def is_final(error: Exception) -> bool:
    """Say whether the server has refused this one mail for good."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return all(code >= 500 for code, _ in error.recipients.values())
    if isinstance(error, smtplib.SMTPDataError):
        return error.smtp_code >= 500
    return isinstance(error, smtplib.SMTPNotSupportedError | ValueError)
