"""Putting messages, codes, numbers and times into the language of the page."""

from collections.abc import Iterable
from datetime import UTC, datetime
from string import Formatter
from typing import Any

from babel.dates import format_datetime
from babel.numbers import get_decimal_symbol, get_group_symbol
from flask import Flask
from flask_babel import gettext, pgettext
from jinja2 import pass_context
from markupsafe import Markup

from arena.competition.timetable import format_time, time_zone
from arena.game.frames import Frame
from arena.lab.review.habits import DESCRIPTIONS
from arena.messages import Message
from arena.reasons import Moment, Reason
from arena.service.contests.reports import ContestInfo
from arena_dashboard.translations.catalogues import ENGLISH, language, translations, words_for_scripts
from arena_dashboard.translations.vocabulary import VOCABULARIES

_FIRST_TITLE = Message("Open arena")


def translate_templates(app: Flask) -> None:
    """Let templates translate every message that they print, also as a value inside a sentence of their own."""
    environment = app.jinja_env
    environment.finalize = _said_if_a_message
    environment.policies["ext.i18n.trimmed"] = True
    for name in ("gettext", "ngettext"):
        environment.globals[name] = _saying_its_values(environment.globals[name])
    environment.globals.update(words_for_scripts=lambda: words_for_scripts(language()))
    environment.filters.update(
        say=say,
        word=word,
        number=number,
        thousands=lambda count: number(count, ","),
        moment=moment,
        time=time_element,
        apology=apology,
        habit=lambda habit: say(DESCRIPTIONS[habit]),
        contest_title=_contest_title,
    )


def say(value: object) -> str:
    """Return the value as text. If that is a `Message`, as with a reason, a pool or an error, translate it."""
    text = str(value)
    return _translated(text, language()) if isinstance(text, Message) and language() != ENGLISH else text


def word(code: str, vocabulary: str) -> str:
    return translations(language()).pgettext(vocabulary, code)  # type: ignore[return-value]


def number(value: float, spec: str) -> str:
    """Format a number by one of Python's specifications, with the language's own separators."""
    symbols = {",": get_group_symbol(language()), ".": get_decimal_symbol(language())}
    return format(value, spec).translate(str.maketrans(symbols))


def moment(seconds: float, timezone: str = "UTC") -> str:
    if language() == ENGLISH:
        return format_time(seconds, timezone)
    zone = time_zone(timezone)
    return f"{format_datetime(datetime.fromtimestamp(seconds, zone), 'short', locale=language())} {zone.key}"


def time_element(seconds: float, timezone: str = "UTC") -> Markup:
    """Return a <time> element, which times.js rewrites in the reader's own time zone."""
    exact = datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
    return Markup('<time datetime="{}">{}</time>').format(exact, moment(seconds, timezone))


def apology(error: object) -> str:
    """Make a sentence of an error. It gets a first word, since its own may be a name that must not be capitalised."""
    if str(error).endswith("?"):
        return str(gettext("Sorry, %(question)s", question=say(error)))
    return str(gettext("Sorry, %(statement)s.", statement=say(error).rstrip(pgettext("full stop", "."))))


def narrated(frames: Iterable[Frame]) -> list[Frame]:
    """Return a game's frames with their narration and their faults in the language of the page."""
    told = []
    for frame in frames:
        changed: Frame = {key: [say(line) for line in frame[key]] for key in ("lines", "public_lines") if key in frame}
        if fault := frame.get("fault"):
            reason = say(Reason.from_json(fault)) if "code" in fault else fault["reason"]
            changed["fault"] = fault | {"kind": word(fault["kind"], "fault_kind"), "reason": reason}
        told.append(frame | changed)
    return told


def _contest_title(contest: ContestInfo) -> str:
    """The default contest has an English title until its owner gives it another."""
    return say(_FIRST_TITLE) if contest.is_default and contest.title == _FIRST_TITLE else contest.title


def _translated(message: Message, code: str) -> str:
    if message.plural:
        template = translations(code).ngettext(message.template, message.plural, int(str(message.values["count"])))
    else:
        template = translations(code).gettext(message.template) if message.template else ""
    if not message.values:
        return template
    values = {name: _translated_value(name, value, code) for name, value in message.values.items()}
    return _LocalFormatter().vformat(template, (), values)


def _translated_value(name: str, value: object, code: str) -> object:
    if isinstance(value, Moment):
        return moment(value.seconds, value.zone)
    text = str(value)
    if isinstance(text, Message):
        return _translated(text, code)
    return word(text, name) if name in VOCABULARIES else value


class _LocalFormatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        return number(value, format_spec) if isinstance(value, int | float) else str(value)


def _said_if_a_message(value: object) -> object:
    return say(value) if type(value) not in (str, Markup, int) and isinstance(str(value), Message) else value


def _saying_its_values(jinjas_gettext: Any) -> Any:
    @pass_context
    def translate(context: Any, /, *texts: object, **values: object) -> str:
        said = {name: _said_if_a_message(value) for name, value in values.items()}
        return jinjas_gettext(context, *texts, **said)  # type: ignore[no-any-return]

    return translate
