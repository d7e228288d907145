"""Reading the catalogues. They are compiled in memory when first needed, so a `.po` file is all that a language has."""

import io
from functools import cache, cached_property
from pathlib import Path

from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import NullTranslations, Translations
from flask_babel import Babel, Domain, get_locale

ENGLISH = "en"
FOLDER = Path(__file__).parent
# Scripts look up the descriptions of habits too, since a review comes from the API in English.
_SCRIPTS_SOURCES = (".js", "/habits.py")


class BabelWithoutMoFiles(Babel):  # type: ignore[misc]
    @cached_property
    def domain_instance(self) -> Domain:
        return _PoDomain()


class _PoDomain(Domain):  # type: ignore[misc]
    def get_translations(self) -> NullTranslations:
        return translations(language())


@cache
def languages() -> tuple[str, ...]:
    return ENGLISH, *sorted(path.stem for path in FOLDER.glob("*.po"))


def language() -> str:
    """Return the language of the page that is being made."""
    return str(get_locale() or ENGLISH)


@cache
def catalogue(code: str) -> Catalog:
    with (FOLDER / f"{code}.po").open("rb") as file:
        return read_po(file, locale=code, abort_invalid=True)


@cache
def translations(code: str) -> NullTranslations:
    if code == ENGLISH:
        return NullTranslations()
    write_mo(compiled := io.BytesIO(), catalogue(code))
    compiled.seek(0)
    return Translations(compiled)


@cache
def words_for_scripts(code: str) -> dict[str, str]:
    """Return the translations that the pages' scripts need, by their English."""
    if code == ENGLISH:
        return {}
    used = (entry for entry in catalogue(code) if any(path.endswith(_SCRIPTS_SOURCES) for path, _ in entry.locations))
    return {str(entry.id): translations(code).gettext(str(entry.id)) for entry in used}
