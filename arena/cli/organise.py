"""`arena organise`: the organiser's controls, for whoever has the arena's database."""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from arena.cli import options as o
from arena.competition.ladder import DEFAULT_TARGET
from arena.referee.clock import DEFAULT_CLOCK

if TYPE_CHECKING:
    from arena.service.tournaments.control import Action

app = typer.Typer(help="List, steer and export tournaments, and switch ladders.", no_args_is_help=True)

Number = Annotated[int, typer.Argument(metavar="ID", help="The tournament's number.")]

_PAGE_SIZE = 50
_HELP_FOR_ACTIONS: "dict[Action, str]" = {
    "pause": "Start no more of a tournament's matches.",
    "resume": "Go on with a paused tournament.",
    "retry": "Play a tournament's failed matches again.",
    "finish": "End a stalled tournament without its failed matches.",
    "cancel": "End a tournament now, or stop one from recurring.",
}


@app.command("list")
def list_all(page: Annotated[int, typer.Option(metavar="N", min=1, max=999_999)] = 1) -> None:
    """List the tournaments, newest first, the ladders and the quarantine."""
    from arena.cli.open_arena import open_arena
    from arena.competition.timetable import format_time
    from arena.service.games.quarantine import quarantined_versions
    from arena.service.ladders.switching import all_ladders
    from arena.service.paging import Page
    from arena.service.permissions import OPERATOR
    from arena.service.tournaments.reports import page_of_tournaments

    with open_arena(needs_broker=False, must_exist=True) as (_, store):
        (summaries, more), ladders = (
            page_of_tournaments(store, OPERATOR, Page(page, _PAGE_SIZE)),
            all_ladders(store, OPERATOR),
        )
        held = quarantined_versions(store, OPERATOR)
    for s in summaries:
        due = format_time(s.starts_at, s.terms.timetable.timezone)
        progress = due if s.state == "scheduled" else f"{s.games_played:,} of {s.games_scheduled:,} games"
        print(f"{s.id:>4}  {s.state:<9}  {s.name} ({s.pool}): {progress}")
    if more or not summaries:
        print(f"There are more: add --page {page + 1}" if more else "There are no tournaments here.")
    for ladder in ladders:
        print(
            f"Ladder ({ladder.pool}), to {ladder.target} Elo either way: {'playing' if ladder.playing else 'at rest'}"
        )
    for version in held:
        print(f"Quarantined: {version.bot}, version {version.version}, after {version.matches} failed matches")


def _add_action(action: "Action", explanation: str) -> None:
    @app.command(action, help=explanation)
    def act(number: Number) -> None:
        from arena.cli.open_arena import open_arena
        from arena.reasons import Code, Reason
        from arena.service.paging import Page
        from arena.service.permissions import OPERATOR
        from arena.service.tournaments.control import control
        from arena.service.tournaments.reports import report

        with open_arena(needs_broker=False, must_exist=True) as (_, store):
            control(store, OPERATOR, number, action)
            after = report(store, OPERATOR, number, Page(1, 1))
            print(f"Tournament {number} is {after.state}.")
            if action == "cancel" and after.next_id:
                print(f"It had started, so its series goes on. To end that: arena organise cancel {after.next_id}")
            if after.waiting_for == Reason(Code.AWAITS_WORKER):
                print(f"No worker is running. To play it: arena tournament --resume {number}")


for _action, _explanation in _HELP_FOR_ACTIONS.items():
    _add_action(_action, _explanation)


@app.command()
def disqualify(
    number: Number,
    bot: Annotated[str, typer.Argument(metavar="NAME", help="As in the standings.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Everyone will see it.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say how many games it would strike out.")] = False,
) -> None:
    """Take a bot and all its tables out of a tournament, for good."""
    from arena.cli.open_arena import open_arena
    from arena.cli.output.tournament import print_report
    from arena.service.permissions import OPERATOR
    from arena.service.tournaments import disqualification, reports

    with open_arena(needs_broker=False, must_exist=True) as (_, store):
        consequences = disqualification.preview_disqualification(store, OPERATOR, number, bot)
        print(consequences, file=sys.stdout if dry_run else sys.stderr)
        if dry_run:
            return
        disqualification.disqualify(store, OPERATOR, number, bot, reason)
        print_report(reports.report(store, OPERATOR, number), as_json=False, details=False)


@app.command()
def release(bot: Annotated[str, typer.Argument(metavar="NAME", help="As in the list.")]) -> None:
    """Let a quarantined bot play again."""
    from arena.cli.open_arena import open_arena
    from arena.service.games import quarantine
    from arena.service.permissions import OPERATOR

    with open_arena(needs_broker=False, must_exist=True) as (_, store):
        quarantine.release_from_quarantine(store, OPERATOR, bot)
    print(f"{bot} is released. To play what it missed: arena organise retry ID")


@app.command()
def export(
    number: Number,
    kind: Annotated[
        Literal["csv", "json", "records"], typer.Option("--format", help="The standings, or the games as records.")
    ] = "csv",
) -> None:
    """Write a tournament's standings or games to standard output."""
    from arena.cli.open_arena import open_arena
    from arena.cli.output.tournament import print_report
    from arena.service.permissions import OPERATOR
    from arena.service.rankings.standings_csv import standings_csv
    from arena.service.tournaments.export import export_games
    from arena.service.tournaments.reports import report

    with open_arena(needs_broker=False, must_exist=True) as (_, store):
        stored = report(store, OPERATOR, number)
        if kind == "json":
            print_report(stored, as_json=True, details=True)
            return
        seats = stored.pool.rules.players
        lines = standings_csv(stored.standings, seats) if kind == "csv" else export_games(store, OPERATOR, number)
        sys.stdout.buffer.writelines(line.encode() for line in lines)


@app.command()
def ladder(
    switch: Annotated[Literal["on", "off"], typer.Argument(metavar="on|off")],
    players: o.Players = 2,
    rules: o.RuleSet = None,
    option: o.Options = None,
    clock: o.Clock = DEFAULT_CLOCK,
    target: Annotated[
        int, typer.Option(metavar="ELO", help="Play until every interval is this close.")
    ] = DEFAULT_TARGET,
) -> None:
    """Switch a pool's standing ladder on or off."""
    from arena.cli.open_arena import open_arena
    from arena.service.ladders.switching import switch_ladder
    from arena.service.permissions import OPERATOR

    pool = o.pool_from(rules, players, option, clock)
    with open_arena(needs_broker=False, must_exist=True) as (_, store):
        switch_ladder(store, OPERATOR, pool, target if switch == "on" else None)
    hint = " It plays while `arena up` runs." if switch == "on" else ""
    print(f"The ladder ({pool}) is {switch}.{hint}")
