"""All that the arena holds about one person, as a zip for them. docs/personal-data.md says what that is."""

import json
import zipfile
from datetime import UTC, datetime
from typing import IO, Any, get_args

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.service import staff_log
from arena.service.accounts import tokens
from arena.service.accounts.listed_ids import LISTED_IDS
from arena.service.bots import versions
from arena.service.marks.sheet import own_marks
from arena.service.permissions import Actor, require_account
from arena.store.database import Store
from arena.store.models import (
    AccountRow,
    BotRow,
    ContestRow,
    DraftRow,
    MailRow,
    MemberRow,
    StaffActRow,
    StepRow,
    TeamChangeRow,
    TeamRow,
    TokenKind,
    TrialRow,
    VersionRow,
)
from arena.store.names import with_names


def write_own_data(store: Store, actor: Actor, file: IO[bytes]) -> None:
    """It has nothing that is still secret from them, such as an unreleased mark, and no hash of a password or token."""
    account_id = require_account(actor).id
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        with store.read(patient=True) as session:
            facts = _facts(session, session.get_one(AccountRow, account_id))
            facts["versions"] = _write_code(session, archive, account_id)
        for membership in facts["contests"]:
            membership["marks"] = [
                {"milestone": milestone.name, **_picked(result, "team", "status", "share", "points", "reason")}
                for milestone, result in own_marks(store, actor, membership["contest"])
            ]
        archive.writestr("account.json", json.dumps(facts, indent=2, ensure_ascii=False, default=str))


def _facts(session: Session, account: AccountRow) -> dict[str, Any]:
    moves = (
        select(ContestRow.slug, TeamRow.name, TeamChangeRow.since)
        .select_from(TeamChangeRow)
        .join(TeamRow)
        .join(ContestRow)
    )
    about_it = session.scalars(select(StaffActRow).filter_by(subject_id=account.id).order_by(StaffActRow.id)).all()
    acts = with_names(session, [line.act for line in about_it])
    return {
        **_picked(
            account,
            "name",
            *LISTED_IDS,
            "issuer",
            "subject",
            "wants_reminders",
            "organiser",
            "suspended",
            "created_at",
        ),
        "contests": [
            {
                "contest": member.contest.slug,
                **_picked(member, "role", "real_name", *LISTED_IDS, "canvas_id", "canvas_sis_id"),
                "team": member.team.shown_name,
                "steps_won": list(session.scalars(select(StepRow.opponent).filter_by(team_id=member.team_id))),
            }
            for member in session.scalars(select(MemberRow).filter_by(account_id=account.id))
        ],
        "teams": [
            {"contest": slug, "team": team, "since": _time(since)}
            for slug, team, since in session.execute(moves.where(TeamChangeRow.account_id == account.id))
        ],
        "tokens": [
            _picked(token, "kind", "label", "created_at")
            for token in tokens.listed(session, get_args(TokenKind), account.id)
        ],
        "mail": [
            _picked(mail, "kind", "created_at", "sent", "problem")
            for mail in session.scalars(select(MailRow).filter_by(account_id=account.id))
        ],
        "staff_log": [
            {"at": _time(line.at), "act": act, "typed": staff_log.free_text(act)}
            for line, act in zip(about_it, acts, strict=True)
        ],
    }


def _write_code(session: Session, archive: zipfile.ZipFile, account_id: int) -> list[dict[str, Any]]:
    """Write their drafts and trials, what they have uploaded and their present teams' versions, and describe those."""
    for folder, model in ("drafts", DraftRow), ("trials", TrialRow):
        for key, language, source in session.execute(
            select(model.id, model.language, model.source).filter_by(account_id=account_id)
        ):
            archive.writestr(f"{folder}/{key}-{language}.txt", source)
    teams = select(MemberRow.team_id).filter_by(account_id=account_id)
    own = select(VersionRow, ContestRow.slug).select_from(VersionRow).join(BotRow).join(ContestRow)
    own = own.where((VersionRow.uploader_id == account_id) | BotRow.owner_id.in_(teams))
    described = []
    for version, slug in session.execute(own.order_by(VersionRow.id)).all():
        folder = f"bots/{slug}/{version.bot.name}/{version.number}"
        for path, content in versions.source_of(session, version, "").files.items():
            archive.writestr(f"{folder}/{path}", content)
        is_theirs = version.uploader_id == account_id
        described.append(
            {"folder": folder, "uploaded_by_you": is_theirs, **_picked(version, "created_at", "message", "deleted")}
        )
    return described


def _picked(row: object, *names: str) -> dict[str, Any]:
    return {name: _time(getattr(row, name)) if name.endswith("_at") else getattr(row, name) for name in names}


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
