"""Turning the arena's own English back into messages, where it was stored as text.

A record holds a fault's reason as a sentence, and some parameters of reasons are phrases such as "classic, 4 seats".
Nothing that a person typed comes here.
"""

import re
from collections.abc import Iterable
from functools import cache
from string import Formatter

from arena.competition.pool import WITH_CLOCK
from arena.messages import Message
from arena.reasons import Code
from arena_dashboard.translations.catalogues import catalogue

OWN_WORDS = {
    "advice",
    "card",
    "detail",
    "entered",
    "how",
    "how_many",
    "ladder",
    "remedy",
    "rules",
    "target",
    "what",
    "whom",
    "why",
}
"""The names of the values that hold such phrases."""
_LONGEST = 2000


def recognise(text: str, language: str) -> str:
    """Return the message that has this English, or the text itself if there is none."""
    return _first_match(text, _own_phrases(language))


def recognise_tournament_name(name: str) -> str:
    return _first_match(name, _usual_names())


@cache
def _own_phrases(language: str) -> list[tuple[re.Pattern[str], str]]:
    own = (entry for entry in catalogue(language) if any(path.startswith("arena/") for path, _ in entry.locations))
    worded = [entry.id for entry in own if isinstance(entry.id, str) and re.search(r"[a-z]{2}", _fixed_part(entry.id))]
    # These endings are cut off first, or the phrase before one would take it for a part of its last value.
    endings = Code.ADVISED.template, WITH_CLOCK
    return _patterns([*endings, *sorted(worded, key=lambda template: -len(_fixed_part(template)))])


@cache
def _usual_names() -> list[tuple[re.Pattern[str], str]]:
    return _patterns(())


def _first_match(text: str, patterns: Iterable[tuple[re.Pattern[str], str]]) -> str:
    if len(text) <= _LONGEST:
        for pattern, template in patterns:
            if found := pattern.fullmatch(text):
                # The values are text by now, which a number's format would refuse.
                message = Message(re.sub(r"{(\w+):[^}]*}", r"{\1}", template), **found.groupdict())
                message.template = template
                return message
    return text


def _fixed_part(template: str) -> str:
    return "".join(fixed for fixed, *_ in Formatter().parse(template))


def _patterns(templates: Iterable[str]) -> list[tuple[re.Pattern[str], str]]:
    return [(_pattern(template), template) for template in templates]


def _pattern(template: str) -> re.Pattern[str]:
    """Each value ends at the first place where it can. It is never tried again, so no text makes a match slow."""
    first, *rest = re.split(r"{(\w+)(?::[^}]*)?}", template)
    pattern, seen = re.escape(first), set()
    for index, (name, fixed) in enumerate(zip(rest[::2], rest[1::2], strict=True), 1):
        value = f"(?P={name})" if name in seen else f"(?P<{name}>.+?)"
        pattern += f"(?>{value}{re.escape(fixed)}{'$' if 2 * index == len(rest) else ''})"
        seen.add(name)
    return re.compile(pattern)
