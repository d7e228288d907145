"""Many games that step together on the native engine."""

import secrets
from collections.abc import Iterable
from operator import index
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.game.engine import Game, IllegalMoveError
from arena.game.moves import ACTIONS
from arena.game.rules import Rules
from arena.native import library
from arena.native.game import python_game
from arena.rl.encoding import SIZE, move_of
from arena.rl.positions_after import AfterMoves, blank_entries

MAX_GAMES = 1_000_000


class Step(NamedTuple):
    """The next decision of each game, and what the last actions led to. Each array has a row for each game."""

    observations: NDArray[np.float32]
    masks: NDArray[np.int8]
    seats: NDArray[np.int64]
    """The seat to move, from whose view the observation is."""
    rewards: NDArray[np.float32]
    """By seat, from -1 to 1 where a game has just ended, and otherwise 0."""
    done: NDArray[np.bool_]
    """Whether a game has just ended. The row's observation is then the first of a new game."""
    scores: NDArray[np.int32]
    """By seat, the final score where a game has just ended, and otherwise 0."""


class VectorEnv:
    """`games` games side by side. One that ends is dealt again at once.

    The caller moves for every seat, unless there are `opponents`, which are names of house bots. It then has one seat
    in each row, which is `(row + first_seat) % players`, and each other seat gets one of them anew for each deal.
    """

    def __init__(
        self,
        rules: str | Rules | None = None,
        players: int = 2,
        games: int = 512,
        seed: int | None = 1,
        *,
        options: Iterable[str] = (),
        opponents: str | Iterable[str] = (),
        first_seat: int = 0,
    ) -> None:
        self.rules = rules if isinstance(rules, Rules) else Rules.of(rules, players, options)
        if not 1 <= index(games) <= MAX_GAMES:
            raise ValueError(f"games must be from 1 to {MAX_GAMES:,}, not {games}")
        # The library writes into arrays of this size, so it is kept apart from what a caller can change.
        self._games, self._players, self._rules = index(games), int(self.rules.players), self.rules
        self._opponents = [opponents] if isinstance(opponents, str) else list(opponents)
        self._first_seat = index(first_seat) % self._players
        self._legal_moves = 0
        self._begin(secrets.randbits(64) if seed is None else seed)

    @property
    def games(self) -> int:
        return self._games

    def reset(self, seed: int | None = None) -> Step:
        """Deal all games anew. With a `seed`, they are those that a new environment with that seed begins with."""
        if seed is not None:
            self._begin(seed)
        library.env_deal(self._env.address)
        return self._observed(self._blank_step())

    def step(self, actions: ArrayLike) -> Step:
        """Make one move in each game. If any action is illegal, it raises IllegalMoveError and changes nothing."""
        given = np.asarray(actions)
        if given.shape != (self._games,) or given.dtype.kind not in "iu":
            raise ValueError(
                f"give {self._games} whole numbers, not an array of {given.dtype} with the shape {given.shape}"
            )
        chosen, step = given.astype(np.int64), self._blank_step()
        row = library.env_step(self._env.address, *_addresses(chosen, step.rewards, step.scores, step.done))
        if row >= 0:
            self._refuse(row, given[row].item())
        return self._observed(step)

    def after_moves(self) -> AfterMoves:
        """Return the position after each legal move of each game, as the seat to move would know it."""
        while True:
            after = blank_entries(self._legal_moves)
            self._legal_moves = library.env_after_moves(self._env.address, len(after.rows), *_addresses(*after))
            # The number is known from the last step. It is wrong only before the first, or if another thread moved.
            if self._legal_moves == len(after.rows):
                return after

    def game(self, row: int) -> Game:
        """Return a copy of a row's whole game, hidden cards included. That is slow, and meant for looking at it."""
        row = range(self._games)[row]
        deck = library.answer(library.env_deck(self._env.address, row))
        actions = np.frombuffer(library.answer(library.env_actions(self._env.address, row)), np.uint16)
        return python_game(self._rules, list(deck), [ACTIONS[action] for action in actions])

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle goes on with the same games, and is dealt the same ones after them."""
        return vars(self) | {"_env": library.answer(library.env_save(self._env.address))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._begin(0)
        if size := library.env_restore(self._env.address, state["_env"], len(state["_env"])):
            raise ValueError(f"the pickled environment is damaged: {library.answer(size).decode()}")

    def _begin(self, seed: int) -> None:
        bots = bytes(map(library.house_bot_code, self._opponents))
        arguments = self._games, index(seed) % 2**64, self._first_seat, bots, len(bots)
        self._env = library.Owner(library.env_new(library.rules_code(self._rules), *arguments), library.env_free)

    def _blank_step(self) -> Step:
        return Step(
            observations=np.empty((self._games, SIZE), np.float32),
            masks=np.empty((self._games, len(ACTIONS)), np.int8),
            seats=np.empty(self._games, np.int64),
            rewards=np.zeros((self._games, self._players), np.float32),
            done=np.zeros(self._games, np.bool_),
            scores=np.zeros((self._games, self._players), np.int32),
        )

    def _observed(self, step: Step) -> Step:
        library.env_observe(self._env.address, *_addresses(step.observations, step.masks, step.seats))
        self._legal_moves = int(np.count_nonzero(step.masks))
        return step

    def _refuse(self, row: int, action: int) -> NoReturn:
        try:
            self.game(row).apply(move_of(action))
        except (IllegalMoveError, ValueError) as error:
            raise type(error)(f"in row {row}, {error}") from None
        raise AssertionError(f"the engines disagree about the action {action}")


def _addresses(*arrays: NDArray[np.generic]) -> list[int]:
    return [array.ctypes.data for array in arrays]
