import re
import subprocess
import sys
from pathlib import Path

import pytest

from arena.settings import Settings
from tests.support import reference_tables
from tests.support.examples import require

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "benchmarks/README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", ["docs/bots.md", "docs/improving.md", "docs/learning.md"])
def test_the_code_on_the_page_runs_and_its_bots_play_without_faults(user, page):
    for code in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        assert subprocess.run([sys.executable, user.write("shown.py", code)]).returncode == 0
        if "Bot):" in code:
            standings = user.json("match", "shown.py", "greedy", "--deals", 2)["standings"]
            assert [s["forfeits"] for s in standings] == [0, 0]


@pytest.mark.slow
def test_the_tutorial_works_as_written(user, sandbox):
    user.skip_first_tournaments()
    address, printed = user.serve().address, ""
    env = user.env | {"PATH": f"{Path(sys.executable).parent}:{user.env['PATH']}"}
    steps = re.findall(r"(.*?)```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    for prose, kind, block in steps:
        if kind == "python":
            user.write(re.findall(r"this as `(.*?)`", prose)[-1], block)
        elif kind == "sh":
            script = ["sh", "-ec", block.replace("http://127.0.0.1:8000", address)]
            ran = subprocess.run(script, cwd=user.folder, env=env, input=b"ada\ncorrect horse\n", capture_output=True)
            assert ran.returncode == 0, ran
            printed = ran.stdout.decode()
        else:
            assert block in printed
    assert "note: merit" in user.run("replay", "lost.jsonl").stdout


@pytest.mark.slow
def test_the_readmes_commands_take_a_new_bot_to_an_arena(user, sandbox):
    user.skip_first_tournaments()
    block = re.search(r"activate.*?\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    script = ["sh", "-ec", block.replace("http://127.0.0.1:8000", user.serve().address)]
    env = user.env | {"PATH": f"{Path(sys.executable).parent}:{user.env['PATH']}"}
    ran = subprocess.run(script, cwd=user.folder, env=env, input=b"ada\ncorrect horse\n", capture_output=True)
    assert (ran.returncode, b"ada/mybot" in ran.stdout) == (0, True), ran


@pytest.mark.parametrize("page", ["README", "docs/tutorial"])
def test_the_japanese_page_has_the_same_code_commands_and_output_as_the_english(page):
    def blocks_and_files(text):
        blocks = [re.sub(" +# .*", "", block) for block in re.findall(r"```.*?```", text, re.DOTALL)]
        return blocks, re.findall(r"(?:this as|次を) `(.*?)`", text)

    assert blocks_and_files((ROOT / f"{page}.ja.md").read_text()) == blocks_and_files((ROOT / f"{page}.md").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("page", ["docs/course.md", "docs/contests.md"])
def test_the_commands_of_a_walk_through_work_as_written(user, page):
    env = user.env | {"PATH": f"{Path(sys.executable).parent}:{user.env['PATH']}"}
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        if kind == "csv":
            user.write("class.csv", block)
        else:
            ran = subprocess.run(["sh", "-ec", block], cwd=user.folder, env=env, capture_output=True, text=True)
            assert ran.returncode == 0, ran.stderr
    assert len(user.json("contest", "list")["contests"]) == 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_stdio_bot_in_the_protocol_plays_without_faults(user):
    require("node")
    user.write("js/bot.js", re.search(r"```js\n(.*?)```", (ROOT / "docs/protocol.md").read_text(), re.DOTALL)[1])
    user.write("js/bot.toml", 'run = "node bot.js"\nprotocol = "stdio"')
    assert [s["forfeits"] for s in user.json("match", "js", "greedy", "--deals", 5)["standings"]] == [0, 0]


@pytest.mark.parametrize("page", reference_tables.TABLES)
def test_the_tables_of_commands_and_routes_are_what_the_code_has(page):
    written = (ROOT / "docs" / page).read_text()
    assert written == reference_tables.up_to_date(page), "Run: python -m tests.support.reference_tables"


def test_the_readme_leads_to_every_page_of_the_manual():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text()))
    assert listed == {page.name for page in ROOT.glob("docs/*.md") if not page.name.endswith(".ja.md")}


def test_every_page_that_the_source_names_exists():
    sources = [path for top in ("arena", "dashboard", "proto", "worker") for path in (ROOT / top).rglob("*")]
    texts = [path.read_text() for path in sources if path.suffix in (".py", ".html", ".proto")]
    named = {name for text in texts for name in re.findall(r"docs/[\w.-]+\.md", text)}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_every_setting_is_in_the_manual():
    names = {*Settings.model_fields, "server", "token"} - {"service_name", "sandbox_problem"}
    settings = {f"ARENA_{name.upper()}" for name in names}
    assert set(re.findall(r"ARENA_\w+", (ROOT / "docs/settings.md").read_text())) == settings


def test_every_file_that_the_architecture_names_exists():
    named = re.findall(r"`([\w/]+(?:/|\.py|\.html|\.js|\.proto))`", (ROOT / "docs/architecture.md").read_text())
    tops = [ROOT / top for top in ("arena", "dashboard", "proto", "tests", "worker")]
    paths = [path for top in tops for path in (top, *top.rglob("*"))]
    assert named
    assert [name for name in named if not any(path.match(name) for path in paths)] == []
