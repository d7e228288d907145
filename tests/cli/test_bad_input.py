"""One clear message that names the cause, a non-zero exit, no traceback of ours, nothing left running."""

import socket

import pytest

from benchmarks.support.servers import free_port
from tests.support.bots import bot_text

pytestmark = pytest.mark.slow


def refused(user, arguments, cause, status=2, **env):
    result = user.run(*arguments.split(), **env)
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in result.stderr
    assert "/arena/" not in result.stderr.replace(str(user.folder), "")
    assert user.processes() == []
    return result.stderr


@pytest.mark.parametrize("command", ["match", "tournament"])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.py greedy", "cannot read the bot missing.py: No such file"),
        ("syntax.py greedy", 'syntax.py", line 2'),
        ("classless.py greedy", "classless.py has no Bot class"),
        ("imports.py greedy", "No module named 'no_such_module'"),
        ("gredy random", "Did you mean greedy?"),
        ("mybot greedy", "Did you mean mybot.py?"),
        ("notes.txt greedy", '"notes.txt" is not a bot'),
        ("greedy", "too few bots"),
        ("greedy random --clock 5s", 'bad clock "5s"'),
        ("greedy random --rules poker", 'unknown rule set "poker"'),
        ("greedy random --option jokers13", "add --rules classic"),
        ("greedy random --rules classic --option turbo", 'unknown option "turbo"'),
        ("greedy random --deals 0", "--deals"),
        ("greedy random --seed=", "bad --seed"),
        ("greedy random --out nowhere/games.jsonl", "cannot write to nowhere/games.jsonl"),
        ("greedy random --out mybot.py", "would overwrite a program"),
    ],
)
def test_bad_bots_and_flags(user, command, arguments, cause):
    user.write("syntax.py", "x = 1\ndef f(:\n")
    user.write("classless.py", "x = 1\n")
    user.write("imports.py", "import no_such_module\n")
    user.write("notes.txt", "notes")
    user.write("games.jsonl", "earlier games")
    refused(user, f"{command} --out games.jsonl {arguments}", cause)
    assert user.read("games.jsonl") == "earlier games"
    assert not (user.folder / "arena-data").exists() or user.query("SELECT * FROM tournaments") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("match greedy greedy greedy --rules duel", "duel is for exactly 2 players"),
        ("match" + " greedy" * 6, "at most 5"),
        ("tournament greedy random rusher --players 4", "too few bots: a table of 4 needs at least 4, not 3"),
        ("tournament greedy random --players 1", "2 to 5 players"),
        ("tournament nobody/bot greedy", 'there is no bot called "nobody/bot"'),
        ("compare gredy random", "Did you mean greedy?"),
        ("compare greedy random --elo1 nan", "--elo1 must be above --elo0"),
        ("compare greedy random --alpha 5", "chances above 0 and below 0.5"),
        ("submit mybot.py", "which arena?"),
        ("submit greedy --server 127.0.0.1:1", "greedy is a house bot"),
        ("login ftp://127.0.0.1", "bad server address"),
        ("check mybot.py --rules duel --players 4", "would enter no game"),
        ("verify missing.jsonl", "cannot read missing.jsonl"),
        ("rate .", "Is a directory"),
        ("verify /dev/null", "holds no records"),
    ],
)
def test_bad_table_sizes_and_files(user, arguments, cause):
    refused(user, arguments, cause)


def test_a_tournament_says_when_a_bot_needs_the_files_beside_it(user):
    user.write("helper.py", "")
    user.write("modular.py", bot_text(on_import="import helper"))
    refused(user, "tournament modular.py greedy", "modular.py needs files beside it")


@pytest.mark.parametrize("command", ["up --port", "dashboard --port", "up --port 0 --grpc-port", "gateway --grpc-port"])
def test_a_port_in_use(user, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused(user, f"{command} {port}", f"port {port}: Address already in use", status=1)


@pytest.mark.parametrize("command", ["up --port 0", "tournament greedy random", "worker"])
def test_a_data_folder_that_cannot_be_written(user, command):
    refused(user, command, "cannot write to the data folder", status=1, ARENA_DATA="mybot.py/data")


def test_a_database_file_that_is_something_else_is_left_alone(user):
    user.write("arena-data/arena.sqlite", "my diary" * 100)
    refused(user, "up --port 0", "file is not a database", status=1)
    assert user.read("arena-data/arena.sqlite") == "my diary" * 100


@pytest.mark.parametrize(
    ("name", "value", "cause", "status"),
    [
        ("ARENA_BOT_PACKAGES", "numpy, no-such-package", "no-such-package is not installed", 2),
        ("ARENA_BOT_TOOLCHAINS", "cobol", "cobol is not installed", 2),
        ("ARENA_TLS_CERT", "mybot.py", "ARENA_TLS_CERT and ARENA_TLS_KEY go together", 2),
        ("ARENA_WORKERS", "many", "bad setting ARENA_WORKERS", 2),
        ("ARENA_DATABASE_URL", "mysql://me:hunter2@127.0.0.1/db", "bad setting ARENA_DATABASE_URL", 2),
        ("ARENA_REDIS_URL", "127.0.0.1", "bad setting ARENA_REDIS_URL", 2),
        ("ARENA_DATABASE_URL", "postgresql://me:hunter2@127.0.0.1:{}/db", "cannot open the database", 1),
        ("ARENA_REDIS_URL", "redis://:hunter2@127.0.0.1:{}", "cannot reach Redis", 1),
    ],
)
def test_a_bad_setting_is_named_without_its_password(user, name, value, cause, status):
    assert "hunter2" not in refused(user, "up --port 0", cause, status, **{name: value.format(free_port())})
