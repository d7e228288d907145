"""An erasure reaches the database's files, later if need be, and says when it has."""

from pathlib import Path

from sqlalchemy import select, text

from arena.service.moderation.wiping import finish_wiping
from arena.store.models import AccountRow
from benchmarks.support.waiting import wait_for
from tests.support.course import Course, ok

NAME = "xylander"


def files_with_the_name(store):
    if store.sqlite:
        files = list(Path(str(store)).parent.glob("arena.sqlite*"))
    else:
        with store.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text("CHECKPOINT"))
            own = "SELECT current_setting('data_directory') || '/base/' || oid FROM pg_database"
            files = list(Path(connection.scalar(text(f"{own} WHERE datname = current_database()"))).iterdir())
    return [file.name for file in files if NAME.encode() in file.read_bytes().lower()]


def latest_act(course):
    return ok(course.boss.api("GET", f"{course.path}/log"))["acts"][0]["act"]


def test_beside_a_long_reader_it_is_finished_later_and_holds_up_no_writer(site):
    course = Course(site, class_list=f"account,name,team\n{NAME},Wilhelmina {NAME},\n")
    course.upload(NAME)
    with site.store.read() as backup:
        assert NAME in backup.scalars(select(AccountRow.name)).all()
        assert ok(course.boss.api("POST", f"/accounts/{NAME}/erase"))["wiped"] is False
        finish_wiping(site.store)
        site.member("newcomer")
        assert (bool(files_with_the_name(site.store)), "finished wiping" in latest_act(course)) == (True, False)
    wait_for(lambda: finish_wiping(site.store) or "finished wiping" in latest_act(course), "the wipe")
    assert files_with_the_name(site.store) == []
