"""Reading a reason that came from outside, as in a file of records or from a bot's client."""

import json
from contextlib import suppress

from arena.reasons import Parameter, Reason

MAX_DEPTH = 5
MAX_CHARACTERS = 8000


def untrusted_reason(stored: object) -> Reason | None:
    """Return the reason in this JSON, or None if it is not one that this release knows and can put into words.

    It may hold only text, finite numbers and other reasons, within limits on its depth and its size.
    """
    with suppress(AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError):
        if isinstance(stored, dict) and len(json.dumps(stored, ensure_ascii=False, allow_nan=False)) <= MAX_CHARACTERS:
            reason = Reason.from_json(stored)
            if _is_plain(reason, MAX_DEPTH) and len(str(reason)) <= MAX_CHARACTERS:
                return reason
    return None


def _is_plain(value: Parameter, depth: int) -> bool:
    if not isinstance(value, Reason):
        return type(value) in (str, int, float)
    if depth == 0 or value.parameters.keys() != value.code.formats.keys():
        return False
    return all(_is_plain(each, depth - 1) for each in value.parameters.values())
