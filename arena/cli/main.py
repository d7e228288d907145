"""The entry point: the commands in their groups, and how errors are shown."""

import io
import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from arena.cli import (
    competitions,
    contests,
    entering,
    improving_bots,
    maintenance,
    organise,
    reading_records,
    running,
    team,
    writing_bots,
)
from arena.errors import ArenaError, InputError
from arena.startup import collect_garbage_rarely

_GROUPS: dict[str, list[Callable[..., object]]] = {
    "Write and try bots": [
        writing_bots.new,
        writing_bots.match,
        writing_bots.check,
        writing_bots.debug,
    ],
    "Improve a bot": [improving_bots.review, improving_bots.compare, improving_bots.tune, improving_bots.diff],
    "Read records": [reading_records.replay, reading_records.verify, reading_records.rate, reading_records.dataset],
    "Enter an arena": [
        entering.login,
        entering.submit,
        entering.status,
        entering.connect,
        entering.challenge,
        entering.games,
        entering.delete,
        team.team,
    ],
    "Run competitions": [competitions.tournament, competitions.archive],
    "Run the arena": [running.up, running.dashboard, running.gateway, running.scheduler, running.worker],
    "Look after the arena": [
        maintenance.doctor,
        maintenance.migrate,
        maintenance.backup,
        maintenance.restore,
        maintenance.setup,
        maintenance.reset_password,
    ],
}


class _GroupedHelp(TyperGroup):
    """Lists the commands under their groups' headings. Typer does that only through Rich, which is slow to import."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading in _GROUPS:
            rows = [
                (name.ljust(width), command.get_short_help_str(limit=200))
                for name, command in self.commands.items()
                if getattr(command, "rich_help_panel", None) == heading
            ]
            with formatter.section(heading):
                formatter.write_dl(rows)


app = typer.Typer(
    cls=_GroupedHelp,
    help="Bot tournaments and Elo rankings for the card game Abluxxen and its Duel.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _heading, _commands in _GROUPS.items():
    for _command in _commands:
        app.command(short_help=(_command.__doc__ or "").partition("\n")[0], rich_help_panel=_heading)(_command)
app.add_typer(organise.app, name="organise", rich_help_panel="Run competitions")
app.add_typer(contests.app, name="contest", rich_help_panel="Run competitions")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"arena {version('abluxxen-arena')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")] = False,
) -> None:
    pass


def main() -> None:
    collect_garbage_rarely()
    # Either signal unwinds the command, so that it stops what it started.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A bot's name may not fit the terminal's encoding.
    # Fits are small, and a maths library's threads would take cores from the games.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="arena")
    except ArenaError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
