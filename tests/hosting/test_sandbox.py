"""Bots that try the sandbox's walls. Each time the match ends, and only that bot pays."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from arena.hosting.bot_source import BotSource
from arena.hosting.build import BuildError, build
from arena.hosting.sandbox.base import Limits
from arena.hosting.sandbox.setup import choose_sandbox, sandbox_problem
from arena.hosting.sandbox.toolkit import choose_toolkit
from arena.referee.link import ArenaFailedError
from arena.settings import Settings
from tests.support.bots import faults, house, play_match
from tests.support.examples import require
from tests.support.sandboxes import python_source

SMALL = Limits(memory_mib=400, processes=48, scratch_mib=8, scratch_files=500)


@pytest.fixture
def sandbox(each_sandbox):
    return each_sandbox


def against_greedy(sandbox, on_choose, on_import="", **options):
    with python_source(on_choose, on_import).unpacked(sandbox) as bot:
        return play_match([bot, house("greedy")], 1, **options)


def notes(records):
    return {note for record in records for note in record.notes.values()}


def built(sandbox, command, **files):
    return build({"bot.toml": f"run = 'x'\nbuild = '''{command}'''".encode(), **files}, sandbox)


def test_a_bot_sees_no_data_no_other_bot_no_settings_and_no_other_process(sandbox, outside, monkeypatch):
    monkeypatch.setenv("SOME_SECRET", "hunter2")
    (outside / "arena.sqlite").write_text("seeds")
    rival = python_source(name="rival")
    with replace(rival, files={"rival.py": rival.files["bot.py"]}).unpacked(sandbox) as other:
        paths = [outside / "arena.sqlite", other.location.files / "rival.py", "/bot/rival.py", "/etc/passwd", __file__]
        spy = f"""
            import glob
            def readable(path):
                try: return open(path, "rb").read()
                except OSError: return b""
            seen = [path for path in {list(map(str, paths))} if readable(path)]
            seen += [path for path in glob.glob("/proc/*/environ") if b"hunter2" in readable(path)]
            seen += [path for path in glob.glob("/proc/*/cmdline") if b"rival" in readable(path)]
        """
        with python_source("self.note(seen)", spy).unpacked(sandbox) as bot:
            records = play_match([bot, other], 1)
    assert (notes(records), faults(records)) == ({"[]"}, [])


def test_a_data_folder_inside_a_folder_that_bots_may_read_is_covered(sandbox):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        for path in (folder / "bin", folder / "arena-data"):
            path.mkdir()
            (path / "file").write_text(f"{path.name}\n")
        folder.chmod(0o755)
        shown = replace(sandbox, toolkit=choose_toolkit([], [name]), private=[folder / "arena-data"])
        assert built(shown, f"cd {folder}; cat */file 2>/dev/null; true").log == "bin\n"


def test_what_is_kept_inside_the_arenas_own_package_is_hidden(sandbox, outside):
    package = outside / "arena"
    for name in ("__init__.py", "arena-data/arena.sqlite", "game/__init__.py", "game/data/arena.sqlite", "backup.gz"):
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(f"{name}\n")
    toolkit = replace(sandbox.toolkit, importable={"arena": package})
    shown = replace(sandbox, toolkit=toolkit, private=[package / "game/data"])
    seen = built(shown, "find $PYTHONPATH/arena/ -type f | xargs cat 2>/dev/null; true").log
    assert sorted(seen.split()) == ["__init__.py", "game/__init__.py"]


def older_bubblewrap(sandbox, folder, lacking):
    """The real program behind a script that knows nothing of one option, and says so as bubblewrap does."""
    (script := folder / "bwrap").write_text(f"""#!/bin/sh
        [ "$1" = --help ] && {{ {sandbox.bwrap} --help | grep -v -e {lacking}; exit; }}
        for word; do [ "$word" = {lacking} ] && {{ echo "bwrap: Unknown option $word" >&2; exit 1; }}; done
        exec {sandbox.bwrap} "$@"
    """)
    script.chmod(0o755)
    return replace(sandbox, bwrap=str(script), limits=SMALL)


def test_a_bubblewrap_that_cannot_size_a_tmpfs_still_keeps_the_limit_on_scratch_space(bubblewrap, tmp_path):
    fill = """
        if view.seat == 0:
            [open(f'/tmp/{n}', 'wb').write(bytes(5 << 20)) for n in range(2)]
            time.sleep(60)
        open('/tmp/big', 'wb').write(bytes(9 << 20))
    """
    records = against_greedy(older_bubblewrap(bubblewrap, tmp_path, "--size"), fill, clock="60+1")
    assert "more than its 8 MiB of scratch space" in records[0].faults[0].reason
    assert "File too large" in records[1].faults[0].reason


def test_a_bubblewrap_that_is_too_old_is_named_with_the_version_needed(bubblewrap, tmp_path):
    assert "bubblewrap 0.5 or newer" in str(sandbox_problem(older_bubblewrap(bubblewrap, tmp_path, "--perms")))


def test_a_bot_cannot_reach_a_loopback_server(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        records = against_greedy(sandbox, f"socket.create_connection({server.getsockname()}, 5)", "import socket")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert faults(records) == [(0, "tester", "error"), (1, "tester", "error")]


def test_a_bot_cannot_keep_a_file_and_so_never_knows_a_deal_twice(sandbox):
    hoard = """
        import arena, tempfile
        scratch, own = tempfile.gettempdir(), os.path.dirname(__file__)
        places = {scratch, f"{scratch}/..", own, f"{own}/..", *arena.__path__, "/tmp", "/", "/dev", "/usr", "/etc"}
        found = [place for place in places if os.path.exists(f"{place}/memo")]
        wrote = [place == scratch for place in places if os.system(f"touch {place}/memo 2>/dev/null") == 0]
        os.close(os.open("/dev/shm/memo", os.O_RDWR | os.O_CREAT | os.O_EXCL))
    """
    assert notes(against_greedy(sandbox, "self.note((found, wrote))", hoard)) == {"([], [True])"}
    assert not os.path.exists("/dev/shm/memo")


HOLD_SHARED_MEMORY = """
    import mmap
    block = mmap.mmap(-1, 600 << 20)
    for page in range(0, len(block), 4096): block[page] = 1
    time.sleep(60)
"""
# Not every Python has os.memfd_create.
HOLD_IN_A_MEMFD = """import ctypes
if ctypes.CDLL(None, use_errno=True).memfd_create(b'hidden', 0) < 0: raise OSError(os.strerror(ctypes.get_errno()))"""
HOLD_IN_DELETED_FILES = """
    import tempfile
    held = [tempfile.TemporaryFile() for _ in range(3)]
    [file.write(bytes(5 << 20)) for file in held]
    time.sleep(60)
"""
HOLD_IN_MAPPED_FILES = """
    import ctypes, tempfile
    for _ in range(9):
        with tempfile.NamedTemporaryFile(prefix="odd\\rname") as file:
            file.write(bytes(5 << 20))
            ctypes.CDLL(None).mmap(None, 4096, 1, 1, file.fileno(), ctypes.c_long(0))
    time.sleep(60)
"""
HOLD_WITHOUT_A_FIRST_THREAD = """
    hold = "time.sleep(0.2); block = b'x' * (150 << 20); time.sleep(60)"
    code = f"import ctypes, _thread, time; _thread.start_new_thread(exec, ({hold!r}, vars()))"
    code += "; ctypes.CDLL(None).pthread_exit(0)"
    [process.wait() for process in [subprocess.Popen([sys.executable, "-c", code]) for _ in range(4)]]
"""
HOLD_IN_CHILDREN = """
    child = [sys.executable, "-c", "import time; block = b'x' * (150 << 20); time.sleep(60)"]
    [process.wait() for process in [subprocess.Popen(child) for _ in range(4)]]
"""


@pytest.mark.parametrize(
    ("attempt", "reason"),
    [
        ("b'x' * (600 << 20)", "MemoryError"),
        (HOLD_SHARED_MEMORY, "used more than its 400 MiB of memory|Cannot allocate memory"),
        (HOLD_WITHOUT_A_FIRST_THREAD, "used more than its 400 MiB of memory"),
        (HOLD_IN_CHILDREN, "used more than its 400 MiB of memory"),
        (HOLD_IN_A_MEMFD, "Function not implemented"),
        ("[subprocess.Popen(['sleep', '60']) for _ in range(100)]", "Resource temporarily unavailable"),
        ("open('big', 'wb').write(bytes(9 << 20))", "No space left|File too large"),
        ("open('/dev/shm/big', 'w+b').write(bytes(9 << 20))", "No space left|File too large"),
        (HOLD_IN_DELETED_FILES, "No space left|more than its 8 MiB of scratch space"),
        (HOLD_IN_MAPPED_FILES, "No space left|more than its 8 MiB of scratch space"),
        ("[(os.mkdir('deep'), os.chdir('deep')) for _ in range(1500)]; time.sleep(60)", "more than its 500 scratch"),
        ("[open(f'{n}', 'w').close() for n in range(600)]; time.sleep(60)", "more than its 500 scratch files"),
        ("subprocess.run(['unshare', '--user', 'true'], check=True)", "CalledProcessError"),
    ],
    ids=[
        "heap",
        "shared",
        "threads",
        "children",
        "memfd",
        "processes",
        "disk",
        "shm",
        "deleted",
        "mapped",
        "deep",
        "inodes",
        "namespace",
    ],
)
def test_a_bot_cannot_exceed_its_limits(sandbox, attempt, reason):
    guarded = "if view.seat == 0:\n" + "\n".join(f"    {line}" for line in attempt.splitlines())
    records = against_greedy(replace(sandbox, limits=SMALL), guarded, clock="60+1")
    assert [(game, bot) for game, bot, _ in faults(records)] == [(0, "tester")]
    assert re.search(reason, records[0].faults[0].reason)


def test_one_bot_at_its_process_limit_leaves_another_its_own(sandbox):
    hog = "try:\n    [subprocess.Popen(['sleep', '60']) for _ in range(100)]\nexcept OSError:\n    pass"
    small = replace(sandbox, limits=SMALL)
    with (
        python_source(f"if self.first: exec({hog!r})", name="hog").unpacked(small) as first,
        python_source("subprocess.run(['true'])").unpacked(small) as second,
    ):
        assert faults(play_match([first, second], 1)) == []


@pytest.mark.parametrize("each_sandbox", ["bubblewrap", "landlock-today"], indirect=True)
def test_a_bot_that_uses_half_its_allowance_loses_nothing_beside_four_busy_processes_a_core(sandbox):
    spin = [sys.executable, "-c", "import time\nend = time.time() + 200\nwhile time.time() < end: pass"]
    # In sessions of their own, or the kernel would share one core's worth among them all.
    busy = [subprocess.Popen(spin, start_new_session=True) for _ in range(4 * len(os.sched_getaffinity(0)))]
    try:
        with python_source("view.seat == 0 and burn(0.025)").unpacked(sandbox) as bot:
            records = play_match([bot, house("greedy")], 3, clock="0.5+0.05")
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert faults(records) == []


def test_numpy_node_and_the_jvm_run_within_a_bots_limits(sandbox):
    require("node", "java", "javac")
    java = b'class A { public static void main(String[] a) { System.out.print("jvm"); } }'
    classes = built(sandbox, "javac A.java", **{"A.java": java}).files
    setup = """
        import numpy
        commands = f"java -cp {os.path.dirname(__file__)} A", "node -p '`node`'"
        said = [subprocess.check_output(command, shell=True, text=True) for command in commands]
    """
    source = python_source("self.note((numpy.ones((300, 300)).dot(numpy.ones(300))[0].item(), said))", setup)
    with replace(source, built=classes).unpacked(sandbox) as bot:
        assert notes(play_match([bot, house("greedy")], 1)) == {"(300.0, ['jvm', 'node\\n'])"}


def test_bots_get_only_the_packages_and_toolchains_that_the_organiser_chose(sandbox):
    require("node", "g++")
    narrow = replace(sandbox, toolkit=choose_toolkit(["rich"], ["node"]))
    probes = [f'python -c "import {name}"' for name in ("rich.markdown", "numpy", "flask", "pip")] + [
        "node -v",
        "g++ -v",
    ]
    log = built(narrow, "; ".join(f"{probe} >/dev/null 2>&1 && echo yes || echo no" for probe in probes)).log
    assert log.split() == ["yes", "no", "no", "no", "yes", "no"]
    assert (narrow.toolkit.toolchains, narrow.toolkit.packages[-1].split()[0]) == (["node"], "rich")


def test_a_build_returns_what_it_made_with_links_as_files(sandbox):
    result = built(sandbox, "echo made > a; ln a b; ln -s a c; echo done >/dev/stderr", kept=b"same")
    assert result == (dict.fromkeys("abc", b"made\n"), "done\n")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo no such header; exit 2", "exited with status 2\nno such header"),
        ("head -c 200M /dev/zero > big", "128 MiB unpacked"),
        ("truncate -s 1T sparse", "128 MiB unpacked|File too large"),
        ("seq 6000 | xargs touch", "more than 5,000 files"),
    ],
)
def test_a_build_that_fails_or_makes_too_much_says_so(sandbox, command, cause):
    with pytest.raises(BuildError, match=cause):
        built(sandbox, command)


def test_a_build_that_hangs_is_stopped(sandbox, monkeypatch):
    monkeypatch.setattr("arena.hosting.build.BUILD_SECONDS", 1)
    with pytest.raises(BuildError, match="took more than 1 seconds"):
        built(sandbox, "sleep 60")


def test_a_sandbox_that_does_not_start_is_our_failure_and_not_the_bots(sandbox, monkeypatch):
    monkeypatch.setattr(type(sandbox), "wrap", lambda *_: ["false"])
    with pytest.raises(ArenaFailedError, match="the sandbox did not start"):
        against_greedy(sandbox, "")
    with pytest.raises(ArenaFailedError, match="the sandbox did not start"):
        built(sandbox, "true")
    assert "failed its test" in str(sandbox_problem(sandbox))


def test_landlock_is_chosen_where_bubblewrap_is_missing_or_fails_and_the_kernel_must_have_it(monkeypatch):
    chosen = [choose_sandbox(Settings(bwrap=program)) for program in ("bwrap", "no-such-bwrap", shutil.which("false"))]
    assert [(sandbox.name, problem) for sandbox, problem in chosen] == [("bubblewrap", None), *[("landlock", None)] * 2]
    monkeypatch.setattr("arena.hosting.sandbox.landlock.kernel_abi", lambda: 1)
    assert "Linux 6.1 or newer" in str(choose_sandbox(Settings(bwrap="no-such-bwrap"))[1])
    assert "bubblewrap failed its test" in str(choose_sandbox(Settings(bwrap=shutil.which("false")))[1])


def test_a_bot_cannot_pass_its_own_crash_off_as_ours(sandbox):
    files = {"bot.toml": b"run = 'echo bwrap: failed >&2; truncate -s 0 /proc/*/fd/9 $TMPDIR/../ready; exit 1'"}
    with BotSource("faker", files=files).unpacked(sandbox) as bot:
        assert faults(play_match([bot, house("greedy")], 1)) == [(0, "faker", "crash"), (1, "faker", "crash")]
