"""The environments on the native engine, and recorded games as arrays."""

import copy
import gzip
import pickle
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import arena
from arena import IllegalMoveError, Rules, rl
from arena.bots.counter import Counter
from arena.game.records import Fault
from arena.game.replay import replay_positions
from tests.support.positions import ALL_RULES, random_record


def at_random(step, rng):
    return (step.masks * rng.random(step.masks.shape)).argmax(axis=1)


@pytest.mark.parametrize("rules", ALL_RULES, ids=str)
def test_each_row_has_the_released_observation_and_the_rewards_of_its_game(rules):
    env, rng, ended = rl.VectorEnv(rules.name, rules.players, 3, options=rules.options), np.random.default_rng(1), 0
    step = env.reset()
    games = [env.game(row) for row in range(3)]
    while ended < 3:
        views = [game.view(game.to_move) for game in games]
        assert step.seats.tolist() == [view.seat for view in views]
        assert np.array_equal(step.observations, [rl.observe(view) for view in views])
        assert np.array_equal(step.masks, [rl.action_mask(view) for view in views])
        actions = at_random(step, rng)
        step = env.step(actions)
        for row, game in enumerate(games):
            game.apply(rl.ACTIONS[actions[row]])
            scores, places = game.outcome()
            rewards = [sum(np.sign(np.array(places) - place)) / (rules.players - 1) for place in places]
            assert step.done[row] == game.over
            assert step.rewards[row] == pytest.approx(np.array(rewards) * game.over)
            assert step.scores[row].tolist() == [score * game.over for score in scores]
            if game.over:
                games[row], ended = env.game(row), ended + 1
                assert games[row].moves == []


def test_a_seed_decides_the_games_and_a_step_is_not_overwritten_by_the_next():
    first, again, other = (rl.VectorEnv("duel", games=8, seed=seed) for seed in (5, 5, 6))
    step = first.reset()
    kept = copy.deepcopy(step)
    assert np.array_equal(step.observations, again.reset().observations)
    assert not np.array_equal(step.observations, other.reset().observations)
    assert np.array_equal(step.observations, other.reset(seed=5).observations)
    assert len({row.tobytes() for row in step.observations}) == 8
    first.step(step.masks.argmax(axis=1))
    assert all(np.array_equal(*pair) for pair in zip(step, kept, strict=True))
    assert not np.array_equal(step.observations, first.reset().observations)


def test_house_bots_play_the_other_seats_as_they_do_in_the_arena():
    env, rng = rl.VectorEnv("classic", 3, games=6, opponents="counter"), np.random.default_rng(1)
    step = env.reset()
    games = [env.game(row) for row in range(6)]
    for _ in range(5):
        assert step.seats.tolist() == [0, 1, 2, 0, 1, 2]
        step = env.step(actions := at_random(step, rng))
        for row, game in enumerate(games):
            game.apply(rl.ACTIONS[actions[row]])
            while game.to_move != row % 3:
                game.apply(Counter().choose(game.view(game.to_move)))
            assert env.game(row).moves == game.moves


def test_the_native_search_beats_a_random_learner():
    env, rng, rewards = rl.VectorEnv(games=16, opponents=["search"]), np.random.default_rng(1), []
    step = env.reset()
    while len(rewards) < 16:
        step = env.step(at_random(step, rng))
        rewards += step.rewards[step.done, step.seats[step.done]].tolist()
    assert set(rewards) == {-1}


@pytest.mark.parametrize(
    "actions",
    [
        None,
        "play 1",
        [],
        [1, 2, 3],
        np.zeros((4, 1), int),
        np.full(4, 100.0),
        np.full(4, np.nan),
        np.full(4, True),
        np.full(4, -1),
        np.full(4, 688),
        np.full(4, 2**63 + 70, np.uint64),
        [2**80] * 4,
        [[1], [2, 3], 4, 5],
    ],
    ids=repr,
)
def test_a_bad_array_gets_an_exception_and_changes_nothing(actions):
    env = rl.VectorEnv(games=4)
    env.reset()
    with pytest.raises(ValueError, match=r"whole number|inhomogeneous"):
        env.step(actions)
    assert [env.game(row).moves for row in range(4)] == [[]] * 4


def test_an_illegal_action_is_named_with_its_row_and_no_game_moves():
    env = rl.VectorEnv(games=4)
    actions = env.reset().masks.argmax(axis=1)
    with pytest.raises(IllegalMoveError, match='in row 2, "take"'):
        env.step([*actions[:2], 0, actions[3]])
    assert [env.game(row).moves for row in range(4)] == [[]] * 4


@pytest.mark.parametrize("layout", [lambda a: a.astype(">i4"), lambda a: np.repeat(a, 2)[::2], list, np.uint16])
def test_actions_may_lie_in_any_array_of_whole_numbers(layout):
    env = rl.VectorEnv(games=4)
    actions = env.reset().masks.argmax(axis=1)
    env.step(layout(actions))
    assert [env.game(row).moves for row in range(4)] == [[rl.ACTIONS[action]] for action in actions]


@pytest.mark.parametrize(
    "arguments",
    [{"games": 0}, {"games": 2**32}, {"games": 1.5}, {"players": 6}, {"opponents": ["nobody"]}, {"seed": "a"}],
)
def test_an_impossible_environment_is_refused(arguments):
    with pytest.raises((TypeError, ValueError)):
        rl.VectorEnv(**arguments)


def test_an_environment_cannot_be_looked_at_beyond_its_rows():
    with pytest.raises(IndexError):
        rl.VectorEnv(games=2).game(2)


def pickled(env):
    return pickle.loads(pickle.dumps(env))


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy, pickled])
def test_a_copy_goes_on_with_the_same_games_and_later_deals_and_leaves_the_original_alone(copied):
    def play(env, step):
        rng = np.random.default_rng(1)
        return [step := env.step(at_random(step, rng)) for _ in range(80)]

    env = rl.VectorEnv("classic", 3, games=4, opponents=["random", "champion"], first_seat=1)
    step = play(env, env.reset())[-1]
    of_the_copy, of_the_original = play(copied(env), step), play(env, step)
    assert any(step.done.any() for step in of_the_copy)
    np.testing.assert_equal(of_the_copy, of_the_original)


def test_a_damaged_pickle_is_refused():
    state = rl.VectorEnv(games=2).__getstate__()
    with pytest.raises(ValueError, match="damaged: it ends too soon"):
        rl.VectorEnv(games=2).__setstate__(state | {"_env": state["_env"][:-1]})


@pytest.mark.parametrize("copied", [copy.deepcopy, pickled])
def test_the_environments_of_gymnasium_and_pettingzoo_can_be_copied_in_the_middle_of_a_game(copied):
    one_seat, all_seats = gymnasium.make("Abluxxen-v0", rules="classic", players=3, opponents="random"), rl.env()
    action = one_seat.reset(seed=1)[1]["action_mask"].argmax()
    twin = copied(one_seat)
    np.testing.assert_equal([twin.step(action), twin.reset()], [one_seat.step(action), one_seat.reset()])
    all_seats.reset(seed=1)
    action, twin = all_seats.last()[0]["action_mask"].argmax(), copied(all_seats)
    twin.step(action)
    assert all_seats.game.moves == []
    all_seats.step(action)
    np.testing.assert_equal(twin.last(), all_seats.last())


def test_gymnasium_finds_the_environment_by_its_id_and_makes_vectors_of_it():
    envs = gymnasium.make_vec("arena.rl:Abluxxen-v0", num_envs=3)
    _, info = envs.reset(seed=1)
    assert envs.step(info["action_mask"].argmax(axis=1))[0].shape == (3, 343)


@pytest.mark.filterwarnings("ignore:.*not having a spec")
@pytest.mark.parametrize("rules", ALL_RULES[::5], ids=str)
def test_gymnasiums_own_checks_pass(rules):
    check_env(rl.gym_env(rules.name, rules.players, rules.options, "ansi", opponents=["greedy", "rusher"]))


def test_one_seat_plays_whole_games_from_any_seat_and_an_illegal_action_forfeits():
    env, seats, rewards = rl.gym_env(opponents="random"), set(), []
    for seed in range(20):
        _, info = env.reset(seed=seed)
        seats.add(info["seat"])
        over = False
        while not over:
            assert np.array_equal(env.action_masks(), info["action_mask"])
            largest = max(np.flatnonzero(info["action_mask"]), key=lambda action: len(rl.ACTIONS[action].cards))
            _, reward, over, _, info = env.step(largest)
        rewards.append(reward)
    assert (seats, sum(rewards) > 0) == ({0, 1}, True)
    env.reset(seed=1)
    _, reward, over, _, info = env.step(rl.ACTIONS.index(arena.Move("pass")))
    assert (reward, over, info["illegal"]) == (-1, True, True)


def test_a_dataset_has_what_each_seat_saw_and_did_and_how_its_game_ended():
    records = [random_record(rules, 1) for rules in (ALL_RULES[0], ALL_RULES[7])]
    data, row = rl.dataset(records), 0
    for number, record in enumerate(records):
        for move, game in zip(record.moves, replay_positions(record), strict=False):
            view = game.view(seat := game.to_move)
            assert np.array_equal(data.observations[row], rl.observe(view))
            assert np.array_equal(data.masks[row], rl.action_mask(view))
            assert (str(rl.ACTIONS[data.actions[row]]), data.seats[row], data.games[row]) == (move, seat, number)
            assert data.outcomes[row] == np.mean(
                [np.sign(record.places[o] - record.places[seat]) for o in view.opponents]
            )
            assert data.margins[row] == record.scores[seat] - np.mean([record.scores[o] for o in view.opponents])
            row += 1
    assert row == len(data.actions)


def test_a_dataset_leaves_out_other_bots_and_the_stand_in():
    record = random_record(ALL_RULES[0], 1, bots=("ann/first", "second"), faults=(Fault(0, 20, "crash"),))
    seats = [game.to_move for _, game in zip(record.moves, replay_positions(record), strict=False)]
    assert rl.dataset([record], "first").seats.tolist() == [0] * seats[:20].count(0)
    assert rl.dataset([record], "second").outcomes.tolist() == [1] * seats.count(1)
    assert rl.dataset([]).observations.shape == (0, 343)


@pytest.mark.parametrize(("moves", "why"), [((), "it is unfinished"), (("take",), "take"), (("fly",), "not a move")])
def test_a_dataset_names_a_game_that_is_not_whole(moves, why):
    good = random_record(ALL_RULES[0], 1)
    with pytest.raises(ValueError, match=f"game 2 cannot be learnt from: .*{why}"):
        rl.dataset([good, replace(good, moves=moves)])


def test_the_command_writes_the_arrays_of_a_match(user):
    user.json("match", "greedy", "counter", "--deals", 3, "--out", "games.jsonl")
    assert "decisions of 4 games" in user.run("dataset", "games.jsonl", "--bot", "counter", "--limit", 4).stdout
    expected = rl.dataset(list(arena.read_records(user.folder / "games.jsonl"))[:4], "counter")
    with np.load(user.folder / "dataset.npz") as written:
        assert all(np.array_equal(written[name], array) for name, array in expected._asdict().items())
    first = (user.folder / "dataset.npz").read_bytes()
    assert "dataset-2.npz" in user.run("dataset", "games.jsonl").stdout
    assert (user.folder / "dataset.npz").read_bytes() == first
    assert 'holds no games of "nobody"' in user.run("dataset", "games.jsonl", "--bot", "nobody").stderr


def test_a_dataset_takes_a_path_and_refuses_a_file_that_has_no_record(tmp_path):
    record, path = random_record(Rules("duel", 2), 1), tmp_path / "games.jsonl"
    path.write_text(f"# a comment\n{record.to_json()}\n")
    assert len(rl.dataset(str(path)).actions) == len(record.moves)
    path.write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    with pytest.raises(ValueError, match=r"holds no games|is no record"):
        rl.dataset(path)


def test_one_option_needs_no_list():
    assert rl.VectorEnv("classic", options="free-draw").rules.options == ("free-draw",)
