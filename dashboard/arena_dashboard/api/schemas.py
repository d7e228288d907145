"""What the API takes and gives."""

from apiflask import Schema
from apiflask.fields import Boolean, File, Float, Integer, List, Nested, String
from apiflask.validators import Range
from marshmallow import EXCLUDE

from arena.referee.clock import DEFAULT_CLOCK


class Error(Schema):
    error = String(required=True)


class Health(Schema):
    status = String()


class PageQuery(Schema):
    page = Integer(load_default=1, validate=Range(1, 999_999))


class BotsQuery(PageQuery):
    owner = String(load_default=None)


class PoolQuery(Schema):
    rules = String(metadata={"description": "classic or duel. Default: duel at two seats, else classic."})
    players = Integer(load_default=2)
    option = List(String())
    clock = String(load_default=DEFAULT_CLOCK)


class InPool(Schema):
    rules = String(attribute="pool.rules.name")
    players = Integer(attribute="pool.rules.players")
    options = List(String(), attribute="pool.rules.options")
    clock = String(attribute="pool.clock")
    games = Integer()


class Pools(Schema):
    pools = List(Nested(InPool))


class Standing(Schema):
    bot = String()
    elo = Float()
    low = Float(metadata={"description": "The lower end of the 95% interval."})
    high = Float()
    games = Integer()
    forfeits = Integer()
    version = Integer()
    owner = String(allow_none=True)
    house = Boolean()
    remote = Boolean()
    online = Boolean(metadata={"description": "Whether a remote bot is connected now."})


class Ranking(InPool):
    standings = List(Nested(Standing))


class TournamentSummary(InPool):
    id = Integer()
    name = String()
    rated = Boolean()
    finished = Boolean()
    games_played = Integer(metadata={"description": "Unlike games, includes those of matches under way."})
    games_scheduled = Integer()
    failed_matches = Integer()


class Tournaments(Schema):
    tournaments = List(Nested(TournamentSummary))
    more = Boolean()


class Meetings(Schema):
    bot = String()
    opponent = String()
    games = Integer()
    wins = Float(metadata={"description": "A shared place is half a win."})


class Tournament(TournamentSummary):
    bots = List(String())
    standings = List(Nested(Standing))
    head_to_head = List(Nested(Meetings))


class NewTournament(Schema):
    rules = String(load_default=None)
    players = Integer(load_default=2, strict=True)
    options = List(String(), load_default=list)
    clock = String(load_default=DEFAULT_CLOCK)
    deals = Integer(load_default=100, strict=True, validate=Range(1, 1_000_000))
    bots = List(
        String(),
        load_default=None,
        metadata={"description": "House bots and OWNER/NAME. Default: the house bots and every bot that is ready."},
    )


class Gateway(Schema):
    address = String()
    tls = Boolean()


class ArenaStatus(Schema):
    registration = String(metadata={"description": "open, invite or closed."})
    workers = Integer()
    sandbox_problem = String(allow_none=True)
    packages = List(String())
    toolchains = List(String())
    gateway = Nested(Gateway, allow_none=True)


class Credentials(Schema):
    name = String(required=True)
    password = String(required=True)


class NewAccount(Credentials):
    invite = String(load_default="")


class NewLogin(Credentials):
    label = String(load_default="")


class Account(Schema):
    name = String()
    organiser = Boolean()


class NewToken(Schema):
    name = String(metadata={"description": "The account or bot that it is for."})
    token = String(metadata={"description": "Shown only this once."})


class Token(Schema):
    id = Integer()
    kind = String()
    label = String()
    created_at = Float()


class Tokens(Schema):
    tokens = List(Nested(Token))


class Entering(Schema):
    rules = List(String(), load_default=None)
    players = List(Integer(), load_default=None)


class Upload(Entering):
    class Meta:
        unknown = EXCLUDE

    file = File(required=True, metadata={"description": "A .py file, or a zip with a bot.toml."})  # type: ignore[no-untyped-call]
    name = String(load_default=None)


class NewRemoteBot(Entering):
    name = String(required=True)


class BotChange(Entering):
    active_version = Integer(load_default=None, strict=True)
    retired = Boolean(load_default=None)


class Version(Schema):
    number = Integer()
    state = String(metadata={"description": "waiting, validating, passed, failed, or error if the arena failed."})
    created_at = Float(metadata={"description": "Seconds since the epoch."})


class Bot(Schema):
    name = String()
    remote = Boolean()
    online = Boolean()
    retired = Boolean()
    rules = List(String(), attribute="entry.rules")
    players = List(Integer(), attribute="entry.players")
    active_version = Integer(allow_none=True)
    versions = List(Nested(Version), metadata={"description": "Newest first. In a list of bots, only the newest."})
    more_versions = Boolean()


class Bots(Schema):
    bots = List(Nested(Bot))
    more = Boolean()


class VersionReport(Version):
    bot = String()
    active_version = Integer(allow_none=True)
    summary = String()
    stuck = Boolean(metadata={"description": "Whether it waits for something that only the organiser can provide."})
    position = String()
    output = String()
    build_log = String()
