"""Files coming in and going out, the same for the pages and the API."""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from flask import Response, send_file
from werkzeug.datastructures import FileStorage

from arena.competition.pool import Pool
from arena.errors import InputError
from arena.service.permissions import Account
from arena.service.rankings.reports import VersionStanding
from arena.service.rankings.standings_csv import standings_csv
from arena.service.submissions.reports import version_source
from arena.service.submissions.submit import Upload, submit_bot
from arena_dashboard.context import rate_limits, settings, store

# One thread makes the pieces of all downloads. So together they take one request's share of the CPU, and one thread's
# memory for unpacking records.
_piece_maker = ThreadPoolExecutor(1, thread_name_prefix="downloads")


def accept_upload(
    account: Account,
    file: FileStorage | None,
    name: str | None,
    rules: Sequence[str] | None,
    players: Sequence[int] | None,
) -> tuple[str, int]:
    if not file or not file.filename:
        raise InputError("choose a file to upload")
    rate_limits().upload(account)
    return submit_bot(store(), account, settings(), Upload(file.filename, file.read(), name, rules, players))


def source_download(account: Account, owner: str, name: str, number: int) -> Response:
    rate_limits().source_download(account)
    packed = version_source(store(), account, f"{owner}/{name}", number)
    # A slow reader must not keep the zip in memory. The response closes the file.
    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.write(packed)
    file.seek(0)
    response = send_file(file, "application/zip", as_attachment=True, download_name=f"{name}-v{number}.zip")
    response.content_length = len(packed)
    return response


def csv_download(standings: Sequence[VersionStanding], pool: Pool, stem: str) -> Response:
    return streamed_download(iter(["".join(standings_csv(standings, pool.rules.players))]), "text/csv", f"{stem}.csv")


def streamed_download(pieces: Iterator[str], media_type: str, filename: str) -> Response:
    def next_piece() -> bytes | None:
        piece = next(pieces, None)
        return None if piece is None else piece.encode()

    headers = {"Content-Disposition": f"attachment; filename={filename}"}
    return Response(iter(lambda: _piece_maker.submit(next_piece).result(), None), mimetype=media_type, headers=headers)
