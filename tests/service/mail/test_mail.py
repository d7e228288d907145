"""Mail, through a real SMTP server."""

import re
import ssl

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from arena.service.mail import server
from arena.service.mail.occasions import queue_what_is_due
from arena.service.mail.sending import delete_old_mail, send_what_is_due
from arena.store.models import MailRow, TournamentRow
from tests.support.course import Course, copy_of, ok, refusal
from tests.support.site import PASSWORD
from tests.support.stores import change, everything_as_text, on_sqlite_only, rows
from tests.support.university import PUBLIC_URL, link_in, server_that_hangs, site_with

ADA, BOB, CY = (f"{name}@example.edu" for name in ("ada", "bob", "cy"))
CLASS_LIST = f"account,email,team\nada,{ADA},red\nbob,{BOB},blue\ncy,{CY},green\n"


class MailedCourse(Course):
    def __init__(self, store, mailbox, sandbox=None, **settings):
        self.mailbox = mailbox
        super().__init__(
            site_with(store, **mailbox.settings, public_url=PUBLIC_URL), sandbox, class_list=None, **settings
        )
        assert ok(self.import_list(CLASS_LIST))["links"] == []

    def deliver(self):
        """Do what the scheduler does once every pause is over, and return the mail."""
        queue_what_is_due(self.store)
        change(self.store, MailRow, MailRow.due_at.is_not(None), due_at=0)
        send_what_is_due(self.store)
        return self.mailbox.take()

    def with_everyone_invited(self):
        self._links = {address.partition("@")[0]: link_in(message) for address, message in self.deliver().items()}
        return self

    def forgot(self, name):
        return self.site.visitor().client.post(
            "/api/v1/password-resets", json={"name": name}, headers={"Host": "evil.example"}
        )


@pytest.fixture
def mailed(store, mailbox):
    return MailedCourse(store, mailbox)


def path_in(message):
    return link_in(message).removeprefix(PUBLIC_URL)


def works(course, message):
    return course.site.visitor().get(path_in(message)).status_code == 200


def test_everyone_is_invited_once_with_a_link_that_is_stored_nowhere(mailed):
    sent = mailed.deliver()
    assert (set(sent), link_in(sent[ADA]).startswith(f"{PUBLIC_URL}/reset/")) == ({ADA, BOB, CY}, True)
    assert link_in(sent[ADA]).rpartition("/")[2] not in everything_as_text(mailed.store)
    assert mailed.site.visitor().post(path_in(sent[ADA]), password=PASSWORD).location == "/contests/course"
    ok(mailed.import_list(CLASS_LIST))
    assert mailed.deliver() == {}
    assert [link["account"] for link in ok(mailed.import_list("account\ndee"))["links"]] == ["dee"]


def test_a_corrected_address_gets_an_invitation_and_the_wrong_ones_link_ends(mailed):
    wrong = mailed.deliver()[ADA]
    ok(mailed.import_list("account,email\nada,right@example.edu"))
    ((address, right),) = mailed.deliver().items()
    assert (address, works(mailed, wrong), works(mailed, right)) == ("right@example.edu", False, True)


def test_a_reset_goes_to_the_listed_address_and_its_answer_gives_nothing_away(mailed):
    ada = mailed.with_everyone_invited()["ada"]
    answers = [mailed.forgot(name) for name in ("Ada", BOB.upper(), "boss", "nobody", "a\0b")]
    assert {(answer.status_code, answer.data) for answer in answers} == {(204, b"")}
    sent = mailed.deliver()
    assert (set(sent), "evil" in str(sent[ADA]), ada.get("/account").status_code) == ({ADA, BOB}, False, 200)
    mailed.site.visitor().post(path_in(sent[ADA]), password="a new one")
    assert (ada.get("/account").status_code, works(mailed, sent[ADA])) == (302, False)


@on_sqlite_only
def test_resets_are_limited_alike_for_names_that_exist_and_that_do_not(mailed):
    mailed.with_everyone_invited()
    for name in ("ada", "nobody"):
        assert [mailed.forgot(name).status_code for _ in range(4)] == [204, 204, 204, 429]
    assert mailed.site.visitor().post("/forgot", name="ADA").status_code == 429
    assert list(mailed.deliver()) == [ADA]
    assert [mailed.forgot(f"guess{number}").status_code for number in range(100)][-1] == 429


@on_sqlite_only
def test_another_contests_list_cannot_send_a_reset_elsewhere(mailed):
    assert mailed.with_everyone_invited()["ada"].account.name == "ada"
    other = Course(mailed.site, boss=mailed.boss, slug="other", class_list="account,role\nowen,owner")
    other.boss = other["owen"]
    ok(other.boss.api("PUT", f"{other.path}/members/ada", json={"email": "owen@example.edu"}))
    assert "/reset/" not in mailed.deliver()["owen@example.edu"].get_content()
    mailed.forgot("ada")
    assert list(mailed.deliver()) == [ADA]


@on_sqlite_only
def test_with_the_institutions_login_no_mail_has_a_link_that_would_get_round_it(store, mailbox, provider):
    site_with(store, **provider.settings)
    course = MailedCourse(store, mailbox)
    assert link_in(course.deliver()[ADA]) == f"{PUBLIC_URL}/login?next=/contests/course"
    course.forgot("ada")
    assert course.deliver() == {}


def test_without_mail_a_reset_says_whom_to_ask_and_an_assistant_makes_contestants_links(course):
    assert "ask its staff" in refusal(course.site.visitor().api("POST", "/password-resets", json={"name": "ada"}))[1]
    ok(course.import_list("account,role\nolga,owner"))
    statuses = {name: course["tutor"].post(f"/organiser/accounts/{name}/reset") for name in ("ada", "olga", "boss")}
    assert [answer.status_code for answer in statuses.values()] == [200, 403, 403]
    link = re.search(r"/reset/reset_\w+", statuses["ada"].text)[0]
    ok(course.import_list("account,role\nada,owner"))
    assert course.site.visitor().get(link).status_code == 404


def test_mail_waits_for_a_server_that_is_down_or_hangs_and_staff_see_why(mailed, mailbox, monkeypatch):
    mailbox.stop()
    assert mailed.deliver() == {}
    assert mailed.boss.get(f"{mailed.path}/members").text.count("Connection refused") == 3
    monkeypatch.setattr(server, "TIMEOUT_SECONDS", 0.2)
    with server_that_hangs() as port:
        site_with(mailed.store, smtp_url=f"smtp://127.0.0.1:{port}")
        assert mailed.deliver() == {}
    assert "timed out" in mailed.boss.get("/organiser").text
    monkeypatch.setattr(server, "TIMEOUT_SECONDS", 90)
    site_with(mailed.store, **mailbox.settings)
    mailbox.start()
    assert set(mailed.deliver()) == {ADA, BOB, CY}
    assert "not delivered" not in mailed.boss.get(f"{mailed.path}/members").text


def test_a_refused_address_holds_up_no_other_and_is_tried_again_only_if_that_may_help(mailed, mailbox):
    mailbox.refusals = {ADA: "550 <b>No such user</b>", BOB: "451 Try later"}
    assert list(mailed.deliver()) == [CY]
    page = mailed.boss.get(f"{mailed.path}/members").text
    assert ("550 &lt;b&gt;No such user" in page, page.count("given up"), page.count("is tried again")) == (True, 1, 1)
    mailbox.refusals = {}
    assert list(mailed.deliver()) == [BOB]
    mailed.boss.post(f"{mailed.path}/mail")
    assert list(mailed.deliver()) == [ADA]


@on_sqlite_only
def test_a_server_elsewhere_gets_mail_and_the_password_only_over_tls_that_checks_out(
    mailed, mailbox, monkeypatch, tmp_path
):
    def problem():
        assert mailed.deliver() == {}
        return rows(mailed.store, MailRow.problem)[0][0]

    monkeypatch.setattr(server, "is_loopback", lambda host: False)
    site_with(mailed.store, smtp_url=f"smtp://me:p%40ss@127.0.0.1:{mailbox.port}")
    assert "STARTTLS" in problem()
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    mailbox.stop()
    mailbox.start(
        tls_context=context,
        auth_required=True,
        authenticator=lambda *given: AuthResult(success=tuple(given[-1]) == (b"me", b"p@ss")),
    )
    assert "CERTIFICATE_VERIFY_FAILED" in problem()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert set(mailed.deliver()) == {ADA, BOB, CY}


@on_sqlite_only
def test_a_title_stays_text_in_the_subject(store, mailbox):
    message = MailedCourse(store, mailbox, title="ゲーム =?utf-8?q?x=0D=0ABcc:_eve@example.edu?=").deliver()[ADA]
    assert (message["Subject"], message["Bcc"]) == (
        "ゲーム = ?utf-8?q?x=0D=0ABcc:_eve@example.edu?=: your account",
        None,
    )


def test_teams_with_nothing_valid_are_reminded_once_for_each_deadline_unless_they_want_no_reminders(mailed):
    mailed.with_everyone_invited().upload("ada")
    mailed.upload("bob", passed=False)
    mailed["cy"].post("/account/reminders")
    mailed.announce(bots=["greedy"], pass_mark=0.5, name="Later", at=mailed.time(3 * 86400))
    assert mailed.deliver() == {}
    number = mailed.announce(bots=["greedy"], pass_mark=0.5, name="M1", at=mailed.time(3600))
    assert {address: message["Subject"] for address, message in mailed.deliver().items()} == {
        BOB: "course: M1 is due soon"
    }
    assert mailed.deliver() == {}
    ok(mailed.boss.api("POST", f"/tournaments/{number}/extensions", json={"team": "blue", "until": mailed.time(7200)}))
    assert list(mailed.deliver()) == [BOB]

    mailed["cy"].post("/account/reminders", reminders="on")
    queue_what_is_due(mailed.store)
    mailed.upload("cy")
    assert mailed.deliver() == {}


def test_results_are_announced_once_they_are_final_and_released_and_say_no_mark(
    store, mailbox, sandbox, copies_in_process
):
    course = MailedCourse(store, mailbox, sandbox).with_everyone_invited()
    course.upload("ada", code=copy_of("counter"))
    number = course.announce(bots=["random"], pass_mark=0.1, name="M1", audience="staff")
    ok(
        course.boss.api(
            "POST", f"/tournaments/{number}/extensions", json={"team": "blue", "until": course.time(3 * 86400)}
        )
    )
    course.play()
    assert course.deliver() == {}
    ok(course.release(number, "own"))
    sent = course.deliver()
    assert (set(sent), link_in(sent[ADA]), "passed" in str(sent[ADA])) == (
        {ADA, CY},
        f"{PUBLIC_URL}/tournaments/{number}",
        False,
    )
    change(store, MailRow, created_at=0)
    delete_old_mail(store)
    assert (course.deliver(), rows(store, MailRow.kind)) == ({}, 2 * [("results",)])

    ok(course.boss.api("DELETE", f"/tournaments/{number}/extensions/blue"))
    change(store, TournamentRow, finished_at=1, released_at=1)
    assert course.deliver() == {}
