"""The parts of finding copies that need no arena."""

from types import SimpleNamespace

import numpy as np
import pytest

from arena import Bot, Rules
from arena.hosting.code_files import tidied_hash
from arena.hosting.in_process import InProcessBot
from arena.lab.copies import choices
from arena.lab.copies.likeness import ChoiceTable, Comparison, pack_choices
from arena.lab.copies.positions import secret_positions


def likeness_of_the_first_two(rows, teams=None):
    return Comparison(ChoiceTable(list(map(pack_choices, rows)), teams or range(len(rows))), 0).likeness(1)


def with_noise(row, share, rng):
    return np.where(rng.random(len(row)) < share, rng.integers(100, 600, len(row)), row)


def test_the_same_agreement_stands_out_only_if_the_shared_choices_are_rare():
    rng = np.random.default_rng(1)
    template, strangers = rng.integers(10, size=500), list(rng.integers(10, size=(30, 500)))
    family = [with_noise(template, 0.03, rng) for _ in range(10)]
    alone, among_many = likeness_of_the_first_two(family[:2] + strangers), likeness_of_the_first_two(family + strangers)
    assert alone.agreement == among_many.agreement == pytest.approx(0.94, abs=0.03)
    assert (alone.stands_out(of_a_house_bot=False), among_many.stands_out(of_a_house_bot=False)) == (True, False)
    assert among_many.stands_out(of_a_house_bot=True)
    assert likeness_of_the_first_two([template] * 10 + strangers).stands_out(of_a_house_bot=False)
    # The two teams' other versions do not make their choices common.
    assert likeness_of_the_first_two(family + strangers, [0, 1] * 5 + [*range(2, 32)]).stands_out(of_a_house_bot=False)


def test_what_two_bots_have_from_one_starter_is_not_rare_even_if_nobody_else_began_there():
    rng = np.random.default_rng(1)
    starter, strangers = rng.integers(10, size=500), list(rng.integers(10, size=(30, 500)))
    changed = with_noise(starter, 0.15, rng)
    rows = [changed, with_noise(changed, 0.01, rng), *(with_noise(starter, 0.03, rng) for _ in range(2)), starter]
    table = ChoiceTable(list(map(pack_choices, rows + strangers)), range(35), starters=[4])
    copied, honest = Comparison(table, 0).likeness(1), Comparison(table, 2).likeness(3)
    assert (copied.stands_out(of_a_house_bot=False), honest.agreement > 0.9, honest.rare_choices) == (True, True, 0)


def test_positions_that_either_bot_left_out_do_not_count():
    first, second = [1] * 150 + [-1] * 350, [-1] * 30 + [1] * 90 + [2] * 30 + [-1] * 350
    found = likeness_of_the_first_two([first, second])
    assert (found.positions, found.agreement) == (120, 0.75)
    assert likeness_of_the_first_two([first, [1] * 99 + [-1] * 401]).agreement == 0


@pytest.mark.parametrize("rules", [Rules("duel", 2), Rules("classic", 4, ("free-draw",))], ids=str)
def test_the_positions_come_from_the_secret_and_each_has_a_choice(rules):
    positions, other = secret_positions(rules, "one"), secret_positions(rules, "other")
    assert secret_positions.__wrapped__(rules, "one") == positions
    assert positions.checksum != other.checksum
    assert len({game.deck for game in positions.games + other.games}) == 1000
    views = list(map(positions.view, range(500)))
    assert min(len(view.legal) for view in views) == 2
    assert {view.phase for view in views} >= {"play", "draw", "take-or-leave", "reclaim-or-discard"}


def test_a_bot_is_asked_only_until_the_time_is_up(monkeypatch):
    asked = []

    class TakesASecond(Bot):
        def choose(self, view):
            asked.append(view)
            return view.legal[0]

    monkeypatch.setattr(choices, "time", SimpleNamespace(monotonic=lambda: len(asked)))
    found = choices.choices_of(InProcessBot("slow", TakesASecond), secret_positions(Rules("duel", 2), "one"))
    assert (len(asked), min(found[:60]) >= 0, set(found[60:])) == (80, True, {choices.NO_CHOICE})


@pytest.mark.parametrize(
    ("path", "code", "with_comments", "other"),
    [
        (
            "a.py",
            'x = "#1"\nif x:\n  y',
            '\ufeff"""Mine."""\r\nx = "#1"  # it\'s\nif x:\n  """A\n#"""\n  y',
            'x = "#2"\nif x:\n  y',
        ),
        ("a.py", 'x = """\n# 1\n"""', '# 0\nx = """\n# 1\n"""', 'x = """\n# 2\n"""'),
        ("a.py", 'x = (\n"""1"""\n)', '\tr"""Mine."""\nx = (\n"""1"""\n)', 'x = (\n"""2"""\n)'),
        ("a.js", "f('//1', `\n/* 1 */`)", "/* a\n'b */\nf('//1', `\n/* 1 */`) // c", "f('//1', `\n/* 2 */`)"),
        ("a.cpp", "#include <a>\nf('\"');", "#include <a> // b\nf('\"'); // \"", "#include <b>\nf('\"');"),
        ("a.rs", 'f<\'a>("\\"//1")', '/// Doc.\nf<\'a>("\\"//1") // it\'s', 'f<\'a>("\\"//2")'),
    ],
)
def test_the_comparison_of_text_ignores_comments_and_nothing_in_strings(path, code, with_comments, other):
    plain, commented, changed = (tidied_hash(path, text.encode()) for text in (code, with_comments, other))
    assert plain == commented != changed


@pytest.mark.parametrize("piece", ["/* ", '"', "'''a", "`\\", " ", ", ", '"\\'])
def test_text_that_never_closes_is_hashed_all_the_same(piece):
    assert {len(tidied_hash(path, b"x\n" + piece.encode() * 300_000)) for path in ("a.py", "a.js", "a.c")} == {32}
