"""The commands of `arena organise` that correct a milestone. Each first says whose marks it changes."""

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli import options as o
from arena.errors import InputError

if TYPE_CHECKING:
    from arena.service.tournaments.milestones.changed_marks import ChangedMark

app = typer.Typer()

_Team = Annotated[str, typer.Argument(metavar="TEAM")]
_Time = Annotated[str, typer.Argument(metavar="TIME", help="In the milestone's time zone. It may be in the past.")]


@app.command()
def extend(number: o.TournamentNumber, team: _Team, until: _Time, dry_run: o.DryRun = False) -> None:
    """Give one team a later deadline in a milestone."""
    from arena.service.tournaments.milestones import corrections

    _correct(dry_run, corrections.extend, number, team, until)


@app.command()
def withdraw_extension(number: o.TournamentNumber, team: _Team, dry_run: o.DryRun = False) -> None:
    """Withdraw a team's extension."""
    from arena.service.tournaments.milestones import corrections

    _correct(dry_run, corrections.withdraw_extension, number, team)


@app.command()
def deadline(number: o.TournamentNumber, time: _Time, dry_run: o.DryRun = False) -> None:
    """Move everyone's deadline in a milestone that has started."""
    from arena.service.tournaments.milestones import corrections

    _correct(dry_run, corrections.move_deadline, number, time)


@app.command()
def strike(
    number: o.TournamentNumber,
    undo: Annotated[bool, typer.Option("--undo", help="Put it back.")] = False,
    dry_run: o.DryRun = False,
) -> None:
    """Strike a milestone from the marks."""
    from arena.service.tournaments.milestones import corrections

    _correct(dry_run, corrections.strike, number, not undo)


@app.command()
def requalify(
    number: o.TournamentNumber, bot: Annotated[str, typer.Argument(metavar="NAME")], dry_run: o.DryRun = False
) -> None:
    """Take back a disqualification in a milestone."""
    from arena.service.tournaments.milestones import corrections

    _correct(dry_run, corrections.requalify, number, bot)


@app.command()
def override(
    number: o.TournamentNumber,
    who: Annotated[str, typer.Argument(metavar="TEAM|ACCOUNT")],
    points: Annotated[float | None, typer.Option(metavar="N")] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Those whom it concerns are told.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Withdraw the override.")] = False,
    dry_run: o.DryRun = False,
) -> None:
    """Override a mark in a milestone."""
    from arena.service.tournaments.milestones import appeals

    if undo == (points is not None):
        raise InputError("give either --points and --reason, or --undo")
    if undo:
        _correct(dry_run, appeals.withdraw_override, number, who)
    else:
        _correct(dry_run, appeals.override, number, who, points, reason)


@app.command()
def show_games(number: o.TournamentNumber, team: _Team) -> None:
    """Let one team see its games in a milestone, for good."""
    from arena.cli.open_arena import as_operator
    from arena.service.tournaments.milestones import appeals

    with as_operator() as operator:
        appeals.show_games(*operator, number, team)
    print("The team finds its games beside its mark, under What to improve.")


def announce_changed_marks(changed_marks: "Sequence[ChangedMark]", dry_run: bool) -> None:
    """List the marks that would change. Someone at a terminal is then asked whether to go on."""
    if changed_marks:
        print("These marks change:", *changed_marks, sep="\n  ", file=sys.stdout if dry_run else sys.stderr)
        if not dry_run and sys.stdin.isatty():
            typer.confirm("Go on?", abort=True, err=True)


def _correct(dry_run: bool, correction: "Callable[..., list[ChangedMark]]", *arguments: object) -> None:
    from arena.cli.open_arena import as_operator

    with as_operator() as operator:
        changed_marks = correction(*operator, *arguments, dry_run=True)
        announce_changed_marks(changed_marks, dry_run)
        if not dry_run:
            correction(*operator, *arguments)
    if not changed_marks:
        print("No mark changes now.")
    if not dry_run:
        print("Done. Any version that needs a result is played after its deadline, while `arena up` runs.")
