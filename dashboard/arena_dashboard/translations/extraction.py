"""Collecting every text that a page can show from the source, and checking a catalogue against them."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages import Message as Entry
from babel.messages.extract import extract_from_file

import arena
import arena_dashboard
from arena.reasons import CODES
from arena_dashboard.translations.vocabulary import VOCABULARIES

# An error of these files can reach a page. Those of all others are only for commands, which stay English.
_FILES_WITH_ERRORS_FOR_PAGES = re.compile(
    r"arena_dashboard/(?!api/|archive/|translations/)|arena/(competition/|service/(?!admin/)|text|game/rules|sdk/params"
    r"|referee/clock\.|hosting/(archive|bot_names|built_files|bundle|manifest))"
)
_ERRORS = ("InputError", "NotFoundError", "ForbiddenError", "LoginError", "TooOftenError", "BundleError", "ParamError")
# For each function that takes text, what its first arguments are.
_ARGUMENTS = {
    **dict.fromkeys(["gettext", "Message"], ("text",)),
    "counted": ("text", "plural"),
    "pgettext": ("context", "text"),
}
_EXTRACTORS = {".js": "javascript", ".html": "jinja2.ext:babel_extract"}
_OPTIONS = {"trimmed": "true", "newstyle_gettext": "true", "silent": "false", "parse_template_string": True}
_PLACEHOLDER = re.compile(r"%\(\w+\)[sd]|{\w+(?::[^}]*)?}")
_TextAndContext = tuple[str | tuple[str, ...], str | None]


def texts_in_the_source() -> Catalog:
    """Return a catalogue without translations. Its entries name their files, but no lines, which change too often."""
    found = Catalog()
    for name, path in _source_files():
        for text, context in _texts_in_python(name, path) if path.suffix == ".py" else _texts_in_markup_or_script(path):
            found.add(text, locations=[(name, 0)], context=context)
    for wording in CODES.values():
        found.add(wording.template, locations=[("arena/reasons/wording.py", 0)])
    for vocabulary, codes in VOCABULARIES.items():
        for code in codes:
            found.add(code, locations=[("arena_dashboard/translations/vocabulary.py", 0)], context=vocabulary)
    return found


def untranslatable_errors() -> Iterator[str]:
    """Yield each place where an error that a page can show is put together from pieces, and so would stay English."""
    for name, path in _source_files():
        if path.suffix == ".py" and _FILES_WITH_ERRORS_FOR_PAGES.match(name):
            for function, call in _calls_in(path):
                if function in _ERRORS and isinstance(call.args[0], ast.JoinedStr | ast.BinOp):
                    yield f"{name}:{call.lineno}"


def problems_of(catalogue: Catalog, source: Catalog) -> Iterator[str]:
    """Yield each entry that is missing, stale, unchecked, or would break a page."""
    for wanted in filter(lambda entry: entry.id, source):
        entry = catalogue.get(wanted.id, wanted.context)
        strings = [] if entry is None else [entry.string] if isinstance(entry.string, str) else entry.string or []
        if entry is None or not strings or not all(strings):
            yield f"missing: {wanted.id!r}"
        elif entry.fuzzy or entry.id != wanted.id or _files_of(entry) != _files_of(wanted):
            yield f"stale: {wanted.id!r}"
        elif not all(_fits(wanted, string) for string in strings):
            yield f"other placeholders or markup than in English: {wanted.id!r}"
    for entry in (*catalogue, *catalogue.obsolete.values()):
        if entry.id and source.get(entry.id, entry.context) is None:
            yield f"stale: {entry.id!r}"


def _source_files() -> Iterator[tuple[str, Path]]:
    for package in (arena, arena_dashboard):
        folder = Path(package.__path__[0])
        for path in sorted(folder.rglob("*")):
            if path.suffix in (".py", *_EXTRACTORS):
                yield path.relative_to(folder.parent).as_posix(), path


def _texts_in_markup_or_script(path: Path) -> Iterator[_TextAndContext]:
    for _, text, _, context in extract_from_file(_EXTRACTORS[path.suffix], path, options=_OPTIONS):
        yield text, context


def _texts_in_python(name: str, path: Path) -> Iterator[_TextAndContext]:
    """Babel's own reader of Python loses texts when one call stands inside another, as messages often do."""
    errors = dict.fromkeys(_ERRORS, ("text",)) if _FILES_WITH_ERRORS_FOR_PAGES.match(name) else {}
    for function, call in _calls_in(path):
        arguments = zip((_ARGUMENTS | errors).get(function, ()), call.args, strict=False)
        literals = {role: str(argument.value) for role, argument in arguments if isinstance(argument, ast.Constant)}
        if text := literals.get("text"):
            yield (text, literals["plural"]) if "plural" in literals else text, literals.get("context")


def _calls_in(path: Path) -> list[tuple[str, ast.Call]]:
    calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call) and node.args)
    in_order = sorted(calls, key=lambda call: (call.lineno, call.col_offset))
    return [(call.func.id, call) for call in in_order if isinstance(call.func, ast.Name)]


def _files_of(entry: Entry) -> set[str]:
    return {path for path, _ in entry.locations}


def _fits(entry: Entry, translation: str) -> bool:
    english = entry.id if isinstance(entry.id, str) else entry.id[-1]
    if set(_PLACEHOLDER.findall(english)) != set(_PLACEHOLDER.findall(translation)):
        return False
    rest, english_rest = (_PLACEHOLDER.sub("", text) for text in (translation, english))
    in_a_template = any(path.endswith(".html") for path in _files_of(entry))
    if (in_a_template or "%(" in english) and "%" in rest.replace("%%", ""):
        return False
    # A template's text is markup, and may stand in an attribute.
    signs = '[<>"&{}]' if in_a_template else "[{}]"
    return set(re.findall(signs, rest)) <= set(re.findall(signs, english_rest)) and (
        not in_a_template or sorted(re.findall("<[^>]*>", rest)) == sorted(re.findall("<[^>]*>", english_rest))
    )
