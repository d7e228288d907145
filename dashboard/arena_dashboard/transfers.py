"""Files coming in and going out, the same for the pages and the API."""

import io
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import IO

from flask import Response, g, request, send_file
from werkzeug.datastructures import FileStorage

from arena.errors import InputError
from arena.hosting.archive import pack
from arena.service.contests.reports import contest_info
from arena.service.marks.gradebooks import MarksLayout, for_gradebook
from arena.service.marks.sheet import marks
from arena.service.marks.sources import write_sources
from arena.service.own_data import write_own_data
from arena.service.permissions import Account
from arena.service.submissions.destination import likely_contests, the_only_one
from arena.service.submissions.reports import version_files
from arena.service.submissions.requests import NewVersion
from arena.service.submissions.submit import Submitted, Upload, submit_bot
from arena_dashboard.context import contest, from_fields, settings, store

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

# One thread makes the pieces of all downloads. So together they take one request's share of the CPU, and one thread's
# memory for unpacking records.
_piece_maker = ThreadPoolExecutor(1, thread_name_prefix="downloads")


def accept_upload(account: Account, file: FileStorage | None, version: NewVersion) -> Submitted:
    if not file or not file.filename:
        raise InputError("choose a file to upload")
    upload = Upload(file.filename, file.read(), **version.model_dump(exclude={"file"}))
    return submit_bot(store(), account, settings(), upload, contest_for_a_bot(account))


def contest_for_a_bot(account: Account) -> str:
    """Return the contest that the request names, or else the one that the account takes part in."""
    if not request.args.get("contest"):
        g.contest = the_only_one(likely_contests(store(), account))
    return contest()


def source_download(account: Account, owner: str, name: str, number: int) -> Response:
    packed = pack(version_files(store(), account, f"{owner}/{name}", number, contest()))
    return _zip_download(lambda file: file.write(packed), f"{name}-v{number}.zip")


def sources_download(account: Account, number: int) -> Response:
    return _zip_download(lambda file: write_sources(store(), account, number, file), f"tournament-{number}-sources.zip")


def own_data_download(account: Account) -> Response:
    return _zip_download(lambda file: write_own_data(store(), account, file), "arena-account.zip")


def _zip_download(write: Callable[[IO[bytes]], object], filename: str) -> Response:
    # A slow reader must not keep the zip in memory. The response closes the file.
    with ExitStack() as unless_written:
        write(file := unless_written.enter_context(tempfile.TemporaryFile()))
        unless_written.pop_all()
    size = file.tell()
    file.seek(0)
    response = send_file(file, "application/zip", as_attachment=True, download_name=filename)
    response.content_length = size
    return response


def marks_download(account: Account, kind: str) -> Response:
    sheet, stem = marks(store(), account, contest()), f"{contest_info(store(), account, contest()).slug}-marks"
    if kind == "csv" and (gradebook := from_fields(MarksLayout, request.args).gradebook):
        return csv_download(for_gradebook(sheet, gradebook), f"{stem}-{gradebook}")
    if kind == "csv":
        return csv_download(sheet.as_csv(), stem)
    return send_file(io.BytesIO(sheet.as_xlsx()), XLSX, as_attachment=True, download_name=f"{stem}.xlsx")


def csv_download(text: str, stem: str) -> Response:
    return streamed_download(iter([text]), "text/csv", f"{stem}.csv")


def streamed_download(pieces: Iterator[str], media_type: str, filename: str) -> Response:
    def next_piece() -> bytes | None:
        piece = next(pieces, None)
        return None if piece is None else piece.encode()

    headers = {"Content-Disposition": f"attachment; filename={filename}"}
    return Response(iter(lambda: _piece_maker.submit(next_piece).result(), None), mimetype=media_type, headers=headers)
