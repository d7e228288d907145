"""Ids in place of names, the facts from which marks are derived, and one shape for what early releases stored."""

import bz2
import json
import re
import zlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_JSON_COLUMNS = {"terms", "title", "notes", "in_doubt", "disqualified", "act", "error", "last_point"}
_SUFFIX = re.compile(r"(.*?)((?:@[0-9]+)?(?:#[0-9]+)?)", re.DOTALL)
_CHUNKS_AT_ONCE = 200
_HOUSE_TITLES = {"House duel": "title_house_duel", "House classic": "title_house_classic"}
_TITLES = {name: f"title_{name.lower().replace('-', '_')}" for name in ("Round-robin", "Gauntlet", "Knockout")}
_PLAIN_TITLES = {**_TITLES, "Milestone": "title_milestone", "Final": "title_final"}
# The parameters of the log's lines that people have typed.
_FREE_TEXT = ("old", "new", "real_name", "label", "text", "changes")


def upgrade() -> None:
    _add_columns()
    _mend_early_shapes()
    names = _Names()
    _put_ids_into_the_log()
    _put_ids_into_tournaments(names)
    _put_keys_into_games(names)
    _put_ids_into_findings(names)
    _note_the_facts()
    for table in ("participants", "table_participants"):
        op.alter_column(table, "name", new_column_name="key")
    op.drop_column("extensions", "applied")
    with op.batch_alter_table("tournaments") as tournaments:
        tournaments.drop_column("name")
        tournaments.alter_column("title", existing_type=sa.JSON(), nullable=False)
    with op.batch_alter_table("history") as history:
        history.alter_column("scale", existing_type=sa.String(), nullable=False)


def _add_columns() -> None:
    for table, name in ("teams", "erased"), ("tournaments", "struck"), ("participants", "disqualified_by_staff"):
        op.add_column(table, sa.Column(name, sa.Boolean(), server_default=sa.false(), nullable=False))
    for table, name in ("chunks", "writers"), ("tournaments", "failures_accepted"):
        op.add_column(table, sa.Column(name, sa.Integer(), server_default="0", nullable=False))
    op.add_column("tournaments", sa.Column("title", sa.JSON(), nullable=True))
    op.add_column("tournaments", sa.Column("recheck_at", sa.Double(), nullable=True))
    op.create_index(op.f("ix_tournaments_recheck_at"), "tournaments", ["recheck_at"])


def _rows(query: str, **values: object) -> list[Any]:
    """JSON columns come as what they hold, on both databases."""
    types = {name: sa.JSON(none_as_null=True) for name in _JSON_COLUMNS if re.search(rf"\b{name}\b.* FROM", query)}
    return list(op.get_bind().execute(sa.text(query).columns(**types), values))


def _update(table: str, where: dict[str, object], **values: object) -> None:
    columns = (
        sa.column(name, sa.JSON(none_as_null=True) if name in _JSON_COLUMNS else None) for name in {*where, *values}
    )
    op.get_bind().execute(sa.table(table, *columns).update().filter_by(**where).values(**values))


def _reason(code: str, **parameters: object) -> dict[str, Any]:
    return {"code": code, "parameters": parameters}


def _mend_early_shapes() -> None:
    op.execute("UPDATE config SET value = 'chosen' WHERE key = 'first_ladders'")
    op.execute("UPDATE matches SET serial = 1 WHERE serial IS NULL AND sums IS NOT NULL")
    op.execute("DELETE FROM totals")
    # A point without a scale is taken to be on the anchor's if the anchor had a rating in its pool by then.
    anchors = """
        SELECT history.pool_id, min(history.at) FROM history JOIN versions ON versions.id = history.version_id
        JOIN bots ON bots.id = versions.bot_id WHERE bots.house AND bots.name = 'greedy' GROUP BY history.pool_id
    """
    for pool_id, since in _rows(anchors):
        anchored = "UPDATE history SET scale = 'anchor' WHERE scale IS NULL AND pool_id = :pool AND at >= :since"
        op.get_bind().execute(sa.text(anchored), {"pool": pool_id, "since": since})
    op.execute("UPDATE history SET scale = 'unknown' WHERE scale IS NULL")
    for pool_id, version_id, point in _rows("SELECT pool_id, version_id, last_point FROM ratings"):
        if len(point) == 3:
            _update("ratings", {"pool_id": pool_id, "version_id": version_id}, last_point=[*point, 0])


class _Names:
    """Who had which name. Reading the log from its end, it also learns the names from before each renaming."""

    def __init__(self) -> None:
        submitted = _rows("SELECT id, contest_id, name FROM bots WHERE owner_id IS NOT NULL")
        self.bots = {(contest_id, name): bot_id for bot_id, contest_id, name in submitted}
        self.teams = {(row.contest_id, row.name): row.id for row in _rows("SELECT id, contest_id, name FROM teams")}
        self.versions = {
            row.id: row
            for row in _rows(
                "SELECT versions.id, number, bot_id, name, contest_id FROM versions"
                " JOIN bots ON bots.id = bot_id WHERE owner_id IS NOT NULL"
            )
        }

    def bot(self, contest_id: int | None, name: Any) -> Any:
        """Return a submitted bot, perhaps with a suffix, as a reason holds it. Any other name stays as it is."""
        if not isinstance(name, str) or not (split := _SUFFIX.fullmatch(name)):
            return name
        for own_name, suffix in (name, ""), split.groups():
            if bot_id := self.bots.get((contest_id, own_name)):
                return {"kind": "bot", "id": bot_id, "suffix": suffix}
        return name

    def key(self, contest_id: int, name: str) -> str:
        bot = self.bot(contest_id, name)
        return f"/{bot['id']}{bot['suffix']}" if isinstance(bot, dict) else name

    def key_of_version(self, version_id: int, name: str, is_an_entry: bool) -> str:
        """A secret bot plays under another name than its own, which stays."""
        version = self.versions.get(version_id)
        if version is None or not name.startswith(version.name):
            return name
        return f"/{version.bot_id}/{version.number}" if is_an_entry else f"/{version.bot_id}{name[len(version.name) :]}"

    def in_reason(self, contest_id: int | None, reason: Any) -> Any:
        if not (isinstance(reason, dict) and "code" in reason):
            return reason
        parameters = {
            name: self.bot(contest_id, value)
            if name in ("bot", "entry", "similar")
            else self.in_reason(contest_id, value)
            for name, value in reason["parameters"].items()
        }
        return _reason(reason["code"], **parameters)


def _put_ids_into_the_log() -> None:
    names = _Names()
    contests_of = defaultdict[int, list[int]](list)
    for account_id, contest_id in _rows("SELECT account_id, contest_id FROM teams WHERE account_id IS NOT NULL"):
        contests_of[account_id].append(contest_id)
    for line in _rows("SELECT id, contest_id, subject_id, act FROM staff_log ORDER BY id DESC"):
        act, contest_id = names.in_reason(line.contest_id, line.act), line.contest_id
        parameters, account = act["parameters"], {"kind": "account", "id": line.subject_id, "suffix": ""}
        if act["code"] == "renamed":
            contests = contests_of[line.subject_id] if line.subject_id else [contest_id]
            renamed = [_undo_a_renaming(names, each, parameters["old"], parameters["new"]) for each in contests]
            if what := account if line.subject_id else renamed[0]:
                parameters["what"] = what
        if "account" in parameters and line.subject_id:
            parameters["account"] = account
        if team_id := names.teams.get((contest_id, parameters.get("team"))):
            parameters["team"] = {"kind": "team", "id": team_id, "suffix": ""}
        if act["code"] == "announced":
            parameters["name"] = _title(names, contest_id, parameters["name"])
        # A name that leads to nobody, as after an erasure, becomes free text, which staff can strike out.
        for name in (*_FREE_TEXT, "account", "team", "bot"):
            if isinstance(parameters.get(name), str):
                parameters[name] = _reason("text", text=parameters[name])
        _update("staff_log", {"id": line.id}, act=act)


def _undo_a_renaming(names: _Names, contest_id: int, old: str, new: str) -> dict[str, object] | None:
    """Give the team or the bot its old name, for the earlier lines. Return it, if it is found."""
    if bot_id := names.bots.pop((contest_id, new), None):
        names.bots[contest_id, old] = bot_id
        return {"kind": "bot", "id": bot_id, "suffix": ""}
    if (team_id := names.teams.pop((contest_id, new), None)) is None:
        return None
    names.teams[contest_id, old] = team_id
    for _, name in [key for key in names.bots if key[0] == contest_id and key[1].startswith(f"{new}/")]:
        names.bots[contest_id, old + name[len(new) :]] = names.bots.pop((contest_id, name))
    return {"kind": "team", "id": team_id, "suffix": ""}


def _title(names: _Names, contest_id: int, name: str, typed: str = "") -> dict[str, Any]:
    """Return the reason that is worded as this name. What the arena has not made itself is free text."""
    first, joins, _ = name.partition(": champion joins")
    if first in _HOUSE_TITLES and name == first + joins:
        return (
            _reason("title_champion_joins", what=_reason(_HOUSE_TITLES[first]))
            if joins
            else _reason(_HOUSE_TITLES[first])
        )
    kind, _, whom = name.partition(" of ")
    if not typed and name in _PLAIN_TITLES:
        return _reason(_PLAIN_TITLES[name])
    if not typed and kind in _TITLES and (many := re.fullmatch("([0-9]+) bots", whom)):
        return _reason(f"{_TITLES[kind]}_of", whom=_reason("so_many_bots", count=int(many[1])))
    bots = [names.bot(contest_id, each) for each in whom.split(", ")]
    if not typed and kind in _TITLES and whom and not any(isinstance(bot, str) and "/" in bot for bot in bots):
        return _reason(f"{_TITLES[kind]}_of", whom=bots)
    return _reason("text", text=name)


def _put_ids_into_tournaments(names: _Names) -> None:
    columns = "tournaments.id, contest_id, name, terms, notes, in_doubt"
    for row in _rows(f"SELECT {columns} FROM tournaments JOIN pools ON pools.id = pool_id"):
        contest_id, terms, keys = row.contest_id, row.terms, {}
        own = "SELECT name, version_id, challenger, disqualified FROM participants WHERE tournament_id = :number"
        for bot in _rows(own, number=row.id):
            keys[bot.name] = names.key_of_version(
                bot.version_id, bot.name, terms["format"] == "milestone" and bot.challenger
            )
            by_staff = bool(bot.disqualified) and bot.disqualified["code"] == "text"
            where = {"tournament_id": row.id, "name": bot.name}
            _update("participants", where, name=keys[bot.name], disqualified_by_staff=by_staff)

        title = _title(names, contest_id, row.name, terms["name"])
        if terms["format"] == "challenge":
            challenger, opponent = (_without_its_number(names, contest_id, bot) for bot in terms["listed"][:2])
            title = _reason("title_challenge", challenger=challenger, opponent=opponent)
        terms["listed"] = [
            bot | {key: names.key(contest_id, bot[key]) for key in ("name", "bot")} for bot in terms["listed"]
        ]
        terms["excluded"] = [names.key(contest_id, name) for name in terms.get("excluded", ())]
        _update(
            "tournaments",
            {"id": row.id},
            title=title,
            terms=terms,
            notes=[names.in_reason(contest_id, note) for note in row.notes],
            in_doubt=row.in_doubt and [[keys[name] for name in group] for group in row.in_doubt],
        )


def _without_its_number(names: _Names, contest_id: int, listed: dict[str, Any]) -> Any:
    """A challenge's title names its bots without the #2 of a second copy."""
    bot = names.bot(contest_id, listed["bot"])
    return bot | {"suffix": f"@{listed['version']}"} if isinstance(bot, dict) and listed["version"] else bot


def _put_keys_into_games(names: _Names) -> None:
    """This rewrites every chunk of a submitted bot's games."""
    keys_at = defaultdict[int, dict[str, str]](dict)
    seats = """
        SELECT table_id, position, version_id, name, deal_set FROM table_participants
        JOIN tables ON tables.id = table_id ORDER BY table_id, position
    """
    changed, with_a_submitted_bot = [], set()
    for seat in _rows(seats):
        key = names.key_of_version(seat.version_id, seat.name, seat.deal_set is not None and seat.position == 0)
        keys_at[seat.table_id][seat.name] = key
        if seat.version_id in names.versions:
            with_a_submitted_bot.add(seat.table_id)
            changed.append({"key": key, "table": seat.table_id, "position": seat.position})
    if changed:
        rename = "UPDATE table_participants SET name = :key WHERE table_id = :table AND position = :position"
        op.get_bind().execute(sa.text(rename), changed)

    chunks = _rows("SELECT chunks.id, table_id FROM chunks JOIN matches ON matches.id = match_id ORDER BY chunks.id")
    table_of = {chunk_id: table_id for chunk_id, table_id in chunks if table_id in with_a_submitted_bot}
    chunk_ids, stored = list(table_of), sa.table("chunks", sa.column("id"), sa.column("data", sa.LargeBinary()))
    with ThreadPoolExecutor() as threads:  # bzip2 lets other threads run.
        for first in range(0, len(chunk_ids), _CHUNKS_AT_ONCE):
            some = op.get_bind().execute(
                sa.select(stored).where(stored.c.id.in_(chunk_ids[first : first + _CHUNKS_AT_ONCE]))
            )
            rewritten = threads.map(
                lambda row: _chunk_with_keys(row.id, row.data, keys_at[table_of[row.id]]), some.all()
            )
            op.get_bind().execute(
                sa.text("UPDATE chunks SET data = :data, writers = :writers WHERE id = :id"), list(rewritten)
            )

    for match_id, table_id, blob in _rows("SELECT id, table_id, progress FROM matches WHERE progress IS NOT NULL"):
        progress = json.loads(zlib.decompress(blob))
        progress["games"] = [[*game, _line(_with_keys(line, keys_at[table_id]))] for *game, line in progress["games"]]
        _update("matches", {"id": match_id}, progress=zlib.compress(json.dumps(progress).encode()))


def _chunk_with_keys(chunk_id: int, data: bytes, keys: dict[str, str]) -> dict[str, object]:
    records = [_with_keys(line, keys) for line in bz2.decompress(data).decode().split("\n")]
    has_private_text = any(record["faults"] or "notes" in record or "params" in record for record in records)
    return {
        "id": chunk_id,
        "data": bz2.compress("\n".join(map(_line, records)).encode()),
        "writers": (1 << len(keys)) - 1 if has_private_text else 0,
    }


def _with_keys(line: str, keys: dict[str, str]) -> dict[str, Any]:
    record: dict[str, Any] = json.loads(line)
    return record | {"bots": [keys.get(name, name) for name in record["bots"]]}


def _line(record: dict[str, Any]) -> str:
    return json.dumps(record, separators=(",", ":"))


def _put_ids_into_findings(names: _Names) -> None:
    for version_id, notes, record in _rows("SELECT version_id, notes, record FROM validations"):
        if version := names.versions.get(version_id):
            notes = [names.in_reason(version.contest_id, note) for note in notes or ()]
            record = record and _line(_with_keys(record, {version.name: f"/{version.bot_id}"}))
            _update("validations", {"version_id": version_id}, notes=notes, record=record)
    contests = """
        SELECT job_id, contest_id FROM matches JOIN tables ON tables.id = table_id JOIN pools ON pools.id = pool_id
        JOIN jobs ON jobs.id = job_id WHERE jobs.error IS NOT NULL
        UNION SELECT job_id, contest_id FROM validations JOIN versions ON versions.id = version_id
        JOIN bots ON bots.id = bot_id
    """
    contest_of = dict(_rows(contests))
    for job_id, error in _rows("SELECT id, error FROM jobs WHERE error IS NOT NULL"):
        _update("jobs", {"id": job_id}, error=names.in_reason(contest_of.get(job_id), error))
    op.execute("UPDATE tokens SET label = '' WHERE kind = 'bot'")


def _note_the_facts() -> None:
    op.execute(
        """
        UPDATE teams SET erased = TRUE WHERE name LIKE 'erased-%' AND NOT EXISTS (
            SELECT 1 FROM team_changes JOIN accounts ON accounts.id = team_changes.account_id
            WHERE team_id = teams.id AND NOT accounts.erased
        )
        """
    )
    # Such a bot was brought back after the files of its active version had been deleted.
    op.execute(
        """
        UPDATE bots SET retired = TRUE WHERE owner_id IN (SELECT id FROM teams WHERE NOT erased)
        AND EXISTS (SELECT 1 FROM versions WHERE bot_id = bots.id AND number = bots.active_version AND deleted)
        """
    )
    op.execute(
        """
        UPDATE tournaments SET failures_accepted = (
            SELECT coalesce(max(id), 0) FROM matches WHERE tournament_id = tournaments.id
        ) WHERE state = 'finished'
        """
    )
    started = "SELECT tournaments.id, players, terms FROM tournaments JOIN pools ON pools.id = pool_id"
    for row in _rows(f"{started} WHERE state NOT IN ('scheduled', 'cancelled')"):
        if row.terms["format"] == "milestone":
            opponents = (
                "SELECT 1 FROM participants WHERE tournament_id = :number AND NOT challenger AND disqualified IS NULL"
            )
            # One whose opponents were disqualified has no games left to mark.
            struck = len(_rows(opponents, number=row.id)) < row.players - 1
            _update("tournaments", {"id": row.id}, recheck_at=0, struck=struck)
