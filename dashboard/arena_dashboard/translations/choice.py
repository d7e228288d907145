"""Choosing a page's language: the one in its address, or the one chosen before, or else the browser's."""

from datetime import timedelta

from babel import Locale, negotiate_locale
from flask import Flask, Response, g, request, url_for

from arena_dashboard.links import LANGUAGE_PARAMETER, here
from arena_dashboard.translations.catalogues import ENGLISH, BabelWithoutMoFiles, language, languages

# It is apart from the session's cookie, which ends with each login and logout.
COOKIE = "arena_language"
_REMEMBERED = timedelta(days=365)


def follow_the_readers_language(app: Flask) -> None:
    BabelWithoutMoFiles(app, locale_selector=_chosen_language)
    app.jinja_env.globals.update(language_tag=lambda: _tag(language()), other_languages=_other_languages)

    @app.after_request
    def remember_it(response: Response) -> Response:
        if (chosen := request.args.get(LANGUAGE_PARAMETER)) in languages() and not request.path.startswith("/api/"):
            secure = app.config["SESSION_COOKIE_SECURE"]
            response.set_cookie(COOKIE, chosen, _REMEMBERED, secure=secure, httponly=True, samesite="Lax")
        return response


def _chosen_language() -> str:
    if request.path.startswith("/api/"):
        return ENGLISH
    for chosen in (request.args.get(LANGUAGE_PARAMETER), request.cookies.get(COOKIE)):
        if chosen in languages():
            return chosen
    # Werkzeug's own choice would prefer an exact "ja" to a better "en-GB".
    wanted = [tag.replace("-", "_") for tag, quality in request.accept_languages if quality]
    found = (negotiate_locale(wanted, languages()) or ENGLISH).lower()
    return next(code for code in languages() if code.lower() == found)


def _other_languages() -> list[tuple[str, str, str]]:
    """Return each other language's tag, its own name for itself, and the address that switches to it."""
    # The answer to a form may have no address that shows it again.
    can_be_shown_again = (
        request.method == "GET" or "page_path" in g or "GET" in getattr(request.url_rule, "methods", ())
    )
    return [
        (
            _tag(code),
            Locale.parse(code).display_name or code,
            here(**{LANGUAGE_PARAMETER: code}) if can_be_shown_again else url_for("front.home", lang=code),
        )
        for code in languages()
        if code != language()
    ]


def _tag(code: str) -> str:
    return code.replace("_", "-")
