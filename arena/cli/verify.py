"""`arena verify`."""

import json
from collections import Counter
from dataclasses import asdict

import typer

from arena.cli import options as o


def verify(file: o.Records, as_json: o.Json = False) -> None:
    """Replay a file of records. Exits 0 if every game is legal, finished and scored right."""
    from arena.operations.read_records import check_file

    statuses: Counter[str] = Counter()
    for line in check_file(file):
        statuses[line.verdict.status] += 1
        if as_json:
            print(json.dumps({"status": line.verdict.status, **asdict(line.verdict)}))
        elif line.verdict.status != "finished":
            print(line)
    if not as_json:
        counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
        print(f"{statuses.total():,} record{'s' if statuses.total() > 1 else ''}: {counts}")
    raise typer.Exit(0 if set(statuses) == {"finished"} else 1)
