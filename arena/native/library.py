"""Loading the compiled library. library.cpp defines the functions that are declared here."""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import c_bool, c_char_p, c_double, c_float, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cache
from itertools import chain
from typing import Any, NoReturn

from arena.errors import ArenaError
from arena.game.engine import View
from arena.game.rules import Rules
from arena.native import weights
from arena.native.compiler import library_path
from arena.text import quote

HOUSE_BOTS = ("random", "greedy", "baiter", "counter", "rusher", "search", "champion")
"""The house bots that the library can play, in the order of its `HouseBot`."""

_path = library_path()
if not _path.exists():
    raise ArenaError("the native engine is not compiled from these sources: run `make install`, or install again")
# Most calls take a microsecond, which is less than giving up the interpreter's lock would. Holding it also means that
# two threads never change one game at once.
_library = ctypes.PyDLL(str(_path))


def _function(name: str, result: Any, *arguments: Any, library: ctypes.CDLL = _library) -> Callable[..., int]:
    function = library[name]
    function.restype, function.argtypes = result, arguments
    return function


_buffer_address = _function("buffer_address", c_void_p)
table_new = _function("table_new", c_void_p, c_int, c_char_p)
table_free = _function("table_free", None, c_void_p)
table_apply = _function("table_apply", c_int, c_void_p, c_int)
table_house_move = _function("table_house_move", c_int, c_void_p, c_int, c_uint64)
table_introduce = _function("table_introduce", None, c_void_p, c_int, c_uint32)
table_write_last_events = _function("table_write_last_events", c_size_t, c_void_p, c_int)
table_summaries = _function("table_summaries", c_size_t, c_void_p)
tables_write_decisions = _function("tables_write_decisions", c_size_t, c_char_p, c_int, c_uint32, c_double)
replay_observing = _function("replay_observing", c_int, c_int, c_char_p, c_void_p, c_int, c_void_p, c_void_p, c_void_p)
play_at_random = _function("play_at_random", c_int64, c_int, c_int, c_uint64)
_champion_load = _function("champion_load", c_bool, c_int, c_char_p, c_size_t, c_float)
champion_advise = _function("champion_advise", c_size_t, c_int, c_int, c_char_p, c_void_p)
champion_judge = _function("champion_judge", c_size_t, c_int, c_char_p, c_char_p, c_int, c_int)
env_new = _function("env_new", c_void_p, c_int, c_int, c_uint64, c_int, c_char_p, c_int)
env_free = _function("env_free", None, c_void_p)
env_deal = _function("env_deal", None, c_void_p)
env_step = _function("env_step", c_int, c_void_p, c_void_p, c_void_p, c_void_p, c_void_p)
env_observe = _function("env_observe", None, c_void_p, c_void_p, c_void_p, c_void_p)
env_after_moves = _function("env_after_moves", c_int64, c_void_p, c_int64, c_void_p, c_void_p, c_void_p)
views_after_moves = _function("views_after_moves", c_size_t, c_char_p, c_int, c_int64, c_void_p, c_void_p, c_void_p)
env_save = _function("env_save", c_size_t, c_void_p)
env_restore = _function("env_restore", c_size_t, c_void_p, c_char_p, c_size_t)
env_deck = _function("env_deck", c_size_t, c_void_p, c_int)
env_actions = _function("env_actions", c_size_t, c_void_p, c_int)
# Playouts take long and share nothing, so the bot's other threads go on meanwhile.
play_out = _function(
    "play_out",
    c_size_t,
    *(c_int, c_int, c_char_p, c_char_p, c_int, c_int, c_int, c_uint64, c_void_p),
    library=ctypes.CDLL(str(_path)),
)


class Owner:
    """Owns an object of the library, and frees it when nothing refers to this any more."""

    __slots__ = ("_free", "address")

    def __init__(self, address: int | None, free: Callable[[int], object]) -> None:
        self.address, self._free = address or 0, free
        if not address:
            raise MemoryError

    def __del__(self) -> None:
        self._free(self.address)

    def __reduce__(self) -> NoReturn:
        raise TypeError("an address in the native engine cannot be copied or pickled")


def answer(size: int) -> bytes:
    """Return the bytes with which this thread's last call answered. `size` is what that call returned."""
    return ctypes.string_at(_buffer_address(), size)


def rules_code(rules: Rules) -> int:
    flags = rules.duel, "free-draw" in rules.options, "jokers13" in rules.options
    return int(rules.players) + sum(8 << bit for bit, flag in enumerate(flags) if flag)


def pack_view(view: View) -> bytes:
    """Write the fields of the view's Decision as lists of bytes, each after its length."""
    facts, known = view._facts, view._history.known(view._event_count)
    lists = (
        facts.phase.encode(),
        (facts.turn, facts.deck_size, facts.victim, facts.draws_left),
        *(facts.hand, facts.hand_sizes, facts.stack_heights, facts.set_sizes, facts.set_cards),
        *(facts.display, facts.display_pairs, facts.npc, facts.discards, facts.snatched),
        [len(cards) for cards in known],
        list(chain(*known)),
    )
    return b"".join(bytes([len(numbers), *numbers[:]]) for numbers in lists)


def house_bot_code(name: str, choices: Sequence[str] = HOUSE_BOTS) -> int:
    """Return the library's number for a house bot, and get that bot ready to move."""
    if name not in choices:
        raise ValueError(f"{quote(str(name))} is not one of the house bots {', '.join(choices)}")
    if name == "champion":
        load_champion()
    return HOUSE_BOTS.index(name)


@cache
def load_champion() -> None:
    """Give the library the champion's networks. Raises ArenaError if they are hidden or damaged."""
    for network, rules in weights.NETWORKS.items():
        path = weights.weights_file(network)
        try:
            stored = path.read_bytes()
        except OSError:
            raise ArenaError(
                "the champion's weights cannot be read. The sandbox hides them, so an uploaded bot cannot use champion"
            ) from None
        if not _champion_load(rules_code(rules), stored, len(stored) // 2, 1 / weights.WEIGHT_UNIT):
            raise ArenaError(f"{path} does not fit the champion's network: install again, or run `make champion`")
