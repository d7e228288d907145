"""`arena verify`."""

import json
import sys
from collections import Counter
from dataclasses import asdict
from typing import Annotated

import typer

from arena.cli import options as o
from arena.errors import ArenaError, InputError


def verify(
    file: o.Records,
    seed: Annotated[str | None, typer.Option(metavar="S", help="Also check that the deals came from it.")] = None,
    seed_hash: Annotated[
        str | None, typer.Option(metavar="HEX", help="Also check the seed against the hash published at the start.")
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Replay a file of records. Exits 0 if every game is legal, finished and scored right."""
    from arena.lab.record_files import check_file
    from arena.referee import deals

    o.check_seed(seed)
    if seed_hash is not None:
        if seed is None:
            raise InputError("--seed-hash needs --seed, which a tournament's page shows once it is over")
        if deals.seed_hash(seed) != seed_hash.strip().lower():
            raise ArenaError(f"that is not the seed that was announced: its hash is {deals.seed_hash(seed)}")
    statuses: Counter[str] = Counter()
    for line in check_file(file, seed):
        statuses[line.result.status] += 1
        if as_json:
            print(json.dumps({"status": line.result.status, **asdict(line.result)}))
        elif line.result.status != "finished":
            print(line)
    if seed and set(statuses) == {"mismatch"}:
        print("No game fits. Is that the tournament's seed, and not its hash or another's?", file=sys.stderr)
    all_true = set(statuses) == {"finished"}
    if not as_json:
        counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
        dealt = ", all dealt from that seed" if seed and all_true else ""
        print(f"{statuses.total():,} record{'s' if statuses.total() > 1 else ''}: {counts}{dealt}")
    raise typer.Exit(0 if all_true else 1)
