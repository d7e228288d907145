"""Tournaments and challenges."""

from apiflask import Schema
from apiflask.fields import Boolean, Float, Integer, List, Nested, String
from apiflask.validators import OneOf

from arena.competition.audience import AUDIENCES
from arena.competition.terms import DEFAULT_DEALS, Terms
from arena.competition.timetable import REPEATS
from arena.service.tournaments.choices import FORMATS
from arena_dashboard.api.schemas.common import GameChoice, InPool, PoolChoice, about
from arena_dashboard.api.schemas.rankings import Meetings, Standing


class NewTournament(PoolChoice):
    name = String(load_default="")
    deals = Integer(load_default=DEFAULT_DEALS, strict=True)
    bots = List(
        String(), load_default=None, metadata=about("House bots and OWNER/NAME. Default: all house bots but search.")
    )
    challengers = List(String(), load_default=list, metadata=about("With any, it is their gauntlet against the rest."))
    open = Boolean(load_default=None, metadata=about("Adds every submitted bot that is ready. Default: without bots."))
    bots_per_account = Integer(load_default=Terms.bots_per_account, strict=True)
    remote = Boolean(load_default=True, metadata=about("Whether remote bots may play."))
    wait_minutes = Integer(load_default=Terms.wait_minutes, strict=True, metadata=about("For offline bots."))
    forfeit_limit = Float(load_default=Terms.forfeit_limit, metadata=about("The share of games that a bot may miss."))
    at = String(load_default=None, metadata=about("The start, as YYYY-MM-DD HH:MM. Default: now."))
    cron = String(load_default=None, metadata=about("Five fields. It makes the tournament recur."))
    timezone = String(load_default="UTC")
    settle = Integer(load_default=None, strict=True, metadata=about("Plays on until this many first places are sure."))
    max_games = Integer(load_default=None, strict=True, metadata=about("With settle, the most games in all."))
    repeat = String(load_default=None, validate=OneOf(REPEATS), metadata=about("With at, in place of cron."))
    deadline = String(load_default=None, metadata=about("For uploads, as YYYY-MM-DD HH:MM. Default: the start."))
    excluded = List(String(), load_default=list, metadata=about("The bots that an open tournament does not take."))
    audience = String(
        load_default=None, validate=OneOf(AUDIENCES), metadata=about("Default: everyone, or own in a milestone.")
    )
    format = String(load_default=None, validate=OneOf(FORMATS), metadata=about("Default: by the other keys."))
    pass_mark = Float(load_default=None, metadata=about("A share of wins. It makes a milestone against the bots."))
    final_of = Integer(load_default=None, strict=True, metadata=about("The tournament whose best bots it takes."))
    finalists = Integer(load_default=None, strict=True)


class Release(Schema):
    audience = String(required=True, validate=OneOf(AUDIENCES))
    rounds = Integer(load_default=None, strict=True, metadata=about("Only so many rounds of a finished knockout."))


class Extension(Schema):
    team = String(required=True)
    until = String(required=True, metadata=about("As YYYY-MM-DD HH:MM, in the milestone's time zone."))


class StandingsQuery(Schema):
    unplaced = Boolean(load_default=False, metadata=about("Adds those without a standing, with a status and a reason."))


class Findings(Schema):
    identical = List(List(String()), metadata=about("Groups of different teams' bots with the same code."))
    import_house_bots = List(String())


class TeamResult(Schema):
    team = String()
    status = String(
        metadata=about("passed, failed, late, invalid, disqualified, nothing handed in, pending or played.")
    )
    reason = String(allow_none=True)
    extended_until = Float(allow_none=True)
    bot = String(allow_none=True)
    version = Integer(allow_none=True)
    games = Integer()
    share = Float(allow_none=True, metadata=about("In a milestone, its share of wins."))
    low = Float(allow_none=True, metadata=about("The lower end of the 95% interval."))
    high = Float(allow_none=True)


class Side(Schema):
    bot = String()
    seed = Integer()
    wins = Float(allow_none=True)
    won = Boolean()


class Pairing(Schema):
    bots = List(Nested(Side), metadata=about("A bye has one."))
    table = Integer(allow_none=True)
    decided_by = String(allow_none=True, metadata=about("wins, forfeits, score, seed, bye or disqualification."))


class Round(Schema):
    title = String()
    pairings = List(Nested(Pairing))


class NewChallenge(GameChoice):
    bot = String(required=True, metadata=about("One's own, as OWNER/NAME."))
    opponent = String(required=True, metadata=about("A house bot, or OWNER/NAME."))
    deals = Integer(load_default=DEFAULT_DEALS, strict=True)


class Disqualification(Schema):
    bot = String(required=True)
    reason = String(required=True)


class DisqualificationQuery(Schema):
    bot = String(required=True)


class Consequences(Schema):
    bot = String()
    games_struck = Integer(metadata=about("The stored games that would no longer count."))
    games_stored = Integer(metadata=about("All the games that count now."))
    games_cancelled = Integer(metadata=about("The games that would not be played."))


class Forecast(Schema):
    bots = List(String())
    tables = Integer()
    games = Integer()
    seconds = Integer(metadata=about("An estimate."))
    seconds_at_worst = Integer(allow_none=True, metadata=about("If every bot uses all that the clock allows."))
    unmeasured = List(String(), metadata=about("The bots whose pace is not known, and is taken to be quick."))
    max_games = Integer(allow_none=True, metadata=about("With those that settle its podium."))
    notes = List(String())


class Preview(Schema):
    forecast = Nested(Forecast)
    win_rule = String()
    starts = List(Float(), metadata=about("The next few, in seconds since the epoch. Empty if it starts at once."))


class TournamentSummary(InPool):
    id = Integer()
    contest = String()
    name = String()
    format = String(
        attribute="terms.format", metadata=about("round-robin, gauntlet, milestone, knockout or challenge.")
    )
    state = String(metadata=about("scheduled, running, paused, stalled, finished or cancelled."))
    rated = Boolean()
    audience = String(metadata=about("staff, own, members or everyone."))
    hidden = Boolean(metadata=about("Whether you are outside its audience. It then counts no games."))
    deadline = Float(metadata=about("For uploads."))
    repeat = String(attribute="terms.timetable.repeat", allow_none=True)
    finished = Boolean(metadata=about("Whether it is over: finished or cancelled."))
    provisional = Boolean(metadata=about("Whether games are missing from the standings."))
    starts_at = Float(metadata=about("Seconds since the epoch."))
    finished_at = Float(allow_none=True)
    cron = String(attribute="terms.timetable.cron", allow_none=True)
    timezone = String(attribute="terms.timetable.timezone")
    games = Integer()
    games_played = Integer(metadata=about("Unlike games, includes those of matches under way."))
    games_scheduled = Integer()
    failed_matches = Integer()


class Tournaments(Schema):
    tournaments = List(Nested(TournamentSummary))
    more = Boolean()


class Participant(Schema):
    bot = String()
    version = Integer()
    remote = Boolean(metadata=about("A remote bot's code cannot be pinned."))
    challenger = Boolean()
    games_missed = Integer()
    disqualified = String(allow_none=True, metadata=about("The reason."))


class Tournament(TournamentSummary):
    deals = Integer(attribute="terms.deals")
    open = Boolean(attribute="terms.open")
    bots_per_account = Integer(attribute="terms.bots_per_account")
    remote = Boolean(attribute="terms.remote")
    wait_minutes = Integer(attribute="terms.wait_minutes")
    forfeit_limit = Float(attribute="terms.forfeit_limit")
    settle = Integer(attribute="terms.settle", metadata=about("How many first places it plays on for."))
    max_games = Integer(attribute="terms.max_games", allow_none=True)
    excluded = List(String(), attribute="terms.excluded")
    pass_mark = Float(attribute="terms.pass_mark", allow_none=True)
    final_of = Integer(attribute="terms.final_of", allow_none=True)
    finalists = Integer(attribute="terms.finalists")
    own_deadline = Float(allow_none=True, metadata=about("The end of your team's extension."))
    teams = List(
        Nested(TeamResult), metadata=about("In a milestone, or an open tournament outside the default contest.")
    )
    bracket = List(Nested(Round), metadata=about("A knockout's rounds, as far as they are released."))
    rounds_released = Integer()
    win_rule = String()
    too_close_to_call = Boolean(metadata=about("Whether first place, or the places to settle, are in doubt."))
    settled = Boolean(allow_none=True, metadata=about("Whether it has finished with the places to settle sure."))
    in_doubt = List(List(String()), allow_none=True, metadata=about("The groups of bots that leave those in doubt."))
    settling_rounds = Integer()
    forecast = Nested(Forecast, allow_none=True, metadata=about("Until it starts."))
    notes = List(String())
    next_id = Integer(allow_none=True, metadata=about("The scheduled one of its series."))
    seconds_left = Integer(allow_none=True, metadata=about("An estimate, while it runs."))
    waiting_for = String(allow_none=True)
    seed_hash = String(metadata=about("The seed's SHA-256."))
    seed = String(allow_none=True, metadata=about("Once it is over, with its games."))
    winner = String(allow_none=True, metadata=about("null if first place is shared."))
    winners = List(String(), metadata=about("All who share first place."))
    bots = List(String())
    participants = List(Nested(Participant))
    standings = List(Nested(Standing))
    head_to_head = List(Nested(Meetings))
