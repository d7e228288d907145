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

from arena.reasons import Code, Reason
from arena.referee.link import MAX_MESSAGE_BYTES, TOO_LONG, OnStreamEnd
from arena.sdk.param_messages import plain_value
from arena.v1.bot_pb2 import FromBot, ToBot

_READ_BYTES = 1 << 16
# Messages are found with a pattern and not line by line, so that a flood of other lines costs the referee little.
_MAYBE_A_MESSAGE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*\{(?=[^\n]*"(?:hello|answers|crashed)")[^\n]*\n', re.MULTILINE)
_BEGINS_LIKE_A_MESSAGE = re.compile(rb'(?:\xef\xbb\xbf)?[ \t]*\{\s*"(?:hello|answers|crashed)"')


class StdioPipes:
    """Exchanges messages with one bot through pipes. Lines of its stdout that are not messages go to `log`.

    Whoever hands `bot_stdin` and `bot_stdout` to a process closes them afterwards.
    """

    connected = True
    cpu_seconds = 0.0
    """The CPU time spent on reading the bot's stdout. The bot is charged for it, or printing could stall the referee.
    """

    def __init__(
        self, on_message: Callable[[FromBot], None], on_end: OnStreamEnd, log: Callable[[bytes], None]
    ) -> None:
        self._on_message, self._on_end, self._log = on_message, on_end, log
        self._outgoing: SimpleQueue[bytes | None] = SimpleQueue()
        self.bot_stdin, writing = os.pipe()
        reading, self.bot_stdout = os.pipe()
        threading.Thread(target=self._write, args=[writing], name="bot-writer", daemon=True).start()
        threading.Thread(target=self._read, args=[reading], name="bot-reader", daemon=True).start()

    def send(self, message: bytes) -> None:
        self._outgoing.put(message)

    def end_stream(self) -> None:
        self._outgoing.put(None)

    close = end_stream

    def _write(self, pipe: int) -> None:
        with suppress(BrokenPipeError), open(pipe, "wb") as file:
            for message in map(ToBot.FromString, iter(self._outgoing.get, None)):
                file.write(json_line(message).encode())
                file.flush()

    def _read(self, pipe: int) -> None:
        with open(pipe, "rb", buffering=0) as file:
            try:
                violation = self._read_until_end(file)
            except (ParseError, RecursionError, SystemError, TypeError, ValueError) as error:
                # Protobuf raises each of these for some malformed message.
                violation = Reason(Code.MALFORMED_MESSAGE, error=_one_line(str(error)[:300]))
            self._on_end(violation)

    def _read_until_end(self, file: FileIO) -> Reason | None:
        """Read the bot's stdout to its end and return None, or return early with how the bot broke the protocol."""
        pending, overlong = bytearray(), False
        while data := file.read(_READ_BYTES):
            rest_of_line, newline, later = data.partition(b"\n")
            pending += rest_of_line
            if overlong or len(pending) > MAX_MESSAGE_BYTES:
                if not overlong and _BEGINS_LIKE_A_MESSAGE.match(pending):
                    return TOO_LONG
                self._log(bytes(pending + newline))
                pending, overlong = bytearray(), not newline
            else:
                pending += newline
            if newline:
                lines, newline, pending = (pending + later).rpartition(b"\n")
                self._dispatch_lines(bytes(lines + newline))
            self.cpu_seconds = time.thread_time()
        self._log(bytes(pending))
        return None

    def _dispatch_lines(self, lines: bytes) -> None:
        """Pass the messages among these whole lines to the referee, and all other lines to the bot's log."""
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


def json_line(message: ToBot) -> str:
    """Return the line that a bot reads for this message."""
    return json.dumps(_as_json(message), separators=(",", ":"), ensure_ascii=False) + "\n"


def _as_json(message: Message) -> dict[str, Any]:
    """Convert a message for JSON, with the field names of the .proto file and with zero values included.

    Protobuf's own converter takes several times as long.
    """
    fields = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.name == "params":
            value = {name: plain_value(value[name]) for name in sorted(value)}
        elif field.is_repeated:
            value = list(map(_as_json, value)) if field.message_type else value[:]
        fields[field.name] = value
    return fields
