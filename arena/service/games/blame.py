"""The rule that decides which version is to blame when workers keep dying in matches. It reads no database."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from arena.store.models import MatchRow

LOST_MATCHES = 2
"""How many matches with a version must have been given up before it can be blamed."""
WINDOW_SECONDS = 86400
"""How far back such matches count."""


class LostMatch(NamedTuple):
    """A match that was given up because its workers stopped answering."""

    first_lost_at: float
    version_ids: frozenset[int]
    suspects: dict[int, object]
    """The versions that may be to blame, by id, each with something that identifies its author."""
    needs_sandbox: bool

    @classmethod
    def of(cls, match: MatchRow, first_lost_at: float) -> "LostMatch":
        """House bots are never suspects. Nor is a bot that was challenged, since anyone may challenge it."""
        participants = match.table.participants
        versions = [row.version for row in (participants[:1] if match.table.kind == "challenge" else participants)]
        return cls(
            first_lost_at=first_lost_at,
            version_ids=frozenset(row.version_id for row in participants),
            suspects={row.id: row.bot.untrusted_owner_id or row.bot.name for row in versions if not row.bot.house},
            needs_sandbox=match.table.needs_sandbox,
        )


class Blamed(NamedTuple):
    version_id: int
    lost_matches: int


CountFinished = Callable[[int, float, bool], tuple[int, int]]
"""Given a version's id and a time, counts the jobs done since then with that version, and those done without it. If
the last argument is true, the second count has only jobs that needed a sandbox."""


def find_culprit(
    lost: Sequence[LostMatch], quarantined: Collection[int], count_finished: CountFinished
) -> Blamed | None:
    """Return a version that is to blame for some of the `lost` matches, or None if the evidence points to none.

    A version is blamed if it was in LOST_MATCHES of them, no other author was in all of those, other jobs were done
    meanwhile, and it has finished fewer matches since then than it has lost.
    """
    unexplained = [match for match in lost if match.version_ids.isdisjoint(quarantined)]
    for suspect in sorted({version_id for match in unexplained for version_id in match.suspects}):
        own = [match for match in unexplained if suspect in match.suspects]
        # This goes by author and not by version, or someone could upload one deadly version after another to frame
        # a rival.
        other_authors = [{author for other, author in match.suspects.items() if other != suspect} for match in own]
        if len(own) < LOST_MATCHES or set.intersection(*other_authors):
            continue
        since, sandboxed = min(match.first_lost_at for match in own), all(match.needs_sandbox for match in own)
        finished_with_it, finished_without = count_finished(suspect, since, sandboxed)
        # If nothing else gets finished either, it is the workers that are broken.
        if finished_without and finished_with_it < len(own):
            return Blamed(suspect, len(own))
    return None
