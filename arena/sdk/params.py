"""A bot's parameters: values that can be set from outside, and that `arena tune` searches."""

import re
from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any, Generic, Self, TypeVar, cast, overload

from arena.errors import InputError
from arena.game.param_values import ParamValue
from arena.messages import Message
from arena.text import quote

MAX_PARAMS = 200
MAX_CHOICES = 100
LARGEST_WHOLE_NUMBER = 2**31 - 1

_NAME = re.compile(r"[^\W\d]\w{0,59}")
# A choice is typed in BOT:a=1,b=2, becomes part of a bot's name, and must need no escape in JSON.
_TEXT = re.compile(r'[^\s,=:@/\\"]{1,60}')
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}

T = TypeVar("T", float, int, bool, str)


class ParamError(InputError, ValueError):
    """A parameter is declared wrongly, or cannot have a value."""


class Param(Generic[T]):
    """A parameter of a Bot class. On an instance it is a plain value, which is `default` unless another was set.

    class Tunable(Bot):
        size = Param(0.6, low=0, high=2)
        depth = Param(3, low=1, high=8)
        hoard = Param(True)
        style = Param("bold", choices=["bold", "wary"])

    A number is whole if its default and its range are. With `log`, it is searched on a logarithmic scale.
    """

    def __init__(
        self,
        default: T,
        low: float | None = None,
        high: float | None = None,
        *,
        choices: Sequence[T] = (),
        log: bool = False,
    ) -> None:
        if not isinstance(choices, list | tuple | range) or len(choices) > MAX_CHOICES:
            raise ParamError("its choices must be a list of at most {limit}", limit=MAX_CHOICES)
        ends: list[float] = [end for end in (low, high) if end is not None]
        kind = _common_type([default, *ends, *choices])
        self.default: T = kind(default)
        self.low: float | None = None if low is None else kind(low)
        self.high: float | None = None if high is None else kind(high)
        self.choices: tuple[T, ...] = tuple(dict.fromkeys(map(kind, choices)))
        self.log = bool(log)
        if kind is str and not choices:
            raise ParamError("a text needs its choices, and a number is written without quotes")
        if ends and (choices or kind is bool):
            raise ParamError("only a number without choices has a low and a high")
        if low is not None and high is not None and low >= high:
            raise ParamError("its low, {low}, must be below its high, {high}", low=low, high=high)
        if log and not (low and low > 0):
            raise ParamError("a logarithmic scale needs a low above 0")
        if not self._admits(self.default):
            raise ParamError("its default, {value}, is not {range}", value=spell(default), range=self)

    @overload
    def __get__(self, bot: None, owner: type) -> Self: ...
    @overload
    def __get__(self, bot: object, owner: type) -> T: ...
    def __get__(self, bot: object, owner: type) -> Self | T:
        # A value that was set lies in the instance, where Python looks first.
        return self if bot is None else self.default

    def __str__(self) -> str:
        """Say which values it can have, as in "a number from 0 to 2"."""
        if self.choices:
            return Message("one of {choices}", choices=", ".join(map(spell, self.choices)))
        if isinstance(self.default, bool):
            return Message("true or false")
        what: str = Message("a whole number") if isinstance(self.default, int) else Message("a number")
        if self.low is not None and self.high is not None:
            return Message("{what} from {low} to {high}", what=what, low=spell(self.low), high=spell(self.high))
        if self.low is not None:
            return Message("{what} from {low}", what=what, low=spell(self.low))
        return what if self.high is None else Message("{what} up to {high}", what=what, high=spell(self.high))

    def read(self, value: Any) -> ParamValue | None:
        """Return the value, which may be text as somebody typed it, in this parameter's type. None if it is unfit."""
        kind: Any = type(self.default)
        try:
            if kind is bool:
                value = _TRUTH[str(value).strip().lower()]
            elif kind is not str and isinstance(value, str):
                value = float(value)
            if kind is int and isinstance(value, float) and value.is_integer():
                value = int(value)
            if _common_type([self.default, value]) is kind and self._admits(kind(value)):
                return cast(ParamValue, kind(value))
        except (KeyError, ValueError):
            pass
        return None

    def _admits(self, value: Any) -> bool:
        if self.choices:
            return value in self.choices
        return (self.low is None or self.low <= value) and (self.high is None or value <= self.high)


Declared = Mapping[str, Param[Any]]
"""A bot's parameters, by name."""


def check_names(declared: Declared) -> None:
    if len(declared) > MAX_PARAMS:
        raise ParamError("a bot may have at most {limit} parameters", limit=MAX_PARAMS)
    for name in declared:
        if not _NAME.fullmatch(name):
            raise ParamError(
                "bad parameter name {name}: give up to 60 letters, digits and underscores", name=quote(name)
            )


def checked_values(declared: Declared, values: Mapping[str, object]) -> dict[str, ParamValue]:
    """Return the values in their parameters' types and order. Raises ParamError for an unknown name or unfit value."""
    checked = {}
    for name, value in values.items():
        if name not in declared:
            raise ParamError(
                "there is no parameter {name}. {hint}", name=quote(name), hint=_what_there_is(name, declared)
            )
        if (fitting := declared[name].read(value)) is None:
            raise ParamError(
                "the parameter {name} must be {declared}, not {value}",
                name=name,
                declared=declared[name],
                value=quote(spell(value)),
            )
        checked[name] = fitting
    return {name: checked[name] for name in declared if name in checked}


def spell(value: object) -> str:
    """Write a value as it is typed after a bot's name."""
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def spell_all(values: Mapping[str, object]) -> str:
    """Write values as they are typed after a bot's name, such as "size=0.7,depth=3"."""
    return ",".join(f"{name}={spell(value)}" for name, value in values.items())


def _common_type(values: Sequence[object]) -> type:
    kinds = set(map(_type_of, values))
    if kinds == {int, float}:
        return float
    if len(kinds) > 1:
        raise ParamError("its default, its range and its choices must be of one type")
    return kinds.pop()


def _type_of(value: object) -> type:
    if isinstance(value, bool):
        return bool
    if isinstance(value, int) and abs(value) <= LARGEST_WHOLE_NUMBER:
        return int
    if isinstance(value, float) and isfinite(value):
        return float
    if isinstance(value, str) and value.isprintable() and _TEXT.fullmatch(value):
        return str
    raise ParamError(
        "{value} cannot be a value: give a finite number, a whole number up to {limit:,}, true or "
        "false, or a word of up to 60 characters without , = : @, quotes or slashes",
        value=quote(str(value)),
        limit=LARGEST_WHOLE_NUMBER,
    )


def _what_there_is(name: str, declared: Declared) -> str:
    from difflib import get_close_matches  # It would slow down every bot's start.

    if not declared:
        return "The bot has none: declare them with Param in Python, or under [params] in bot.toml."
    guess = "".join(f"Did you mean {near}? " for near in get_close_matches(name.lower(), declared, n=1))
    return f"{guess}The parameters are {', '.join(declared)}."
