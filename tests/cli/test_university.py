"""The commands and settings for a university."""

from itertools import takewhile

import pytest

from arena.errors import InputError
from arena.service.admin.doctor import examine
from arena.settings import load_settings
from tests.support import class_lists
from tests.support.gradebooks import as_canvas_reads

MAIL = {"ARENA_MAIL_FROM": "arena@example.edu", "ARENA_PUBLIC_URL": "https://arena.example"}
CLIENT = {"ARENA_OIDC_CLIENT_ID": "arena", "ARENA_OIDC_CLIENT_SECRET": "secret"}


@pytest.mark.slow
def test_a_canvas_list_gets_an_overridden_mark_goes_back_and_is_erased(user):
    user.run("contest", "new", "ai")
    guessed = user.run(
        "contest", "import", "ai", user.write("other.csv", "ID,Wer\n1,One"), "--column", "Wer=name", "--dry-run"
    )
    assert ("(One): new account" in guessed.stdout, '--column "ID=external_id"' in guessed.stdout) == (True, True)
    links = user.json("contest", "import", "ai", user.write("class.csv", class_lists.CANVAS_GROUPS))["links"]
    assert [link["email"] for link in links] == ["one@example.edu", "two@example.edu"]
    assert "Section 002: Lynx & Fox" in user.run("contest", "members", "ai").stdout
    user.run("tournament", "greedy", "--contest", "ai", "--name", "M1", "--pass-mark", 0.5, "--points", 10)
    assert "give either" in user.run("organise", "override", 1, "9001").stderr
    assert "partial (4 points)" in user.run("organise", "override", 1, "9001", "--points", 4, "--reason", "ill").stderr
    user.run("organise", "edit", 1, "--points", 20)
    possible, grades = as_canvas_reads(user.run("contest", "marks", "ai", "--for", "canvas").stdout.encode())
    assert (possible, list(grades.values())) == ({"M1": 20}, [[4], [0]])
    assert "has no games" in user.run("organise", "show-games", 1, "9001").stderr

    user.run("contest", "set", "ai", "--archived")
    assert "With --yes, these are erased for good: 9001, 9002" in user.run("organise", "erase-students", "ai").stdout
    assert len(user.json("contest", "members", "ai")["members"]) == 2
    user.run("organise", "erase-students", "ai", "--yes")
    assert user.json("contest", "members", "ai")["members"] == []


@pytest.mark.parametrize(
    ("env", "complaint"),
    [
        ({"ARENA_SMTP_URL": "smtp://mail.example"}, "ARENA_SMTP_URL also needs ARENA_MAIL_FROM and ARENA_PUBLIC_URL"),
        (MAIL | {"ARENA_SMTP_URL": "smtp://me:hunter/2@mail.example"}, "ARENA_SMTP_URL: write smtp://"),
        (MAIL | {"ARENA_SMTP_URL": "mail.example:25"}, "ARENA_SMTP_URL: write smtp://"),
        ({"ARENA_MAIL_FROM": "Arena"}, "write ADDRESS or NAME <ADDRESS>"),
        (
            {"ARENA_OIDC_ISSUER": "https://login.example"},
            "also needs ARENA_OIDC_CLIENT_ID and ARENA_OIDC_CLIENT_SECRET",
        ),
        (CLIENT | {"ARENA_OIDC_ISSUER": "http://localhost.example"}, "starts with https://"),
        ({"ARENA_PRIVACY_URL": "javascript:alert(1)"}, "starts with https://"),
    ],
)
def test_a_bad_setting_is_named_without_its_secret(monkeypatch, env, complaint):
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=complaint) as refusal:
        load_settings()
    assert "hunter" not in str(refusal.value)


def test_the_doctor_says_whether_the_mail_server_and_the_provider_answer(monkeypatch, tmp_path, mailbox, provider):
    def states(smtp_url, issuer):
        for name, value in (MAIL | CLIENT | {"ARENA_SMTP_URL": smtp_url, "ARENA_OIDC_ISSUER": issuer}).items():
            monkeypatch.setenv(name, value)
        return [
            each.state
            for each in takewhile(lambda each: each.check != "disk", examine())
            if each.check in ("mail", "login")
        ]

    monkeypatch.setenv("ARENA_DATA", str(tmp_path))
    assert states(mailbox.settings["smtp_url"], provider.address) == ["ok", "ok"]
    mailbox.stop()
    assert states(mailbox.settings["smtp_url"], f"{provider.address}/elsewhere") == ["failed", "failed"]
