"""The lines of the staff log."""

from arena.reasons.wording import Wording


class StaffActCodes:
    # What staff have done, for the log.
    MADE_ORGANISER = Wording("made {account} an organiser")
    DISMISSED_ORGANISER = Wording("dismissed {account} as an organiser")
    SUSPENDED = Wording("suspended {account}: {why}")
    REINSTATED = Wording("lifted the suspension of {account}")
    RENAMED = Wording("renamed {old} to {new}")
    ERASED = Wording("erased an account, whose games are now under {pseudonym}")
    MADE_RESET_LINK = Wording("made a link that sets the password of {account}")
    SET_REGISTRATION = Wording("set the registration to {mode}")
    MADE_INVITE = Wording("made the invite code {label}")
    REVOKED_INVITE = Wording("revoked the invite code {label}")
    BARRED_BOT = Wording("barred {bot}: {why}")
    UNBARRED_BOT = Wording("lifted the bar on {bot}")
    CHANGED_BOT = Wording("changed the bot {bot}")
    CHANGED_KIND = Wording("made {bot} a {kind} bot")
    DELETED_VERSION = Wording("deleted version {version} of {bot}")
    ENDED_QUARANTINE = Wording("released {bot} from quarantine")
    MADE_CONTEST = Wording("made the contest {slug}")
    CHANGED_CONTEST = Wording("changed the contest: {changes}")
    POSTED_NOTICE = Wording("posted a notice: {text}")
    DELETED_NOTICE = Wording("deleted a notice: {text}")
    SET_MEMBER = Wording("entered {account} as {role}, in the team {team}")
    REMOVED_MEMBER = Wording("removed the member {account}")
    SET_LADDER = Wording("set the Elo target of the ladder ({ladder}) to {target}")
    ANNOUNCED = Wording("announced tournament {number} ({name})")
    EDITED_TOURNAMENT = Wording("changed tournament {number}: {changes}")
    STEERED_TOURNAMENT = Wording('chose "{action}" for tournament {number}')
    DISQUALIFIED = Wording("disqualified {bot} from tournament {number}: {why}")
    RELEASED = Wording("released tournament {number} to the audience {audience}")
    RELEASED_ROUNDS = Wording("released tournament {number} up to round {rounds}")
    EXTENDED = Wording("gave {team} until {at} in tournament {number}")
