"""A reason's code, which is declared together with its English."""

from collections.abc import Mapping
from functools import cached_property
from string import Formatter

CODES: dict[str, "Wording"] = {}
"""Every code, by the name under which it is stored."""


class Wording:
    """A code. It is stored under the name of its attribute, in lower case.

    That name and the names of its parameters are in users' databases, so changing one needs a migration. The English
    may change freely.
    """

    def __init__(self, template: str) -> None:
        self.template, self.name = template, ""

    def __set_name__(self, _: type, name: str) -> None:
        self.name = self.name or name.lower()  # Other classes may refer to a code under names of their own.
        if CODES.setdefault(self.name, self) is not self:
            raise TypeError(f"two codes are called {name}")

    @cached_property
    def formats(self) -> Mapping[str, str]:
        """The name of each parameter, with its format, such as ".0%". Only numbers have one."""
        return {name: spec or "" for _, name, spec, _ in Formatter().parse(self.template) if name}

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[object, tuple[str]]:
        """Codes are compared by identity, so another process must get its own."""
        return code_named, (self.name,)


def code_named(name: str) -> Wording:
    return CODES[name]
