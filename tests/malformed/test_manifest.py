import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.hosting.bundle import BundleError
from arena.hosting.manifest import MAX_MANIFEST_BYTES, manifest_of
from tests.malformed.inputs import assert_clear, damaged, examples, memory_under, spliced, texts

TRUE = 'name = "Zo\u00eb"\nrun = ["python", "bot.py"]\nbuild = "make"\nprotocol = "stdio"\n'
ODD_VALUES = ["1", "9" * 5000, "nan", "true", "0000-01-01", "2000-01-01T00:00:00+99:99", "[[]]", "{a.b = 1}", '"""']

words = spliced("python ", "bot.py", "./", " -u ", "'", '"', "\\", "stdio", "grpc")
values = (words | st.lists(words, max_size=3)).map(json.dumps) | st.sampled_from(ODD_VALUES)
others = dict.fromkeys(["name", "build", "protocol"], values)
tables = st.fixed_dictionaries({"run": values}, optional=others) | st.dictionaries(texts.map(json.dumps), values)
written = tables.map(lambda keys: "".join(f"{key} = {value}\n" for key, value in keys.items()))
scrambled = spliced("run", " = ", '"', "'", "[", "]", "{", "}", ".", "\n", "\\u", "#")


@examples(200)
@given(
    (written | scrambled).map(lambda text: text.encode(errors="surrogatepass"))
    | damaged(TRUE.encode())
    | damaged(TRUE.encode("utf-16"))
)
def test_a_manifest_is_refused_or_holds_commands_that_a_shell_can_be_given(data):
    try:
        manifest = manifest_of({"bot.toml": data, "bot.py": b"from arena import Bot"})
    except BundleError as error:
        assert_clear(error)
    else:
        assert manifest.run
        assert b"\0" not in (manifest.run + manifest.build + manifest.name).encode()


@pytest.mark.parametrize("part", [b"a.", b'"".', b"a . "])
def test_a_key_of_thousands_of_parts_is_refused_in_little_memory(part):
    data = part * (MAX_MANIFEST_BYTES // len(part) - 3) + b"a = 1"
    with memory_under(8), pytest.raises(BundleError, match=r"bot\.toml"):
        manifest_of({"bot.toml": data})
