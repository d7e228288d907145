"""Printing standings."""

import json
from collections.abc import Sequence
from dataclasses import fields

from arena.cli.output.columns import in_columns
from arena.game.clock_use import ClockUse
from arena.rating.standing import (
    ANCHOR,
    ANCHOR_ELO,
    SURE,
    Rating,
    Results,
    Standing,
    format_chance,
    format_clock_reading,
    format_longest_move,
    format_seconds,
    places,
    podium_verdict,
)
from arena.text import printable, quote

_CROSS_TABLE_BOTS = 15


def print_standings(
    title: str, games: int, results: Results, as_json: bool, details: bool, settle: int = 0, /, **more: object
) -> None:
    if settle:
        more |= {"settled": results.in_doubt == [], "in_doubt": results.in_doubt or []}
    if as_json:
        print(json.dumps({**more, "games": games, **results_json(results, details)}))
        return
    standings = results.standings
    print(f"{title}: {games:,} games\n")
    if not standings:
        return
    headings = ["Elo", "95% interval", "above next", "games", "forfeits"]
    rows = [
        [f"{s.elo:.0f}", f"{s.low:.0f} to {s.high:.0f}", format_chance(s.above_next), f"{s.games:,}", f"{s.forfeits:,}"]
        for s in standings
    ]
    # Of two bots, "above next" says it all.
    if len(standings) > 2:
        headings += ["best", "places"]
        rows = [[*row, format_chance(s.chance_best), s.place_range] for row, s in zip(rows, standings, strict=True)]
    _print_table(standings, headings, rows)
    if details:
        _print_details(results)
    anchor = ANCHOR if ANCHOR in [s.bot for s in standings] else "The mean"
    print(f'{anchor} is fixed at {ANCHOR_ELO}. "above next" is the chance that a bot is really stronger than the next.')
    if len(standings) == 2 and anchor != ANCHOR:
        print("So each interval is half as wide as that of the gap between the two.")
    elif len(standings) > 2:
        print('"best" is its chance of really being the strongest, and "places" the 95% range of its true place.')
    if settle and results.in_doubt is not None:
        print(printable(podium_verdict(settle, results.in_doubt)))
    elif (standings[0].chance_best or 1) < SURE:
        print("First place is too close to call.")
    if apart := [_shown(s.bot) for s in standings if not s.comparable]:
        print(f"Not comparable with the others, since no chain of games connects them: {', '.join(apart)}.")


def results_json(results: Results, timed: bool) -> dict[str, object]:
    """Return the keys for --json. Times are left out unless `timed`, so that a seed always gives the same output."""
    left_out = {"margin_in_field"} if timed else {"margin_in_field", "seconds_per_move"}
    keys = ["bot", *(field.name for field in fields(Rating) if field.name not in left_out)]
    keys += ClockUse._fields if timed else ()
    return {
        "standings": [{key: getattr(standing, key) for key in keys} for standing in results.standings],
        "head_to_head": [{"bot": a, "opponent": b, **met._asdict()} for (a, b), met in results.meetings.items()],
    }


def _print_details(results: Results) -> None:
    standings, meetings = results.standings, results.meetings
    seats = [f"from seat {seat}" for seat in range(len(standings[0].win_rate_by_seat))]
    rows = [
        [
            *map(_percent, (s.win_rate, *s.win_rate_by_seat)),
            *(
                "" if s.mean_score is None else f"{s.mean_score:.1f}",
                _percent(s.fault_rate),
                format_seconds(s.seconds_per_move),
                format_longest_move(s.longest_move),
                format_clock_reading(s.lowest_clock),
            ),
        ]
        for s in standings
    ]
    _print_table(standings, ["wins", *seats, "mean score", "faults", "per move", "longest", "lowest clock"], rows)
    best = standings[:_CROSS_TABLE_BOTS]
    rows = [[_percent((met := meetings.get((s.bot, o.bot))) and met.wins / met.games) for o in best] for s in standings]
    _print_table(standings, [f"above {place}" for place in places(best)], rows)


def _print_table(standings: Sequence[Standing], headings: list[str], rows: list[list[str]]) -> None:
    # A stored standing has its own place, and a staff bot has none.
    own_places = (getattr(s, "rank", place) for place, s in zip(places(standings), standings, strict=True))
    ranks = [
        "  #",
        *(str(place) if s.comparable and place else "-" for place, s in zip(own_places, standings, strict=True)),
    ]
    names = ["bot", *(_shown(standing.bot) for standing in standings)]
    lines = [[place, name, *cells] for place, name, cells in zip(ranks, names, [headings, *rows], strict=True)]
    print(in_columns(lines, left=1), end="\n\n")


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def _shown(name: str) -> str:
    return name if name.isprintable() else quote(name)
