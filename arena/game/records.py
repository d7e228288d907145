"""Game records: one game as one line of JSON. docs/records.md describes the format."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar, get_args

from arena.errors import InputError
from arena.game.cards import Cards, NotationError, parse_cards, spell_cards
from arena.game.engine import check_deck
from arena.game.rules import Rules
from arena.text import quote

FORMAT = 1

FaultKind = Literal["illegal", "error", "crash", "timeout", "absent"]

T = TypeVar("T")
_TYPE_NAMES: dict[type, str] = {int: "whole number", str: "string", list: "list", dict: "JSON object"}


class MalformedRecordError(InputError):
    """A line that is not a record."""


@dataclass(frozen=True, slots=True)
class Fault:
    """Why a seat forfeited. `move` indexes the record's moves: the first that the stand-in made."""

    seat: int
    move: int
    kind: FaultKind
    reason: str = ""
    output: str = ""


@dataclass(frozen=True, slots=True)
class Record:
    """A game as written down. Only `replay` says whether its moves and result are true."""

    rules: Rules
    deck: Cards
    moves: tuple[str, ...]
    bots: tuple[str, ...] | None = None
    deal: str | int | None = None
    faults: tuple[Fault, ...] = ()
    scores: tuple[int, ...] | None = None
    places: tuple[int, ...] | None = None
    seeds: tuple[int, ...] | None = None
    notes: dict[int, str] = field(default_factory=dict)
    versions: tuple[int, ...] | None = None

    @property
    def forfeited(self) -> frozenset[int]:
        return frozenset(fault.seat for fault in self.faults)

    @property
    def names(self) -> tuple[str, ...]:
        return self.bots or tuple(f"seat {seat}" for seat in range(self.rules.players))

    def public(self) -> "Record":
        """Without what the bots wrote themselves, which is for their owners."""
        return replace(self, notes={}, faults=tuple(Fault(f.seat, f.move, f.kind) for f in self.faults))

    def to_json(self) -> str:
        keys = {
            "format": FORMAT,
            "rules": self.rules.name,
            "options": self.rules.options,
            "players": self.rules.players,
            "bots": self.bots,
            "versions": self.versions,
            "deal": self.deal,
            "seeds": self.seeds,
            "deck": spell_cards(self.deck),
            "moves": self.moves,
            "faults": [_fault_keys(fault) for fault in self.faults],
            "notes": [{"move": move, "text": text} for move, text in self.notes.items()] or None,
            "scores": self.scores,
            "places": self.places,
        }
        return json.dumps({k: v for k, v in keys.items() if v is not None}, separators=(",", ":"))

    @classmethod
    def from_json(cls, line: str) -> "Record":
        """Raises MalformedRecordError, which says what is wrong."""
        try:
            keys = json.loads(line)
        except json.JSONDecodeError as error:
            raise MalformedRecordError(f"not JSON: {error.msg.removesuffix(' at')} at column {error.colno}") from None
        except (RecursionError, ValueError):
            raise MalformedRecordError("not readable JSON: nested too deeply, or a number is too long") from None
        try:
            return _read(_typed(keys, dict, "a record"))
        except (InputError, NotationError) as error:
            raise MalformedRecordError(str(error)) from None


def _fault_keys(fault: Fault) -> dict[str, object]:
    details = {"reason": fault.reason, "output": fault.output}
    return {"seat": fault.seat, "move": fault.move, "kind": fault.kind} | {k: v for k, v in details.items() if v}


def _read(keys: dict[str, Any]) -> Record:
    if (version := _required(keys, "format", int)) != FORMAT:
        raise InputError(f"unknown format {version}: this version reads format {FORMAT}")
    options = _list(keys, "options", str) or ()
    rules = Rules.of(_required(keys, "rules", str), _required(keys, "players", int), options)
    try:
        deck = parse_cards(_required(keys, "deck", str))
    except NotationError as error:
        raise InputError(f"in the deck, {error}") from None
    check_deck(rules, deck)
    _required(keys, "moves", list)
    # A move that is no string is an unreadable move, which replaying reports with its index.
    moves = tuple(move if isinstance(move, str) else json.dumps(move) for move in keys["moves"])
    deal = keys.get("deal")
    if deal is not None and type(deal) not in (str, int):
        raise InputError('"deal" must be a string or a whole number')
    notes = _list(keys, "notes", dict) or ()
    return Record(
        rules,
        deck,
        moves,
        bots=_list(keys, "bots", str, rules.players),
        deal=deal,
        faults=tuple(_read_fault(fault, rules, len(moves)) for fault in _list(keys, "faults", dict) or ()),
        scores=_list(keys, "scores", int),
        places=_list(keys, "places", int),
        versions=_list(keys, "versions", int, rules.players),
        seeds=_list(keys, "seeds", int, rules.players),
        notes={_required(n, "move", int, "a note"): _required(n, "text", str, "a note") for n in notes},
    )


def _read_fault(keys: dict[str, Any], rules: Rules, moves: int) -> Fault:
    seat, move = _required(keys, "seat", int, "a fault"), _required(keys, "move", int, "a fault")
    if not 0 <= seat < rules.players:
        raise InputError(f"a fault names seat {seat}, but the seats are 0 to {rules.players - 1}")
    if not 0 <= move <= moves:
        raise InputError(f"a fault names move {move}, but the game has {moves} moves")
    if (kind := _required(keys, "kind", str, "a fault")) not in get_args(FaultKind):
        raise InputError(f"unknown kind of fault {quote(kind)}: the kinds are {', '.join(get_args(FaultKind))}")
    reason, output = (_typed(keys.get(key) or "", str, f'"{key}"') for key in ("reason", "output"))
    return Fault(seat, move, keys["kind"], reason, output)


def _required(keys: dict[str, Any], key: str, kind: type[T], owner: str = "the record") -> T:
    if keys.get(key) is None:
        raise InputError(f'the key "{key}" is missing from {owner}')
    return _typed(keys[key], kind, f'"{key}"')


def _list(keys: dict[str, Any], key: str, kind: type[T], seats: int | None = None) -> tuple[T, ...] | None:
    if keys.get(key) is None:
        return None
    items = tuple(_typed(item, kind, f'each of "{key}"') for item in _required(keys, key, list))
    if seats is not None and len(items) != seats:
        raise InputError(f'"{key}" has {len(items)} entries for {seats} seats')
    return items


def _typed(value: object, kind: type[T], what: str) -> T:
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)  # Data-frame tools write 2 as 2.0.
    if not isinstance(value, kind) or isinstance(value, bool):
        raise InputError(f"{what} must be a {_TYPE_NAMES[kind]}")
    return value
