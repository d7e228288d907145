"""Running a bot's build command, and collecting the files that it made."""

import os
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from arena.errors import InputError
from arena.hosting.advice import advice_on_commands
from arena.hosting.built_files import files_in
from arena.hosting.bundle import MAX_FILES, MAX_UNPACKED_BYTES, BundleError, Files, check_size, unpack
from arena.hosting.kept_process import Streams
from arena.hosting.launch import RunLocation, RunningProgram
from arena.hosting.manifest import manifest_of
from arena.hosting.output import OutputTail
from arena.hosting.sandbox.base import Sandbox
from arena.hosting.scratch import private_folder
from arena.reasons import Code, Reason, reason_of
from arena.referee.link import ArenaFailedError

BUILD_SECONDS = 300
LOG_BYTES = 32 << 10

# The build works on a copy in its scratch folder, whose size is limited, and writes that copy to stdout as a tar
# archive. $1 is the folder with the bot's files, and $2 its build command.
_SCRIPT = 'cp -R "$1" "$TMPDIR/build" && cd "$TMPDIR/build" && sh -c "$2" >&2 && exec tar -chf - .'
_MAX_TAR_BYTES = MAX_UNPACKED_BYTES + 4096 * MAX_FILES


class BuildError(InputError):
    """The bot's own build failed. `log` is the end of what it printed."""

    def __init__(self, reason: Reason, log: str) -> None:
        super().__init__(f"{reason}\n{log}".rstrip())
        self.reason, self.log = reason, log


class BuildResult(NamedTuple):
    files: dict[str, bytes]
    """The files that the build added or changed."""
    log: str


def build(files: Files, sandbox: Sandbox | None, on_tick: Callable[[], None] = lambda: None) -> BuildResult:
    """Run the bot's build command, if it has one. Raises BuildError if that fails.

    `on_tick` is called about ten times a second, and may raise to abandon the build.
    """
    command = manifest_of(files).build
    if not command:
        return BuildResult({}, "")
    sandbox = sandbox and replace(sandbox, limits=sandbox.limits.for_a_build())
    with ThreadPoolExecutor(1) as reader, ExitStack() as stack:
        folder = private_folder()
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        unpack(files, folder / "source")
        location = RunLocation(files=folder / "source", sandbox=sandbox)
        log = OutputTail(LOG_BYTES)
        archive_pipe, archive_writing_end = os.pipe()
        archive = reader.submit(_read_archive, archive_pipe)
        with Streams(stdout=archive_writing_end, stderr=log.writing_end) as streams:
            script = ["/bin/sh", "-c", _SCRIPT, "sh", location.files_path, command]
            process = RunningProgram(script, location, folder, streams)
        stack.callback(process.kill)

        def handed_back(timeout: float) -> bool:
            on_tick()
            return bool(wait([archive], timeout).done)

        process.wait_until(handed_back, BUILD_SECONDS)
        ending = process.ending(timeout=5 if archive.done() else 0) or Reason(Code.TIMED_OUT, seconds=BUILD_SECONDS)
    if process.sandbox_failed():
        raise ArenaFailedError(Reason(Code.SANDBOX_DID_NOT_START, output=log.text()))
    try:
        if len(archive.result()) >= _MAX_TAR_BYTES:
            check_size(0, _MAX_TAR_BYTES)
        if ending != Reason(Code.EXITED, status=0):
            if sandbox and (advice := advice_on_commands(log.text(), sandbox)):
                ending = Reason(Code.ADVISED, what=ending, advice=advice)
            raise BuildError(Reason(Code.BUILD_ENDED, how=ending), log.text())
        made = files_in(archive.result())
    except BundleError as error:
        raise BuildError(Reason(Code.BUILD_OUTPUT_REFUSED, why=reason_of(error)), log.text()) from None
    return BuildResult({path: content for path, content in made.items() if files.get(path) != content}, log.text())


def _read_archive(pipe: int) -> bytes:
    with open(pipe, "rb") as file:
        return file.read(_MAX_TAR_BYTES)
