"""A bot that runs as a local process, as the referee sees it."""

import re
import shutil
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from arena.hosting.kept_process import Streams
from arena.hosting.launch import RunLocation, RunningProgram
from arena.hosting.manifest import Manifest
from arena.hosting.output import OutputTail
from arena.hosting.sandbox.bubblewrap import Sandbox
from arena.hosting.scratch import private_folder
from arena.hosting.socket_server import SocketServer
from arena.hosting.stdio import StdioPipes
from arena.reasons import Code, Reason
from arena.referee.link import Closed, Deliver
from arena.v1.bot_pb2 import ToBot

# A crash breaks the stream a moment before the exit status, which says more, is known.
_EXIT_WAIT_SECONDS = 1.0


@dataclass(frozen=True)
class HostedBot:
    """The command that runs a bot, and where to run it. This is the referee's `RunnableBot` for a local process."""

    name: str
    command: Sequence[str]
    location: RunLocation = field(default_factory=RunLocation)
    stdio: bool = False
    """Whether it speaks JSON lines on stdin and stdout, and not gRPC."""
    keeps_process: bool = False
    echo: bool = False
    """Whether its output is also shown on this process's stderr."""

    @classmethod
    def house(cls, name: str, house_name: str) -> "HostedBot":
        return cls(name, [sys.executable, "-m", "arena.sdk", f"arena.bots.{house_name}"], keeps_process=True)

    @classmethod
    def python(cls, name: str, path: Path) -> "HostedBot":
        """Return the bot in a .py file, to be run where it lies and without a sandbox."""
        return cls(name, [sys.executable, "-m", "arena.sdk", str(path.absolute())])

    @classmethod
    def from_folder(cls, name: str, manifest: Manifest, files: Path, sandbox: Sandbox | None) -> "HostedBot":
        """Return the bot whose files are unpacked in the folder `files`, to be run as its manifest says."""
        location = RunLocation(files=files, sandbox=sandbox, starts_in_files=manifest.starts_in_files)
        if manifest.sdk_file:
            # Without -P, the SDK itself would import a file of the bot's that is called random.py.
            command = [location.python, "-P", "-m", "arena.sdk", f"{location.files_path}/{manifest.sdk_file}"]
            return cls(name, command, location)
        return cls(name, ["/bin/sh", "-c", manifest.run], location, stdio=manifest.protocol == "stdio")

    def start(self, deliver: Deliver) -> "HostedLink":
        return HostedLink(self, deliver)


class HostedLink:
    """The referee's `Link` to one process of a hosted bot, which has a socket or pipes of its own."""

    lag_allowance = None

    def __init__(self, bot: HostedBot, deliver: Deliver) -> None:
        self._deliver = deliver
        self._process: RunningProgram
        self._launch_tried, self._launched = threading.Event(), False
        self._exited = threading.Event()
        self._transport: SocketServer | StdioPipes
        with ExitStack() as on_failure:
            on_failure.callback(self._launch_tried.set)
            folder = private_folder()
            on_failure.callback(shutil.rmtree, folder, ignore_errors=True)
            self._output = OutputTail(echo=bot.echo)
            log, socket = self._output.writing_end, None
            with Streams(stdout=log, stderr=log) as streams:
                if bot.stdio:
                    self._transport = StdioPipes(deliver, self._stream_ended, self._output.add)
                    streams.stdin, streams.stdout = self._transport.bot_stdin, self._transport.bot_stdout
                else:
                    socket = folder / "bot.sock"
                    self._transport = SocketServer(socket, deliver, self._stream_ended)
                on_failure.callback(self._transport.close)
                self._process = RunningProgram(bot.command, bot.location, folder, streams, socket)
            on_failure.callback(self._process.kill)
            self._launched = True
            self._launch_tried.set()
            threading.Thread(target=self._await_exit, name="bot-exit", daemon=True).start()
            on_failure.pop_all()

    def send(self, message: ToBot) -> None:
        self._transport.send(message)

    def cpu_seconds(self) -> float:
        return self._process.tree.cpu_seconds() + self._transport.cpu_seconds

    def asleep(self) -> bool:
        return self._process.tree.asleep()

    def output(self) -> str:
        return self._output.text()

    def hang_up(self) -> None:
        self._transport.end_stream()
        self._exited.wait(_EXIT_WAIT_SECONDS)

    def close(self) -> None:
        self._process.kill()
        self._transport.close()

    def _await_exit(self) -> None:
        ending = self._process.ending(timeout=None)
        self._exited.set()
        # If the bot has connected, `_stream_ended` reports its death instead, after the answers that came before it.
        if ending and not self._transport.connected:
            reason = str(ending)
            if re.search(r'{\s*"hello"', self.output()):
                reason += ' (if it speaks JSON lines, its bot.toml needs protocol = "stdio")'
            self._report(reason)

    def _stream_ended(self, violation: str | None) -> None:
        """Report the bot's breach of the protocol, or after a plain end of stream, how its process ended."""
        self._launch_tried.wait()
        if self._launched:
            self._report(violation or self._process.ending(_EXIT_WAIT_SECONDS) or "closed its stream")

    def _report(self, reason: str | Reason) -> None:
        """Tell the referee that the bot has gone, blaming the arena if the sandbox never started."""
        if self._process.sandbox_failed():
            self._deliver(Closed(Reason(Code.SANDBOX_DID_NOT_START, output=self.output().strip()), cause="ours"))
        else:
            self._deliver(Closed(reason))
