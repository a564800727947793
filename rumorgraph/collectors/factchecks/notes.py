"""Reads X's Community Notes files, and turns helpful notes into rulings on their posts."""

import codecs
import csv
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from rumorgraph.collectors.factchecks.candidates import APPEARANCE, story_row
from rumorgraph.collectors.factchecks.ruling import Ruling
from rumorgraph.collectors.payloads import TooLarge
from rumorgraph.collectors.web.markup import plain
from rumorgraph.schema.ids import content_id
from rumorgraph.urls import read_link

PUBLISHER = "Community Notes"
NOTES = ("noteId", "tweetId", "createdAtMillis", "classification", "summary")
STATUSES = ("noteId", "currentStatus", "lockedStatus")
MAX_UNPACKED_BYTES = 16 << 30
MAX_LINE_CHARS = 1_000_000

_TOO_MUCH = f"it unpacks to over the limit of {MAX_UNPACKED_BYTES >> 30} GB"
_HELPFUL = "CURRENTLY_RATED_HELPFUL"
_MISLEADING = "MISINFORMED_OR_POTENTIALLY_MISLEADING"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ID = re.compile(r"[0-9]{1,20}").fullmatch
_MILLISECONDS = re.compile(r"[0-9]{13}").fullmatch
# zipfile raises RuntimeError for a password, and OSError for an offset outside the file.
_DAMAGED = (
    zipfile.BadZipFile,
    lzma.LZMAError,
    OSError,
    zlib.error,
    EOFError,
    csv.Error,
    RuntimeError,
)


def columns_of(path: Path) -> tuple[str, ...] | None:
    """NOTES or STATUSES, by the file's header. None for any other file."""
    with _table(path) as (names, _):
        return next((kind for kind in (NOTES, STATUSES) if not _missing(kind, names)), None)


def read_statuses(
    path: Path, known: Collection[str], skipped: Counter[str]
) -> Iterator[tuple[str, bool]]:
    """The helpful notes and those among `known`, each with whether it is helpful."""
    for note, current, locked in _rows(path, STATUSES, skipped):
        helpful = current == _HELPFUL and locked in ("", _HELPFUL)
        if helpful or note in known:
            yield note, helpful


def read_notes(
    path: Path, helpful: Collection[str], skipped: Counter[str]
) -> Iterator[tuple[str, Ruling]]:
    """Those of these notes that call their post misleading, each with its id."""
    for note, post, created, classification, summary in _rows(path, NOTES, skipped):
        if not (_ID(note) and _ID(post) and _MILLISECONDS(created)):
            skipped["note with a damaged id or time, as a spreadsheet leaves them"] += 1
        elif note not in helpful:
            skipped["note that is not rated helpful"] += 1
        elif classification != _MISLEADING:
            skipped["note that does not call its post misleading"] += 1
        else:
            ruling = Ruling(
                claim=None,  # the summary is the correction: a page that agrees with it is right
                rating="Misleading",
                url=f"https://x.com/i/birdwatch/n/{note}",
                published_at=_time(created),
                title=plain(summary) or None,
                appearances=[f"https://x.com/i/status/{post}"],
            )
            yield note, ruling


def newest(path: Path) -> datetime | None:
    """When the file's latest note was written."""
    times = (row[2] for row in _rows(path, NOTES[:3], Counter()))
    latest = max(filter(_MILLISECONDS, times), default=None)
    return min(_time(latest), datetime.now(UTC)) if latest else None


def _time(milliseconds: str) -> datetime:
    return _EPOCH + timedelta(milliseconds=int(milliseconds))


def factcheck_id(note: str) -> str:
    return f"note:{note}"


def note_rows(note: str, ruling: Ruling, source: str) -> dict[str, dict[str, Any]]:
    """One row for each table. All notes on one post rule on one claim: the post."""
    url = ruling.appearances[0]
    post = read_link(url)
    claim = {"claim_id": content_id("claim", post.story_id), "deleted": False}
    ruled = claim | {"factcheck_id": factcheck_id(note)}
    return {
        "claims": claim,
        "factchecks": ruled
        | {"publisher": PUBLISHER, "source": source}
        | {name: getattr(ruling, name) for name in ("url", "rating", "title", "published_at")},
        "appearances": ruled
        | {"story_id": post.story_id, "role": APPEARANCE, "url": url, "deleted": None},
        "stories": story_row(post, APPEARANCE),
    }


def _rows(path: Path, columns: tuple[str, ...], skipped: Counter[str]) -> Iterator[list[str]]:
    """Columns are found by name, since X adds new ones. The last may be absent."""
    with _table(path) as (names, rows):
        if missing := _missing(columns, names):
            raise ValueError(f"it has no column {missing[0]}")
        places = {name: place for place, name in enumerate(names)}
        pick = itemgetter(*(places.get(name.lower(), -1) for name in columns))
        for row in rows:
            if len(row) == len(names):
                row.append("")
                yield [value.strip() for value in pick(row)]
            elif any(map(str.strip, row)):
                skipped["row with the wrong number of columns"] += 1


def _missing(columns: tuple[str, ...], names: list[str]) -> list[str]:
    return [name for name in columns[:-1] if name.lower() not in names]


@contextmanager
def _table(path: Path) -> Iterator[tuple[list[str], Iterator[list[str]]]]:
    """The names in lower case, and the rows below them."""
    try:
        with path.open("rb") as file, ExitStack() as stack:
            lines = _lines(_unpacked(file, stack))
            header = next((line for line in islice(lines, 10) if "noteid" in line.lower()), "")
            separator = max("\t,;", key=header.count)
            names = [
                name.strip().lower() for name in next(csv.reader([header], delimiter=separator))
            ]
            # X does not quote, and a summary may begin with a quote that never closes.
            if separator == "\t" and '"' not in header:
                yield names, map(_fields, lines)
            else:
                yield names, csv.reader(lines, delimiter=separator)
    except _DAMAGED as error:
        raise ValueError(f"it is damaged or cannot be opened ({error})") from None


def _fields(line: str) -> list[str]:
    if '""' in line:  # as a spreadsheet saves a text that holds a quote
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter="\t", strict=True))
    return line.rstrip("\n").split("\t")


def _lines(file: Any) -> Iterator[str]:
    wide = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text, size = io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig", "replace"), 0
    while line := text.readline(MAX_LINE_CHARS):
        if len(line) == MAX_LINE_CHARS:
            raise TooLarge(f"a line is over the limit of {MAX_LINE_CHARS:,} characters")
        if (size := size + len(line)) > MAX_UNPACKED_BYTES:
            raise TooLarge(_TOO_MUCH)
        yield line


def _unpacked(file: io.BufferedReader, stack: ExitStack) -> Any:
    if file.peek(2).startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=file)
    if not file.peek(2).startswith(b"PK"):
        return file
    archive = stack.enter_context(zipfile.ZipFile(file))
    if not archive.infolist():
        raise ValueError("it is an empty zip file")
    member = max(archive.infolist(), key=lambda info: info.file_size)
    if member.file_size > MAX_UNPACKED_BYTES:
        raise TooLarge(_TOO_MUCH)
    return stack.enter_context(archive.open(member))
