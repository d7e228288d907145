"""A bot that runs on this machine, as the referee sees it."""

import re
import shutil
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from arena.hosting.kept_process import Streams
from arena.hosting.launch import Launched, Place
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
    name: str
    command: Sequence[str]
    place: Place = field(default_factory=Place)
    stdio: bool = False
    keeps_process: bool = False
    echo: bool = False
    """Whether its output is shown on our stderr."""

    @classmethod
    def house(cls, name: str, house_name: str) -> "HostedBot":
        return cls(name, [sys.executable, "-m", "arena.sdk", f"arena.bots.{house_name}"], keeps_process=True)

    @classmethod
    def python(cls, name: str, path: Path) -> "HostedBot":
        return cls(name, [sys.executable, "-m", "arena.sdk", str(path.absolute())])

    @classmethod
    def from_folder(cls, name: str, manifest: Manifest, files: Path, sandbox: Sandbox | None) -> "HostedBot":
        place = Place(files, sandbox, manifest.starts_in_files)
        if manifest.sdk_file:
            # -P, or a file of the bot's called random.py would be imported by the SDK itself.
            return cls(
                name, [place.python, "-P", "-m", "arena.sdk", f"{place.files_seen_as}/{manifest.sdk_file}"], place
            )
        return cls(name, ["/bin/sh", "-c", manifest.run], place, stdio=manifest.protocol == "stdio")

    def start(self, deliver: Deliver) -> "HostedLink":
        return HostedLink(self, deliver)


class HostedLink:
    """One process of a hosted bot, with a socket or pipes of its own."""

    lag_allowance = None

    def __init__(self, bot: HostedBot, deliver: Deliver) -> None:
        self._deliver = deliver
        self._process: Launched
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
                self._process = Launched(bot.command, bot.place, folder, streams, socket)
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
        # Once there is a stream, its end tells of the death, after the answers that came before.
        if ending and not self._transport.dialled:
            forgot_stdio = re.search(r'{\s*"hello"', self.output())
            self._report(
                str(ending)
                + (' (if it speaks JSON lines, its bot.toml needs protocol = "stdio")' if forgot_stdio else "")
            )

    def _stream_ended(self, violation: str | None) -> None:
        """Report the bot's breach of the protocol, or after a plain end of stream, how its process ended."""
        self._launch_tried.wait()
        if self._launched:
            self._report(violation or self._process.ending(_EXIT_WAIT_SECONDS) or "closed its stream")

    def _report(self, reason: str | Reason) -> None:
        if self._process.sandbox_failed():
            self._deliver(Closed(Reason(Code.SANDBOX_DID_NOT_START, output=self.output().strip()), "ours"))
        else:
            self._deliver(Closed(reason))
