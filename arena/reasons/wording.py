"""Each reason in English. The wording may change freely, but the names of the parameters are stored."""

from arena.reasons.codes import Code

WORDING = {
    # What a person typed, or a sentence that an earlier release stored.
    Code.TEXT: "{text}",
    Code.EXITED: "exited with status {status}",
    Code.KILLED: "was killed by {signal}",
    Code.OUT_OF_MEMORY: "used more than its {mib} MiB of memory",
    Code.TOO_MANY_SCRATCH_FILES: "made more than its {files:,} scratch files",
    Code.OUT_OF_SCRATCH_SPACE: "used more than its {mib} MiB of scratch space",
    Code.TIMED_OUT: "took more than {seconds} seconds",
    Code.VALIDATION_PASSED: "It played {games} games without a fault, and enters {entered}.",
    Code.VALIDATION_BUILD_FAILED: "It failed to build: {why}.",
    Code.VALIDATION_START_FAILED: "It could not start: the bot {how}.",
    Code.VALIDATION_MODULE_MISSING: (
        "It could not start: the bot {how}. Modules of your own need a folder with a bot.toml."
    ),
    Code.VALIDATION_FORFEITED: "It forfeited a test game ({rules}) {fault}",
    Code.BUILD_ENDED: "the build {how}",
    Code.BUILD_OUTPUT_REFUSED: "after the build, {why}",
    Code.WITH_NOTE: "{verdict}\n{note}",
    Code.GAMES_AT_ONCE: (
        "It takes about {mib} MiB of memory for each game, so within the limit of {limit} MiB it will play {games} "
        "at once, whatever its max_games says."
    ),
    Code.ZIP_NAMES_GUESSED: (
        "The zip does not say how its names are encoded, so some may be garbled, such as {name}. Make the zip again"
        " with UTF-8 names, or use only ASCII in them."
    ),
    Code.NEW_BOT: (
        "This upload made a new bot. If it was meant as a version of {similar}, upload it again under that name."
    ),
    Code.BUILD_OVER_QUOTA: "It was not kept, since what its build made would take your versions over your {mib} MiB.",
    Code.FAULT: "at move {move}: {detail}.",
    Code.FAULT_ERROR: "at move {move}: it raised an error.\n{traceback}",
    Code.FLUSH_STDOUT: "if it has written its line, it must also flush stdout",
    Code.DECLARE_STDIO: 'if it speaks JSON lines, its bot.toml needs protocol = "stdio"',
    Code.WRITE_TO_SCRATCH: "a bot's own folder is read-only: write to {folder}, or print to stderr",
    Code.LOWER_MAX_GAMES: (
        "a bot has {mib} MiB of memory for all its open games together: lower its max_games, or keep less"
    ),
    Code.GIVE_THE_FOLDER: (
        "{name} lies beside the bot, but a single file runs without its neighbours: give the whole folder, with a "
        'bot.toml that says run = "{file}"'
    ),
    Code.PACKAGES_ON_OFFER: "the packages on offer are arena, {packages}",
    Code.REQUIREMENTS_NOT_INSTALLED: (
        "requirements.txt is not installed, and the packages on offer are arena, {packages}"
    ),
    Code.REQUIREMENTS_NOT_INSTALLED_HERE: "requirements.txt is not installed: install its packages beside the arena",
    Code.TOOLCHAINS_ON_OFFER: "the toolchains on offer are {toolchains}",
    Code.ADVISED: "{what} ({advice})",
    Code.WORKER_LOST: "its worker stopped answering",
    Code.VERSION_QUARANTINED: "{bot} version {version} is quarantined",
    Code.DATABASE_FAILED: "the database failed: {detail}",
    Code.NO_GATEWAY: "no gateway is running",
    Code.GATEWAY_FAILED: "the gateway at {address} failed: {detail}",
    Code.SANDBOX_DID_NOT_START: "the sandbox did not start: {output}",
    Code.HOUSE_BOT_FAILED: "the house bot {bot} {how}: {output}",
    Code.NO_BOT_CAN_START: "not even a house bot can start on this worker: {output}",
    Code.MACHINE_OUT_OF_MEMORY: "the worker's machine ran out of memory, and killed {bot}",
    Code.UNEXPECTED_ERROR: "{kind}: {detail}",
    Code.SANDBOX_NEEDS_LINUX: "run a worker on a Linux machine with bubblewrap, since the sandbox needs Linux.",
    Code.BUBBLEWRAP_MISSING: (
        "install bubblewrap (on Debian and Ubuntu: apt install bubblewrap) and restart the worker."
    ),
    Code.BUBBLEWRAP_TOO_OLD: "install bubblewrap {needed} or newer, and restart the worker.",
    Code.LIBSECCOMP_MISSING: (
        "install libseccomp (on Debian and Ubuntu: apt install libseccomp2) and restart the worker."
    ),
    Code.SANDBOX_TEST_FAILED: "see docs/sandbox.md in the arena's source, as bubblewrap failed its test: {output}",
    Code.CANNOT_PLAY: "{bot} cannot play: {why}",
    Code.LEFT_OUT: "{bot} is left out: {why}",
    Code.RETIRED: "it is retired",
    Code.NO_PASSED_VERSION: "it had no version that passed validation",
    Code.NOT_ENTERED_IN_TIME: "it had no active version at the deadline",
    Code.QUARANTINED: "it is quarantined",
    Code.ENTERS_OTHER_GAMES: "it enters only {entered}",
    Code.REMOTE_BOTS_EXCLUDED: "remote bots are excluded",
    Code.NO_SANDBOX: "no worker has a sandbox: {remedy}",
    Code.OFFLINE: "it is offline",
    Code.TOO_MANY_OF_ONE_ACCOUNT: "an account may enter {limit}, and its newest go first",
    Code.COULD_NOT_START: "it could not start: {why}",
    Code.CANNOT_START_YET: "As things stand it cannot start: {why}",
    Code.PAUSED_BY_ERROR: "It was paused by an error of the arena ({why}).",
    Code.TOO_FEW_BOTS: "too few bots: a table of {seats} needs at least {seats}, not {bots}",
    Code.NO_CHALLENGER: "too few bots: no challenger of the gauntlet can play",
    Code.TOO_FEW_FOR_A_CHALLENGER: (
        "too few bots: at a table of {seats}, a challenger needs {needed} others, not {bots}"
    ),
    Code.TOO_MANY_TABLES: "{bots} bots at {seats} seats make {tables:,} tables; the limit is {limit:,}",
    Code.TOO_MANY_GAMES: "{deals:,} deals at {tables:,} tables make {games:,} games; the limit is {limit:,}",
    Code.ONLY_ONE_AUTHORS_TABLES: "every table would seat two bots of one author, which is not allowed: add other bots",
    Code.AWAITS_VERDICTS: "the verdicts on uploads that were made in time",
    Code.AWAITS_EARLIER_TOURNAMENTS: "earlier tournaments of its series",
    Code.AWAITS_SCHEDULER: "a scheduler",
    Code.AWAITS_WORKER: "a worker",
    Code.AWAITS_DISK_SPACE: "the organiser to make room, as the arena's disk is full",
    Code.AWAITS_SANDBOX: "a worker with a sandbox: {remedy}",
    Code.AWAITS_GATEWAY: "the gateway, without which its remote bots cannot connect",
    Code.AWAITS_BOTS: "{bots} to come online",
    Code.AWAITS_BOTS_UNTIL: "{bots} to come online, until {deadline}",
    Code.AWAITS_RESUME: "an organiser to resume it; the matches under way stop within a minute",
    Code.UPLOAD_AWAITS_SANDBOX: (
        "It is stored, but cannot run until the arena has a sandbox. Tell the organiser: {remedy}"
    ),
    Code.UPLOAD_AWAITS_ANY_WORKER: "It waits for the organiser to start a worker.",
    Code.UPLOAD_AWAITS_SCHEDULER: "It waits for the organiser to start a scheduler.",
    Code.UPLOAD_AWAITS_DISK_SPACE: "It waits for the organiser to make room, as the arena's disk is full.",
    Code.UPLOAD_AWAITS_FREE_WORKER: "It waits for a free worker.",
    Code.UPLOAD_BEING_VALIDATED: "A worker is building it and playing test games.",
    Code.UPLOAD_NOT_TESTED: (
        "The arena could not test this version ({why}). That is not the bot's fault: upload it again."
    ),
    Code.ABSENT_TOO_OFTEN: "it was absent for {missed:,} of its {games:,} games, over the limit of {percent:g}%",
    Code.TOO_MANY_FAULTS: (
        "It forfeited over {share:.0%} of its games in {matches} matches in a row, "
        "the last time {forfeits:,} of {games:,}. The first was {fault}"
    ),
    Code.LADDER_WILL_PLAY: "The ladder ({ladder}) will play it as soon as a worker is free.",
    Code.LADDER_IS_PLAYING: "The ladder ({ladder}) is playing it now.",
    Code.LADDER_AWAITS_TOURNAMENT: (
        "The ladder ({ladder}) will play it once tournament {number} leaves a worker free."
    ),
    Code.LADDER_AWAITS_BOT: "The ladder ({ladder}) will play it while it is online.",
    Code.LADDER_AWAITS_SERVICES: (
        "The ladder ({ladder}) will play it once the organiser starts a worker and a scheduler."
    ),
    Code.LADDER_IS_DONE: "The ladder ({ladder}) has rated it, and now plays it only as an opponent of others.",
    Code.LADDER_TIME_SPENT: "The ladder ({ladder}) has spent all the time that it gives to one version.",
    Code.PLAYS_IN_TOURNAMENT: "It plays in tournament {number} ({name}), which is {state}.",
    Code.MAY_PLAY_IN_TOURNAMENT: "Tournament {number} ({name}) admits it, and starts at {start}.",
    Code.NOTHING_WILL_PLAY: (
        "Nothing is due to play it, since no ladder or tournament takes it. Ask {whom} to switch on a ladder or to "
        "start a tournament."
    ),
    Code.BARRED: "staff have barred it",
    Code.EXCLUDED: "staff have excluded it from this tournament",
    Code.VERSION_DELETED: "its code has been deleted",
    Code.ONE_FINALIST_A_TEAM: "a better bot of its team is in the final",
    Code.NOT_THE_ENTRY: "its team has named {entry} as its entry",
    Code.ACCOUNT_SUSPENDED: "its author's account is suspended",
    Code.NOTHING_HANDED_IN: "nothing was uploaded",
    Code.HANDED_IN_LATE: "the first upload came at {at}, after the deadline",
    Code.NO_VALID_UPLOAD: "no upload by the deadline passed validation and was entered in this game",
    Code.SHARE_OF_WINS: "it won {share:.2%} of {games:,} games, and the pass mark is {pass_mark:.2%}",
    Code.NOT_RELEASED: "its results have not been released",
    Code.NOT_PLAYED_YET: "it has games yet to play",
    Code.EXTENSION_RUNS: "its extension ends at {at}",
    Code.FINAL_WITHOUT_QUALIFIER: "tournament {number}, from which it takes its finalists, is {state}",
    Code.AWAITS_QUALIFIER: "tournament {number} to finish, with any extensions",
    Code.MADE_ORGANISER: "made {account} an organiser",
    Code.DISMISSED_ORGANISER: "dismissed {account} as an organiser",
    Code.SUSPENDED: "suspended {account}: {why}",
    Code.REINSTATED: "lifted the suspension of {account}",
    Code.RENAMED: "renamed {old} to {new}",
    Code.ERASED: "erased an account, whose games are now under {pseudonym}",
    Code.MADE_RESET_LINK: "made a link that sets the password of {account}",
    Code.SET_REGISTRATION: "set the registration to {mode}",
    Code.MADE_INVITE: "made the invite code {label}",
    Code.REVOKED_INVITE: "revoked the invite code {label}",
    Code.BARRED_BOT: "barred {bot}: {why}",
    Code.UNBARRED_BOT: "lifted the bar on {bot}",
    Code.CHANGED_KIND: "made {bot} a {kind} bot",
    Code.CHANGED_BOT: "changed the bot {bot}",
    Code.DELETED_VERSION: "deleted version {version} of {bot}",
    Code.ENDED_QUARANTINE: "released {bot} from quarantine",
    Code.MADE_CONTEST: "made the contest {slug}",
    Code.CHANGED_CONTEST: "changed the contest: {changes}",
    Code.POSTED_NOTICE: "posted a notice: {text}",
    Code.DELETED_NOTICE: "deleted a notice: {text}",
    Code.SET_MEMBER: "entered {account} as {role}, in the team {team}",
    Code.REMOVED_MEMBER: "removed the member {account}",
    Code.SET_LADDER: "set the Elo target of the ladder ({ladder}) to {target}",
    Code.ANNOUNCED: "announced tournament {number} ({name})",
    Code.EDITED_TOURNAMENT: "changed tournament {number}: {changes}",
    Code.STEERED_TOURNAMENT: 'chose "{action}" for tournament {number}',
    Code.DISQUALIFIED: "disqualified {bot} from tournament {number}: {why}",
    Code.RELEASED: "released tournament {number} to the audience {audience}",
    Code.RELEASED_ROUNDS: "released tournament {number} up to round {rounds}",
    Code.EXTENDED: "gave {team} until {at} in tournament {number}",
}
