"""A slip that is corrected leaves no trace in the marks."""

from dataclasses import astuple
from random import Random

import pytest

from arena.errors import ForbiddenError, InputError
from arena.service.contests.members import remove_member
from arena.service.moderation.bars import bar_bot
from arena.service.tournaments.disqualification import disqualify, preview_disqualification
from arena.service.tournaments.milestones import corrections
from arena.service.tournaments.reports import report
from arena.store.models import TableRow, TeamChangeRow
from tests.support.course import Course, ok
from tests.support.stores import change, on_sqlite_only, rows
from tests.support.term import TEAM_OF, Term

STRENGTHS = ("random", "rusher", "counter")


# Each of these makes a slip about a student, and returns its correction.


def removal(term, student, rng):
    remove_member(*term.who, term.course.slug, term.prefix + student)
    return lambda: term.enrol(student, rng.choice([None, TEAM_OF[student]]))


def wrong_team(term, student, rng):
    then = term.course.time()
    term.enrol(student, rng.choice([team for team in ("red", "blue", "green") if team != TEAM_OF[student]]))
    return lambda: term.enrol(student, TEAM_OF[student], since=then)


def wrong_extension(term, student, rng):
    index, team = rng.randrange(len(term.numbers)), term.team(student)
    corrections.extend(*term.who, term.numbers[index], team, term.course.time(rng.choice([0, 3600])))
    if right := term.extensions.get((index, team)):
        return lambda: corrections.extend(*term.who, term.numbers[index], team, right)
    return lambda: corrections.withdraw_extension(*term.who, term.numbers[index], team)


def wrong_deadline(term, student, rng):
    index = rng.randrange(len(term.numbers))
    corrections.move_deadline(*term.who, term.numbers[index], term.course.time(rng.choice([-3600, 0, 3600])))
    return lambda: corrections.move_deadline(*term.who, term.numbers[index], term.deadlines[index])


def striking(term, student, rng):
    corrections.strike(*term.who, number := rng.choice(term.numbers))
    return lambda: corrections.strike(*term.who, number, False)


def disqualification(term, student, rng):
    bot = rng.choice(report(*term.who, number := rng.choice(term.numbers)).participants).bot
    disqualify(*term.who, number, bot, "a slip")
    return lambda: corrections.requalify(*term.who, number, bot)


def bar(term, student, rng):
    bar_bot(*term.who, bot := f"{term.team(student)}/bot", "a slip", term.course.slug)
    return lambda: bar_bot(*term.who, bot, None, term.course.slug)


SLIPS = (removal, wrong_team, wrong_extension, wrong_deadline, striking, disqualification, bar)


def twin_terms(site, sandbox):
    boss = site.member("boss", organiser=True)
    for prefix in ("clean-", "slips-"):
        listed = "".join(f"{prefix}{student},,{team}\n" for student, team in TEAM_OF.items())
        yield Term(Course(site, sandbox, boss, prefix.strip("-"), f"account,name,team\n{listed}"), prefix)


@on_sqlite_only
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3))])
def test_any_slip_and_its_correction_give_the_marks_of_a_history_without_it(site, sandbox, copies_in_process, seed):
    rng, (clean, slipping) = Random(seed), twin_terms(site, sandbox)

    def in_both(act, *arguments):
        for term in clean, slipping:
            act(term, *arguments)

    for student in ("ada", "cy", "dee"):
        in_both(Term.upload, student, "bot", rng.choice(STRENGTHS))
    in_both(Term.milestone, clean.course.time())
    for slip in rng.sample(SLIPS, len(SLIPS)):
        victim = rng.choice(list(TEAM_OF))
        in_both(Term.upload, victim, rng.choice(["bot", "other"]), rng.choice(STRENGTHS), rng.random() < 0.8)
        if rng.random() < 0.3:
            in_both(Term.extend, rng.randrange(len(clean.numbers)), rng.choice(list(TEAM_OF)), clean.course.time())
        correct = slip(slipping, victim, rng)
        # The term goes on meanwhile.
        other = rng.choice([student for student in TEAM_OF if TEAM_OF[student] != TEAM_OF[victim]])
        in_both(Term.upload, other, "bot", rng.choice(STRENGTHS))
        if slip in (removal, wrong_team, bar) and rng.random() < 0.7:
            in_both(Term.milestone, clean.course.time())
        if rng.random() < 0.7:
            clean.course.play()
        correct()
    clean.course.play()
    assert slipping.marks() == clean.marks()
    assert {status for statuses in clean.statuses().values() for status in statuses} <= {"passed", "failed"}
    standings = [
        [[(row.rank, row.elo, row.games) for row in report(*term.who, number).standings] for number in term.numbers]
        for term in (clean, slipping)
    ]
    assert standings[0] == standings[1]


def in_short(changed_marks):
    return [(each.account, each.before, each.after) for each in changed_marks]


def test_only_a_version_without_a_result_is_played_and_each_act_says_whose_marks_it_changes(term):
    until = term.course.time()
    foreseen = corrections.extend(*term.who, 1, "blue", until, dry_run=True)
    assert (in_short(foreseen), term.statuses()["cy"]) == ([("cy", "failed", "pending")], ["failed"])
    assert term.extend(0, "cy", until) == foreseen
    term.course.play()
    tables = rows(term.course.store, TableRow.id)
    assert in_short(corrections.withdraw_extension(*term.who, 1, "blue")) == [("cy", "passed", "failed")]
    assert corrections.withdraw_extension(*term.who, 1, "blue") == []
    assert in_short(corrections.move_deadline(*term.who, 1, until)) == [("cy", "failed", "passed")]
    term.course.play()
    assert (rows(term.course.store, TableRow.id), term.statuses()["cy"]) == (tables, ["passed"])
    assert [astuple(each)[2:4] for each in corrections.strike(*term.who, 1)][2:] == [
        ("passed", None),
        ("nothing handed in", None),
    ]
    assert term.statuses()["ada"] == []


@on_sqlite_only
def test_an_extension_under_a_members_own_name_is_refused_with_the_teams(term):
    term.enrol("dee", "blue", since="2020-01-01 00:00")
    for act, arguments in (corrections.extend, [term.course.time()]), (corrections.withdraw_extension, []):
        with pytest.raises(InputError, match="dee gets this mark with the team blue: name that team"):
            act(*term.who, 1, "Dee", *arguments)


@on_sqlite_only
def test_a_late_joiner_has_the_marks_of_their_first_team_unless_that_was_a_slip_of_a_day(term):
    assert in_short(term.enrol("eve", "red").changed_marks) == [("eve", None, "passed")]
    assert in_short(term.enrol("eve", "blue").changed_marks) == [("eve", "passed", "failed")]
    two_days_earlier = TeamChangeRow.since - 2 * 86400
    corrections.move_deadline(*term.who, 1, term.course.time(-3 * 86400))
    change(term.course.store, TeamChangeRow, since=two_days_earlier)
    term.enrol("eve", "red")
    assert term.marks()["eve"][0].team == "blue"


@on_sqlite_only
def test_a_removal_says_what_it_would_do_and_an_archived_course_refuses_it(term):
    foreseen = remove_member(*term.who, "course", "cy", dry_run=True)
    assert (foreseen.resting_bots, in_short(foreseen.changed_marks)) == (["blue/bot"], [("cy", "failed", None)])
    ok(term.course.boss.api("PATCH", term.course.path, json={"archived": True}))
    with pytest.raises(ForbiddenError, match="archived"):
        remove_member(*term.who, "course", "cy")
    assert "cy" in term.marks()


@on_sqlite_only
def test_a_milestone_is_marked_without_a_disqualified_opponent_and_keeps_its_last_one(term):
    number = term.milestone(term.course.time())
    term.course.play()
    foreseen = preview_disqualification(*term.who, number, "greedy").changed_marks
    before = term.marks()
    disqualify(*term.who, number, "greedy", "too strong")
    after = term.marks()
    assert [(after[name][1].games, after[name][1].status != "pending") for name in ("ada", "cy")] == [(4, True)] * 2
    assert [each.account for each in foreseen] == [
        name for name in after if after[name][1].share != before[name][1].share
    ]
    with pytest.raises(InputError, match="strike it from the marks instead"):
        disqualify(*term.who, number, "baiter", "too")


@on_sqlite_only
def test_a_bar_does_not_reach_back_into_a_mark_that_was_played_for(term):
    bar_bot(*term.who, "red/bot", "rude", "course")
    term.course.play()
    assert term.statuses()["ada"] == ["passed"]
