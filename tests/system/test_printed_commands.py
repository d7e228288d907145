"""Every command that a page prints works as it is printed."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import arena_dashboard
from benchmarks.support.waiting import wait_for
from tests.support import web
from tests.support.bots import BIGGEST, bot_text
from tests.support.pages import commands_in, form_with
from tests.support.site import PASSWORD

pytestmark = pytest.mark.slow
TEMPLATES = Path(arena_dashboard.__file__).with_name("templates")


def test_every_command_that_a_page_prints_does_what_the_page_says(user, sandbox):
    user.skip_first_tournaments()
    # This name leads to loopback, but commands cannot tell, and so need --insecure as they would in a classroom.
    address = user.serve().address.replace("127.0.0.1", "127.1")
    env = {name: value for name, value in user.env.items() if not name.lower().endswith("_proxy")}
    env |= {"PATH": f"{Path(sys.executable).parent}:{env['PATH']}", "GRPC_DNS_RESOLVER": "native"}
    ran = []

    def run_commands(page, expected_status=None):
        for command in commands_in(page.text):
            ran.append(command)
            options = {"cwd": user.folder, "env": env, "text": True, "stdout": subprocess.PIPE}
            if command.startswith("arena connect"):
                user.started.append(process := subprocess.Popen(shlex.split(command), **options))
                assert "is online" in process.stdout.readline(), command
                process.terminate()
            else:
                result = subprocess.run(command, shell=True, input=PASSWORD, stderr=subprocess.STDOUT, **options)
                assert result.returncode == (expected_status or {}).get(command.split()[1], 0), (command, result.stdout)

    def press(path, button, files=None, **typed):
        form = form_with(button, browser.get(path).text, path)
        return browser.post(form.action, data=dict(form.filled(button, **typed)), files=files)

    def upload(text, number):
        press("/submit", "Upload", files={"file": ("mybot.py", text)})
        path = f"/bots/ada/mybot/versions/{number}"
        return wait_for(lambda: re.search(">(passed|failed)<", (page := browser.get(path)).text) and page, "a verdict")

    with web.Client(base_url=address, follow_redirects=True, trust_env=False) as browser:
        wait_for(lambda: browser.get("/api/v1/arena").json()["gateway"], "the gateway")
        press("/register", "Register", name="ada", password=PASSWORD)
        assert commands_in(browser.get("/submit").text)[0] == f"arena login {address} --name ada --insecure"
        run_commands(browser.get("/submit"))
        run_commands(press("/submit", "Get a bot token", remote_name="-it's far"))
        run_commands(browser.get("/bots/ada/-it's far"))

        press("/bots/ada/mybot", "Challenge", deals="1")
        wait_for(lambda: browser.get("/api/v1/tournaments/5").json()["state"] == "finished", "the challenge")
        challenge = browser.get("/tournaments/5")
        user.write("tournament-5.jsonl", browser.get("/api/v1/tournaments/5/records").content)
        run_commands(challenge)

        faulty = user.write("mybot.py", bot_text("assert not self.first")).read_text()
        version = upload(faulty, 2)
        user.write("fault.jsonl", browser.get("/bots/ada/mybot/versions/2/fault").content)
        run_commands(version, {"debug": 1})  # It shows the bot's error again.

        user.query("UPDATE validations SET passed = 1")
        press("/bots/ada/mybot", "Make active")
        press("/bots/ada/mybot", "Challenge", deals="1")
        run_commands(wait_for(lambda: commands_in((page := browser.get("/bots/ada/mybot")).text) and page, "a fault"))

        user.write("mybot.py", BIGGEST)
        press(review := "/bots/ada/mybot/review?version=1", "Review its latest 200 games")
        run_commands(wait_for(lambda: commands_in((page := browser.get(review)).text) and page, "a review"))

    in_templates = [line for path in TEMPLATES.iterdir() for line in commands_in(path.read_text())]
    assert sorted(line.split()[1] for line in ran) == sorted(line.split()[1] for line in in_templates)
