"""Making the addresses of pages."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote as url_quote
from urllib.parse import urlencode

from flask import g, request, url_for

from arena.competition.pool import DEFAULT_CONTEST, Pool
from arena.referee.clock import DEFAULT_CLOCK
from arena.service.contests.enrolment import Link
from arena.service.submissions.destination import likely_contests
from arena_dashboard.context import address, store
from arena_dashboard.security import logged_in_account

LANGUAGE_PARAMETER = "lang"


def pool_query(pool: Pool) -> dict[str, Any]:
    clock, rules = None if pool.clock == DEFAULT_CLOCK else pool.clock, pool.rules
    return {"rules": rules.name, "players": rules.players, "option": list(rules.options), "clock": clock}


def pool_url(endpoint: str, pool: Pool) -> str:
    return url_for(endpoint, **pool_query(pool))


def bot_url(full_name: str, endpoint: str = "profiles.bot", pool: Pool | None = None, **more: Any) -> str:
    """Return the address of one of a bot's pages. Wherever a page is about one pool, give that `pool`."""
    more |= pool_query(pool) if pool else {}
    owner, slash, name = full_name.partition("/")
    return (
        url_for(endpoint, owner=owner, name=name, **more)
        if slash
        else url_for("profiles.ownerless", name=owner, **more)
    )


def submit_url(slug: str, endpoint: str = "bots.submit") -> str:
    """Return the address that takes a bot into this contest.

    Other links leave the default contest unnamed. This one does so only if the reader can mean no other.
    """
    address, account = url_for(endpoint, contest=DEFAULT_CONTEST), logged_in_account()
    if slug == DEFAULT_CONTEST and (account is None or likely_contests(store(), account) == [slug]):
        return address
    return f"{address}?{urlencode({'contest': slug})}"


def here(**changes: object) -> str:
    """Return this page's address with some parameters changed. A value of None removes that parameter."""
    kept = [(key, value) for key, value in request.args.items(multi=True) if key not in (*changes, LANGUAGE_PARAMETER)]
    query = urlencode([*kept, *((key, value) for key, value in changes.items() if value is not None)])
    # A form that was refused shows its page under the form's own address.
    return f"{g.get('page_path', '').partition('?')[0] or url_quote(request.path)}?{query}".rstrip("?")


def password_links(links: Sequence[Link]) -> list[dict[str, str | None]]:
    """Return an import's one-time links as whole addresses."""
    return [
        {
            "account": link.account,
            "name": link.name,
            "email": link.email,
            "link": address() + url_for("accounts.reset", token=link.token),
        }
        for link in links
    ]
