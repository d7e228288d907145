"""A game as a series of pictures of the table, for a page to draw. No page knows the rules."""

from collections.abc import Iterator, Sequence
from typing import Any

from arena.game.engine import Game, View
from arena.game.narration import narrate
from arena.game.records import Record
from arena.game.replay import replay_positions

Frame = dict[str, Any]


def seat_frame(view: View, to_move: int, events: int, names: Sequence[str]) -> Frame:
    """Made from a view, so it can hold nothing that the seat may not know. `events` were told before."""
    seats = [
        {"hand": view.hand if seat == view.seat else None, "known": known, "held": held, "stack": stack, "score": score}
        for seat, (known, held, stack, score) in enumerate(
            zip(view.known, view.hand_sizes, view.stacks, view.scores, strict=True)
        )
    ]
    table = {
        key: getattr(view, key)
        for key in ("phase", "turn", "display", "deck_size", "npc", "discards", "snatched", "victim")
    }
    # The first events are the deal, which the picture shows.
    lines = narrate(view.history[events:], names) if events else []
    return {**table, "to_move": None if view.phase == "over" else to_move, "seats": seats, "lines": lines}


def open_frames(record: Record, names: Sequence[str]) -> Iterator[Frame]:
    """Before each move and after the last, with all cards open.

    A frame's `lines` tell the move that led to it as its `mover` saw it, and `public_lines` as the others did.
    """
    positions = replay_positions(record)
    game = next(positions)
    yield _open_frame(game, 0, 0, names) | {"mover": None}
    faults = {fault.move: fault for fault in record.faults}
    for index, move in enumerate(record.moves):
        mover, events = game.to_move, len(game.events)
        game = next(positions)
        frame = _open_frame(game, mover, events, names) | {"mover": mover, "move": move}
        if note := record.notes.get(index):
            frame["note"] = note
        if fault := faults.get(index):
            frame["fault"] = {"kind": fault.kind, "reason": fault.reason, "output": fault.output}
        yield frame


def _open_frame(game: Game, mover: int, events: int, names: Sequence[str]) -> Frame:
    frame = seat_frame(game.view(mover), game.to_move, events, names)
    other = game.view((mover + 1) % game.rules.players)
    frame["seats"][mover]["known"] = other.known[mover]
    for seat, hand in zip(frame["seats"], game.hands, strict=True):
        seat["hand"] = tuple(hand)
    return frame | {"public_lines": narrate(other.history[events:], names) if events else []}
