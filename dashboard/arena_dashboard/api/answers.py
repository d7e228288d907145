"""Which attributes of the services' reports the API shows. Their types are those of the reports."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import Field, create_model

from arena.rating import standing
from arena.rating.style import Style
from arena.remote.endpoint import Endpoint
from arena.service import permissions, staff_log
from arena.service.accounts.tokens import TokenInfo
from arena.service.admin import status
from arena.service.contests import enrolment, members, notices, own_team
from arena.service.contests.list_columns import Column
from arena.service.contests.reports import ContestInfo
from arena.service.copies import pairs
from arena.service.games import reports as games
from arena.service.ladders import switching
from arena.service.marks import sheet, sources
from arena.service.moderation import accounts, erasure
from arena.service.moderation.mentions import Mention
from arena.service.rankings import history, profile
from arena.service.rankings import reports as rankings
from arena.service.submissions import outlook
from arena.service.submissions import reports as bots
from arena.service.tournaments import announce, disqualification, forecast
from arena.service.tournaments import reports as tournaments
from arena.service.tournaments.finals import rounds
from arena.service.tournaments.milestones.changed_marks import ChangedMark
from arena.service.tournaments.milestones.readiness import TeamReadiness
from arena.service.tournaments.team_results import TeamResult
from arena_dashboard.api.publishing import Answer, described, list_of, publish

IN_POOL = "rules=pool.rules.name pool.rules.players pool.rules.options pool.clock"
_EPOCH = "In seconds since the epoch."
_LOW = "The lower end of the 95% interval."
_COMPARABLE = "Whether a chain of games connects it with the top of the ranking."
_PRIVATE = "Only its team and the staff are told."
_COUNTS = "False once a bot of its table is disqualified."


# The arena and its accounts


class Health(Answer):
    status: str


class Name(Answer):
    name: str


class NewToken(Answer):
    name: str = Field(description="The account or bot that it is for.")
    token: str = Field(description="Shown only this once.")


publish("Gateway", Endpoint, "address tls")
ArenaStatus = publish(
    "ArenaStatus",
    status.ArenaStatus,
    "workers sandbox_problem packages toolchains gateway",
    institution_login="Whether people can log in with their institution, and so may have no password.",
    registration=described(str, "open, invite or closed."),
)
Account = publish("Account", permissions.Account, "name organiser")
OwnAccount = publish(
    "OwnAccount",
    permissions.Account,
    Account,
    contests=described(list[str], "Those that you take part in now. A bot that names no contest goes to the only one."),
    team=described(str | None, "In the contest. It is the OWNER in the names of your bots."),
)
publish("Token", TokenInfo, "id kind label created_at")
Tokens = list_of("tokens", TokenInfo)
AccountInfo = publish("AccountInfo", accounts.AccountInfo, "name organiser", suspended="The reason.")
Accounts = list_of("accounts", accounts.AccountInfo, paged=True)
publish("Mention", Mention, "contest place text", which="The number or the name of that.")
Erasure = publish(
    "Erasure",
    erasure.Erasure,
    "pseudonym",
    wiped="Whether it is gone from the database's files. If not, a line in the log says when it is.",
    shared_teams="These keep their names and their code.",
    mentions="What staff have typed that may name it. It is unchanged, and listed only now.",
)
CourseErasure = publish(
    "CourseErasure",
    erasure.CourseErasure,
    "erased mentions wiped",
    kept="The accounts that are in another contest too, or that this one has not made. They lose only what is here.",
)


# Rankings


class Meetings(Answer):
    bot: str
    opponent: str
    games: int
    wins: float = Field(description="A shared place is half a win.")


def meeting_rows(meetings: Mapping[tuple[str, str], standing.Meetings]) -> list[dict[str, object]]:
    return [{"bot": bot, "opponent": opponent, **met._asdict()} for (bot, opponent), met in meetings.items()]


HeadToHead = list_of("head_to_head", Meetings)
publish(
    "Standing",
    rankings.VersionStanding,
    "bot elo high games forfeits worst_place win_rate_by_seat fault_rate seconds_per_move",
    "version owner house remote",
    rank="null while it is being measured, and for a staff bot.",
    low=_LOW,
    comparable=_COMPARABLE,
    above_next="The chance that it is really stronger than the next bot.",
    chance_best="The chance that it is really the strongest.",
    best_place="The start of the 95% range of its true place.",
    win_rate="Its share of first places.",
    mean_score="Of the games that it did not forfeit.",
    longest_move="An upper bound, in seconds. null in a pool's ranking.",
    lowest_clock="In seconds. null in a pool's ranking.",
    provisional="Whether its interval is wider than 50 either way.",
    trend="In a pool, the change of its Elo over a day.",
    staff="Whether it is a staff bot, which has no rank.",
    online="Whether a remote bot is connected now.",
)
_RankedPool = publish(
    "RankedPool",
    rankings.Ranking,
    IN_POOL,
    "games",
    ladder_target="The margin that its ladder plays for, if it has one.",
    ladder_playing="Whether a match of its ladder is under way.",
)
Pools = list_of("pools", rankings.Ranking)
Ranking = publish("Ranking", rankings.Ranking, _RankedPool, "standings")
publish("Point", history.HistoryPoint, "version elo low high games", at=_EPOCH)
History = list_of("history", history.HistoryPoint, paged=True)
Ladder = publish("Ladder", switching.Ladder, IN_POOL, "target")
publish(
    "Style",
    Style,
    "snatched set_sizes scores",
    games="The rated games that it did not forfeit, with any that were struck off later.",
    snatches="For each game.",
    goes_out="The share of games that it ends by laying its last card.",
)
publish("Opponent", profile.Opponent, "bot version games wins")
Profile = publish("Profile", profile.Profile, IN_POOL, "standing style opponents more=more_opponents")


# Games

_Seated = publish(
    "TableParticipant", games.Participant, "bot version", arena_name="Without any #2 that it has at this table."
)
publish("GameParticipant", games.GameParticipant, _Seated, "place forfeited")
publish("Game", games.GameSummary, "table deal rotation", bots="The winner comes first.", counts=_COUNTS)
Games = list_of("games", games.GameSummary, paged=True)
_Match = publish(
    "Match",
    games.MatchSummary,
    "id contest tournament state bots games",
    IN_POOL,
    kind=described(str, "tournament, challenge or ladder."),
    at="When it was last played, in seconds since the epoch.",
    counts=_COUNTS,
)
Matches = list_of("matches", games.MatchSummary, paged=True)
MatchGames = create_model("MatchGames", __base__=Games, match=(_Match, ...))
Replay = publish(
    "Replay",
    games.Replay,
    "contest title=pool tournament",
    IN_POOL,
    bots="By seat.",
    record=dict[str, Any],
    frames=described(list[dict[str, Any]], "The table before each move, and after the last."),
)


def replay_answer(replay: games.Replay) -> Answer:
    return Replay.of(replay, record=json.loads(replay.record.to_json()))


class Records(Answer):
    records: list[dict[str, Any]] = Field(description="Newest first.")


# Bots

publish("Lead", standing.Lead, "over_version elo high", low=_LOW)
publish("VersionRating", outlook.VersionRating, IN_POOL, "pool elo low high games lead", comparable=_COMPARABLE)
publish("Ranked", outlook.Ranked, IN_POOL, "pool version rank elo low high games", bots="How many have a rank.")
publish(
    "Outlook",
    outlook.Outlook,
    plans="What will play it, and when, in sentences.",
    rating_soon="Whether a ladder is about to give it a first rating.",
)
_VERSION = {
    "state": "It is error if the arena failed.",
    "created_at": _EPOCH,
    "uploaded_by": _PRIVATE,
    "message": _PRIVATE,
}
publish("Version", bots.VersionInfo, "number deleted", **_VERSION, ratings="Empty in a list of bots.")
VersionReport = publish(
    "VersionReport",
    bots.VersionReport,
    "bot number deleted active_version summary position output build_log rankings outlook",
    **_VERSION,
    stuck="Whether it waits for something that only the organiser can provide.",
    record="The game of the fault, as one line of a file of records.",
)
Uploaded = publish(
    "Uploaded",
    bots.VersionReport,
    VersionReport,
    contest=described(str, "The one that it went to."),
    unchanged=described(bool, "Whether this is the latest version from before, because of if_changed."),
)
Bot = publish(
    "Bot",
    bots.BotInfo,
    "name remote online retired kind barred entered_games.rules entered_games.players active_version",
    "more_versions rankings",
    abandoned="Whether it rests, since its team has no members.",
    barred_for=_PRIVATE,
    entry="Whether its team has named it as its entry.",
    benched="Whether a ladder has stopped playing it.",
    quarantined="Whether its active version is not played, as workers die in its matches.",
    versions="Newest first. In a list of bots, only the newest.",
    outlook="null in a list of bots.",
)
Bots = list_of("bots", bots.BotInfo, paged=True)
publish("Benching", bots.Benching, IN_POOL, "pool reason output")
Benchings = list_of("benchings", bots.Benching)


# Tournaments

_TeamResult = publish(
    "TeamResult",
    TeamResult,
    "team status reason extended_until bot version games forfeits high",
    fault="In your own result, why it first forfeited.",
    share="In a milestone, its share of wins.",
    low=_LOW,
    points="In a milestone, unless it is pending.",
)
publish(
    "TeamReadiness",
    TeamReadiness,
    "team team_title members deadline prospect latest_failed objection bot version games high forfeits fault",
    share="Its entry's share of wins on practice deals.",
    low=_LOW,
)
Readiness = list_of("teams", TeamReadiness)
publish("Side", rounds.Side, "bot seed wins won")
publish("Pairing", rounds.ShownPairing, "table decided_by", bots="A bye has one.")
publish("Round", rounds.Round, "title pairings")
publish(
    "Forecast",
    forecast.Forecast,
    "bots tables games notes",
    seconds="An estimate.",
    seconds_at_worst="If every bot uses all that the clock allows.",
    unmeasured="The bots whose pace is not known, and is taken to be quick.",
    max_games="With those that settle its podium.",
    seconds_with_settling="An estimate for that many games.",
)
Preview = publish(
    "Preview",
    announce.Preview,
    "forecast win_rule",
    deadline="For uploads. null if that is the start.",
    starts="The next few, in seconds since the epoch. Empty if it starts at once.",
)
_Summary = publish(
    "TournamentSummary",
    tournaments.TournamentSummary,
    "id contest name terms.format state rated audience finished_at games games_scheduled failed_matches",
    "terms.timetable.repeat terms.timetable.cron terms.timetable.timezone",
    IN_POOL,
    hidden="Whether you are outside its audience. It then counts no games.",
    struck="Whether it is a milestone that does not count for the marks.",
    starts_at=_EPOCH,
    deadline="For uploads.",
    finished="Whether it is over: finished or cancelled.",
    provisional="Whether games are missing from the standings.",
    games_played="Unlike games, includes those of matches under way.",
)
Tournaments = list_of("tournaments", tournaments.TournamentSummary, paged=True)
publish(
    "Participant",
    tournaments.TournamentParticipant,
    "bot version rank challenger games_missed",
    remote="A remote bot's code cannot be pinned.",
    disqualified="The reason.",
)
Tournament = publish(
    "Tournament",
    tournaments.TournamentReport,
    _Summary,
    "terms.deals terms.open terms.bots_per_account terms.remote terms.wait_minutes terms.forfeit_limit terms.settle",
    "terms.max_games terms.excluded terms.pass_mark terms.points terms.practice terms.final_of terms.finalists",
    "rounds_released win_rule settling_rounds notes waiting_for bots participants standings",
    settle="How many first places it plays on for.",
    own_deadline="The end of your team's extension.",
    teams="In a milestone, or an open tournament outside the default contest.",
    own_faults="If you see only your own standings, why each of your bots first forfeited.",
    bracket="A knockout's rounds, as far as they are released.",
    too_close_to_call="Whether first place, or the places to settle, are in doubt.",
    settled="Whether it has finished with the places to settle sure.",
    in_doubt="The groups of bots that leave those in doubt.",
    forecast="Until it starts.",
    next_id="The scheduled one of its series.",
    seconds_left="An estimate, while it runs.",
    seed_hash="The seed's SHA-256.",
    seed="Once it is over, with its games.",
    winner="null if first place is shared.",
    winners="All who share first place.",
    head_to_head=list[Meetings],
)
publish(
    "ChangedMark",
    ChangedMark,
    "account tournament before share_before share_after points_before points_after",
    after="null is no mark. It is pending if a version has to be played first.",
)
CorrectedMilestone = publish(
    "CorrectedMilestone", tournaments.TournamentReport, Tournament, changed_marks=list[ChangedMark]
)
Consequences = publish(
    "Consequences",
    disqualification.Consequences,
    "bot changed_marks",
    games_struck="The stored games that would no longer count.",
    games_stored="All the games that count now.",
    games_cancelled="The games that would not be played.",
)
publish(
    "SharedChoice",
    pairs.SharedChoice,
    "move",
    position="The table as the bots saw it, in text.",
    share_of_others="How many of the other teams and built-in bots make this move too.",
)
publish(
    "Alike",
    pairs.Alike,
    "positions contest version examples",
    bots="An entry, and the bot that it plays like. `kind`, `contest` and `version` are the second's.",
    kind="house, entry, earlier (an entry of an earlier contest) or barred.",
    agreement="The share of the positions in which they make the same move.",
    usual_agreement="The median of that between the entry and the other teams' bots.",
    highest_other_agreement="The highest of those.",
    rare_choices="How many of their shared moves at most a tenth of the others make, and are not their starter's.",
)
Findings = publish(
    "Findings",
    sources.Findings,
    "import_house_bots alike unchanged_starters",
    identical="Groups of different teams' bots with the same code.",
    not_compared="The entries that are remote, have no files, or made too few moves, and any house bot that failed.",
    finished="Whether the comparison of play is complete. Asking starts it.",
)


# Contests

Contest = publish(
    "Contest",
    ContestInfo,
    "slug title public archived players",
    text="Its front page, in Markdown.",
    self_enrol="Whether any account that can see it may enter.",
    team_size="The largest team that contestants may form themselves.",
    review="Whether the arena reviews its games.",
    lessons="Whether its workshop shows the steps' lessons.",
    rules="With players, the only game that it plays. null if it plays any.",
    role="Yours.",
    team="Yours.",
)
Contests = list_of("contests", ContestInfo, paged=True)
Notice = publish("Notice", notices.Notice, "id created_at", text="In Markdown.")
Notices = list_of("notices", notices.Notice, paged=True)
publish("StaffAct", staff_log.StaffAct, "id at act act.code", by="null for the operator.")
StaffLog = list_of("acts", staff_log.StaffAct, paged=True)
publish(
    "Member",
    members.Member,
    "account email team role has_password suspended",
    name="The real name.",
    external_id="The institution's ID, as the class list had it.",
    team_title="The name under which the team is shown.",
)
Removal = publish("Removal", members.Removal, "changed_marks", resting_bots="Those of a team that is left empty.")
Members = list_of("members", members.Member)


class Link(Answer):
    account: str
    name: str
    email: str | None
    link: str = Field(description="It sets the password, once. Shown only now.")


publish("Column", Column, "heading meaning", in_doubt="Whether the meaning is a guess.")
Import = publish(
    "Import",
    enrolment.ImportReport,
    "changes changed_marks unchanged columns ignored_columns",
    not_listed="The contestants who are not in the list, and stay. With remove_missing, the staff.",
    unconfirmed="In a dry run, the accounts that people registered themselves. Importing them needs existing.",
    links=list[Link],
)
_Milestone = publish("Milestone", sheet.Milestone, "id name deadline pass_mark points")
publish(
    "MemberMarks",
    sheet.MemberMarks,
    "account name email external_id team team_title total",
    joined_at="For a milestone that was due before then, they have their first team's result.",
    results="In the order of the milestones.",
)
Marks = publish("Marks", sheet.Marks, "milestones members")


class OwnMark(Answer):
    milestone: _Milestone  # type: ignore[valid-type]
    result: _TeamResult  # type: ignore[valid-type]


Team = publish(
    "Team",
    own_team.OwnTeam,
    "name title members alone entry",
    code="A new join code. Shown only now.",
    plans="What plays for it in each tournament that is ahead, in sentences.",
    retired="The bots of the team that you have just left empty. They rest until it has a member.",
    marks=list[OwnMark],
)
