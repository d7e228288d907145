"""A child process that cannot outlive its parent, and neither can its own children."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.hosting.scratch import remove_folder
from arena.reasons import Code, Reason

_KEEPER = str(Path(__file__).with_name("keeper.py"))
_CLEANUP_SECONDS = 10


@dataclass
class Streams:
    """The file descriptors of a child's standard streams. Leaving a `with` block closes the parent's copies."""

    stdout: int
    stderr: int
    stdin: int = subprocess.DEVNULL

    def __enter__(self) -> "Streams":
        return self

    def __exit__(self, *_: object) -> None:
        for descriptor in {self.stdin, self.stdout, self.stderr} - {subprocess.DEVNULL}:
            os.close(descriptor)


class KeptProcess:
    """Runs `command` under keeper.py, which kills all that the command started and removes `folder` when it ends."""

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        env: Mapping[str, str],
        cwd: Path | None,
        streams: Streams,
        pass_fds: Sequence[int] = (),
        cgroup: Path | None = None,
    ) -> None:
        self._folder = folder
        watched, lifeline = os.pipe()
        self._lifeline = os.fdopen(lifeline, "wb")
        try:
            # The keeper gets a session of its own, so that Ctrl-C reaches only this process, and no bot is blamed for
            # dying of it.
            self._keeper = subprocess.Popen(
                [sys.executable, "-I", "-S", _KEEPER, str(watched), str(folder), str(cgroup or ""), *command],
                stdin=streams.stdin,
                stdout=streams.stdout,
                stderr=streams.stderr,
                cwd=cwd,
                env=env,
                pass_fds=(watched, *pass_fds),
                start_new_session=True,
            )
        except BaseException:
            self._lifeline.close()
            remove_folder(folder)
            raise
        finally:
            os.close(watched)
        self.keeper_pid = self._keeper.pid

    def ending(self, timeout: float | None = 0) -> Reason | None:
        """Return how the command ended, or None if it still runs after `timeout`."""
        try:
            status = self._keeper.wait(timeout)
        except subprocess.TimeoutExpired:
            return None
        # As a shell does, the keeper exits with 128 plus the number of the signal that killed the command.
        number = -status if status < 0 else status - 128
        if number in list(signal.Signals):
            return Reason(Code.KILLED, signal=signal.Signals(number).name)
        return Reason(Code.EXITED, status=status)

    def kill(self) -> None:
        """Stop the command and all that it started, and return once they are gone."""
        self._lifeline.close()
        self._keeper.send_signal(signal.SIGCONT)
        if self.ending(_CLEANUP_SECONDS) is None:
            self._keeper.kill()
            self._keeper.wait()
        remove_folder(self._folder)
