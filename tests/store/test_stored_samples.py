"""What earlier versions stored opens whole. Never change or remove a sample: add one with each migration."""

import gzip
import io
import json
import re
import sqlite3
import zipfile
from contextlib import closing

import pytest

from arena import Rules
from arena.service import pools
from arena.service.admin.backup import restore_from
from arena.service.permissions import OPERATOR
from arena.service.tournaments.control import control
from arena.service.tournaments.export import full_records
from arena.service.tournaments.standings import refit_pools_and_tournaments
from arena.settings import Settings
from arena.store.database import Store
from arena.store.models import MatchRow, TournamentRow
from arena.store.schema import revisions
from tests.support.sample_arena import DRAFT, SAMPLES, answers, as_far_as, records
from tests.support.site import PASSWORD, Person, Site
from tests.support.stores import new_tournament, play_everything, rows

each_sample = pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda folder: folder.name)


def without_who_snatches(answered):
    """Narration is worded when it is read, and a turn's second snatch now names its seat in place of "That"."""
    return json.loads(re.sub(r'"[^"]+ snatches ', '"snatches ', json.dumps(answered)))


def with_present_names(log):
    """The log holds ids, so its lines from before the team blue was renamed now call it navy."""
    acts = [act | {"act": re.sub("(team|gave) blue", r"\1 navy", act["act"])} for act in log["acts"]]
    return log | {"acts": acts}


def assert_whole(site, sample):
    then = json.loads((sample / "answers.json").read_text())
    now = as_far_as(then["answers"], answers(site, then["token"], then["answers"]))
    if log := then["answers"].get("/contests/course/log"):
        then["answers"]["/contests/course/log"] = with_present_names(log)
    assert without_who_snatches(now) == without_who_snatches(then["answers"])
    assert records(site, 1) == (sample / "games.jsonl").read_text()
    assert (ada := site.visitor()).post("/login", name="ada", password=PASSWORD).status_code == 302
    if sample.name >= "0012":
        assert ada.get("/workshop/drafts/1").json["source"] == DRAFT
        assert ">won<" in ada.get("/contests/default/team").text
    source = Person(site.app, then["token"]).api("GET", "/bots/boss/zoë/versions/1/source").data
    assert zipfile.ZipFile(io.BytesIO(source)).read("weights.bin") == bytes(range(256))

    with site.store.write() as session:
        pools.mark_changed(session)
    refit_pools_and_tournaments(site.store, at_once=True)
    path = "/rankings?rules=classic&players=3"
    refitted, before = (
        answers(site, then["token"], then["answers"])[path]["standings"],
        then["answers"][path]["standings"],
    )
    assert {s["bot"]: (s["elo"], s["games"]) for s in refitted} == {s["bot"]: (s["elo"], s["games"]) for s in before}
    entered = Person(site.app, then["token"]).api(
        "POST", "/tournaments/preview", json={"open": True, "bots": ["greedy"]}
    )
    assert entered.json["forecast"]["bots"] == ["greedy", "boss/zoë"]


def test_the_latest_schema_has_a_sample():
    assert (SAMPLES / revisions()[-1]).is_dir(), "run: python -m tests.support.sample_arena"


@each_sample
def test_its_database_opens(sample, tmp_path):
    with closing(sqlite3.connect(tmp_path / "arena.sqlite")) as database:
        database.executescript(gzip.decompress((sample / "sqlite.sql.gz").read_bytes()).decode())
    with closing(Store.open(settings := Settings(data=tmp_path))) as store:
        assert_whole(Site(settings, store), sample)


@each_sample
def test_its_backup_is_restored(sample, settings):
    with closing(Store(settings)) as store:
        restore_from(store, OPERATOR, sample / "backup.gz")
        assert_whole(Site(settings, store), sample)


@each_sample
def test_its_records_replay(sample, user):
    assert user.run("verify", sample / "games.jsonl").stdout == "12 records: 12 finished\n"


@pytest.mark.parametrize("sample", [folder for folder in sorted(SAMPLES.iterdir()) if folder.name >= "0005"])
def test_its_parked_match_is_played_to_the_games_of_its_seed(sample, tmp_path):
    with closing(Store(Settings(data=tmp_path))) as store:
        restore_from(store, OPERATOR, sample / "backup.gz")
        assert any(progress for _, progress in rows(store, MatchRow.id, MatchRow.progress))
        control(store, OPERATOR, 4, "resume")
        again = new_tournament(store, deals=2, seed="parked", rules=Rules("classic", 2))
        play_everything(store)
        assert list(full_records(store, OPERATOR, 4)) == list(full_records(store, OPERATOR, again)) != []


def test_an_operators_file_called_champion_is_not_taken_for_the_house_bot(tmp_path):
    with closing(sqlite3.connect(tmp_path / "arena.sqlite")) as database:
        database.executescript(gzip.decompress((SAMPLES / "0002" / "sqlite.sql.gz").read_bytes()).decode())
        database.executescript("""
            UPDATE bots SET name = 'champion', house = 0 WHERE name = 'rusher';
            UPDATE tournaments SET terms = replace(terms, 'rusher', 'champion');
        """)
    with closing(Store.open(settings := Settings(data=tmp_path))) as store:
        new_tournament(store, ["champion", "greedy", "random"], deals=2, rules=Rules("classic", 3))
        play_everything(store)
        standings = Site(settings, store).visitor().api("GET", "/rankings?rules=classic&players=3").json["standings"]
        assert {s["bot"]: s["games"] for s in standings if "champion" in s["bot"]} == {
            "champion": 6,
            "champion (local)": 6,
        }
        assert "champion (local)" in [
            bot["bot"] for bot in rows(store, TournamentRow.id, TournamentRow.stored_terms, by=1)[1][1]["listed"]
        ]
