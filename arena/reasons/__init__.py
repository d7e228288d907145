"""Reasons as data: a code with parameters, which is stored and compared, and put into words only to be shown."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from arena.messages import Message, joined
from arena.reasons.competing import CompetingCodes
from arena.reasons.failures import FailureCodes
from arena.reasons.games import GameCodes
from arena.reasons.moment import Moment
from arena.reasons.named import Named
from arena.reasons.staff_acts import StaffActCodes
from arena.reasons.wording import CODES, Wording

__all__ = ["CODES", "Code", "Moment", "Named", "Parameter", "Reason", "reason_of", "typed_text"]

Parameter: TypeAlias = "str | float | Moment | Named | Reason | tuple[Parameter, ...]"


class Code(GameCodes, FailureCodes, CompetingCodes, StaffActCodes):
    """All the codes."""

    TEXT = Wording("{text}")
    """Free text, such as a person has typed."""


@dataclass(frozen=True, init=False)
class Reason:
    """Why something happened.

    >>> str(Reason(Code.CANNOT_PLAY, bot="greedy", why=Reason(Code.RETIRED)))
    'greedy cannot play: it is retired'
    """

    code: Wording
    parameters: Mapping[str, Parameter]

    def __init__(self, code: Wording, /, **parameters: Parameter) -> None:
        for name, number_format in code.formats.items():
            if name not in parameters:
                raise TypeError(f"the reason {code} needs the parameter {name}")
            if number_format and not isinstance(parameters[name], int | float):
                raise TypeError(f"the reason {code} needs a number as {name}")
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "parameters", parameters)

    def __str__(self) -> str:
        return Message(self.code.template, **{name: _shown(value) for name, value in self.parameters.items()})

    def parts(self) -> Iterator[Parameter]:
        """Yield every parameter, with those inside other reasons and lists."""
        waiting = list(self.parameters.values())
        while waiting:
            yield (part := waiting.pop())
            waiting += part.parameters.values() if isinstance(part, Reason) else part if isinstance(part, tuple) else ()

    def changed(self, change: Callable[[Parameter], Parameter]) -> "Reason":
        """Return the reason with `change` applied to each of its `parts`, the innermost first."""

        def apply(part: Parameter) -> Parameter:
            if isinstance(part, tuple):
                return tuple(map(apply, part))
            return change(part.changed(change) if isinstance(part, Reason) else part)

        return Reason(self.code, **{name: apply(value) for name, value in self.parameters.items()})

    def as_json(self) -> dict[str, Any]:
        return {"code": self.code.name, "parameters": {name: _as_json(each) for name, each in self.parameters.items()}}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Reason":
        return cls(CODES[stored["code"]], **{name: _from_json(each) for name, each in stored["parameters"].items()})


def typed_text(text: str) -> Reason:
    return Reason(Code.TEXT, text=text)


def reason_of(error: Exception) -> Reason:
    """Return the reason that the error was raised with, as in `InputError(Reason(...))`, or else its message."""
    cause = error.args[0]
    return cause if isinstance(cause, Reason) else typed_text(str(error))


def _shown(value: Parameter) -> object:
    if isinstance(value, tuple):
        return joined([str(each) for each in value] or ["—"], Message("{first}, {second}"))
    return value


def _as_json(value: Parameter) -> Any:
    if isinstance(value, Named):
        return {"kind": value.kind, "id": value.id, "suffix": value.suffix}
    if isinstance(value, Moment):
        return {"seconds": value.seconds, "zone": value.zone}
    if isinstance(value, tuple):
        return list(map(_as_json, value))
    return value.as_json() if isinstance(value, Reason) else value


def _from_json(stored: Any) -> Any:
    if isinstance(stored, dict):
        if "code" in stored:
            return Reason.from_json(stored)
        return Moment(**stored) if "zone" in stored else Named(**stored)
    return tuple(map(_from_json, stored)) if isinstance(stored, list) else stored
