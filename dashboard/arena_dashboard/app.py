"""Putting the Flask app together."""

import warnings
from datetime import UTC, datetime

from apiflask import APIFlask

from arena.settings import Settings
from arena.store.database import Store
from arena_dashboard import charts, context, errors, security
from arena_dashboard.api import accounts as accounts_api
from arena_dashboard.api import bots as bots_api
from arena_dashboard.api import results as results_api
from arena_dashboard.pages import accounts, bots, organiser, results

_PAGES = results.blueprint, accounts.blueprint, bots.blueprint, organiser.blueprint
_API = results_api.blueprint, accounts_api.blueprint, bots_api.blueprint


def create_app(settings: Settings, store: Store) -> APIFlask:
    # The usual page for browsing the API would load scripts from another site.
    app = APIFlask(
        __name__,
        title="Abluxxen arena",
        version="1",
        spec_path="/api/v1/openapi.json",
        docs_path=None,
        json_errors=False,
    )
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        elo_axis=charts.EloAxis,
        heat=charts.heat,
        pool_url=context.pool_url,
        bot_url=context.bot_url,
        address=context.address,
    )
    app.jinja_env.filters.update(
        thousands="{:,}".format, moment=lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"
    )
    # APIFlask registers a schema again when it is both nested and a whole answer, which does no harm.
    warnings.filterwarnings("ignore", ".* has already been added to the spec")
    context.attach(app, settings, store)
    security.protect(app, settings, store, token_only=_API)
    errors.explain(app)
    for blueprint in (*_PAGES, *_API):
        app.register_blueprint(blueprint)
    return app
