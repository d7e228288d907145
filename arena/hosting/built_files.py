"""Reading the tar archive in which a build hands back its files."""

import io
import tarfile

from arena.hosting.bundle import MAX_FILES, BundleError, FileCollector, safe_path
from arena.reasons import Code, Reason

_HEADER_BYTES = 8 << 10
_HEADER_BUDGET = 16 * MAX_FILES
_MAX_SPARSE_PARTS = 100


class _MeteredArchive(io.BytesIO):
    """An archive in memory that limits how much tarfile may read of headers, until `budget` is set to None.

    Without a limit, tarfile loops for ever on a negative size, and takes hours over a long header.
    """

    budget: int | None = _HEADER_BUDGET

    def read(self, size: int | None = -1, /) -> bytes:
        if self.budget is not None:
            if size is None or not 0 <= size <= _HEADER_BYTES:
                raise tarfile.ReadError
            # A long header costs far more than as many short ones.
            self.budget -= max(size // tarfile.BLOCKSIZE, 1) ** 3
            if self.budget < 0:
                raise BundleError(Reason(Code.TOO_MANY_ENTRIES))
        return super().read(size)


def files_in(archive: bytes) -> dict[str, bytes]:
    """Return the files in a build's tar archive. A build can write anything, so they are checked as an upload is."""
    collector, metered = FileCollector(), _MeteredArchive(archive)
    try:
        with tarfile.open(fileobj=metered, mode="r:") as tar:
            members = _members_of(tar)
            metered.budget = None
            for member in members:
                if member.islnk():  # Links are resolved here, as tarfile would search all members for each.
                    _add_link(collector, member)
                elif member.isreg() and (content := tar.extractfile(member)):
                    collector.add(member.name, member.size, content.read)
    except BundleError:
        raise
    except (tarfile.TarError, LookupError, OverflowError, RecursionError, ValueError) as error:
        raise BundleError(Reason(Code.FILES_UNREADABLE, error=type(error).__name__)) from None
    return collector.files


def _members_of(tar: tarfile.TarFile) -> list[tarfile.TarInfo]:
    members = []
    for member in tar:
        if member.size < 0 or len(member.sparse or ()) > _MAX_SPARSE_PARTS:
            raise tarfile.ReadError
        # These headers have been applied by now, and would otherwise pile up in memory.
        tar.pax_headers, member.pax_headers = {}, {}
        members.append(member)
    return members


def _add_link(collector: FileCollector, member: tarfile.TarInfo) -> None:
    content = collector.files[safe_path(member.linkname)]
    collector.add(member.name, len(content), lambda _: content)
