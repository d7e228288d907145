"""The commands of `arena organise` that change a tournament's terms: edit and copy."""

from typing import Annotated, Any, Literal

import typer

from arena.cli import options as o
from arena.competition.timetable import format_time
from arena.errors import InputError

app = typer.Typer()

_Text = Annotated[str | None, typer.Option(metavar="TEXT", show_default=False)]
_Time = Annotated[str | None, typer.Option(metavar="TIME", help='As "2030-01-31 18:00", or "" for none.')]
_Number = Annotated[str | None, typer.Option(metavar="N", show_default=False)]
_Share = Annotated[str | None, typer.Option(metavar="SHARE", show_default=False)]
_FLAGS = 'The flags are those of `arena tournament`, and "" as a value takes a term away.'
_HELP = {
    "edit": "Change a scheduled tournament, or the name of any. It keeps its number and its seed.",
    "copy": "Announce a tournament with the same terms, but for those that are given.",
}


def _add_command(verb: str, explanation: str) -> None:
    @app.command(verb, help=f"{explanation} {_FLAGS}", short_help=explanation)
    def change(
        context: typer.Context,
        number: o.TournamentNumber,
        name: _Text = None,
        players: _Number = None,
        rules: o.RuleSet = None,
        options: o.Options = None,
        clock: _Text = None,
        deals: _Number = None,
        format: Literal["round-robin", "gauntlet", "milestone", "knockout"] | None = None,
        bots: Annotated[
            list[str] | None, typer.Option("--bot", metavar="NAME", help="Replaces the listed bots. Repeatable.")
        ] = None,
        challengers: Annotated[
            list[str] | None, typer.Option("--gauntlet", metavar="NAME", help="Replaces the challengers. Repeatable.")
        ] = None,
        open: Annotated[bool | None, typer.Option("--open/--no-open")] = None,
        bots_per_account: _Number = None,
        remote: Annotated[bool | None, typer.Option("--remote/--no-remote")] = None,
        wait_minutes: _Number = None,
        forfeit_limit: _Share = None,
        settle: _Number = None,
        max_games: _Number = None,
        pass_mark: _Share = None,
        points: Annotated[float | None, typer.Option(metavar="N")] = None,
        practice: Annotated[bool | None, typer.Option("--practice/--no-practice")] = None,
        final_of: _Number = None,
        finalists: _Number = None,
        at: _Time = None,
        repeat: Literal["daily", "weekly", "never"] | None = None,
        cron: _Text = None,
        timezone: _Text = None,
        deadline: _Time = None,
        audience: o.Audience = None,
        exclude: o.Excluded = None,
        include: Annotated[list[str] | None, typer.Option(metavar="OWNER/NAME", help="No longer exclude it.")] = None,
    ) -> None:
        from arena.cli.open_arena import as_operator
        from arena.service.tournaments import editing, reports
        from arena.service.tournaments.announce import announce

        changes = _changes(context)
        with as_operator() as operator:
            excluded = editing.stored_choices(*operator, number)["excluded"]
            if strangers := set(include or ()) - set(excluded):
                raise InputError(f"{min(strangers)} is not excluded from tournament {number}")
            if exclude or include:
                changes["excluded"] = [name for name in (*excluded, *(exclude or ())) if name not in (include or ())]
            if verb == "edit":
                editing.edit(*operator, number, changes)
            else:
                number = announce(*operator, editing.copied_request(*operator, number, changes))
            after = reports.summary(*operator, number)
        start = format_time(after.starts_at, after.terms.timetable.timezone)
        news = (
            f"starts at {start}"
            if after.state == "scheduled"
            else f"has started. To follow it: arena tournament --resume {number}"
        )
        print(f"Tournament {number} ({after.name}) {news}")
        if after.deadline != after.starts_at:
            print(f"Its deadline is {format_time(after.deadline, after.terms.timetable.timezone)}.")


def _changes(context: typer.Context) -> dict[str, Any]:
    """Return the terms that the flags change. One that they take away is None, or an empty list."""
    from arena.service.tournaments.choices import TournamentChoices

    given: dict[str, object] = {}
    removed: dict[str, None] = {}
    for key, value in o.given(context, TournamentChoices).items():
        if value == "" or (key, value) == ("repeat", "never"):
            removed[key] = None
        else:
            given[key] = [item for item in value if item] if isinstance(value, tuple | list) else value
    return TournamentChoices.read(given).model_dump(exclude_unset=True) | removed


for _verb, _explanation in _HELP.items():
    _add_command(_verb, _explanation)
