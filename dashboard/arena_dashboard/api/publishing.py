"""Deriving an answer, and its part of the OpenAPI document, from the type of a service's report.

A report also holds what only the pages may use. So an answer has just the attributes that are named for it.
"""

from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from functools import reduce
from operator import attrgetter, or_
from types import UnionType
from typing import Annotated, Any, ClassVar, Self, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model, model_validator

from arena.competition.pool import Pool
from arena.reasons import Reason
from arena.reasons.wording import Wording

_AS_TEXT = Annotated[str, BeforeValidator(str)]
# What stands for each type inside another answer.
_published: dict[object, Any] = dict.fromkeys([Reason, Wording, Pool], _AS_TEXT)


class Answer(BaseModel):
    model_config = ConfigDict(defer_build=True)

    getters: ClassVar[dict[str, Callable[[object], object]]] = {}

    @classmethod
    def of(cls, report: object, **added: object) -> Self:
        """Return the answer for a report, with the keys that the route adds. Without any, return the report itself."""
        return cls.model_validate(cls._read(report, added))

    @model_validator(mode="before")
    @classmethod
    def _from_a_report(cls, given: object) -> object:
        return given if isinstance(given, dict) else cls._read(given, {})

    @classmethod
    def _read(cls, report: object, added: dict[str, object]) -> dict[str, object]:
        return {key: get(report) for key, get in cls.getters.items() if key not in added} | added


def publish(title: str, report: type, /, *parts: str | type[Answer], **more: object) -> type[Answer]:
    """Return the answer for a type of report. A type's first answer also stands for it inside later ones.

    Each of the `parts` is an answer to extend, or names of attributes, with spaces between them. `terms.deals` is
    published as `deals`, and `more=more_opponents` as `more`. In `more`, a text names an attribute and describes it.
    A type declares a key whose type the report does not state, or which the route adds with `Answer.of`.
    """
    base = next((part for part in parts if isinstance(part, type)), Answer)
    paths = {key: key for key in more}
    for name in " ".join(part for part in parts if isinstance(part, str)).split():
        key, _, path = name.rpartition("=")
        paths[key or path.rpartition(".")[2]] = path
    fields: dict[str, Any] = {}
    for key, path in paths.items():
        stated = more.get(key, "")
        if isinstance(stated, str):
            kind = _as_published(reduce(_type_of_attribute, path.split("."), report))
            fields[key] = kind, Field(description=stated or None)
        else:
            fields[key] = stated, ...
    answer = create_model(title, __base__=base, **fields)
    answer.getters = base.getters | {key: attrgetter(path) for key, path in paths.items()}
    _published.setdefault(report, answer)
    return answer


def list_of(key: str, report: type, *, paged: bool = False) -> type[Answer]:
    """Return the answer that has a list of published reports under `key`. If it is paged, `more` says if it goes on."""
    fields: dict[str, Any] = {key: (list[_as_published(report)], ...)}  # type: ignore[misc]
    if paged:
        fields["more"] = bool, ...
    return create_model(key.title().replace("_", ""), __base__=Answer, **fields)


def described(kind: object, description: str) -> object:
    return Annotated[kind, Field(description=description)]


def _type_of_attribute(owner: Any, name: str) -> Any:
    if isinstance(attribute := getattr(owner, name, None), property):
        return get_type_hints(attribute.fget)["return"]
    return get_type_hints(owner)[name]


def _as_published(kind: Any) -> Any:
    """Return the type with each report in it replaced by its answer."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return reduce(or_, map(_as_published, inner))
    if origin in (list, Sequence) or (origin is tuple and inner[-1] is ...):
        return list[_as_published(inner[0])]  # type: ignore[misc]
    if origin in (tuple, dict):
        return origin[tuple(map(_as_published, inner))]
    if kind in _published:
        return _published[kind]
    if is_dataclass(kind) or hasattr(kind, "_fields"):
        raise TypeError(f"publish {kind} first, or all its attributes would be shown")
    return kind
