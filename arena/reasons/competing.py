"""The reasons why a bot plays or does not, what a tournament waits for, and where a mark comes from."""

from arena.reasons.wording import Wording


class CompetingCodes:
    # Why a bot does not play in a tournament.
    CANNOT_PLAY = Wording("{bot} cannot play: {why}")
    LEFT_OUT = Wording("{bot} is left out: {why}")
    RETIRED = Wording("it is retired")
    NO_PASSED_VERSION = Wording("it had no version that passed validation")
    NOT_ENTERED_IN_TIME = Wording("it had no active version at the deadline")
    QUARANTINED = Wording("it is quarantined")
    ENTERS_OTHER_GAMES = Wording("it enters only {entered}")
    REMOTE_BOTS_EXCLUDED = Wording("remote bots are excluded")
    NO_SANDBOX = Wording("no worker has a sandbox: {remedy}")
    OFFLINE = Wording("it is offline")
    TOO_MANY_OF_ONE_ACCOUNT = Wording("an account may enter {limit}, and its newest go first")
    TEAM_HAS_NO_MEMBERS = Wording("its team has no members")

    # The titles that the arena gives to tournaments.
    TITLE_ROUND_ROBIN = Wording("Round-robin")
    TITLE_GAUNTLET = Wording("Gauntlet")
    TITLE_MILESTONE = Wording("Milestone")
    TITLE_KNOCKOUT = Wording("Knockout")
    TITLE_FINAL = Wording("Final")
    TITLE_ROUND_ROBIN_OF = Wording("Round-robin of {whom}")
    TITLE_GAUNTLET_OF = Wording("Gauntlet of {whom}")
    TITLE_KNOCKOUT_OF = Wording("Knockout of {whom}")
    TITLE_CHALLENGE = Wording("{challenger} challenges {opponent}")
    TITLE_HOUSE_DUEL = Wording("House duel")
    TITLE_HOUSE_CLASSIC = Wording("House classic")
    TITLE_CHAMPION_JOINS = Wording("{what}: champion joins")
    TITLE_PRACTICE = Wording("Practice for tournament {number}")
    SO_MANY_BOTS = Wording("{count} bots")

    # Why a tournament does not start.
    COULD_NOT_START = Wording("it could not start: {why}")
    CANNOT_START_YET = Wording("As things stand it cannot start: {why}")
    PAUSED_BY_ERROR = Wording("It was paused by an error of the arena ({why}).")
    SEE_THE_SCHEDULERS_LOG = Wording("see the scheduler's log")
    TOO_FEW_BOTS = Wording("too few bots: a table of {seats} needs at least {seats}, not {bots}")
    NO_CHALLENGER = Wording("too few bots: no challenger of the gauntlet can play")
    TOO_FEW_FOR_A_CHALLENGER = Wording(
        "too few bots: at a table of {seats}, a challenger needs {needed} others, not {bots}"
    )
    TOO_MANY_TABLES = Wording("{bots} bots at {seats} seats make {tables:,} tables; the limit is {limit:,}")
    TOO_MANY_GAMES = Wording("{deals:,} deals at {tables:,} tables make {games:,} games; the limit is {limit:,}")
    ONLY_ONE_AUTHORS_TABLES = Wording(
        "every table would seat two bots of one author, which is not allowed: add other bots"
    )

    # What a tournament or a validation waits for.
    AWAITS_VERDICTS = Wording("the verdicts on uploads that were made in time")
    AWAITS_VERDICTS_AND = Wording("the verdicts on uploads that were made in time, which need {what}")
    AWAITS_SO_MANY_VERDICTS = Wording("the verdicts on uploads that were made in time: {count:,} to go, such as {bot}")
    AWAITS_A_FAILED_VALIDATION = Wording(
        "the verdict on {bot}, which the arena has failed to test and tries again every ten minutes. To go on without "
        "it, bar it"
    )
    AWAITS_WHAT_A_BOT_NEEDS = Wording("the operator to put back what {bot} needs, and restart the workers: {why}")
    AWAITS_EARLIER_TOURNAMENTS = Wording("earlier tournaments of its series")
    AWAITS_SCHEDULER = Wording("a scheduler")
    AWAITS_WORKER = Wording("a worker")
    AWAITS_DISK_SPACE = Wording("the organiser to make room, as the arena's disk is full")
    AWAITS_SANDBOX = Wording("a worker with a sandbox: {remedy}")
    AWAITS_A_SANDBOX = Wording("a worker with a sandbox")
    AWAITS_GATEWAY = Wording("the gateway, without which its remote bots cannot connect")
    AWAITS_BOTS = Wording("{bots} to come online")
    AWAITS_BOTS_UNTIL = Wording("{bots} to come online, until {deadline}")
    AWAITS_RESUME = Wording("an organiser to resume it; the matches under way stop within a minute")
    UPLOAD_AWAITS_SANDBOX = Wording(
        "It is stored and counts, but cannot run until the arena has a sandbox. Tell the organiser."
    )
    UPLOAD_AWAITS_ANY_WORKER = Wording("It waits for the organiser to start a worker.")
    UPLOAD_AWAITS_SCHEDULER = Wording("It waits for the organiser to start a scheduler.")
    UPLOAD_AWAITS_DISK_SPACE = Wording("It waits for the organiser to make room, as the arena's disk is full.")
    UPLOAD_AWAITS_FREE_WORKER = Wording("It waits for a free worker.")
    UPLOAD_BEING_VALIDATED = Wording("A worker is building it and playing test games.")
    UPLOAD_NOT_TESTED = Wording(
        "The arena could not test this version ({why}). That is not the bot's fault: the upload counts, and is "
        "tested again in ten minutes."
    )

    # Why a bot was taken out of a tournament or a ladder.
    ABSENT_TOO_OFTEN = Wording("it was absent for {missed:,} of its {games:,} games, over the limit of {percent:g}%")
    TOO_MANY_FAULTS = Wording(
        "It forfeited over {share:.0%} of its games in {matches} matches in a row, the last time {forfeits:,} of "
        "{games:,}. The first was {fault}"
    )

    # What will play a bot.
    LADDER_WILL_PLAY = Wording("The ladder ({ladder}) will play it as soon as a worker is free.")
    LADDER_IS_PLAYING = Wording("The ladder ({ladder}) is playing it now.")
    LADDER_AWAITS_TOURNAMENT = Wording(
        "The ladder ({ladder}) will play it once tournament {number} leaves a worker free."
    )
    LADDER_AWAITS_BOT = Wording("The ladder ({ladder}) will play it while it is online.")
    LADDER_AWAITS_SERVICES = Wording(
        "The ladder ({ladder}) will play it once the organiser starts a worker and a scheduler."
    )
    LADDER_IS_DONE = Wording("The ladder ({ladder}) has rated it, and now plays it only as an opponent of others.")
    LADDER_TIME_SPENT = Wording("The ladder ({ladder}) has spent all the time that it gives to one version.")
    PLAYS_IN_TOURNAMENT = Wording("It plays in tournament {number} ({name}), which is {state}.")
    MAY_PLAY_IN_TOURNAMENT = Wording("Tournament {number} ({name}) admits it, and starts at {start}.")
    LEFT_OUT_OF_TOURNAMENT = Wording("As things stand, tournament {number} ({name}) leaves it out: {why}.")
    OTHER_VERSION_PLAYS = Wording("Tournament {number} ({name}) takes its version {version}.")
    PLAYS_AFTER_DEADLINE = Wording("Tournament {number} ({name}) admits it, and plays it after {deadline}.")
    PLAYS_FOR_TEAM = Wording("As things stand, version {version} of {bot} plays in tournament {number} ({name}).")
    NOTHING_PLAYS_FOR_TEAM = Wording("As things stand, no bot of the team plays in tournament {number} ({name}).")
    BENCHED_ON_LADDER = Wording("The ladder ({ladder}) has benched it for its forfeits.")
    WAITS_FOR_WHAT_IT_NEEDS = Wording("Its games wait for the operator, and it forfeits none, as {why}.")
    RESTS_WITHOUT_MEMBERS = Wording("It rests, since its team has no members.")
    NOTHING_WILL_PLAY = Wording(
        "Nothing is due to play it, since no ladder or tournament takes it. Ask {whom} to switch on a ladder or to "
        "start a tournament."
    )

    # Why a bot or a team has no result.
    BARRED = Wording("staff have barred it")
    EXCLUDED = Wording("staff have excluded it from this tournament")
    VERSION_DELETED = Wording("its code has been deleted")
    NOT_THE_ENTRY = Wording("its team has named {entry} as its entry")
    ONE_FINALIST_A_TEAM = Wording("a better bot of its team is in the final")
    ACCOUNT_SUSPENDED = Wording("its author's account is suspended")
    NOTHING_HANDED_IN = Wording("nothing was uploaded")
    HANDED_IN_LATE = Wording("the first upload came at {at}, after the deadline")
    NO_VALID_UPLOAD = Wording("no upload by the deadline passed validation and was entered in this game")
    SHARE_OF_WINS = Wording("it won {share:.2%} of {games:,} games, and the pass mark is {pass_mark:.2%}")
    WITH_FORFEITS = Wording("{forfeits:,} of {games:,} games were forfeited, and {result}")
    FIRST_WAS_ILLEGAL = Wording("Its first forfeit was for an illegal move.")
    FIRST_WAS_AN_ERROR = Wording("Its first forfeit was for raising an error.")
    FIRST_WAS_A_CRASH = Wording("Its first forfeit was for crashing.")
    FIRST_WAS_A_TIMEOUT = Wording("Its first forfeit was for running out of time.")
    FIRST_WAS_AN_ABSENCE = Wording("Its first forfeit was for being absent.")
    OVERRIDDEN = Wording("staff have set the mark: {why}")
    NOT_PLAYED_YET = Wording("it has games yet to play")
    NOT_RELEASED = Wording("its results have not been released")
    EXTENSION_RUNS = Wording("its extension ends at {at}")
    DEADLINE_AHEAD = Wording("the deadline is at {at}")
    AWAITS_ITS_VERDICT = Wording("an upload that was in time has no verdict yet")
    NO_GAME_COMPLETED = Wording("none of its games could be played")
    OPPONENT_ERASED = Wording("the code of an opponent has been erased")
    FINAL_WITHOUT_QUALIFIER = Wording("tournament {number}, from which it takes its finalists, is {state}")
    FINALISTS_NOT_KNOWN = Wording("It gets its finalists once tournament {number} has finished, with any extensions.")
    AWAITS_QUALIFIER = Wording("tournament {number} to finish, with any extensions")
