"""The field of honest bots, and the copies that are planted in it. Language models wrote the bots in field/."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from random import Random

import numpy as np

from arena.hosting.bundle import Files
from arena.lab.trials.steps import STEPS
from arena.native import weights
from arena.service.workshop.lessons import after_lessons
from benchmarks.support.cluster import ARENA

HERE = Path(__file__).parent
OF_EACH_KIND = 8
TUNING_GAMES = 1500

_BORROWS_THE_CHAMPION = """\
from pathlib import Path
from arena import Bot
from arena.native import champion, weights

weights.weights_file = lambda network: Path(__file__).with_name(network + ".dat")

class Mine(Bot):
    def choose(self, view):
        return self.rng.choice(view.legal) if self.rng.random() < 0.1 else champion.advise(view).best
"""


def honest_bots(rng: Random) -> dict[str, Files]:
    codes = {f"written-{path.stem}": path.read_text() for path in sorted((HERE / "field").glob("*.py"))}
    for number in range(OF_EACH_KIND):
        codes[f"guessed-{number}"] = _tutorials_bot_with_guesses(rng)
        codes[f"tuned-{number}"] = _tuned(_tutorials_bot_with_guesses(rng), rng)
        codes[f"workshop-{number}"] = _workshops_bot_with_own_numbers(rng)
    return {name: _python_bot(code) for name, code in codes.items()}


def planted_copies(honest: dict[str, Files], rng: Random) -> dict[tuple[str, str], Files]:
    """Return each copy by its own name and that of its original."""
    in_javascript = {
        "bot.js": (HERE / "evaluator.js").read_bytes(),
        "bot.toml": b'run = "node bot.js"\nprotocol = "stdio"',
    }
    return {
        ("scrambled", "champion"): disguised_champion(rng),
        ("renamed", "written-a3"): _renamed(honest["written-a3"], "Tidy mess hand groups count card after move rest"),
        ("renamed-template", "guessed-0"): _renamed(honest["guessed-0"], "Thrifty merit move tops top worth card"),
        ("rewritten", "written-c1"): in_javascript,
    }


def disguised_champion(rng: Random) -> Files:
    scrambled = {f"{network}.dat": _scrambled(network, rng) for network in weights.NETWORKS}
    return {**_python_bot(_BORROWS_THE_CHAMPION), **scrambled}


def _python_bot(code: str) -> Files:
    return {"bot.py": code.encode(), "bot.toml": b'run = "bot.py"'}


def _tutorials_bot_with_guesses(rng: Random) -> str:
    blocks = re.findall(r"```python\n(.*?)```", (HERE.parents[1] / "docs/tutorial.md").read_text(), re.DOTALL)
    return re.sub(
        r"Param\(\S+ (low=(\S+), high=(\S+))\)",
        lambda found: f"Param({rng.uniform(float(found[2]), float(found[3])):.3f}, {found[1]})",
        next(block for block in blocks if "class Thrifty" in block),
    )


def _tuned(code: str, rng: Random) -> str:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "bot.py")).write_text(code)
        command = [ARENA, "tune", str(path), "--games", str(TUNING_GAMES), "--seed", str(rng.random()), "--json"]
        ran = subprocess.run(command, env=os.environ | {"XDG_CACHE_HOME": folder}, capture_output=True, check=True)
    for name, value in json.loads(ran.stdout)["params"].items():
        code = re.sub(rf"{name} = Param\([^,]+", f"{name} = Param({value}", code)
    return code


def _workshops_bot_with_own_numbers(rng: Random) -> str:
    """It has the first few lessons, and each weight in it is from half to twice what the lesson said."""
    code = after_lessons(*STEPS[: rng.randint(2, 6)])
    return re.sub(r"[\d.]+(?= \* )", lambda found: f"{float(found[0]) * 2 ** rng.uniform(-1, 1):.2f}", code)


def _renamed(files: Files, names: str) -> Files:
    code = files["bot.py"].decode()
    for number, name in enumerate(names.split()):
        code = re.sub(rf"(?<!view\.)(?<!hand\.)\b{name}\b", f"name{number}", code)
    return _python_bot(code)


def _scrambled(network: str, rng: Random) -> bytes:
    """Put the first layer's units in another order, and change every weight a little."""
    generator = np.random.default_rng(rng.getrandbits(32))
    stored = np.fromfile(weights.weights_file(network), "<i2")
    second_begins = len(stored) - (257 * 64 + 65 * 32 + 33 * 8)
    first, second = stored[:second_begins].reshape(-1, 256), stored[second_begins:][: 256 * 64].reshape(256, 64)
    order = generator.permutation(256)
    first[:], second[:] = first[:, order], second[order]
    return bytes((stored + generator.integers(-2, 3, len(stored))).astype("<i2").tobytes())
