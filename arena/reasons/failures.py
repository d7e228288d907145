"""The reasons why a bot, a build, a job or a sandbox has failed, and what can be done about that."""

from arena.reasons.wording import Wording


class FailureCodes:
    # How a process ended.
    EXITED = Wording("exited with status {status}")
    KILLED = Wording("was killed by {signal}")
    OUT_OF_MEMORY = Wording("used more than its {mib} MiB of memory")
    TOO_MANY_PROCESSES = Wording("started more than its {processes} processes and threads")
    TOO_MANY_SCRATCH_FILES = Wording("made more than its {files:,} scratch files")
    OUT_OF_SCRATCH_SPACE = Wording("used more than its {mib} MiB of scratch space")
    TIMED_OUT = Wording("took more than {seconds} seconds")
    CRASHED = Wording("{how}")
    """A client has reported the death in words of its own."""
    STOPPED = Wording("was stopped")
    CLOSED_ITS_STREAM = Wording("closed its stream")
    OUT_OF_TIME = Wording("ran out of time on the clock {clock}")
    DID_NOT_CONNECT = Wording("did not connect within {bank:g} seconds")
    LOST_CONNECTION = Wording("lost its connection")
    NOT_CONNECTED = Wording("was not connected for {seconds:g} seconds")
    MESSAGE_TOO_LONG = Wording("broke the protocol: it sent a message of over {limit} MiB")
    NOT_A_MESSAGE = Wording("broke the protocol: it sent something that is not a FromBot message")
    MALFORMED_MESSAGE = Wording("broke the protocol: {error}")
    MESSAGE_OUT_OF_ORDER = Wording("broke the protocol: a hello comes first, then only answers")
    NO_SUCH_DECISION = Wording("broke the protocol: no decision {number} is open")

    # Why a bot's files are refused, as uploaded or as built.
    TOO_MANY_FILES = Wording("the bot has more than {limit:,} files, which is the limit")
    TOO_MANY_ENTRIES = Wording("it has too many files and folders")
    FILES_TOO_LARGE = Wording("the bot's files are over the limit of {limit} MiB unpacked")
    FILES_UNREADABLE = Wording("its files cannot be read ({error})")
    PATH_USED_TWICE = Wording("the name {path} is used twice")
    PATH_LEADS_OUTSIDE = Wording("the path {name} leads outside the bot's folder")
    PATH_UNPRINTABLE = Wording("the path {name} has characters that cannot be shown: rename it")
    PATH_TOO_LONG = Wording("the path {name} is over the limit of {limit} bytes")

    # A validation's verdict.
    VALIDATION_PASSED = Wording("It played {games} games without a fault, and enters {entered}.")
    VALIDATION_BUILD_FAILED = Wording("It failed to build: {why}.")
    VALIDATION_START_FAILED = Wording("It could not start: the bot {how}.")
    VALIDATION_START_RAISED = Wording("Line {line} of {file} has an error: {error}.")
    VALIDATION_MODULE_MISSING = Wording(
        "It could not start: the bot {how}. Modules of your own need a folder with a bot.toml."
    )
    VALIDATION_FORFEITED = Wording("It forfeited a test game ({rules}) {fault}")
    BUILD_ENDED = Wording("the build {how}")
    BUILD_OUTPUT_REFUSED = Wording("after the build, {why}")
    WITH_NOTE = Wording("{verdict}\n{note}")
    GAMES_AT_ONCE = Wording(
        "It takes about {mib} MiB of memory for each game, so within the limit of {limit} MiB it will play {games} "
        "at once, whatever its max_games says."
    )
    ZIP_NAMES_GUESSED = Wording(
        "The zip does not say how its names are encoded, so some may be garbled, such as {name}. Make the zip "
        "again with UTF-8 names, or use only ASCII in them."
    )
    NEW_BOT = Wording(
        "This upload made a new bot. If it was meant as a version of {similar}, upload it again under that name."
    )
    BUILD_OVER_QUOTA = Wording(
        "It was not kept, since what its build made would take your versions over your {mib} MiB."
    )

    # A bot's fault in a game. `how` is one of the ways in which a process ends.
    RAISED = Wording("{traceback}")
    BOT_ENDED = Wording("the bot {how}")
    DIED_TOO_OFTEN = Wording("the bot died {deaths} times in this match; the last time it {how}")
    LEFT_TOO_OFTEN = Wording("the bot {how} {times} times in this match")
    FAULT = Wording("at move {move}: {detail}.")
    FAULT_ERROR = Wording("at move {move}: it raised an error.\n{traceback}")

    # Why a trial has stopped.
    TRIAL_TOO_SLOW = Wording("it has computed for too long, and was stopped here: is this an endless loop?")
    TRIAL_OVERDUE = Wording("it was stopped, since the workshop gives it {seconds} seconds for this")
    TYPE_IT_NARROW = Wording("this line has a wide or special space or sign: type it again in plain characters")
    NO_KEYBOARD = Wording("a bot has no keyboard to read from")
    DO_NOT_EXIT = Wording("a bot must not exit: return a move")
    SELF_COMES_FIRST = Wording("a method's first parameter must be self")
    RETURN_A_LEGAL_MOVE = Wording("choose must return one of view.legal")
    TRIAL_OPPONENT_GONE = Wording("the opponent's files have been deleted")

    # What an author can do about a failure.
    FLUSH_STDOUT = Wording("if it has written its line, it must also flush stdout")
    DECLARE_STDIO = Wording('if it speaks JSON lines, its bot.toml needs protocol = "stdio"')
    WRITE_TO_SCRATCH = Wording("a bot can write only in its scratch folder: use {folder}, or print to stderr")
    NO_FIXED_FOLDER = Wording("in this arena a bot's folder is not called /bot: give paths relative to its own files")
    LOWER_MAX_GAMES = Wording(
        "a bot has {mib} MiB of memory for all its open games together: lower its max_games, or keep less"
    )
    GIVE_THE_FOLDER = Wording(
        "{name} lies beside the bot, but a single file runs without its neighbours: give the whole folder, with a "
        'bot.toml that says run = "{file}"'
    )
    PACKAGES_ON_OFFER = Wording("the packages on offer are arena, {packages}")
    REQUIREMENTS_NOT_INSTALLED = Wording(
        "requirements.txt is not installed, and the packages on offer are arena, {packages}"
    )
    REQUIREMENTS_NOT_INSTALLED_HERE = Wording(
        "requirements.txt is not installed: install its packages beside the arena"
    )
    TOOLCHAINS_ON_OFFER = Wording("the toolchains on offer are {toolchains}")
    PROCESSES_ON_OFFER = Wording("a bot may have {processes} processes and threads")
    ADVISED = Wording("{what} ({advice})")
    ADVISED_BELOW = Wording("{what}\n({advice})")

    # Why a job failed, through no fault of a bot.
    WORKER_LOST = Wording("its worker stopped answering")
    VERSION_QUARANTINED = Wording("{bot} version {version} is quarantined")
    CANNOT_RUN = Wording("it passed validation, and no longer runs on the workers ({output})")
    CANNOT_RUN_PRIVATELY = Wording("it passed validation, and no longer runs on the workers")
    DATABASE_FAILED = Wording("the database failed: {detail}")
    NO_GATEWAY = Wording("no gateway is running")
    GATEWAY_FAILED = Wording("the gateway at {address} failed: {detail}")
    SANDBOX_DID_NOT_START = Wording("the sandbox did not start: {output}")
    HOUSE_BOT_FAILED = Wording("the house bot {bot} {how}: {output}")
    PRINTED_NOTHING = Wording("it printed nothing")
    NO_BOT_CAN_START = Wording("not even a house bot can start on this worker: {output}")
    MACHINE_OUT_OF_MEMORY = Wording("the worker's machine ran out of memory, and killed {bot}")
    UNEXPECTED_ERROR = Wording("{kind}: {detail}")

    # Why a worker has no sandbox.
    SEE_THE_ORGANISE_PAGE = Wording("give it one, as the Organise page explains.")
    SANDBOX_NEEDS_LINUX = Wording("run a worker on a Linux machine, since the sandbox needs Linux.")
    BUBBLEWRAP_MISSING = Wording(
        "install bubblewrap (on Debian and Ubuntu: apt install bubblewrap) and restart the worker."
    )
    BUBBLEWRAP_TOO_OLD = Wording("install bubblewrap {needed} or newer, and restart the worker.")
    LANDLOCK_MISSING = Wording(
        "start the worker on Linux 6.1 or newer with Landlock switched on, or install bubblewrap, since this kernel "
        "has no Landlock that keeps bots apart."
    )
    LIBSECCOMP_MISSING = Wording(
        "install libseccomp (on Debian and Ubuntu: apt install libseccomp2) and restart the worker."
    )
    SANDBOX_TEST_FAILED = Wording("see docs/sandbox.md in the arena's source, as {sandbox} failed its test: {output}")
