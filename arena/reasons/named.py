"""An account, a team or a bot inside a reason. Only its id is stored, so a renaming or an erasure need not find it."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["account", "team", "bot"]


@dataclass(frozen=True)
class Named:
    kind: Kind
    id: int
    suffix: str = ""
    """What follows a bot's name in a tournament, such as @3."""
    name: str = field(default="", compare=False)
    """This is empty in a reason from the database, until `arena.store.names.with_names` has added it."""

    def __str__(self) -> str:
        return (self.name or f"{self.kind} {self.id}") + self.suffix
