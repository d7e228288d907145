"""Game records: one game as one line of JSON. docs/records.md describes the format."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar, get_args

from arena.errors import InputError
from arena.game.cards import Cards, NotationError, format_cards, parse_cards
from arena.game.engine import check_deck
from arena.game.param_values import ParamValue, ParamValues
from arena.game.rules import Rules
from arena.reasons import Reason
from arena.reasons.untrusted import untrusted_reason
from arena.text import quote

FORMAT = 1

FaultKind = Literal["illegal", "error", "crash", "timeout", "absent"]

T = TypeVar("T")
_TYPE_NAMES: dict[type, str] = {int: "whole number", str: "string", list: "list", dict: "JSON object"}


class MalformedRecordError(InputError):
    """A line that is not a record."""


@dataclass(frozen=True, slots=True)
class Fault:
    """Why a seat forfeited. `move` is the index of the first move that the stand-in, `greedy`, made for that seat."""

    seat: int
    move: int
    kind: FaultKind
    reason: str = ""
    output: str = ""
    code: str = ""
    """With `parameters`, it says as data what `reason` says in English. Not every record has one."""
    parameters: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def why(self) -> Reason | str:
        """The reason in a form that pages can translate, or just its English if it has no code."""
        return untrusted_reason({"code": self.code, "parameters": self.parameters}) or self.reason


@dataclass(frozen=True, slots=True)
class Record:
    """A game as it was written down. Its moves and result are unchecked until `replay` has played them."""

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
    hashes: tuple[str, ...] | None = None
    """By seat, the start of the hash of its bot's files, or "" if they are unknown or secret."""
    params: tuple[ParamValues, ...] | None = None
    """By seat, the values that its bot was sent."""

    @property
    def forfeited(self) -> frozenset[int]:
        return frozenset(fault.seat for fault in self.faults)

    @property
    def names(self) -> tuple[str, ...]:
        """By seat, the bot's name, or a name such as "seat 0" if the record has none."""
        return self.bots or tuple(f"seat {seat}" for seat in range(self.rules.players))

    def public(self) -> "Record":
        """Return the record without what only owners may read: the bots' notes, parameters and details of faults."""
        return replace(self, notes={}, params=None, faults=tuple(Fault(f.seat, f.move, f.kind) for f in self.faults))

    def to_json(self) -> str:
        keys = {
            "format": FORMAT,
            "rules": self.rules.name,
            "options": self.rules.options,
            "players": self.rules.players,
            "bots": self.bots,
            "versions": self.versions,
            "hashes": self.hashes,
            "params": self.params,
            "deal": self.deal,
            "seeds": self.seeds,
            "deck": format_cards(self.deck),
            "moves": self.moves,
            "faults": [_fault_as_json(fault) for fault in self.faults],
            "notes": [{"move": move, "text": text} for move, text in self.notes.items()] or None,
            "scores": self.scores,
            "places": self.places,
        }
        return json.dumps({k: v for k, v in keys.items() if v is not None}, separators=(",", ":"))

    @classmethod
    def from_json(cls, line: str) -> "Record":
        """Read one line of a file of records. Raises MalformedRecordError, which says what is wrong."""
        try:
            keys = json.loads(line)
        except json.JSONDecodeError as error:
            raise MalformedRecordError(f"not JSON: {error.msg.removesuffix(' at')} at column {error.colno}") from None
        except (RecursionError, ValueError):
            raise MalformedRecordError("not readable JSON: nested too deeply, or a number is too long") from None
        try:
            return _read_record(_check_type(keys, dict, "a record"))
        except (InputError, NotationError) as error:
            raise MalformedRecordError(str(error)) from None


def _fault_as_json(fault: Fault) -> dict[str, object]:
    keys: dict[str, object] = {"seat": fault.seat, "move": fault.move, "kind": fault.kind}
    keys |= {key: text for key, text in (("reason", fault.reason), ("output", fault.output)) if text}
    if fault.code:
        keys |= {"code": fault.code, "parameters": fault.parameters}
    return keys


def _read_record(keys: dict[str, Any]) -> Record:
    if (version := _required(keys, "format", int)) != FORMAT:
        raise InputError(f"unknown format {version}: this version reads format {FORMAT}")
    options = _optional_list(keys, "options", str) or ()
    rules = Rules.of(_required(keys, "rules", str), _required(keys, "players", int), options)
    try:
        deck = parse_cards(_required(keys, "deck", str))
    except NotationError as error:
        raise InputError(f"in the deck, {error}") from None
    check_deck(rules, deck)
    _required(keys, "moves", list)
    # A move that is not a string is kept as its JSON text, so that a replay reports it as unreadable, with its index.
    moves = tuple(move if isinstance(move, str) else json.dumps(move) for move in keys["moves"])
    deal = keys.get("deal")
    if deal is not None and type(deal) not in (str, int):
        raise InputError('"deal" must be a string or a whole number')
    notes = _optional_list(keys, "notes", dict) or ()
    params = _optional_list(keys, "params", dict, rules.players)
    if not all(isinstance(value, ParamValue) for values in params or () for value in values.values()):
        raise InputError('each value in "params" must be a number, true, false or a string')
    return Record(
        rules=rules,
        deck=deck,
        moves=moves,
        bots=_optional_list(keys, "bots", str, rules.players),
        deal=deal,
        faults=tuple(_read_fault(fault, rules, len(moves)) for fault in _optional_list(keys, "faults", dict) or ()),
        scores=_optional_list(keys, "scores", int),
        places=_optional_list(keys, "places", int),
        versions=_optional_list(keys, "versions", int, rules.players),
        hashes=_optional_list(keys, "hashes", str, rules.players),
        params=params,
        seeds=_optional_list(keys, "seeds", int, rules.players),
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
    reason, output = (_check_type(keys.get(key) or "", str, f'"{key}"') for key in ("reason", "output"))
    # A later release may have other codes, and then the English has to do.
    why = untrusted_reason({"code": keys.get("code"), "parameters": keys.get("parameters")})
    return Fault(seat, move, keys["kind"], reason, output, **(why.as_json() if why else {}))


def _required(keys: dict[str, Any], key: str, kind: type[T], owner: str = "the record") -> T:
    """Return the value under `key`, which must be of the type `kind`. `owner` names the object in an error."""
    if keys.get(key) is None:
        raise InputError(f'the key "{key}" is missing from {owner}')
    return _check_type(keys[key], kind, f'"{key}"')


def _optional_list(keys: dict[str, Any], key: str, kind: type[T], seats: int | None = None) -> tuple[T, ...] | None:
    """Return the list of `kind` under `key`, or None if there is none. With `seats`, it must have that length."""
    if keys.get(key) is None:
        return None
    items = tuple(_check_type(item, kind, f'each of "{key}"') for item in _required(keys, key, list))
    if seats is not None and len(items) != seats:
        raise InputError(f'"{key}" has {len(items)} entries for {seats} seats')
    return items


def _check_type(value: object, kind: type[T], what: str) -> T:
    """Return `value` if it is of the type `kind`, or else raise an InputError that calls it `what`."""
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)  # Data-frame tools write 2 as 2.0.
    if not isinstance(value, kind) or isinstance(value, bool):
        raise InputError(f"{what} must be a {_TYPE_NAMES[kind]}")
    return value
