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
from arena.lab.starters import LANGUAGES, files_around, main_file, starter
from arena.service.permissions import Access, access_by_id
from arena.service.workshop.lessons import LESSONS, after_lessons
from arena.store.models import BotRow, ContestRow, FileRow, ParticipantRow, TournamentRow, VersionRow

MAX_OTHER_VERSIONS = 2000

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
    def team(self) -> int | str | None:
        return self.version.bot.owner_id if self.version else self.key


@cache
def built_in_bots() -> dict[str, BotSource]:
    """Return the house bots and the starters by their keys. The workshop's bot counts as one after each lesson too."""
    lessons = [after_lessons(*list(LESSONS)[:count]) for count in range(len(LESSONS) + 1)]
    starters = [BotSource("python", files=files_around("python", text.encode())) for text in lessons]
    starters += [BotSource(language, files=starter(language)) for language in LANGUAGES]
    house = [BotSource(name, house_name=name) for name in REVISIONS]
    return {f"{source.name} {source.digest}": source for source in house + starters}


def built_in_subjects(session: Session, entries: Sequence[VersionRow]) -> list[Subject]:
    """A starter in another language than Python counts only if an entry has its file, since it needs a toolchain."""
    paths = select(FileRow.path).where(FileRow.version_id.in_([version.id for version in entries])).distinct()
    used = set(session.scalars(paths.where(FileRow.path.in_(map(main_file, LANGUAGES)))))
    languages = {"python", *(language for language in LANGUAGES if main_file(language) in used)}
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
    uploads = select(VersionRow).join(BotRow).where(access.knows_of_bot, BotRow.owner_id.is_not(None))
    entered = uploads.where((VersionRow.number == BotRow.active_version) | VersionRow.id.in_(played))
    barred_first = entered.order_by(BotRow.barred.is_(None), VersionRow.id.desc()).limit(MAX_OTHER_VERSIONS)
    return session.scalars(barred_first.options(contains_eager(VersionRow.bot))).all()
