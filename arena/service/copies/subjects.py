"""The bots that entries are compared with: house bots, starters, and the entries of this and of earlier contests."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session, contains_eager

from arena.bots import REVISIONS
from arena.game.rules import Rules
from arena.hosting.bot_source import BotSource
from arena.lab.starters import LANGUAGES, STARTERS, files_around, starter
from arena.service.permissions import Access, access_by_id
from arena.service.workshop.lessons import LESSONS, after_lessons
from arena.store.models import BotRow, ContestRow, FileRow, ParticipantRow, TournamentRow, VersionRow

MAX_OTHER_VERSIONS = 2000
_MAIN_FILES = {name: STARTERS[name][1][0] for name in (*LANGUAGES, "learning")}

SubjectKind = Literal["house", "starter", "entry", "earlier", "barred"]


@dataclass(frozen=True)
class Subject:
    key: str
    """Its choices are stored under this, which changes whenever its play may."""
    kind: SubjectKind
    name: str
    version: VersionRow | None = None
    contest: str | None = None

    @classmethod
    def of(cls, version: VersionRow, contest: str, *, earlier: bool = False) -> "Subject":
        kind: SubjectKind = "barred" if version.bot.barred else "earlier" if earlier else "entry"
        return cls(f"version {version.id}", kind, version.bot.name, version, contest)

    @property
    def team(self) -> int | str:
        return (self.version.bot.owner_id or self.name) if self.version else self.key

    def is_own_work_of(self, entry: "Subject") -> bool:
        """Say whether the entry may well be like it. That is not so of its team's other bots if they are barred."""
        if not (self.version and entry.version):
            return False
        if self.kind == "earlier":  # A team belongs to one contest.
            return self.version.uploader_id is not None and self.version.uploader_id == entry.version.uploader_id
        return self.version.bot_id == entry.version.bot_id or (self.kind == "entry" and self.team == entry.team)


@cache
def built_in_bots() -> dict[str, BotSource]:
    """Return the house bots and the starters by their keys. The workshop's bot counts as one after each lesson too."""
    lessons = [after_lessons(*list(LESSONS)[:count]) for count in range(len(LESSONS) + 1)]
    starters = [BotSource("python", files=files_around("python", text.encode())) for text in lessons]
    starters += [BotSource(language, files=starter(language)) for language in _MAIN_FILES]
    house = [BotSource(name, house_name=name) for name in REVISIONS]
    return {f"{source.name} {source.digest}": source for source in house + starters}


def built_in_subjects(session: Session, entries: Sequence[VersionRow]) -> list[Subject]:
    """Any but the Python starters counts only if an entry has its main file, since most need a toolchain."""
    paths = select(FileRow.path).where(FileRow.version_id.in_([version.id for version in entries])).distinct()
    used = set(session.scalars(paths.where(FileRow.path.in_(_MAIN_FILES.values()))))
    languages = {"python", *(language for language, path in _MAIN_FILES.items() if path in used)}
    return [
        Subject(key, "house" if source.house_name else "starter", source.name)
        for key, source in built_in_bots().items()
        if source.house_name or source.name in languages
    ]


def uploaded_subjects(session: Session, access: Access, rules: Rules) -> list[Subject]:
    """Return the versions that are active or have played in a tournament, as far as the actor may know of them."""
    subjects: list[Subject] = []
    so_far = select(ContestRow.id).where(ContestRow.id <= access.contest.id).order_by(ContestRow.id.desc())
    for contest_id in session.scalars(so_far).all():
        if len(subjects) < MAX_OTHER_VERSIONS and (there := access_by_id(session, access.actor, contest_id)):
            found = (row for row in _entered_versions(session, there) if row.bot.entered_games.admits(rules))
            subjects += [Subject.of(row, there.contest.slug, earlier=contest_id < access.contest.id) for row in found]
    return subjects[:MAX_OTHER_VERSIONS]


def _entered_versions(session: Session, access: Access) -> Sequence[VersionRow]:
    seen = TournamentRow.audience.in_(access.audiences), TournamentRow.challenger_id.is_(None)
    played = select(ParticipantRow.version_id).join(TournamentRow).where(*seen)
    uploads = select(VersionRow).join(BotRow).where(access.knows_of_bot, ~BotRow.house)
    entered = uploads.where((VersionRow.number == BotRow.active_version) | VersionRow.id.in_(played))
    barred_first = entered.order_by(BotRow.barred.is_(None), VersionRow.id.desc()).limit(MAX_OTHER_VERSIONS)
    return session.scalars(barred_first.options(contains_eager(VersionRow.bot))).all()
