"""The client of a Bot class that the arena has started itself: the protocol's messages on a plain unix socket.

Each message follows its length. gRPC would double the cost of a start, and add to that of every message.
"""

import socket
from io import BufferedReader

from arena.sdk.conversation import Conversation
from arena.v1.bot_pb2 import ToBot

_LENGTH_BYTES = 4


def with_its_length(message: bytes) -> bytes:
    return len(message).to_bytes(_LENGTH_BYTES) + message


def read_message(stream: BufferedReader, most_bytes: int = 1 << 31) -> bytes | None:
    """Return the next message, cut off after `most_bytes`, or None if the stream ends before that."""
    header = stream.read(_LENGTH_BYTES)
    length = min(int.from_bytes(header), most_bytes)
    message = stream.read(length)
    return message if len(header) == _LENGTH_BYTES and len(message) == length else None


def play(conversation: Conversation, address: str) -> None:
    """Play for the arena at `address`, which is "unix:" and a path, until it ends the stream."""
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as stream:
        connection.settimeout(None)  # The bot may have set a default.
        connection.connect(address.removeprefix("unix:"))
        connection.sendall(with_its_length(conversation.hello().SerializeToString()))
        while (message := read_message(stream)) is not None:
            for reply in conversation.replies(ToBot.FromString(message)):
                connection.sendall(with_its_length(reply.SerializeToString()))
