"""The protocol as JSON lines on a bot's stdin and stdout, for languages without gRPC at hand."""

import json
import os
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from queue import SimpleQueue
from typing import Any

from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import Message

from arena.referee.link import MAX_MESSAGE_BYTES, TOO_LONG, OnStreamEnd
from arena.v1.bot_pb2 import FromBot, ToBot

_READ_BYTES = 1 << 16
# Found by a pattern and not line by line, so that a flood of other lines costs the referee little.
_MAYBE_A_MESSAGE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*\{(?=[^\n]*"(?:hello|answers|crashed)")[^\n]*\n', re.MULTILINE)
_BEGINS_LIKE_A_MESSAGE = re.compile(rb'(?:\xef\xbb\xbf)?[ \t]*\{\s*"(?:hello|answers|crashed)"')


class StdioPipes:
    """Whoever hands `bot_stdin` and `bot_stdout` to a process closes them afterwards."""

    dialled = True
    cpu_seconds = 0.0
    """Spent on reading what the bot prints. It is charged to the bot, or printing could stall the referee."""

    def __init__(
        self, on_message: Callable[[FromBot], None], on_end: OnStreamEnd, log: Callable[[bytes], None]
    ) -> None:
        self._on_message, self._on_end, self._log = on_message, on_end, log
        self._outgoing: SimpleQueue[ToBot | None] = SimpleQueue()
        self.bot_stdin, writing = os.pipe()
        reading, self.bot_stdout = os.pipe()
        threading.Thread(target=self._write, args=[writing], name="bot-writer", daemon=True).start()
        threading.Thread(target=self._read, args=[reading], name="bot-reader", daemon=True).start()

    def send(self, message: ToBot) -> None:
        self._outgoing.put(message)

    def end_stream(self) -> None:
        self._outgoing.put(None)

    close = end_stream

    def _write(self, pipe: int) -> None:
        with suppress(BrokenPipeError), open(pipe, "wb") as file:
            for message in iter(self._outgoing.get, None):
                file.write(json.dumps(_as_json(message), separators=(",", ":")).encode() + b"\n")
                file.flush()

    def _read(self, pipe: int) -> None:
        with open(pipe, "rb", buffering=0) as file:
            try:
                violation = self._listen(file)
            except (
                ParseError,
                RecursionError,
                SystemError,
                TypeError,
                ValueError,
            ) as error:  # Protobuf raises them all.
                violation = f"broke the protocol: {_one_line(str(error)[:300])}"
            self._on_end(violation)

    def _listen(self, file: FileIO) -> str | None:
        """Read the bot's stdout to its end and return None, or return early with how the bot broke the protocol."""
        pending, overlong = bytearray(), False
        while data := file.read(_READ_BYTES):
            rest_of_line, ending, later = data.partition(b"\n")
            pending += rest_of_line
            if overlong or len(pending) > MAX_MESSAGE_BYTES:
                if not overlong and _BEGINS_LIKE_A_MESSAGE.match(pending):
                    return TOO_LONG
                self._log(bytes(pending + ending))
                pending, overlong = bytearray(), not ending
            else:
                pending += ending
            if ending:
                lines, ending, pending = (pending + later).rpartition(b"\n")
                self._sort_out(bytes(lines + ending))
            self.cpu_seconds = time.thread_time()
        self._log(bytes(pending))
        return None

    def _sort_out(self, lines: bytes) -> None:
        """Messages go to the referee, and all other lines to the bot's log."""
        logged = 0
        for line in _MAYBE_A_MESSAGE.finditer(lines):
            try:
                fields = json.loads(line[0])
            except (ValueError, RecursionError):
                continue
            if not fields.keys().isdisjoint(FromBot.DESCRIPTOR.fields_by_name):
                self._log(lines[logged : line.start()])
                logged = line.end()
                self._on_message(ParseDict(fields, FromBot(), ignore_unknown_fields=True))
        self._log(lines[logged:])


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _as_json(message: Message) -> dict[str, Any]:
    """With the .proto's own names and all zero values. Protobuf's converter takes several times as long."""
    fields = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.is_repeated:
            value = list(map(_as_json, value)) if field.message_type else value[:]
        fields[field.name] = value
    return fields
