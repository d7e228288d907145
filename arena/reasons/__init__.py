"""Reasons as data: a code with parameters, which is stored and compared, and put into words only to be shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from string import Formatter
from typing import Any

from arena.errors import ArenaError
from arena.messages import Message
from arena.reasons.codes import Code
from arena.reasons.wording import WORDING

__all__ = ["WORDING", "Code", "Reason", "reason_of"]


@dataclass(frozen=True, init=False)
class Reason:
    """Why something happened. A parameter is a number, a piece of text or another reason.

    >>> str(Reason(Code.CANNOT_PLAY, bot="ada/bot", why=Reason(Code.RETIRED)))
    'ada/bot cannot play: it is retired'
    """

    code: Code
    parameters: Mapping[str, "str | float | Reason"]

    def __init__(self, code: Code, /, **parameters: "str | float | Reason") -> None:
        needed = {name for _, name, _, _ in Formatter().parse(WORDING[code]) if name}
        if missing := needed - parameters.keys():
            raise TypeError(f"the reason {code} needs the parameters {sorted(missing)}")
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "parameters", parameters)

    def __str__(self) -> str:
        return Message(WORDING[self.code], **self.parameters)

    def reworded(self, change: Callable[[str], str]) -> "Reason":
        """Return the reason with `change` applied to all the text in its parameters."""
        parameters = dict(self.parameters)
        for name, value in self.parameters.items():
            if isinstance(value, str | Reason):
                parameters[name] = change(value) if isinstance(value, str) else value.reworded(change)
        return Reason(self.code, **parameters)

    def as_json(self) -> dict[str, Any]:
        parameters = {
            name: value.as_json() if isinstance(value, Reason) else value for name, value in self.parameters.items()
        }
        return {"code": self.code.value, "parameters": parameters}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Reason":
        parameters = {
            name: cls.from_json(value) if isinstance(value, dict) else value
            for name, value in stored["parameters"].items()
        }
        return cls(Code(stored["code"]), **parameters)


def reason_of(error: ArenaError) -> Reason:
    """Return the reason that the error was raised with, as in `InputError(Reason(...))`, or else its message."""
    cause = error.args[0]
    return cause if isinstance(cause, Reason) else Reason(Code.TEXT, text=str(error))
