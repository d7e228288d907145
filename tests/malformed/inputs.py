"""What is fed to the readers. FUZZ_FACTOR=50 tries 50 times as many examples."""

import os
import tracemalloc
from contextlib import contextmanager
from copy import deepcopy

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

FACTOR = int(os.environ.get("FUZZ_FACTOR", 1))

NASTY_TEXTS = [
    *("", " ", "\0", "a\0b", "\ud800", "\udcff", "\n", "a\r\nb", "\x1b[2J", "\u2028", "\ufeff", "\u0130", "\u00df"),
    *("0", "-1", "\u00b2", "\u0663", "1e999", "nan", "9999999", str(2**31), str(2**63), "9" * 5000, "x" * 3000),
    *("%", "\\", "'", "{}", "/", "..", "a/b/c", "<b>"),
]
NASTY_NUMBERS = [0, -1, 2**31, 2**32, 2**63, -(2**63) - 1, 10**400, 0.5, 1e308, float("inf"), float("nan")]

texts = st.sampled_from(NASTY_TEXTS) | st.text(st.characters(exclude_categories=()), max_size=12)


def examples(count):
    return settings(max_examples=count * FACTOR, suppress_health_check=list(HealthCheck))


def spliced(*words):
    """The right words in any order, with wrong ones between."""
    return st.lists(st.sampled_from(words) | st.sampled_from(words) | texts, max_size=8).map("".join)


def json_values(*keys):
    leaves = st.none() | st.booleans() | st.integers(-2, 200) | st.sampled_from(NASTY_NUMBERS) | texts
    names = st.sampled_from(keys) | texts
    return leaves | st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3), max_leaves=5
    )


@st.composite
def mutated(draw, document, values):
    """A JSON object with a few values, at any depth, replaced, dropped or repeated."""
    document = deepcopy(document)
    for _ in range(draw(st.integers(1, 2))):
        parent, key, inner = None, None, document
        while isinstance(inner, dict | list) and inner and (parent is None or draw(st.integers(0, 3))):
            parent, key = inner, draw(st.sampled_from(list(inner) if isinstance(inner, dict) else range(len(inner))))
            inner = parent[key]
        if parent is None:
            break
        how = draw(st.sampled_from(["replace", "replace", "drop", "repeat"]))
        if how == "drop":
            del parent[key]
        elif how == "repeat" and isinstance(parent, list):
            parent[key] = deepcopy(parent[key - 1])
        else:
            parent[key] = draw(values)
    return document


@st.composite
def damaged(draw, data):
    """Bytes with a few runs overwritten, put in or taken out, or cut short."""
    data = bytearray(data)
    runs = st.binary(min_size=1, max_size=4) | st.sampled_from([b"\xff" * 2, b"\xff" * 4, b"\xff" * 8, bytes(4)])
    for _ in range(draw(st.integers(1, 3))):
        place, run = draw(st.integers(0, len(data))), draw(runs)
        length, run = draw(st.sampled_from([(len(run), run)] * 5 + [(0, run), (len(run), b""), (len(data), b"")]))
        data[place : place + length] = run
    return bytes(data)


def assert_clear(message):
    """One line that a terminal can show."""
    assert str(message).strip()
    assert str(message).isprintable(), ascii(message)


@contextmanager
def memory_under(mib):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < mib << 20
    finally:
        tracemalloc.stop()
