import io
import os
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.hosting.archive import read_path, read_upload
from arena.hosting.built_files import files_in
from arena.hosting.bundle import MAX_FILES, MAX_PACKED_BYTES, MAX_UNPACKED_BYTES, BundleError
from tests.malformed.inputs import NASTY_TEXTS, assert_clear, damaged, examples, memory_under, spliced, texts
from tests.support.archives import zipped

FILES = {"bot.toml": b'run = "bot.py"', "data/zo\u00eb.py": b"pass\n" * 20}
names = spliced("a", "/", "\\", ".", "..", "bot.py", ".zip", "C:", "pyvenv.cfg")


def true_zip(compression, zip64=False):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive, pytest.MonkeyPatch.context() as patch:
        if zip64:
            patch.setattr(zipfile, "ZIP64_LIMIT", 0)
        for name, content in FILES.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
        archive.close()
    return packed.getvalue()


ZIPS = [true_zip(zipfile.ZIP_STORED), true_zip(zipfile.ZIP_DEFLATED), true_zip(zipfile.ZIP_DEFLATED, zip64=True)]


def assert_safe_or_refused(read, *arguments):
    try:
        with memory_under(8):
            files = read(*arguments)
    except BundleError as error:
        assert_clear(error)
    else:
        assert {"", ".", ".."}.isdisjoint(part for path in files for part in path.split("/"))
        assert not any(b"\0" in path.encode() for path in files)


@pytest.mark.parametrize("data", ZIPS, ids=["stored", "deflated", "zip64"])
def test_a_zip_cut_short_anywhere_is_refused(data):
    assert read_upload("bot.zip", data) == FILES
    for length in range(len(data)):
        with pytest.raises(BundleError):
            read_upload("bot.zip", data[:length])


@examples(200)
@given(st.one_of(map(damaged, ZIPS)))
def test_a_damaged_zip_is_refused_or_has_safe_paths(data):
    assert_safe_or_refused(read_upload, "bot.zip", data)


@pytest.mark.filterwarnings("ignore:Duplicate name")
@examples(100)
@given(names, st.lists(names, max_size=3))
def test_any_names_of_an_upload_and_in_it_are_refused_or_safe(filename, paths):
    assert_safe_or_refused(read_upload, filename + ".py", b"pass")
    entries = {zipfile.ZipInfo(path.encode(errors="replace").decode()): b"" for path in paths}
    assert_safe_or_refused(read_upload, filename, zipped(entries))


def huge(path):
    with path.open("wb") as file:
        file.truncate(max(MAX_PACKED_BYTES, MAX_UNPACKED_BYTES) + 1)


@pytest.mark.timeout(20)
@pytest.mark.parametrize("name", ["bot.py", "bot.zip", "folder/bot.py"])
@pytest.mark.parametrize(
    "make", [os.mkfifo, lambda path: path.symlink_to("/dev/zero"), huge], ids=["pipe", "zeros", "huge"]
)
def test_an_endless_or_huge_file_is_refused_unread(tmp_path, make, name):
    (tmp_path / "folder").mkdir()
    make(tmp_path / name)
    with memory_under(1), pytest.raises(BundleError, match=r"not a plain file|a link|over the limit"):
        read_path(tmp_path / name.partition("/")[0])


def test_a_small_file_takes_little_memory(tmp_path):
    (tmp_path / "bot.py").write_text("pass")
    with memory_under(1):
        assert read_path(tmp_path / "bot.py") == {"bot.py": b"pass"}


def test_folders_nested_without_end_are_refused(tmp_path):
    folders = [tmp_path / ("a/" * depth) for depth in range(1, 1100)]
    for folder in folders:
        folder.mkdir()
    try:
        with pytest.raises(BundleError, match="over the limit of 240 bytes"):
            read_path(tmp_path)
    finally:
        for folder in reversed(folders):  # Too deep for pytest's own tidying.
            folder.rmdir()


def member(name="a", kind=tarfile.REGTYPE, content=b"", size=None, link=""):
    """With a right checksum, without which tarfile reads no further."""
    info = tarfile.TarInfo(name)
    info.type, info.size, info.linkname = kind, len(content) if size is None else size, link
    return info.tobuf(tarfile.GNU_FORMAT, errors="replace") + content + bytes(-len(content) % 512)


def pax(keys):
    info = tarfile.TarInfo("a")
    info.pax_headers = {key: value.encode(errors="replace").decode() for key, value in keys.items()}
    return info.tobuf(tarfile.PAX_FORMAT)[:-512]


def extended_sparse_header():
    header = bytearray(member(kind=tarfile.GNUTYPE_SPARSE))
    header[482] = 1
    header[148:155] = b"%06o\0" % tarfile.calc_chksums(header)[0]
    return bytes(header)


SPARSE_KEYS = ("size", "map", "major", "minor", "name", "realsize", "offset", "numbytes")
numbers = st.sampled_from([0, 1, 512, -1, -512, -1024, -1536, 2**31, 2**63, 2**80])
pax_keys = st.sampled_from(
    ["path", "linkpath", "size", "mtime", "hdrcharset", *(f"GNU.sparse.{k}" for k in SPARSE_KEYS)]
)
members = st.builds(
    member,
    st.sampled_from("abc") | names,
    st.sampled_from([bytes([kind]) for kind in b"00011257LKSxgZ"]),
    st.binary(max_size=9) | st.sampled_from([b"1\n0\n1\n", b"9 path=b\n"]),
    st.none() | numbers,
    st.sampled_from("abc"),
)
pax_values = numbers.map(str) | st.sampled_from(["0,1", "5,-9", "0,9999", *NASTY_TEXTS]) | texts
pieces = members | st.dictionaries(pax_keys, pax_values, max_size=3).map(pax) | st.just(extended_sparse_header())


@examples(200)
@given(st.lists(pieces, max_size=5).map(b"".join).flatmap(lambda tar: st.just(tar) | damaged(tar)))
def test_whatever_a_build_hands_back_is_refused_or_has_safe_paths(archive):
    assert_safe_or_refused(files_in, archive)


@pytest.mark.parametrize("dialect", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT], ids=["gnu", "pax"])
def test_a_build_may_hand_back_all_the_files_allowed_with_long_names_and_links(dialect):
    files = [tarfile.TarInfo(f"./{'x' * 200}/{number}") for number in range(MAX_FILES)]
    files[0].size = 2
    files[-1].type, files[-1].linkname = tarfile.LNKTYPE, files[0].name
    archive = b"".join(file.tobuf(dialect) + b"hi".ljust(512, b"\0") * bool(file.size) for file in files)
    made = files_in(archive + bytes(1024))
    assert (len(made), made[files[-1].name[2:]]) == (MAX_FILES, b"hi")


HOSTILE_TARS = {
    "a header of digits": lambda: member("x", tarfile.XHDTYPE, b"1" * 2**20) + member(),
    "a header of overlapping keys": lambda: member("x", tarfile.XHDTYPE, b"2 " * 2**14 + b"=") + member(),
    "a sparse header cut short": extended_sparse_header,
    "a sparse file of endless holes": lambda: (
        pax({"GNU.sparse.map": "1,1," * 500 + "1,1"}) + member(content=b"a" * 501)
    ),
    "headers without end": lambda: member("x" * 4000, tarfile.DIRTYPE) * 500,
    "a sparse file of negative size": lambda: pax({"GNU.sparse.realsize": "-1"}) + member(),
}


@pytest.mark.timeout(20)
def test_a_size_that_leads_back_does_not_make_the_reader_go_round_in_circles():
    # Recent versions of tarfile take such a header for the end of the archive, and older ones follow it.
    with suppress(BundleError):
        assert list(files_in(member("a") + member("b", b"Z", size=-512))) == ["a"]


@pytest.mark.timeout(20)
@pytest.mark.parametrize("make", HOSTILE_TARS.values(), ids=HOSTILE_TARS)
def test_a_tar_made_to_keep_its_reader_busy_is_refused(make):
    with pytest.raises(BundleError) as refusal:
        files_in(make())
    assert_clear(refusal.value)
