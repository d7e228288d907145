"""Putting the Flask app together."""

import shlex

from apiflask import APIFlask

from arena.competition.duration import format_duration
from arena.competition.terms import DEFAULT_DEALS
from arena.game.rules import OPTIONS, RULE_SETS, TABLE_SIZES
from arena.rating.standing import format_chance, format_clock_reading, format_longest_move, format_seconds
from arena.referee.clock import DEFAULT_CLOCK
from arena.service import markdown
from arena.service.contests.requests import ContestChange
from arena.service.ladders.requests import LadderChange
from arena.service.permissions import VISITOR, Visitor
from arena.service.rankings.reports import CROSS_TABLE_BOTS
from arena.service.tournaments.choices import TournamentChoices
from arena.service.tournaments.requests import NewChallenge
from arena.settings import Settings
from arena.store.database import Store
from arena_dashboard import charts, context, errors, institution, links, metrics, security
from arena_dashboard.api import accounts as accounts_api
from arena_dashboard.api import bots as bots_api
from arena_dashboard.api import contests as contests_api
from arena_dashboard.api import corrections as corrections_api
from arena_dashboard.api import games as games_api
from arena_dashboard.api import members as members_api
from arena_dashboard.api import moderation as moderation_api
from arena_dashboard.api import rankings as rankings_api
from arena_dashboard.api import reviews as reviews_api
from arena_dashboard.api import tournaments as tournaments_api
from arena_dashboard.api import trials as trials_api
from arena_dashboard.api.queries import describe_the_contest_parameter
from arena_dashboard.current_contest import follow_contests
from arena_dashboard.pages import (
    accounts,
    bots,
    contests,
    corrections,
    front,
    games,
    guides,
    members,
    milestones,
    moderation,
    organiser,
    play,
    profiles,
    rankings,
    reviews,
    teams,
    tournament_staff,
    tournaments,
    workshop,
    workshop_scripts,
)
from arena_dashboard.translations.choice import follow_the_readers_language
from arena_dashboard.translations.wording import translate_templates

_PAGES = [
    part.blueprint
    for part in (
        *(rankings, tournaments, tournament_staff, games, play, guides, accounts, bots, profiles, organiser),
        *(front, contests, members, teams, moderation, reviews, corrections, milestones, workshop, workshop_scripts),
    )
]
_API = [
    part.blueprint
    for part in (
        rankings_api,
        tournaments_api,
        corrections_api,
        games_api,
        accounts_api,
        bots_api,
        contests_api,
        members_api,
        moderation_api,
        reviews_api,
        trials_api,
    )
]


def create_app(settings: Settings, store: Store, visitor: Visitor = VISITOR) -> APIFlask:
    """Return the app. Whoever is not logged in reads it as the `visitor`."""
    # The usual page for browsing the API would load scripts from another site.
    app = APIFlask(
        __name__,
        title="Abluxxen arena",
        version="1",
        spec_path="/api/v1/openapi.json",
        docs_path=None,
        json_errors=False,
    )
    app.debug = False  # A leftover FLASK_DEBUG would change how errors are answered.
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        elo_axis=charts.EloAxis,
        rule_sets=RULE_SETS,
        rule_options=OPTIONS,
        table_sizes=TABLE_SIZES,
        default_deals=DEFAULT_DEALS,
        TournamentChoices=TournamentChoices,
        NewChallenge=NewChallenge,
        LadderChange=LadderChange,
        ContestChange=ContestChange,
        cross_table_bots=CROSS_TABLE_BOTS,
        default_clock=DEFAULT_CLOCK,
        here=links.here,
        pool_query=links.pool_query,
        insecure_flag=context.insecure_flag,
        heat=charts.heat,
        pool_url=links.pool_url,
        bot_url=links.bot_url,
        submit_url=links.submit_url,
        address=context.address,
        typed=context.typed,
        settings=context.settings,
    )
    app.jinja_env.filters.update(
        duration=format_duration,
        chance=format_chance,
        seconds=format_seconds,
        longest_move=format_longest_move,
        clock_reading=format_clock_reading,
        markdown=markdown.as_html,
        shell_word=shlex.quote,
    )
    context.attach(app, settings, store, visitor)
    security.protect(app, settings, store, token_only=_API)
    institution.attach(app, settings, store)
    follow_the_readers_language(app)
    translate_templates(app)
    follow_contests(app)
    app.spec_processor(describe_the_contest_parameter)
    errors.explain(app)
    for blueprint in (*_PAGES, *_API, metrics.blueprint):
        app.register_blueprint(blueprint)
    return app
