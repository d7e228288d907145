"""`python -m arena_dashboard.translations [LANGUAGE]...`: bring the catalogues up to date, and begin any new ones."""

import re
import sys

from babel.messages import Catalog
from babel.messages.pofile import write_po

from arena_dashboard.translations.catalogues import ENGLISH, FOLDER, catalogue, languages
from arena_dashboard.translations.extraction import problems_of, texts_in_the_source, untranslatable_errors


def update(code: str, source: Catalog) -> list[str]:
    """Rewrite one language's catalogue, and return what is left for a translator to do."""
    path = FOLDER / f"{code}.po"
    entries = catalogue(code) if path.exists() else Catalog(code, project="Abluxxen arena", fuzzy=False)
    entries.update(source, update_creation_date=False)
    entries.obsolete.clear()
    for entry in entries:
        if not re.search("%[(%]", str(entry.id)):
            entry.flags.discard("python-format")  # Babel takes "10% of" for a placeholder.
    with path.open("wb") as file:
        write_po(file, entries, width=120, include_lineno=False)
    return [f"{path.name}: {problem}" for problem in problems_of(entries, source)]


if __name__ == "__main__":
    texts = texts_in_the_source()
    problems = [line for code in sorted({*languages(), *sys.argv[1:]} - {ENGLISH}) for line in update(code, texts)]
    problems += [f"{place}: give this error a template and its values" for place in untranslatable_errors()]
    sys.exit("\n".join(problems) or None)
