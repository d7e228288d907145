"""Printing where a submitted bot stands, and what will play it."""

from collections.abc import Mapping
from typing import Any

from arena.text import printable


def print_rankings(report: Mapping[str, Any], margin: str = "") -> None:
    """Print from the API's report on a bot or a version. An arena of an earlier release has nothing to say."""
    for place in report.get("rankings", ()):
        elo = f"Elo {place['elo']:.0f} ({place['low']:.0f} to {place['high']:.0f})"
        standing = f"rank {place['rank']} of {place['bots']}, {elo}, after {place['games']:,} games"
        print(printable(f"{margin}In {place['pool']}, version {place['version']} has {standing}."))
    for plan in (report.get("outlook") or {}).get("plans", ()):
        print(printable(margin + plan))
