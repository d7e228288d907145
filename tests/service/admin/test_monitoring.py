import json
import subprocess
import sys

from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import select

from arena.service.jobs import leases
from arena.store.models import HeartbeatRow, JobRow
from tests.support.bots import bot_text
from tests.support.stores import change, dispatch, new_tournament, play_everything

LEAKY = """
import logging
from arena.service.admin.logs import start_logging
from arena.settings import Settings
start_logging(Settings(), "dashboard")
logging.info("two\\nlines", extra={"match": 7})
try:
    raise OSError("redis://:hun" + "ter2@host/0")
except OSError:
    logging.exception("Exception on /reset/reset_%s", "5e" * 24)
"""


def metrics(site):
    families = text_string_to_metric_families(site.visitor().get("/metrics").text)
    return {" ".join([s.name, *s.labels.values()]): s.value for family in families for s in family.samples}


def test_the_metrics_follow_a_tournament_with_a_lost_worker_and_a_faulty_bot(site, tmp_path):
    (tmp_path / "clumsy.py").write_text(bot_text("1 / 0"))
    new_tournament(site.store, [tmp_path / "clumsy.py", "greedy"], deals=30)
    first, _ = dispatch(site.store, slots=2)
    # On a busy machine it would seem dead by now.
    change(site.store, HeartbeatRow, seen_at=HeartbeatRow.seen_at + 3600)
    before = metrics(site)
    assert (before["arena_queue_games"], before["arena_matches queued"], before["arena_worker_slots"]) == (60, 2, 2)
    assert before["arena_faults_total error"] == before["arena_lease_expiries_total"] == 0

    with site.store.write() as session:
        leases.claim(session, first, "worker", -1, sandboxed=False)
        leases.recall(session, select(JobRow.id))
    play_everything(site.store)
    after = metrics(site)
    assert (after["arena_games_total tournament"], after["arena_faults_total error"]) == (60, 60)
    assert (after["arena_queue_games"], after["arena_lease_expiries_total"]) == (0, 1)
    assert min(after["arena_games_per_second"], after["arena_referee_lag_seconds"]) > 0


def test_a_log_has_one_line_an_event_and_no_secrets(user):
    def log(form):
        env = user.env | {"ARENA_LOG_FORMAT": form, "ARENA_LOG_LEVEL": "info"}
        return subprocess.run([sys.executable, "-c", LEAKY], env=env, capture_output=True, text=True).stderr

    first, second = map(json.loads, log("JSON").splitlines())
    assert (first["service"], first["level"], first["message"], first["match"]) == (
        "dashboard",
        "info",
        "two\nlines",
        7,
    )
    assert second["message"] == "Exception on /reset/reset_***"
    assert second["exception"].endswith("OSError: redis://***@host/0")
    text = log("text")
    assert (len(text.splitlines()), "match=7" in text, "hunter2" in text) == (2, True, False)
