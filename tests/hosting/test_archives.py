"""Archives as people really make them work, and hostile ones are refused with the reason."""

import os
import stat
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.hosting import bundle
from arena.hosting.archive import pack, read_path, read_upload
from arena.hosting.bundle import BundleError
from arena.hosting.manifest import Manifest, manifest_of
from tests.support.archives import zipped
from tests.support.bots import BIGGEST

FILES = {"bot.toml": b'run = "bot.py"', "bot.py": BIGGEST.encode(), "data/zo\u00eb.bin": b"\xef\xbb\xbf\r\n\0"}
CLUTTER = [".git/HEAD", ".DS_Store", "data/._x", "__pycache__/a.pyc", "my env/pyvenv.cfg", "my env/lib/a.py", ".env"]


def test_a_zip_from_a_mac_has_a_top_folder_clutter_and_decomposed_names_without_the_utf8_flag():
    files = {f"My Bot/{path}": content for path, content in FILES.items() if path.isascii()}
    clutter = dict.fromkeys(
        ["My Bot/", "__MACOSX/My Bot/._bot.py", ".DS_Store", *(f"My Bot/{c}" for c in CLUTTER)], b""
    )
    data = zipped({**files, **clutter, "My Bot/data/zo???.bin": FILES["data/zo\u00eb.bin"]})
    assert read_upload("bot.zip", data.replace(b"???", unicodedata.normalize("NFD", "\u00eb").encode())) == FILES


def test_a_zip_from_windows_has_backslashes_and_byte_order_marks():
    files = {"bot\\" + path.replace("/", "\\"): content for path, content in FILES.items()}
    files["bot\\bot.py"] = b"\xef\xbb\xbf" + FILES["bot.py"]
    assert read_upload("C:\\bots\\BOT.ZIP", zipped({"bot\\data\\": b"", **files})) == FILES


def test_a_script_loses_its_carriage_returns():
    files = read_upload(
        "a.zip", zipped({"run": "\ufeff#!/bin/sh\r\necho\r\n", "build.sh": "make\r\n", "a.txt": "\r\n"})
    )
    assert files == {"run": b"#!/bin/sh\necho\n", "build.sh": b"make\n", "a.txt": b"\r\n"}


def test_a_folder_leaves_out_git_environments_and_caches_and_packs_to_the_same_files(user):
    for path, content in {**FILES, **dict.fromkeys(CLUTTER, b"")}.items():
        user.write(f"bot/{path}", content)
    (user.folder / "bot/my env/python").symlink_to("/usr/bin/python3")
    assert read_path(user.folder / "bot") == FILES == read_upload("bot.zip", pack(FILES))


@pytest.mark.parametrize("make", [lambda path: path.symlink_to("/etc"), os.mkfifo], ids=["link", "pipe"])
def test_a_folder_with_a_link_or_a_pipe_is_refused(tmp_path, make):
    make(tmp_path / "odd")
    with pytest.raises(BundleError, match=r'"odd" is (a link|not a plain file)'):
        read_path(tmp_path)


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def with_password(data):
    flags = data.index(b"PK\x01\x02") + 8
    return data[:flags] + b"\x01" + data[flags + 1 :]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({"../evil.py": ""}), "leads outside"),
        (lambda: zipped({"a\\..\\..\\evil.py": ""}), "leads outside"),
        (lambda: zipped({"/etc/evil.py": ""}), "leads outside"),
        (lambda: zipped({"C:\\evil.py": ""}), "leads outside"),
        (lambda: zipped({link("bot.py"): "/etc/passwd"}), "is a link"),
        (lambda: zipped({"a\nb": ""}), "cannot be shown"),
        (lambda: zipped({"a/" * 30_000 + "b": ""}), "over the limit of 240 bytes"),
        (lambda: zipped({"a/" * 490 + str(n): "" for n in range(6000)}), "more than 5,000 files"),
        (lambda: zipped({"a/b": "", "a\\b": ""}), "used twice"),
        (lambda: zipped({"a/b": "", "a": ""}), "used twice"),
        (lambda: zipped({"a": "", "a/b": ""}), "used twice"),
        (lambda: zipped(dict.fromkeys(map(str, range(bundle.MAX_FILES + 1)), "")), "more than 5,000 files"),
        (lambda: b"PK\x01\x02" * 200_000, "more than 5,000 files"),
        (lambda: zipped({"bomb": bytes(bundle.MAX_UNPACKED_BYTES + 1)}), "128 MiB unpacked"),
        (lambda: bytes(bundle.MAX_PACKED_BYTES + 1), "64 MiB for one upload"),
        (lambda: zipped({"a": "a"}, zipfile.ZIP_BZIP2), "unusual compression"),
        (lambda: with_password(zipped({"a": "a"})), "has a password"),
        (lambda: zipped(FILES)[:-30], "damaged or not a zip"),
        (lambda: b"", "is empty"),
    ],
)
def test_a_hostile_or_broken_zip_is_refused_with_the_reason(make, cause):
    with pytest.raises(BundleError, match=cause):
        read_upload("bot.zip", make())


def test_a_zip_that_understates_a_size_is_not_unpacked_past_it():
    data = zipped({"bomb": bytes(10**7)}).replace((10**7).to_bytes(4, "little"), (10).to_bytes(4, "little"))
    with pytest.raises(BundleError, match="damaged"):
        read_upload("bot.zip", data)


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), max_size=4))
def test_a_damaged_zip_gives_files_or_a_refusal(damage):
    data = bytearray(zipped({zipfile.ZipInfo(path): content for path, content in FILES.items()}))
    for place, value in damage:
        data[place % len(data)] = value
    try:
        paths = list(read_upload("bot.zip", bytes(data)))
    except BundleError:
        paths = []
    assert all(bundle.safe_path(path) == path for path in paths)


def manifest(text, **files):
    return manifest_of({"bot.py": BIGGEST.encode(), "raw.py": b"import grpc", "bot.toml": text, **files})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (b'run = "bot.py"', Manifest("bot.py", "bot.py")),
        (b'run = "python3 ./bot.py"', Manifest("python3 ./bot.py", "bot.py")),
        (b'run = "python raw.py"', Manifest("python raw.py")),
        (b'run = "raw.py"\nprotocol = "STDIO"', Manifest("python raw.py", protocol="stdio")),
        (b'\xef\xbb\xbfrun = ["./my bot", "-x"]\r\nbuild = "make"\r\n', Manifest("'./my bot' -x", build="make")),
        ('run = "./b"\nname = "Zo\u00eb"'.encode("utf-16"), Manifest("./b", name="Zo\u00eb")),
    ],
)
def test_a_manifest_reads_as_people_write_it(text, expected):
    assert manifest(text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"run = bot.py", "not valid TOML.*line 1"),
        (b"name = 'x'", "needs a command to run"),
        (b"run = 'x'\nbiuld = 'make'", "Did you mean build"),
        (b"run = 'x'\nprotocol = 'http'", 'must be "grpc" or "stdio"'),
        (b"run = 7", "must be text"),
        (b"run = 'main.py'", 'runs "main.py", but the bot has no such file'),
        (b'run = "./a \'b"', "not complete"),
        (b"run = '\xe9'", "not UTF-8"),
        (b"run = " + b"[" * 9000, "not valid TOML"),
        (b"#" * 20_000, "over the limit"),
    ],
    ids=range(10),
)
def test_a_bad_manifest_names_the_cause(text, cause):
    with pytest.raises(BundleError, match=cause):
        manifest(text)


def test_only_a_lone_python_file_needs_no_manifest():
    assert manifest_of({"a.py": b"", "weights.npy": b""}).sdk_file == "a.py"
    with pytest.raises(BundleError, match=r"there is no bot\.toml"):
        manifest_of({"a.py": b"", "b.py": b""})
    with pytest.raises(BundleError, match=r'"bot\.toml\.txt" must have just that name'):
        manifest_of({"a.py": b"", "bot.toml.txt": b""})
