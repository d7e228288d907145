"""A game as a series of frames. A frame describes the table as JSON, so a page can draw it without the rules."""

from collections.abc import Iterator, Sequence
from typing import Any

from arena.game.engine import Game, View
from arena.game.narration import narrate
from arena.game.records import Record
from arena.game.replay import replay_positions

Frame = dict[str, Any]


def seat_frame(view: View, to_move: int, events_before: int, names: Sequence[str]) -> Frame:
    """Return the frame for one seat. It is made from a view, so it can hold nothing that the seat may not know.

    Its `lines` narrate the events after the first `events_before`, which earlier frames have covered.
    """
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
    # The first frame has no lines, since its only events are the deal, which the picture shows.
    lines = narrate(view.history[events_before:], names) if events_before else []
    return {**table, "to_move": None if view.phase == "over" else to_move, "seats": seats, "lines": lines}


def open_frames(record: Record, names: Sequence[str]) -> Iterator[Frame]:
    """Yield a frame with all cards open before each of the record's moves, and one after the last.

    A frame's `lines` narrate the move that led to it as its `mover` saw it, and `public_lines` as the others saw it.
    """
    positions = replay_positions(record)
    game = next(positions)
    yield _open_frame(game, 0, 0, names) | {"mover": None}
    faults = {fault.move: fault for fault in record.faults}
    for index, move in enumerate(record.moves):
        mover, events_before = game.to_move, len(game.events)
        game = next(positions)
        frame = _open_frame(game, mover, events_before, names) | {"mover": mover, "move": move}
        if note := record.notes.get(index):
            frame["note"] = note
        if fault := faults.get(index):
            coded = {"code": fault.code, "parameters": fault.parameters} if fault.code else {}
            frame["fault"] = {"kind": fault.kind, "reason": fault.reason, "output": fault.output, **coded}
        yield frame


def _open_frame(game: Game, mover: int, events_before: int, names: Sequence[str]) -> Frame:
    frame = seat_frame(game.view(mover), game.to_move, events_before, names)
    other = game.view((mover + 1) % game.rules.players)
    # The mover knows its whole hand, so what is publicly known of that hand comes from an opponent's view.
    frame["seats"][mover]["known"] = other.known[mover]
    for seat, hand in zip(frame["seats"], game.hands, strict=True):
        seat["hand"] = tuple(hand)
    return frame | {"public_lines": narrate(other.history[events_before:], names) if events_before else []}
