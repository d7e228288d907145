"""The tests of the native engine again, with the address and undefined-behaviour sanitizers compiled in."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from arena.native.compiler import compile_library, library_path
from tests.support.examples import EXAMPLES, require

ROOT = Path(__file__).parents[2]
FLAGS = ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS"]
TESTS = ["tests/native/test_agreement.py", "tests/native/test_playouts.py", "tests/rl/test_vector_env.py"]
TESTS += ["tests/rl/test_after_moves.py"]
TESTS += ["tests/lab/test_review.py::test_every_rule_set_is_reviewed_and_its_parts_add_up"]

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def test_the_library_runs_clean(tmp_path, monkeypatch):
    require("g++")
    monkeypatch.setenv("CXX", "g++")
    package = shutil.copytree(ROOT / "arena", tmp_path / "arena")
    compile_library(package / "native" / library_path().name, FLAGS)
    runtimes = [
        subprocess.check_output(["g++", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so")
    ]
    # Python itself frees little when it ends, so leaks cannot be told apart.
    env = os.environ | {"LD_PRELOAD": " ".join(runtimes), "ASAN_OPTIONS": "detect_leaks=0"}
    arguments = ["-q", "-s", "-p", "no:cacheprovider", "-m", "not slow", "-k", "not command", *TESTS]
    script = (
        f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import arena.native.library as library, pytest;"
        f"print(library.__file__); sys.exit(pytest.main({arguments}))"
    )
    ran = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=env, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout.startswith(str(package))) == (0, True), ran.stdout + ran.stderr


def test_the_cpp_starter_runs_clean_under_all_rules(user):
    require("g++")
    folder = shutil.copytree(EXAMPLES / "cpp", user.folder / "bot")
    subprocess.run(["g++", "-std=c++17", *FLAGS, "-o", "bot", "bot.cpp"], cwd=folder, check=True)
    user.write("bot/bot.toml", "\n".join(line for line in user.read("bot/bot.toml").splitlines() if "g++" not in line))
    for table in (["greedy"], ["random"] * 4, ["greedy", "--rules", "classic", "--option", "free-draw"]):
        standings = user.json("match", "bot:playouts=20", *table, "--deals", 3, "--clock", "none")["standings"]
        assert {standing["forfeits"] for standing in standings} == {0}
