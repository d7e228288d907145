"""What a request may hold. Each feature's `requests.py` has a model for each use case, for form, API and command."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.json_schema import SkipJsonSchema

from arena.competition.pool import Pool
from arena.errors import InputError
from arena.game.rules import TABLE_SIZES, Rules
from arena.messages import Message
from arena.referee.clock import DEFAULT_CLOCK, parse_clock
from arena.text import quote

LARGEST_ID = 2**31 - 1
_HALF_WIDTH = {0x3000: 0x20} | {code + 0xFEE0: code for code in range(0x21, 0x7F)}


def half_width(typed: str) -> str:
    """Return digits, signs and spaces from a Japanese or Chinese keyboard as their usual forms."""
    return typed.translate(_HALF_WIDTH)


def _as_typed(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("pydantic would take true for the number 1")
    return half_width(value) if isinstance(value, str) else value


TYPED = BeforeValidator(_as_typed)
"""This marks a number, a time or a clock, which may come from any keyboard. Put it after the field's range."""

Omitted = SkipJsonSchema[None]
"""The value of a field that was left out, where the API documents no meaning for null."""

Id = Annotated[int, Field(ge=1, le=LARGEST_ID), TYPED]
Seats = Annotated[int, Field(ge=TABLE_SIZES[0], le=TABLE_SIZES[-1]), TYPED]
Share = Annotated[float, Field(ge=0, le=1), TYPED]
TypedText = Annotated[str, TYPED]


def _drop_null_defaults(schema: dict[str, Any]) -> None:
    for field in schema["properties"].values():
        if "default" in field and field["default"] is None:
            del field["default"]


class RequestModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, json_schema_extra=_drop_null_defaults)

    @classmethod
    def read(cls, values: Mapping[str, object]) -> Self:
        """Return the request. Raises InputError, in words that a page can translate, for the first wrong field."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
        field, *inside = problem["loc"]
        if problem["type"] == "extra_forbidden":
            raise InputError("unknown field {field}", field=quote(str(field)))
        if problem["type"] == "missing":
            raise InputError("{field} is missing", field=field)
        schema = cls.field_schemas()[str(field)]
        is_an_item = any(isinstance(step, int) for step in inside)
        raise InputError(_complaint(str(field), schema["items"] if is_an_item else schema, problem["input"]))

    @classmethod
    @cache
    def field_schemas(cls) -> dict[str, dict[str, Any]]:
        """Return the JSON schema of each field, as it is when the field is not null."""
        fields = cls.model_json_schema()["properties"]
        return {name: schema.get("anyOf", [schema])[0] for name, schema in fields.items()}

    @classmethod
    def range_of(cls, field: str) -> dict[str, float]:
        """Return the range of a number, as the attributes of an <input>."""
        schema = cls.field_schemas()[field]
        return {"min": schema["minimum"], "max": schema["maximum"]}


class GameChoice(RequestModel):
    rules: str | None = Field(
        default=None, description="classic or duel. Default: the contest's, or duel at two seats."
    )
    players: Seats = 2
    options: list[str] = []

    def chosen_rules(self) -> Rules:
        return Rules.of(self.rules, self.players, self.options)


class PoolChoice(GameChoice):
    clock: TypedText = DEFAULT_CLOCK

    def chosen_pool(self) -> Pool:
        return Pool(self.chosen_rules(), parse_clock(self.clock))


def whole_number(field: str, typed: str, least: int, most: int) -> int:
    """Read a number that is no part of a use case's request, such as that of a page. Raises InputError."""
    reader = _number_reader(least, most)
    try:
        return reader.validate_python(typed)
    except ValidationError:
        raise InputError(_complaint(field, reader.json_schema(), typed)) from None


@cache
def _number_reader(least: int, most: int) -> TypeAdapter[int]:
    return TypeAdapter(Annotated[int, Field(ge=least, le=most), TYPED])


def _complaint(field: str, schema: Mapping[str, Any], given: object) -> Message:
    """Say what the field takes. Pydantic's own words name only one end of a range, and cannot be translated."""
    text = quote(str(given))
    match schema:
        case {"enum": choices}:
            return Message(
                "{field} is one of {choices}, not {text}", field=field, choices=", ".join(choices), text=text
            )
        case {"type": "integer", "minimum": least, "maximum": most}:
            return Message(
                "{field} must be a whole number from {least:,} to {most:,}, not {text}",
                field=field,
                least=least,
                most=most,
                text=text,
            )
        case {"type": "number", "minimum": 0, "maximum": 1}:
            return Message(
                "{field} must be a share from 0 to 1, such as 0.6 for 60%, not {text}", field=field, text=text
            )
        case {"type": "number", "minimum": least, "maximum": most}:
            return Message(
                "{field} must be a number from {least:,} to {most:,}, not {text}",
                field=field,
                least=least,
                most=most,
                text=text,
            )
        case {"type": "boolean"}:
            return Message("{field} must be true or false, not {text}", field=field, text=text)
        case {"type": "array"}:
            return Message("{field} must be a list", field=field)
        case {"format": "binary"}:
            return Message("{field} must be a file", field=field)
        case {"type": "string"}:
            return Message("{field} must be text", field=field)  # It may be a password, so it is not repeated.
    raise TypeError(f"the field {field} states no range")
