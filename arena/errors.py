"""The errors that are shown to people as one message, without a traceback."""

from arena.messages import Message


class ArenaError(Exception):
    """Something that the user can put right. The message names the cause.

    Where a page may show it, give a template and its values as for a `Message`, and not an f-string:

        raise InputError("a table seats 2 to 5 players, not {players}", players=players)
    """

    def __init__(self, message: object, /, **values: object) -> None:
        super().__init__(Message(str(message), **values) if values or type(message) is str else message)


class InputError(ArenaError, ValueError):
    """An argument, setting or file is wrong."""


class NotFoundError(InputError):
    """No such bot, version, account or link."""


class LoginError(ArenaError):
    """The name, password or token is missing or wrong."""


class ForbiddenError(ArenaError):
    """This account may not do that."""
