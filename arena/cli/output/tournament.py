"""Watching a stored tournament to its end, and printing how it went."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from arena.cli.options import shell_path
from arena.cli.output.game_log import GameLog
from arena.cli.output.progress import progress_bar
from arena.cli.output.standings import print_standings
from arena.errors import ArenaError
from arena.hosting.bot_source import BotSource
from arena.rating.standing import Results
from arena.service.admin.await_tournament import await_tournament
from arena.service.permissions import OPERATOR
from arena.service.tournaments import reports
from arena.service.tournaments.export import full_records
from arena.service.tournaments.team_results import TeamResult
from arena.settings import Settings
from arena.store.database import Store


def follow(
    settings: Settings,
    store: Store,
    number: int,
    log: GameLog,
    as_json: bool,
    details: bool,
    sources: Sequence[BotSource] = (),
) -> None:
    before, again = reports.report(store, OPERATOR, number), f"arena tournament --resume {number}"
    again += f" --out {shell_path(log.file.name)}" if log.file else ""
    _say(f"The seed's hash is {before.seed_hash}")
    try:
        with progress_bar(f"Tournament {number} ({before.pool})", before.games_scheduled) as on_progress:
            report = await_tournament(
                store,
                OPERATOR,
                settings,
                number,
                on_progress,
                lambda what: _say(f"Waiting for {str(what).rstrip('.')}."),
            )
    except KeyboardInterrupt:
        _say(f"Interrupted. Tournament {number} is stored. `{again}` or `arena up` plays the rest.")
        raise
    if log.file or any(standing.forfeits for standing in report.standings):
        log.add(full_records(store, OPERATOR, number))
    log.print_faults(sources)
    if not report.rated and report.can_be_rated:
        _say("This seed was used before, so these games do not count in the pool's ranking.")
    if report.audience != "everyone":
        _say(f"Its audience is {report.audience}. To widen that: arena organise release {number} --audience everyone")
    if report.seed:
        _say(f"The seed was {report.seed}")
    print_report(report, as_json, details)
    if report.state == "cancelled":
        raise ArenaError(f"tournament {number} was cancelled")
    if report.failed_matches:
        missing = f"{report.games_scheduled - report.games:,} of {report.games_scheduled:,} games could not be played"
        advice = "" if report.finished else f". To retry them: {again}"
        raise ArenaError(f"{missing}, through no fault of a bot: {report.last_failure}{advice}")


def print_report(report: reports.TournamentReport, as_json: bool, details: bool) -> None:
    disqualified = {bot.bot: str(bot.disqualified) for bot in report.participants if bot.disqualified}
    more = {
        key: getattr(report, key)
        for key in ("state", "provisional", "winner", "winners", "too_close_to_call", "seed_hash", "seed")
    }
    more |= {"contest": report.contest, "audience": report.audience, "bracket": list(map(asdict, report.bracket))}
    more["teams"] = [vars(team) | {"reason": team.reason and str(team.reason)} for team in report.teams]
    if not as_json and report.terms.format in ("milestone", "knockout"):
        print(f"Tournament {report.id} ({report.pool}), {report.state}: {report.games:,} games\n")
        print(*_bracket_lines(report), *map(_team_line, report.teams), sep="\n")
        return
    print_standings(
        f"Tournament {report.id} ({report.pool}){', provisional' if report.provisional else ''}",
        report.games,
        Results(list(report.standings), report.meetings, report.in_doubt),
        as_json,
        details,
        report.terms.settle,
        tournament=report.id,
        disqualified=disqualified,
        **report.pool.as_json() | more,
    )
    for bot, reason in disqualified.items() if not as_json else ():
        print(f"{bot} is disqualified: {reason}")
    for team in report.teams if not as_json else ():
        if team.bot is None:
            print(_team_line(team))


def _team_line(team: TeamResult) -> str:
    interval = f" (95% interval {team.low:.0%} to {team.high:.0%})" if team.games else ""
    return f"{team.team}: {team.status}: {team.reason}{interval}"


def _bracket_lines(report: reports.TournamentReport) -> Iterator[str]:
    for played in report.bracket:
        yield played.title
        for pairing in played.pairings:
            sides = " v ".join(
                side.bot if side.wins is None else f"{side.bot} ({side.wins:g})" for side in pairing.bots
            )
            winners = (f": {side.bot}, by {pairing.decided_by}" for side in pairing.bots if side.won)
            yield f"  {sides}{''.join(winners)}"
    if report.winner:
        yield f"\n{report.winner} wins."


def _say(news: str) -> None:
    print(news, file=sys.stderr, flush=True)
