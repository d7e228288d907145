"""Bots as people really write them: each runs, or its author is told what to change."""

import re
from dataclasses import replace

import pytest

from arena.competition.entered_games import EnteredGames
from arena.hosting.bot_names import name_of
from arena.hosting.bot_source import BotSource, find_bot
from arena.hosting.build import BuildError, build
from arena.hosting.sandbox.toolkit import choose_toolkit
from arena.lab.new_bot import new_bot
from arena.lab.validate import validate
from arena.reasons import Code, Reason
from arena.referee.trial_start import startup_failure
from tests.support.archives import zipped
from tests.support.bots import BIGGEST, bot_text, faults, house, make_bot, play_match
from tests.support.examples import PROGRAMS, require
from tests.support.sandboxes import landlock_of, working

DUEL_ONLY = EnteredGames(("duel",), (2,))


@pytest.fixture(params=["bubblewrap", "landlock"])
def sandbox(request):
    return working(request.param)


def source_of(files):
    return BotSource("mine", files={path: text.encode() for path, text in files.items()})


def verdict_on(sandbox, files):
    return validate(source_of(files), DUEL_ONLY, sandbox, "test")


def importing(line, run="pkg/bot.py", path="pkg/bot.py", **more):
    return {"bot.toml": f'run = "{run}"', path: f"{line}\n{BIGGEST}", "pkg/util.py": "size = len", **more}


PACKAGE = {"pkg/__init__.py": ""}
LAYOUTS = {
    "relative": importing("from .util import size", **PACKAGE),
    "absolute": importing("from pkg.util import size", **PACKAGE),
    "as a script": importing("import util", **{"pkg/__init__.py": "import only_for_training"}),
    "no __init__": importing("from . import util"),
    "python -m": importing("from .util import size", "python -m pkg.bot", **{"pkg/__init__.py": "from .bot import *"}),
    "two levels": importing("from ..util import size", "pkg/ai/bot.py", "pkg/ai/bot.py", **PACKAGE),
    "its own folder": importing("from .pkg.util import size", "bot.py", "bot.py"),
    "src": importing(
        "import ai.util", "src/ai/b.py", "src/ai/b.py", **{"src/ai/__init__.py": "", "src/ai/util.py": ""}
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_project_that_is_laid_out_in_any_of_pythons_ways_starts(sandbox, layout):
    with source_of(LAYOUTS[layout]).unpacked(sandbox) as bot:
        assert startup_failure(bot) is None


# This is what `pickle.dumps(Model())` gives, at protocol 0, in a file that was run with `python bot.py`.
PICKLED_IN_MAIN = b"ccopy_reg\n_reconstructor\n(c__main__\nModel\nc__builtin__\nobject\nNtR."
WITH_HELPERS = f"""
    import multiprocessing, pickle
    class Model: pass
    MODEL = pickle.loads({PICKLED_IN_MAIN})
    def describe(number): return type(MODEL).__name__, number
    def in_helpers(method):
        with multiprocessing.get_context(method).Pool(1) as pool:
            return pool.map(describe, [1])
"""


@pytest.mark.slow
@pytest.mark.parametrize(("file", "method"), [("bot.py", "spawn"), ("my bot.v2.py", "forkserver")])
def test_a_bot_finds_its_pickled_classes_and_so_do_its_helper_processes(sandbox, file, method):
    text = bot_text(f"view.seat == 0 and self.first and self.note(in_helpers({method!r}))", WITH_HELPERS)
    with source_of({file: text}).unpacked(sandbox) as bot:
        records = play_match([bot, house("greedy")], 1)
    assert (faults(records), list(records[0].notes.values())) == ([], ["[('Model', 1)]"])


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"bot.py": f"open('bot.log', 'w')\n{BIGGEST}", "data": ""}, r"scratch folder: use \$TMPDIR"),
        ({"bot.py": bot_text("open(__file__ + '.cache', 'w')")}, r"scratch folder: use \$TMPDIR"),
        ({"bot.py": "import numba", "requirements.txt": "numba"}, "requirements.txt is not installed, .* numpy"),
        ({"bot.py": "import numba"}, "the packages on offer are .* numpy"),
        ({"bot.toml": "run = 'x'\nbuild = 'ghc bot.hs'"}, "the toolchains on offer are python"),
        ({"bot.toml": "run = 'julia bot.jl'\nprotocol = 'stdio'"}, "the toolchains on offer are python"),
    ],
    ids=["log", "cache", "requirements", "package", "compiler", "interpreter"],
)
def test_a_verdict_says_what_to_do_about_the_sandbox(sandbox, files, advice):
    assert re.search(advice, str(verdict_on(sandbox, files).summary))


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (bot_text("open(__file__ + '.cache', 'w')"), Code.WRITE_TO_SCRATCH),
        (bot_text("os._exit(1)"), Code.EXITED),
        ("import numba", Code.PACKAGES_ON_OFFER),
    ],
    ids=["error", "crash", "start"],
)
def test_a_verdict_holds_its_cause_as_a_code_and_not_the_bots_name(sandbox, text, code):
    verdict = validate(BotSource("/1717", files={"bot.py": text.encode()}), DUEL_ONLY, sandbox, "test")
    assert code in [part.code for part in verdict.summary.parts() if isinstance(part, Reason)]
    assert "/1717" not in f"{verdict.summary} {verdict.output} {verdict.position}"


@pytest.mark.parametrize(
    ("line", "advice"),
    [("open('/tmp/cache', 'w')", "use $TMPDIR"), ("open('/bot/bot.py')", "give paths relative to its own files")],
)
def test_under_landlock_a_verdict_says_what_to_use_for_the_paths_that_only_bubblewrap_has(line, advice):
    assert advice in str(verdict_on(working("landlock"), {"bot.py": bot_text(line)}).summary)


@pytest.mark.parametrize("language", ["cpp", "rust", "java", "javascript"])
def test_each_starter_builds_and_plays_under_landlock(tmp_path, language):
    require(*PROGRAMS[language])
    source, sandbox = find_bot(str(new_bot(tmp_path / "mine", language).parent)), landlock_of("6.1")
    with replace(source, built=build(source.files, sandbox).files).unpacked(sandbox) as bot:
        assert faults(play_match([bot, house("greedy")], 1)) == []


def test_a_build_can_make_scripts_run_them_and_start_many_short_programs(sandbox):
    script = "echo 'echo made' > a && chmod +x a && touch -d 2001-01-01 a && ./a && date -r a +%Y"
    pipelines = "for n in $(seq 200); do true | true | true || exit; done; sleep 9 & kill $! && echo killed"
    assert build({"bot.toml": f"run = 'x'\nbuild = '''{script}; {pipelines}'''".encode()}, sandbox).log.split() == [
        "made",
        "2001",
        "killed",
    ]


def test_the_usual_tools_of_a_build_work(sandbox):
    require("make")
    steps = [
        "printf 'all:\\n\\ttouch made\\n' > Makefile && make -s && test -f made",
        "mkdir -m 555 closed && cp -r closed copy",
        "tar -cf all.tar closed made && mkdir out && tar -C out -xpf all.tar",
        "seq 100000 | grep 1 >/dev/null",
        "python -c 'import os; os.truncate(\"made\", 1)'",
        "python -c 'import multiprocessing as m; print(m.Manager().list([7])[0])'",
    ]
    assert (
        build({"bot.toml": b"run = 'x'\nbuild = 'sh -e steps'", "steps": "\n".join(steps).encode()}, sandbox).log
        == "7\n"
    )


def test_a_withheld_toolchain_gets_the_list_of_those_on_offer(sandbox):
    require("node", "g++")
    with pytest.raises(BuildError, match=r"on offer are python, node\)"):
        build({"bot.toml": b"run = 'x'\nbuild = 'g++ bot.cpp'"}, replace(sandbox, toolkit=choose_toolkit([], ["node"])))


def test_a_stdio_bot_that_falls_silent_is_told_to_flush():
    # A program whose line is still in its buffer is asleep in a read, as `cat` is.
    with source_of({"bot.toml": "protocol = 'stdio'\nrun = 'cat >/dev/null; true'"}).unpacked() as bot:
        assert "must also flush stdout" in startup_failure(bot, startup_seconds=0.2)
    hello = """echo '{"hello": {}}'; cat >/dev/null; true"""
    with source_of({"bot.toml": "protocol = 'stdio'\nrun = 'sh bot.sh'", "bot.sh": hello}).unpacked() as bot:
        (fault,) = play_match([bot, house("greedy")], 1, clock="0.2+0")[0].faults
    assert "must also flush stdout" in fault.reason


@pytest.mark.parametrize(("line", "neighbour"), [("open('weights.json')", "weights.json"), ("import util", "util.py")])
def test_a_single_file_that_misses_its_neighbour_is_told_to_give_the_folder(tmp_path, line, neighbour):
    (tmp_path / neighbour).touch()
    (file := tmp_path / "bot.py").write_text(f"{line}\n{BIGGEST}")
    with find_bot(str(file)).unpacked() as bot:
        assert f'"{neighbour}" lies beside the bot' in startup_failure(bot)


@pytest.mark.slow
def test_rust_builds_with_cargo_also_when_it_is_the_only_toolchain(sandbox):
    require("cargo")
    files = {
        "bot.toml": b"run = 'x'\nbuild = 'cargo build -q && target/debug/bot && rm -r target'",
        "Cargo.toml": b"[package]\nname = 'bot'\nversion = '0.1.0'\nedition = '2021'",
        "src/main.rs": b'fn main() { print!("built") }',
    }
    assert build(files, replace(sandbox, toolkit=choose_toolkit([], ["rust"]))).log == "built"


@pytest.mark.slow
def test_a_bot_has_time_to_save_at_its_exit_and_is_told_if_it_was_killed(tmp_path, caplog):
    at_exit = (
        "import atexit; atexit.register(lambda: seats == {{0}} and (time.sleep({}), open({!r}, 'w'))); seats = set()"
    )
    bots = [
        make_bot(tmp_path, "seats.add(view.seat)", at_exit.format(seconds, str(tmp_path / name)), name)
        for name, seconds in (("saver", 1.5), ("sleeper", 999))
    ]
    play_match(bots, 1)
    assert (tmp_path / "saver").exists()
    assert caplog.messages == ["sleeper was killed, as it had not exited 3 seconds after its last game"]


@pytest.mark.parametrize("file", ["mybot.py", "mybot.zip", "mybot.py.zip", "MYBOT.PY.ZIP", "mybot"])
def test_a_bot_keeps_its_name_however_it_is_packed(file):
    assert name_of({"bot.py": b""}, file).lower() == "mybot"


def test_the_verdict_says_when_a_zip_has_names_in_a_legacy_code_page(sandbox, tmp_path):
    packed = zipped({"bot.py": BIGGEST, "XXXX.txt": ""}).replace(b"XXXX", "重み".encode("cp932"))
    (tmp_path / "bot.zip").write_bytes(packed)
    verdict = validate(find_bot(str(tmp_path / "bot.zip")), DUEL_ONLY, sandbox, "test")
    assert (verdict.passed, "some may be garbled" in str(verdict.summary)) == (True, True)
