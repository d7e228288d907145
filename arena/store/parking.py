"""How far a parked match has got, as it is stored: compressed JSON, which says its layout.

    {"layout": 1, "conducts": [{...}, ...], "games": [[deal, rotation, jobs outlasted, record], ...]}

A game is over if its record has places.
"""

import json
import zlib

from arena.game.records import Record
from arena.referee.live_game import Conduct
from arena.referee.live_match import GameKey, Progress
from arena.store.packing import UnknownLayoutError

_LAYOUT = 1


def pack_progress(progress: Progress) -> bytes:
    games = [
        [*key, progress.outlasted_jobs.get(key, 0), record.to_json()]
        for key, record in (progress.finished | progress.parked).items()
    ]
    conducts = [vars(conduct) for conduct in progress.conducts]
    return zlib.compress(json.dumps({"layout": _LAYOUT, "conducts": conducts, "games": games}).encode(), level=1)


def unpack_progress(blob: bytes) -> Progress:
    stored = json.loads(zlib.decompress(blob))
    if stored["layout"] != _LAYOUT:
        raise UnknownLayoutError("games of a parked match")
    progress = Progress([Conduct(**fields) for fields in stored["conducts"]])
    for deal, rotation, outlasted_jobs, line in stored["games"]:
        key, record = GameKey(deal, rotation), Record.from_json(line)
        if record.places:
            progress.finished[key] = record
        else:
            progress.parked[key], progress.outlasted_jobs[key] = record, outlasted_jobs
    return progress
