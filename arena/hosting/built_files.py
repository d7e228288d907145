"""Reading the tar archive in which a build hands back its files."""

import io
import tarfile

from arena.hosting.bundle import MAX_FILES, BundleError, Collector, safe_path

_HEADER_BYTES = 8 << 10
_HEADER_BUDGET = 16 * MAX_FILES
_MAX_SPARSE_PARTS = 100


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


def files_in(archive: bytes) -> dict[str, bytes]:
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
