"""Printing where a submitted bot stands, and what will play it."""

from collections.abc import Mapping
from typing import Any

from arena.text import printable


def print_rankings(report: Mapping[str, Any], margin: str = "") -> None:
    """Print from the API's report on a bot or a version."""
    for place in report["rankings"]:
        rank = f"rank {place['rank']} of {place['bots']}" if place["rank"] else "no rank while it is being measured"
        standing = f"{rank}, {_elo(place)}, after {place['games']:,} games"
        print(printable(f"{margin}In {place['pool']}, version {place['version']} has {standing}."))
    if report["outlook"]:
        for plan in report["outlook"]["plans"]:
            print(printable(margin + plan))


def print_versions(bot: Mapping[str, Any], margin: str) -> None:
    """Print each of a bot's versions, newest first, with its message and its Elo in each pool."""
    for version in bot["versions"]:
        state = "deleted" if version["deleted"] else version["state"]
        state = "active" if version["number"] == bot["active_version"] else state
        message = f": {version['message']}" if version["message"] else ""
        print(printable(f"{margin}@{version['number']} ({state}){message}"))
        for rating in version["ratings"]:
            apart = "" if rating["comparable"] else ", not comparable with the others"
            print(f"{margin}    {_elo(rating)} in {rating['pool']}, after {rating['games']:,} games{apart}")
            if lead := rating["lead"]:
                interval = f"95% interval {lead['low']:+z.0f} to {lead['high']:+z.0f}"
                print(f"{margin}      Its lead over @{lead['over_version']} is {lead['elo']:+z.0f} Elo ({interval})")


def _elo(rating: Mapping[str, Any]) -> str:
    return f"Elo {rating['elo']:.0f} ({rating['low']:.0f} to {rating['high']:.0f})"
