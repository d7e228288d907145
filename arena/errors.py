"""The errors that are shown to people as one message, without a traceback."""


class ArenaError(Exception):
    """Something that the user can put right. The message names the cause."""


class InputError(ArenaError, ValueError):
    """An argument, setting or file is wrong."""


class NotFoundError(InputError):
    """No such bot, version, account or link."""


class LoginError(ArenaError):
    """The name, password or token is missing or wrong."""


class ForbiddenError(ArenaError):
    """This account may not do that."""
