"""Many tables on one process for each bot, and matches that are parked and go on."""

from collections import Counter
from itertools import combinations

import pytest

from arena import Rules
from arena.game.replay import replay
from arena.reasons import Code, Reason
from arena.referee.clock import parse_clock
from arena.referee.deals import Dealer
from arena.referee.heat import HeatReferee
from arena.referee.live_game import Offence
from arena.referee.live_match import LiveMatch
from arena.referee.match import Referee
from arena.referee.time_limit import TimeLimit
from arena.store.parking import pack_progress, unpack_progress
from tests.support.bots import DUEL, SECRET, faults, house, make_bot

AT_RANDOM = "return self.rng.choice(view.legal)"


def round_robin(bots, deals, rules=DUEL):
    tables = combinations([bot.name for bot in bots], rules.players)
    return [LiveMatch(Dealer(rules, SECRET, number), range(deals), names) for number, names in enumerate(tables)]


def records_of(match):
    return [record for deal in match.records_by_deal() for record in deal]


def play_heat(bots, matches, clock="5+0.1", **options):
    with HeatReferee(bots, parse_clock(clock), **options) as referee:
        referee.play_matches(matches)
    return matches


def play_alone(bots, match, clock="5+0.1"):
    seated = [bot for name in match.names for bot in bots if bot.name == name]
    with Referee(match.dealer, seated, parse_clock(clock)) as referee:
        return [record for deal in referee.play(match.deals) for record in deal]


def with_a_diary(folder, name, more=""):
    """Each of its processes writes down every game that it is given, as the cards that were turned up and its seat."""
    note = f"print(os.getpid(), view.history[:6], view.seat, sep='|', file=open({str(folder / name)!r}, 'a'))"
    return make_bot(folder, f"if self.first: {note}\n{more}\n{AT_RANDOM}", name=name)


def diary(folder, name):
    return [tuple(line.split("|")) for line in (folder / name).read_text().splitlines()]


@pytest.mark.parametrize(("rules", "count"), [(DUEL, 3), pytest.param(Rules("classic", 3), 4, marks=pytest.mark.slow)])
def test_a_heat_has_the_games_of_its_tables_played_alone_on_one_process_for_each_rotation(tmp_path, rules, count):
    bots = [with_a_diary(tmp_path, "ann"), *map(house, ["random", "greedy", "rusher"][: count - 1])]
    matches = play_heat(bots, round_robin(bots, 3, rules))
    seen = diary(tmp_path, "ann")
    assert len({process for process, _, _ in seen}) == rules.players
    assert len({(process, cards) for process, cards, _ in seen}) == len(seen) == 3 * rules.players * (count - 1)
    assert [records_of(match) for match in matches] == [play_alone(bots, match) for match in matches]


@pytest.mark.slow
@pytest.mark.parametrize("trouble", ["os._exit(1)", "time.sleep(60)", "raise MemoryError"])
def test_a_bot_that_crashes_hangs_or_fails_costs_the_rest_of_its_heat_nothing(tmp_path, trouble):
    bad = with_a_diary(tmp_path, "bad", f"if self.moves == 2: {trouble}")
    bots = [with_a_diary(tmp_path, "ann", ""), bad, house("random")]
    with_bad, without, also_with_bad = play_heat(bots, round_robin(bots, 2), clock="0.3+0.1")
    for name in ("ann", "bad"):
        seats_of = Counter((process, cards) for process, cards, _ in diary(tmp_path, name))
        assert set(seats_of.values()) == {1}
    assert records_of(without) == play_alone(bots, without)
    assert {name for match in (with_bad, also_with_bad) for _, name, _ in faults(records_of(match))} == {"bad"}


@pytest.mark.slow
def test_a_rival_that_can_kill_a_bot_makes_it_forfeit_at_no_other_table(tmp_path):
    # Only `random` lays a lone joker while it has other cards.
    fragile = (
        "if any(e.kind == 'play' and e.cards == (14,) and e.seat != view.seat for e in view.history[:40]): os._exit(1)"
    )
    bots = [make_bot(tmp_path, fragile, name="ann"), house("random"), house("greedy"), make_bot(tmp_path, name="bob")]
    with_random, *others = play_heat(bots, round_robin(bots, 40)[:3])
    assert 0 < len(faults(records_of(with_random))) <= len(faults(play_alone(bots, with_random)))
    assert [faults(records_of(match)) for match in others] == [[], []]


@pytest.mark.slow
def test_a_bot_that_takes_one_game_at_a_time_finishes_its_tables_when_a_rival_keeps_dying(tmp_path):
    single = make_bot(tmp_path, on_import="Bot.max_games = 1", name="single")
    bots = [make_bot(tmp_path, "os._exit(1)", name="bad"), single, house("greedy")]
    assert faults(records_of(play_heat(bots, round_robin(bots, 2))[2])) == []


JOINS_LATE = "any(event.kind == 'play' and event.seat == view.seat for event in view.history)"
PLANS_ITS_TURN = f"""
if self.first and {JOINS_LATE}: raise AttributeError("it has not seen the game begin")
return random.choice(view.legal)
"""


def test_the_death_of_a_bot_restarts_no_other_and_makes_no_other_forfeit(tmp_path):
    crasher = make_bot(tmp_path, "if self.moves == 9 and self.rng.random() < 0.3: os._exit(1)", name="crasher")
    bots = [with_a_diary(tmp_path, "planner", PLANS_ITS_TURN), crasher, house("greedy")]
    matches = play_heat(bots, round_robin(bots, 6))
    assert len({process for process, _, _ in diary(tmp_path, "planner")}) == 2
    assert {name for match in matches for _, name, _ in faults(records_of(match))} <= {"crasher"}


def test_a_bot_that_exits_on_purpose_gains_no_time(tmp_path):
    # Each process spends most of the bank at its first move, and exits when it meets its third game.
    quitter = make_bot(
        tmp_path,
        on_import="Bot.max_games = 1\ngames = []",
        on_choose="""
        if self.first: games.append(self)
        if len(games) > 2: os._exit(1)
        if self.first and len(games) == 1: burn(0.7); self.note("bank")
        """,
    )
    bots = [quitter, house("greedy"), house("rusher")]
    matches = play_heat(bots, round_robin(bots, 3)[:2], clock="1+0.001")
    notes = [note for match in matches for record in records_of(match) for note in record.notes.values()]
    assert 0 < notes.count("bank") <= DUEL.players


def one_job(bots, match, clock="5+0.1", stop_when=lambda: True):
    """Play until `stop_when` holds while a game is open, and return the match as it would be loaded again."""
    limit = TimeLimit(1000)

    def on_tick(_):
        if stop_when():
            limit.expire()

    play_heat(bots, [match], clock, limit=limit, on_tick=on_tick)
    return LiveMatch(match.dealer, match.deals, match.names, unpack_progress(pack_progress(match.progress)))


@pytest.mark.parametrize("coded", [True, False], ids=["with a code", "as 0.2.0 stored it"])
def test_an_expulsion_keeps_its_reason_while_the_match_is_parked(coded):
    why = Reason(Code.BOT_ENDED, how=Reason(Code.NOT_CONNECTED, seconds=30))
    bots = [house("random"), house("greedy")]
    (match,) = round_robin(bots, 1)
    match.progress.conducts[0].expulsion = Offence.of("absent", why) if coded else ("absent", str(why), "")
    match.progress = unpack_progress(pack_progress(match.progress))
    play_heat(bots, [match])
    assert [record.faults[0].why for record in records_of(match)] == [why if coded else str(why)] * 2


def pauses_once(tmp_path, then):
    """At its fourth move, the first time, it waits for long enough to be parked."""
    mark = tmp_path / "paused"
    pause = f"if self.moves == 4 and not os.path.exists({str(mark)!r}): open({str(mark)!r}, 'w'); time.sleep(1)"
    return make_bot(tmp_path, f"{pause}\n{then}"), mark.exists


def test_a_parked_match_goes_on_to_the_games_of_an_undisturbed_one(tmp_path):
    bot, has_paused = pauses_once(tmp_path, f"self.note(str(self.moves))\n{AT_RANDOM}")
    bots = [bot, house("random")]
    parked = one_job(bots, round_robin(bots, 3)[0], stop_when=has_paused)
    assert all(record.moves for record in parked.progress.parked.values())
    assert parked.progress.parked
    assert records_of(play_heat(bots, [parked])[0]) == play_alone(bots, parked)


@pytest.mark.parametrize("on_being_asked_again", ["return view.legal[0]", "1 / 0", "os._exit(1)"])
def test_no_move_is_taken_back_whatever_a_bot_does_when_its_parked_game_goes_on(tmp_path, on_being_asked_again):
    again = tmp_path / "again"
    differently = f"if len(view.history) < 22 and os.path.exists({str(again)!r}): {on_being_asked_again}"
    bot, has_paused = pauses_once(tmp_path, differently)
    bots = [bot, house("greedy")]
    parked = one_job(bots, round_robin(bots, 3)[0], stop_when=has_paused)
    before = dict(parked.progress.parked)
    again.touch()
    play_heat(bots, [parked])
    assert before
    for key, earlier in before.items():
        record = parked.progress.finished[key]
        assert (record.moves[: len(earlier.moves)], replay(record).status) == (earlier.moves, "finished")
        assert all(fault.move >= len(earlier.moves) for fault in record.faults)


@pytest.mark.parametrize("trouble", ["1 / 0", "return 'nonsense'", "os._exit(1)"])
def test_nobody_forfeits_a_game_in_which_the_arena_has_restarted_the_bot(tmp_path, trouble):
    bot, has_paused = pauses_once(tmp_path, f"if self.first and {JOINS_LATE}: {trouble}")
    bots = [bot, house("greedy")]
    parked = one_job(bots, round_robin(bots, 3)[0], stop_when=has_paused)
    parked.progress.conducts[0].repeats_itself = False
    records = records_of(play_heat(bots, [parked])[0])
    assert faults(records) == []
    assert any("the stand-in plays on" in note for record in records for note in record.notes.values())
    assert all(replay(record).status == "finished" for record in records)


@pytest.mark.slow
def test_a_game_that_outlasts_every_job_still_ends(tmp_path):
    bots = [make_bot(tmp_path, "time.sleep(0.05)"), house("greedy")]
    match = LiveMatch(Dealer(DUEL, SECRET, 0), range(1), ["tester", "greedy"], rotations=[0])
    for _ in range(100):
        play_heat(bots, [match], limit=TimeLimit(0.6))
        if not match.games_left:
            break
    assert faults(records_of(match)) == []


def test_a_bot_that_hangs_runs_out_of_time_though_its_bank_is_longer_than_a_job(tmp_path):
    bots = [make_bot(tmp_path, "time.sleep(60)"), house("greedy")]
    match = LiveMatch(Dealer(DUEL, SECRET, 0), range(1), ["tester", "greedy"])
    play_heat(bots, [match], clock="1.5+0", limit=TimeLimit(0.5))
    assert faults(match.progress.parked.values()) == [(0, "tester", "timeout")]


@pytest.mark.slow
def test_a_bot_that_thinks_while_it_waits_loses_nothing_by_a_slow_start_at_another_table(tmp_path):
    ponders = make_bot(
        tmp_path, on_import="import threading; threading.Thread(target=burn, args=[99], daemon=True).start()"
    )
    late = make_bot(tmp_path, on_import="time.sleep(6)", name="late")
    bots = [ponders, house("greedy"), late]
    own, _, other = round_robin(bots, 4)
    play_heat(bots, [own, other], clock="0.5+0.1")
    assert [conduct.deaths for conduct in own.progress.conducts] == [0, 0]


def test_a_job_that_only_goes_through_earlier_moves_still_ends_on_time(tmp_path):
    bot, has_paused = pauses_once(tmp_path, "time.sleep(0.02)")
    bots = [bot, house("greedy")]
    parked = one_job(bots, round_robin(bots, 1)[0], stop_when=has_paused)
    before = dict(parked.progress.parked)
    assert one_job(bots, parked).progress.parked == before != {}
