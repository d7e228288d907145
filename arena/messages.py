"""Messages that a page can show in its reader's language. To all other code, they are ordinary English strings."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Self


class Message(str):
    """English text that remembers the template and the values that it was made from.

    >>> Message("row {row}: {problem}", row=3, problem=Message("it has no account"))
    'row 3: it has no account'

    Write the template as a literal, since the catalogues of translations are collected from the source. A value may be
    another message, or anything whose `str` is one. Without values, the template is left as it is. Slicing or adding
    to a message gives a plain string, which stays English.
    """

    template: str
    values: Mapping[str, object]
    plural: str | None = None
    """The template for any other `count` than 1, if that differs."""

    def __new__(cls, template: str, /, **values: object) -> Self:
        message = super().__new__(cls, template.format_map(values) if values else template)
        message.template, message.values = template, values
        return message

    def __str__(self) -> str:
        return self

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        """Another process gets only the text, since the values may be anything."""
        return str, (super().__str__(),)


def counted(singular: str, plural: str, count: int, /, **values: object) -> Message:
    """Return a message whose wording depends on a number, which its templates call {count}."""
    message = Message(singular if count == 1 else plural, count=count, **values)
    message.template, message.plural = singular, plural
    return message


def joined(parts: Iterable[str], pair: Message) -> str:
    """Join one or more messages by a template for two, such as Message("{first}; {second}")."""
    return reduce(lambda first, second: Message(pair, first=first, second=second), parts)


def sentences(parts: Iterable[str]) -> str:
    """Join one or more sentences. Not every language puts a space between them."""
    return joined(parts, Message("{first} {second}"))


def any_of(choices: Iterable[str]) -> str:
    return joined(choices, Message("{first} or {second}"))
