"""A course with milestones, for tests of its marks."""

from dataclasses import replace

import pytest

from arena.competition.pool import Pool
from arena.competition.terms import Terms
from arena.service.contests.class_list import ListedPerson
from arena.service.contests.enrolment import enrol_people
from arena.service.contests.requests import ImportOptions
from arena.service.marks.sheet import marks
from arena.service.permissions import OPERATOR
from arena.service.tournaments.announce import TournamentRequest, announce
from arena.service.tournaments.milestones import corrections
from tests.support.bots import DUEL
from tests.support.course import copy_of

TEAM_OF = {"ada": "red", "bob": "red", "cy": "blue", "dee": ""}


class Term:
    """One contest's history. Its accounts' names begin with its `prefix`, and its milestones are counted from 0."""

    def __init__(self, course, prefix=""):
        self.course, self.prefix, self.who = course, prefix, (course.store, OPERATOR)
        self.numbers, self.deadlines, self.extensions = [], [], {}

    def team(self, student):
        return TEAM_OF[student] or self.prefix + student

    def upload(self, student, name="bot", strength="counter", passed=True):
        self.course.upload(self.prefix + student, name, copy_of(strength), passed)

    def milestone(self, deadline, opponents=("greedy", "baiter")):
        terms = Terms(2, format="milestone", pass_mark=0.5, deadline=deadline)
        request = TournamentRequest(Pool(DUEL), terms, opponents, seed=f"{len(self.numbers)}", contest=self.course.slug)
        self.numbers.append(announce(*self.who, request))
        self.deadlines.append(deadline)
        return self.numbers[-1]

    def extend(self, index, student, until):
        self.extensions[index, self.team(student)] = until
        return corrections.extend(*self.who, self.numbers[index], self.team(student), until)

    def enrol(self, student, team, **options):
        person = ListedPerson(self.prefix + student, team=team)
        return enrol_people(*self.who, self.course.slug, [person], ImportOptions(**options))

    def marks(self):
        return {
            member.account.removeprefix(self.prefix): [self._plain(result) for result in member.results]
            for member in marks(*self.who, self.course.slug).members
        }

    def statuses(self):
        return {account: [result.status for result in results] for account, results in self.marks().items()}

    def _plain(self, result):
        bot, reason = result.bot and result.bot.removeprefix(self.prefix), str(result.reason).replace(self.prefix, "")
        return replace(result, team=result.team.removeprefix(self.prefix), bot=bot, reason=reason)


@pytest.fixture
def term(quick_course):
    """Red has passed its milestone, blue has failed it and has uploaded a strong bot too late, and dee has nothing."""
    term = Term(quick_course)
    term.upload("ada")
    term.upload("cy", strength="random")
    term.milestone(quick_course.time(), ["rusher"])
    term.upload("cy")
    quick_course.play()
    assert term.statuses() == {"ada": ["passed"], "bob": ["passed"], "cy": ["failed"], "dee": ["nothing handed in"]}
    return term
