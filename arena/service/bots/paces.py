"""The measured paces of versions, by which heats are planned and times are estimated."""

from collections.abc import Mapping

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from arena.bots import QUICK
from arena.game.rules import Rules
from arena.referee.pace import Pace
from arena.store.database import Locked
from arena.store.models import PaceRow

# These hold until a house bot has been measured on the arena's own workers.
_OF_HOUSE_BOTS = dict.fromkeys(QUICK, Pace()) | {
    "search": Pace(move_seconds=0.015),
    "champion": Pace(move_seconds=0.000_2),
}


def of_versions(session: Session, rules: Rules, version_ids: Mapping[str, int]) -> dict[str, Pace]:
    """Return the paces under these rules, by the names in `version_ids`. Versions that have none are left out."""
    figures = select(PaceRow.version_id, PaceRow.start_seconds, PaceRow.move_seconds, PaceRow.memory_mib)
    wanted = figures.filter_by(rules=rules.name, players=rules.players)
    rows = session.execute(wanted.where(PaceRow.version_id.in_(set(version_ids.values()))))
    stored = {version_id: Pace(*pace) for version_id, *pace in rows}
    known = {name: stored.get(version_id) or _OF_HOUSE_BOTS.get(name) for name, version_id in version_ids.items()}
    return {name: pace for name, pace in known.items() if pace}


def record(session: Locked, rules: Rules, paces: Mapping[int, Pace]) -> None:
    """Replace the paces of these versions under these rules."""
    kind = {"rules": rules.name, "players": rules.players}
    if paces:
        session.execute(delete(PaceRow).filter_by(**kind).where(PaceRow.version_id.in_(paces)))
        rows = [{"version_id": version_id, **kind, **pace._asdict()} for version_id, pace in paces.items()]
        session.execute(insert(PaceRow), rows)
