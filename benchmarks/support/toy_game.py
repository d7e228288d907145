"""What gRPC alone costs: four processes answer decisions that hold only a hand, in a game without rules."""

import os
import sys
import time
from contextlib import ExitStack
from queue import SimpleQueue

import grpc

from arena.v1.bot_pb2 import FromBot, Hello, ToBot
from arena.v1.bot_pb2_grpc import ArenaStub

SEATS = 4
SECONDS = 3


def rate(in_flight: int) -> float:
    from arena.hosting.hosted_bot import HostedBot
    from arena.referee.link import Closed

    inbox: SimpleQueue[FromBot | Closed] = SimpleQueue()
    bot = HostedBot("toy", [sys.executable, __file__])
    with ExitStack() as stack:
        links = [bot.start(inbox.put) for _ in range(SEATS)]
        for link in links:
            stack.callback(link.close)
            inbox.get()
        decisions, began = 0, time.perf_counter()
        while (seconds := time.perf_counter() - began) < SECONDS:
            for link in links:
                message = ToBot()
                for game in range(in_flight):
                    message.decisions.add(id=game, hand=range(13))
                link.send(message.SerializeToString())
                reply = inbox.get()
                assert isinstance(reply, FromBot)
                decisions += sum(answer.move == "pass" for answer in reply.answers)
    return decisions / seconds


def play() -> None:
    outgoing: SimpleQueue[FromBot] = SimpleQueue()
    outgoing.put(FromBot(hello=Hello()))
    with grpc.insecure_channel(os.environ["ARENA_ADDRESS"]) as channel:
        for message in ArenaStub(channel).Play(iter(outgoing.get, None)):
            reply = FromBot()
            for decision in message.decisions:
                reply.answers.add(id=decision.id, move="pass")
            outgoing.put(reply)


if __name__ == "__main__":
    play()
