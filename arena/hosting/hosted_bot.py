"""A bot that runs as a local process, as the referee sees it."""

import logging
import re
import shutil
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

from arena.game.records import FaultKind
from arena.hosting.advice import advice_on_running
from arena.hosting.grpc_server import GrpcServer
from arena.hosting.kept_process import Streams
from arena.hosting.launch import RunLocation, RunningProgram
from arena.hosting.manifest import Manifest
from arena.hosting.output import OutputTail
from arena.hosting.plain_server import PlainServer
from arena.hosting.process_tree import MemoryUse
from arena.hosting.sandbox.base import Sandbox
from arena.hosting.scratch import private_folder
from arena.hosting.stdio import StdioPipes
from arena.reasons import Code, Reason
from arena.referee.link import Closed, Deliver, Identity
from arena.v1.bot_pb2 import FromBot

_log = logging.getLogger(__name__)

EXIT_SECONDS = 3.0
"""How long a bot may take to exit after its last game, for instance to save what it has learnt."""
# Nothing that a bot saves in the sandbox outlasts it, so there it needs only the time to read its results.
_SANDBOXED_EXIT_SECONDS = 1.0
# A crash breaks the stream a moment before the exit status, which says more, is known.
_EXIT_WAIT_SECONDS = 1.0
_RUN_THE_SDK = ("-m", "arena.sdk", "--plain")


@dataclass(frozen=True)
class HostedBot:
    """The command that runs a bot, and where to run it. This is the referee's `RunnableBot` for a local process."""

    name: str
    command: Sequence[str]
    location: RunLocation = field(default_factory=RunLocation)
    protocol: Literal["grpc", "stdio", "plain"] = "grpc"
    """Authors choose between the first two. The last is for the SDK."""
    keeps_process: bool = False
    is_house_bot: bool = False
    """A house bot is the arena's own code, so if its process dies, it is the arena that has failed."""
    echo: bool = False
    """Whether its output is also shown on this process's stderr."""
    overheard: bool = False
    """Whether its answers tell what it has printed. Only the SDK can do so for several open decisions."""
    identity: Identity = field(default_factory=Identity)

    @classmethod
    def house(cls, name: str, house_name: str) -> "HostedBot":
        command = [sys.executable, *_RUN_THE_SDK, f"arena.bots.{house_name}"]
        return cls(name, command, protocol="plain", keeps_process=True, is_house_bot=True)

    @classmethod
    def python(cls, name: str, path: Path) -> "HostedBot":
        """Return the bot in a .py file, to be run where it lies and without a sandbox."""
        return cls(
            name, [sys.executable, *_RUN_THE_SDK, str(path.absolute())], RunLocation(original_file=path), "plain"
        )

    @classmethod
    def from_folder(
        cls, name: str, manifest: Manifest, files: Path, sandbox: Sandbox | None, original_file: Path | None
    ) -> "HostedBot":
        """Return the bot whose files are unpacked in the folder `files`, to be run as its manifest says."""
        location = RunLocation(
            files=files, sandbox=sandbox, starts_in_files=manifest.starts_in_files, original_file=original_file
        )
        if manifest.sdk_file:
            # Without -P, the SDK itself would import a file of the bot's that is called random.py.
            command = [location.python, "-P", *_RUN_THE_SDK, f"{location.files_path}/{manifest.sdk_file}"]
            return cls(name, command, location, "plain")
        return cls(name, ["/bin/sh", "-c", manifest.run], location, manifest.protocol)

    def start(self, deliver: Deliver) -> "HostedLink":
        return HostedLink(self, deliver)


class HostedLink:
    """The referee's `Link` to one process of a hosted bot, which has a socket or pipes of its own."""

    lag_allowance = None

    def __init__(self, bot: HostedBot, deliver: Deliver) -> None:
        self._bot, self._deliver = bot, deliver
        self._process: RunningProgram
        self._launch_tried, self._launched = threading.Event(), False
        self._exited, self._slept_last = threading.Event(), False
        self._transport: GrpcServer | PlainServer | StdioPipes
        with ExitStack() as on_failure:
            on_failure.callback(self._launch_tried.set)
            folder = private_folder()
            on_failure.callback(shutil.rmtree, folder, ignore_errors=True)
            self._output = OutputTail(echo=bot.echo)
            log, socket = self._output.writing_end, None
            with Streams(stdout=log, stderr=log) as streams:
                if bot.protocol == "stdio":
                    on_message = self._deliver_with_output if bot.overheard else deliver
                    self._transport = StdioPipes(on_message, self._stream_ended, self._output.add)
                    streams.stdin, streams.stdout = self._transport.bot_stdin, self._transport.bot_stdout
                else:
                    socket = folder / "bot.sock"
                    server = PlainServer if bot.protocol == "plain" else GrpcServer
                    self._transport = server(socket, deliver, self._stream_ended)
                on_failure.callback(self._transport.close)
                command = [*bot.command, "--overheard"] if bot.overheard and bot.protocol == "plain" else bot.command
                self._process = RunningProgram(command, bot.location, folder, streams, socket, on_a_clock=True)
            on_failure.callback(self._process.kill)
            self._launched = True
            self._launch_tried.set()
            threading.Thread(target=self._await_exit, name="bot-exit", daemon=True).start()
            on_failure.pop_all()

    def send(self, message: bytes) -> None:
        self._transport.send(message)

    def cpu_seconds(self) -> float:
        return self._process.cpu_seconds() + self._transport.cpu_seconds

    def asleep(self) -> bool:
        self._slept_last = self._process.tree.asleep()
        return self._slept_last

    def output(self) -> str:
        return self._output.text()

    def stalled_seconds(self, waited: float) -> float:
        return 0

    def memory_use(self) -> MemoryUse:
        return self._process.tree.memory_use()

    def memory_mib(self) -> float:
        return self.memory_use().resident / 2**20

    def advice(self, kind: FaultKind, reason: Reason) -> Reason | None:
        output = self.output()
        if kind == "timeout" and self._bot.protocol == "stdio" and self._slept_last:
            return Reason(Code.FLUSH_STDOUT)
        if not self._transport.connected and re.search(r'{\s*"hello"', output):
            return Reason(Code.DECLARE_STDIO)
        # An error's traceback has its cause, whereas the output is shared with the bot's other games.
        return advice_on_running(reason, "" if kind == "error" else output, self._bot.location)

    def hang_up(self) -> None:
        self._transport.end_stream()
        if self._bot.location.sandbox:
            self._exited.wait(_SANDBOXED_EXIT_SECONDS)
        elif not self._process.wait_until(self._exited.wait, EXIT_SECONDS):
            _report_slow_exit(self._bot.name)

    def close(self) -> None:
        self._process.kill()
        self._transport.close()

    def _deliver_with_output(self, message: FromBot) -> None:
        for answer in message.answers[:1]:
            answer.output += self._output.take()
        self._deliver(message)

    def _await_exit(self) -> None:
        ending = self._process.ending(timeout=None)
        self._exited.set()
        # If the bot has connected, `_stream_ended` reports its death instead, after the answers that came before it.
        if ending and not self._transport.connected:
            self._report(ending)

    def _stream_ended(self, violation: Reason | None) -> None:
        """Report the bot's breach of the protocol, or after a plain end of stream, how its process ended."""
        self._launch_tried.wait()
        if self._launched:
            self._report(violation or self._process.ending(_EXIT_WAIT_SECONDS) or Reason(Code.CLOSED_ITS_STREAM))

    def _report(self, reason: Reason) -> None:
        """Tell the referee that the bot has gone, blaming the arena if the bot is ours or could do nothing about it."""
        if self._process.sandbox_failed():
            self._deliver(Closed(Reason(Code.SANDBOX_DID_NOT_START, output=self.output().strip()), cause="ours"))
        elif self._process.killed_for_lack_of_memory():
            self._deliver(Closed(Reason(Code.MACHINE_OUT_OF_MEMORY, bot=self._bot.name), cause="ours"))
        elif self._bot.is_house_bot:
            last_line = self.output().strip().rpartition("\n")[2] or Reason(Code.PRINTED_NOTHING)
            failure = Reason(Code.HOUSE_BOT_FAILED, bot=self._bot.name, how=reason, output=last_line)
            self._deliver(Closed(failure, cause="ours"))
        else:
            self._deliver(Closed(reason))


@cache
def _report_slow_exit(name: str) -> None:
    """Say it once for each bot, and not after every rotation."""
    _log.warning("%s was killed, as it had not exited %g seconds after its last game", name, EXIT_SECONDS)
