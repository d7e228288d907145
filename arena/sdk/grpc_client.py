"""The gRPC client that connects a Bot class to the arena."""

from queue import SimpleQueue

import grpc

from arena.sdk.conversation import Conversation
from arena.v1.bot_pb2 import FromBot
from arena.v1.bot_pb2_grpc import ArenaStub


def play(conversation: Conversation, address: str) -> None:
    """Play for the arena at the gRPC target `address` until it ends the stream."""
    outgoing: SimpleQueue[FromBot] = SimpleQueue()
    outgoing.put(conversation.hello())
    with grpc.insecure_channel(address) as channel:
        try:
            for message in ArenaStub(channel).Play(iter(outgoing.get, None)):
                for reply in conversation.replies(message):
                    outgoing.put(reply)
        except grpc.RpcError as error:
            raise SystemExit(f"lost the connection to the arena: {error.details()}") from None
