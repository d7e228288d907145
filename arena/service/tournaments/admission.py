"""What plays for a team. Tournaments, marks and pages all ask here, so none of them can say what another does not do.

`Histories.read` is the only part that reads the database. The rest is a pure function of that and of the terms.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from sqlalchemy import SQLColumnExpression, case, func, literal, select, true
from sqlalchemy.orm import Session

from arena.competition.terms import ListedBot, Terms
from arena.game.rules import Rules
from arena.reasons import Code, Reason
from arena.service.games.quarantine import quarantined_ids
from arena.store.models import ActivationRow, BotRow, EntryRow, TeamRow, VersionRow
from arena.store.models.seats import named_by_key


@dataclass(frozen=True)
class Histories:
    """What the contestants of a contest had entered at a deadline, and what keeps versions from playing now."""

    activations: Mapping[int, ActivationRow]
    """By bot id."""
    entries: Mapping[int, int | None]
    """The id of the bot that each team had named, by team id."""
    quarantined: Collection[int]

    @classmethod
    def read(
        cls,
        session: Session,
        contest_id: int,
        deadline: float,
        teams: Collection[int] | None = None,
        extensions: Mapping[int, float] | None = None,
    ) -> "Histories":
        """Read the histories of these `teams`, or of all. `extensions` has later deadlines, by team id."""

        def due(team_id: SQLColumnExpression[int | None]) -> SQLColumnExpression[float]:
            return case(dict(extensions), value=team_id, else_=deadline) if extensions else literal(deadline)

        wanted = TeamRow.contest_id == contest_id, true() if teams is None else TeamRow.id.in_(teams)
        active = select(func.max(ActivationRow.id)).join(BotRow).join(TeamRow).group_by(ActivationRow.bot_id)
        active = active.where(*wanted, BotRow.kind == "contestant", ActivationRow.since <= due(TeamRow.id))
        named = select(func.max(EntryRow.id)).join(TeamRow).group_by(EntryRow.team_id)
        named = named.where(*wanted, EntryRow.since <= due(TeamRow.id))
        activations = select(ActivationRow).where(ActivationRow.id.in_(active.correlate(None)))
        entries = select(EntryRow.team_id, EntryRow.bot_id).where(EntryRow.id.in_(named.correlate(None)))
        return cls(
            activations={row.bot_id: row for row in session.scalars(activations)},
            entries=dict(session.execute(entries).all()),
            quarantined=quarantined_ids(session),
        )


@dataclass(frozen=True)
class Admission:
    """A version that plays, or the reason why a bot does not."""

    key: str
    bot: BotRow
    version: VersionRow | None
    objection: Reason | None
    challenger: bool = False
    listed: bool = False
    passed_over: bool = False
    """Whether it is no candidate at all, such as a retired bot, so that a tournament need not mention it."""

    @property
    def plays(self) -> VersionRow | None:
        return None if self.objection else self.version

    @property
    def note(self) -> Reason | None:
        """What a tournament says about it."""
        if self.objection is None or self.passed_over:
            return None
        code = Code.CANNOT_PLAY if self.listed else Code.LEFT_OUT
        return Reason(code, bot=named_by_key(self.key, self.bot), why=self.objection)


@dataclass(frozen=True)
class Door:
    """Admits bots to one tournament."""

    histories: Histories
    terms: Terms
    rules: Rules
    for_marks: bool = False
    """Whether only what was handed in counts, and not whether its team has retired it or broken up since."""
    seated: Collection[int] = ()
    """The ids of the versions that are in already. Only a disqualification takes those out again."""

    def admit_listed(self, listed: ListedBot, bot: BotRow, chosen: VersionRow | None) -> Admission:
        """`chosen` is the version that the terms name, or else the active one. The deadline is only for contestants."""
        version = chosen
        if listed.version is None and bot.owner_id and bot.kind == "contestant":
            activation = self.histories.activations.get(bot.id)
            version = activation.version if activation else None
        return Admission(listed.name, bot, version, self.objection(bot, version), listed.challenger, listed=True)

    def admit_unlisted(self, admitted: Collection[Admission] = ()) -> list[Admission]:
        """Take each team's named entry first and then its newest uploads, while it has places left.

        Those that are `admitted` already have taken places. A named entry that was retired at the deadline, or has no
        version for this game, is passed over.
        """
        taken = Counter(self._team_of(each.bot) for each in admitted if each.plays)
        candidates = self._candidates()
        named = {row.bot.owner_id: row.bot for row in candidates if self._is_named(row.bot)}
        admissions = []
        for version in candidates:
            bot, team_id, entry = version.bot, self._team_of(version.bot), named.get(version.bot.owner_id)
            admission = Admission(bot.key, bot, version, self.objection(bot, version))
            if self._has_left(version) and bot is not entry:
                admissions.append(replace(admission, passed_over=True))
                continue
            if admission.plays and bot.remote and not bot.online:
                admission = replace(admission, objection=Reason(Code.OFFLINE))
            if admission.plays and team_id and taken[team_id] >= self.terms.bots_per_account:
                too_many = Reason(Code.TOO_MANY_OF_ONE_ACCOUNT, limit=self.terms.bots_per_account)
                why = Reason(Code.NOT_THE_ENTRY, entry=entry.named) if entry else too_many
                admission = replace(admission, objection=why)
            # An entry that was withdrawn after the deadline keeps its place, or its team could swap it too late.
            if admission.plays or bot is entry:
                taken[team_id] += 1
            admissions.append(admission)
        return admissions

    def objection(self, bot: BotRow, version: VersionRow | None) -> Reason | None:
        """Return why this version cannot play, whatever else its team has entered."""
        if version and version.id in self.seated:
            return None
        if bot.barred:
            return Reason(Code.BARRED)
        if bot.key in self.terms.excluded:
            return Reason(Code.EXCLUDED)
        if bot.retired and not self.for_marks:
            return Reason(Code.RETIRED)
        if bot.abandoned and not self.for_marks:
            return Reason(Code.TEAM_HAS_NO_MEMBERS)
        if version is None:
            return Reason(Code.NOT_ENTERED_IN_TIME if bot.active_version else Code.NO_PASSED_VERSION)
        if version.deleted:
            return Reason(Code.VERSION_DELETED)
        if version.id in self.histories.quarantined:
            return Reason(Code.QUARANTINED)
        if not (entered := self.histories.activations.get(bot.id, bot).entered_games).admits(self.rules):
            return Reason(Code.ENTERS_OTHER_GAMES, entered=entered.as_reason())
        if bot.remote and not self.terms.remote:
            return Reason(Code.REMOTE_BOTS_EXCLUDED)
        return None

    def _candidates(self) -> list[VersionRow]:
        listed = {listed.bot for listed in self.terms.listed}
        entered = [row.version for row in self.histories.activations.values() if row.entered_games.admits(self.rules)]
        versions = [version for version in entered if version and version.bot.key not in listed]
        return sorted(versions, key=lambda version: (not self._is_named(version.bot), -version.id))

    def _is_named(self, bot: BotRow) -> bool:
        return self.histories.entries.get(bot.owner_id or 0) == bot.id

    def _has_left(self, version: VersionRow) -> bool:
        gone = version.deleted or (not self.for_marks and (version.bot.retired or version.bot.abandoned))
        return gone and version.id not in self.seated

    def _team_of(self, bot: BotRow) -> int | None:
        """An organiser may enter any number of bots, except for a mark."""
        return bot.owner_id if self.for_marks else bot.competing_team_id
