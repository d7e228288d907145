"""Printing standings."""

import json
from collections.abc import Sequence
from dataclasses import fields

from rich.cells import cell_len, set_cell_size

from arena.game.cards import quote
from arena.rating.standing import ANCHOR, ANCHOR_ELO, Standing


def print_standings(title: str, games: int, standings: Sequence[Standing], as_json: bool, **more: object) -> None:
    if as_json:
        rows = [{field.name: getattr(s, field.name) for field in fields(Standing)} for s in standings]
        print(json.dumps({**more, "games": games, "standings": rows}))
        return
    names = [s.bot if s.bot.isprintable() else quote(s.bot) for s in standings]
    width = max(map(cell_len, ["bot", *names]))
    print(f"{title}: {games:,} games\n")
    print(f"  #  {'bot':<{width}}    Elo    95% interval    games  forfeits")
    for place, (name, s) in enumerate(zip(names, standings, strict=True), 1):
        interval = f"{s.low:.0f} to {s.high:.0f}"
        print(
            f"{place:>3}  {set_cell_size(name, width)}  {s.elo:5.0f}  {interval:>14}  {s.games:>7,}  {s.forfeits:>8,}"
        )
    print(f"\n{ANCHOR if ANCHOR in names else 'The mean'} is fixed at {ANCHOR_ELO}.")
