import shutil
import subprocess
from pathlib import Path

import pytest

from tests.release.surface import RELEASED, recorded, surface
from tests.support.examples import require

PROTO = Path(__file__).parents[2] / "proto"


@pytest.fixture(scope="module")
def today():
    return surface()


def test_nothing_that_was_released_has_gone_or_changed(today):
    assert sorted(recorded() - today) == []


def test_all_that_is_public_was_made_so_on_purpose(today):
    assert sorted(today - recorded()) == [], "if it is meant to be public: python -m tests.release.surface"


def breaking(proto):
    require("buf")
    return subprocess.run(["buf", "breaking", proto, "--against", RELEASED / "proto"], capture_output=True, text=True)


def test_the_protocol_breaks_no_released_bot():
    result = breaking(PROTO)
    assert (result.returncode, result.stdout) == (0, "")


def test_renaming_a_field_would_be_noticed(tmp_path):
    file = shutil.copytree(PROTO, tmp_path / "proto") / "arena/v1/bot.proto"
    file.write_text(file.read_text().replace("uint32 draws_left", "uint32 draws"))
    assert '"draws_left" to "draws"' in breaking(tmp_path / "proto").stdout
