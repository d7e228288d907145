"""Running a bot's build command, and collecting the files that it made."""

import io
import os
import shutil
import tarfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from arena.errors import InputError
from arena.hosting.bundle import (
    MAX_FILES,
    MAX_UNPACKED_BYTES,
    BundleError,
    Collector,
    Files,
    check_size,
    safe_path,
    unpack,
)
from arena.hosting.kept_process import Streams, private_folder
from arena.hosting.launch import Launched, Place
from arena.hosting.manifest import manifest_of
from arena.hosting.output import OutputTail
from arena.hosting.sandbox import Sandbox
from arena.referee.link import ArenaFailedError

BUILD_SECONDS = 300
LOG_BYTES = 32 << 10

# The build works on a copy in its scratch folder, whose size is limited, and hands that back through a pipe.
_SCRIPT = 'cp -R "$1" "$TMPDIR/build" && cd "$TMPDIR/build" && sh -c "$2" >&2 && exec tar -chf - .'
_TAR_BYTES = MAX_UNPACKED_BYTES + 4096 * MAX_FILES
_HEADER_BYTES = 8 << 10
_HEADER_BUDGET = 16 * MAX_FILES
_MAX_SPARSE_PARTS = 100


class BuildError(InputError):
    def __init__(self, summary: str, log: str) -> None:
        super().__init__(f"{summary}\n{log}".rstrip())
        self.summary, self.log = summary, log


class Built(NamedTuple):
    files: dict[str, bytes]
    """Those that are new or changed."""
    log: str


def build(files: Files, sandbox: Sandbox | None, on_tick: Callable[[], None] = lambda: None) -> Built:
    """Raises BuildError if the bot's own build fails. `on_tick` may raise to abandon it."""
    command = manifest_of(files).build
    if not command:
        return Built({}, "")
    sandbox = sandbox and replace(sandbox, limits=sandbox.limits.for_a_build())
    with ThreadPoolExecutor(1) as reader, ExitStack() as stack:
        folder = private_folder()
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        unpack(files, folder / "source")
        place = Place(folder / "source", sandbox)
        log = OutputTail(LOG_BYTES)
        archive_pipe, archive_end = os.pipe()
        archive = reader.submit(_read_archive, archive_pipe)
        with Streams(stdout=archive_end, stderr=log.writing_end) as streams:
            process = Launched(["/bin/sh", "-c", _SCRIPT, "sh", place.files_seen_as, command], place, folder, streams)
        stack.callback(process.kill)
        deadline = time.monotonic() + BUILD_SECONDS
        while not wait([archive], timeout=0.1).done and time.monotonic() < deadline:
            on_tick()
        ending = process.ending(timeout=5 if archive.done() else 0) or f"took more than {BUILD_SECONDS} seconds"
    if process.sandbox_failed():
        raise ArenaFailedError(f"the sandbox did not start: {log.text()}")
    try:
        if len(archive.result()) >= _TAR_BYTES:
            check_size(0, _TAR_BYTES)
        if ending != "exited with status 0":
            raise BuildError(f"the build {ending}", log.text())
        made = _files_in(archive.result())
    except BundleError as error:
        raise BuildError(f"after the build, {error}", log.text()) from None
    return Built({path: content for path, content in made.items() if files.get(path) != content}, log.text())


def _read_archive(pipe: int) -> bytes:
    with open(pipe, "rb") as file:
        return file.read(_TAR_BYTES)


class _MeteredArchive(io.BytesIO):
    """Bounds the work on headers: tarfile loops for ever on a negative size, and takes hours over a long header."""

    budget: int | None = _HEADER_BUDGET

    def read(self, size: int | None = -1, /) -> bytes:
        if self.budget is not None:
            if size is None or not 0 <= size <= _HEADER_BYTES:
                raise tarfile.ReadError
            # A long header costs far more than as many short ones.
            self.budget -= max(size // tarfile.BLOCKSIZE, 1) ** 3
            if self.budget < 0:
                raise BundleError("it has too many files and folders")
        return super().read(size)


def _files_in(archive: bytes) -> dict[str, bytes]:
    """The build can write anything into the pipe, so this trusts it no more than an upload."""
    collector, metered = Collector(), _MeteredArchive(archive)
    try:
        with tarfile.open(fileobj=metered, mode="r:") as tar:
            members = _members_of(tar)
            metered.budget = None
            for member in members:
                if member.islnk():  # tarfile would search all the members for each link.
                    _add_link(collector, member)
                elif member.isreg() and (content := tar.extractfile(member)):
                    collector.add(member.name, member.size, content.read)
    except BundleError:
        raise
    except (tarfile.TarError, LookupError, OverflowError, RecursionError, ValueError) as error:
        raise BundleError(f"its files cannot be read ({type(error).__name__})") from None
    return collector.files


def _members_of(tar: tarfile.TarFile) -> list[tarfile.TarInfo]:
    members = []
    for member in tar:
        if member.size < 0 or len(member.sparse or ()) > _MAX_SPARSE_PARTS:
            raise tarfile.ReadError
        tar.pax_headers, member.pax_headers = {}, {}  # They are applied by now, and would pile up.
        members.append(member)
    return members


def _add_link(collector: Collector, member: tarfile.TarInfo) -> None:
    content = collector.files[safe_path(member.linkname)]
    collector.add(member.name, len(content), lambda _: content)
