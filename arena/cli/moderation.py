"""The commands of `arena organise` that are about accounts, teams and bots."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from arena.cli import options as o
from arena.competition.pool import DEFAULT_CONTEST
from arena.errors import InputError
from arena.text import printable

if TYPE_CHECKING:
    from arena.service.moderation.erasure import CourseErasure, Erasure

app = typer.Typer()

Account = Annotated[str, typer.Argument(metavar="ACCOUNT")]
Bot = Annotated[str, typer.Argument(metavar="OWNER/NAME")]
Why = Annotated[str, typer.Option(metavar="TEXT", help="Those whom it concerns are told.")]


@app.command()
def appoint(account: Account) -> None:
    """Make an account an organiser."""
    from arena.cli.open_arena import as_operator
    from arena.service.moderation.accounts import set_organiser

    with as_operator() as operator:
        set_organiser(*operator, account, True)
    print(f"{account} is an organiser.")


@app.command()
def dismiss(account: Account) -> None:
    """Make an organiser an ordinary account again."""
    from arena.cli.open_arena import as_operator
    from arena.service.moderation.accounts import set_organiser

    with as_operator() as operator:
        set_organiser(*operator, account, False)
    print(f"{account} is no organiser.")


@app.command()
def suspend(account: Account, reason: Why) -> None:
    """Lock an account out, and bar its bots unless it has teammates."""
    from arena.cli.open_arena import as_operator
    from arena.service.moderation import accounts

    with as_operator() as operator:
        accounts.suspend(*operator, account, reason)
    print(f"{account} is suspended.")


@app.command()
def reinstate(account: Account) -> None:
    """Lift a suspension."""
    from arena.cli.open_arena import as_operator
    from arena.service.moderation import accounts

    with as_operator() as operator:
        accounts.reinstate(*operator, account)
    print(f"{account} can log in again.")


@app.command()
def bar(bot: Bot, reason: Why, contest: o.Contest = DEFAULT_CONTEST) -> None:
    """Take a bot out of the rankings and of new tournaments, until staff lift that."""
    from arena.cli.open_arena import as_operator
    from arena.service.moderation.bars import bar_bot

    with as_operator() as operator:
        bar_bot(*operator, bot, reason, contest)
    print(f"{bot} is barred. To take it out of a tournament that has started, disqualify it there.")


@app.command()
def unbar(bot: Bot, contest: o.Contest = DEFAULT_CONTEST) -> None:
    """Lift a bar."""
    from arena.cli.open_arena import as_operator
    from arena.service.moderation.bars import bar_bot

    with as_operator() as operator:
        bar_bot(*operator, bot, None, contest)
    print(f"{bot} may play: it is no longer barred.")


@app.command()
def rename(
    what: Annotated[Literal["account", "team", "bot"], typer.Argument(metavar="account|team|bot")],
    old: Annotated[str, typer.Argument(metavar="OLD")],
    new: Annotated[str, typer.Argument(metavar="NEW")],
    lead_on: Annotated[
        bool, typer.Option("--lead-on", help="Let old addresses lead on, and keep the name taken.")
    ] = False,
    contest: o.Contest = DEFAULT_CONTEST,
) -> None:
    """Rename an account, a team or a bot, in its games too."""
    from arena.cli.open_arena import as_operator
    from arena.service.moderation import renaming

    with as_operator() as operator:
        if what == "account":
            name = renaming.rename_account(*operator, old, new, lead_on=lead_on)
        else:
            rename_it = renaming.rename_team if what == "team" else renaming.rename_bot
            name = rename_it(*operator, old, new, contest, lead_on=lead_on)
    print(f"It is now called {name}.")


@app.command()
def erase(account: Account, yes: Annotated[bool, typer.Option("--yes", help="It cannot be undone.")] = False) -> None:
    """Remove an account's identity and its own code, and leave its games under a pseudonym."""
    from arena.cli.open_arena import as_operator
    from arena.service.moderation.erasure import erase_account

    if not yes:
        raise InputError("an erasure cannot be undone: add --yes to confirm it")
    with as_operator() as operator:
        erasure = erase_account(*operator, account)
    print(f"It is erased, and its games are under {erasure.pseudonym}.")
    _print_what_is_left(erasure)
    if erasure.shared_teams:
        print(f"The teams that it has shared keep their names and their code: {', '.join(erasure.shared_teams)}")


@app.command()
def erase_students(
    slug: Annotated[str, typer.Argument(metavar="SLUG", help="An archived contest.")],
    yes: Annotated[
        bool, typer.Option("--yes", help="It cannot be undone. Without this, they are only listed.")
    ] = False,
) -> None:
    """Erase all the contestants of an archived contest."""
    from arena.cli.open_arena import as_operator
    from arena.service.moderation import erasure

    with as_operator() as operator:
        report = erasure.erase_students(*operator, slug, dry_run=not yes)
    print(f"{'Erased' if yes else 'With --yes, these are erased for good'}: {', '.join(report.erased) or 'nobody'}")
    if report.kept:
        print(f"These keep their accounts, and lose only what is in this contest: {', '.join(report.kept)}")
    if yes:
        _print_what_is_left(report)


def _print_what_is_left(erasure: "Erasure | CourseErasure") -> None:
    print("Earlier backups still hold what was erased. The nightly ones are replaced in turn, and yours are not.")
    if not erasure.wiped:
        print("The database is busy, so its files still hold traces. The scheduler wipes them, and says so in the log.")
    if erasure.mentions:
        print("What staff have typed is unchanged. This may name it, and is listed only now:")
    for mention in erasure.mentions:
        print(
            printable(f"  {mention.contest}, {mention.place} {mention.which}: {' '.join(mention.text.split())[:200]}")
        )
