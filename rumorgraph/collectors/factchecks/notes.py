"""Reads X's Community Notes files, and turns helpful notes into rulings on their posts."""

import csv
import gzip
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO, Any, cast

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from rumorgraph.collectors.factchecks.candidates import APPEARANCE, story_row
from rumorgraph.collectors.factchecks.ruling import Ruling
from rumorgraph.collectors.web.markup import plain
from rumorgraph.schema.ids import content_id
from rumorgraph.urls import read_link

PUBLISHER = "Community Notes"
NOTES = ("noteId", "tweetId", "createdAtMillis", "classification", "summary")
STATUSES = ("noteId", "currentStatus", "lockedStatus")
MAX_UNPACKED_BYTES = 16 << 30
MAX_LINE_BYTES = 1 << 20

_HELPFUL = "CURRENTLY_RATED_HELPFUL"
_MISLEADING = "MISINFORMED_OR_POTENTIALLY_MISLEADING"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DAMAGED = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, csv.Error)


def columns_of(path: Path) -> tuple[str, ...] | None:
    """NOTES or STATUSES, by the file's header. None for any other file."""
    with ExitStack() as stack:
        names = _header(_opened(path, stack))[0]
    kinds = (NOTES, STATUSES)
    return next((kind for kind in kinds if {n.lower() for n in kind[:-1]} <= set(names)), None)


def read_statuses(
    path: Path, known: Collection[str], skipped: Counter[str]
) -> Iterator[tuple[str, bool]]:
    """The helpful notes and those among `known`, each with whether it is helpful."""
    stored = pa.array(list(known), pa.string())
    for batch in _batches(path, STATUSES, skipped):
        helpful = pc.and_(
            pc.equal(batch["currentStatus"], _HELPFUL),
            pc.is_in(batch["lockedStatus"].fill_null(""), pa.array(["", _HELPFUL])),
        )
        taken = pc.or_(helpful, pc.is_in(batch["noteId"], stored))
        notes, flags = batch["noteId"].filter(taken), helpful.filter(taken)
        yield from zip(notes.to_pylist(), flags.to_pylist(), strict=True)


def read_notes(
    path: Path, helpful: Collection[str], skipped: Counter[str]
) -> Iterator[tuple[str, Ruling]]:
    """Those of these notes that call their post misleading, each with its id."""
    wanted = pa.array(list(helpful), pa.string())
    for batch in _batches(path, NOTES, skipped):
        rated = batch.filter(pc.is_in(batch["noteId"], wanted))
        taken = rated.filter(pc.equal(rated["classification"], _MISLEADING))
        skipped += Counter({
            "note that is not rated helpful": len(batch) - len(rated),
            "note that does not call its post misleading": len(rated) - len(taken),
        })  # fmt: skip
        for row in taken.to_pylist():
            note, post, created = (row[name].strip() for name in NOTES[:3])
            if (
                not all(n.isascii() and n.isdecimal() for n in (note, post, created))
                or created[13:]
            ):
                skipped["note with a damaged id or time, as a spreadsheet leaves them"] += 1
                continue
            ruling = Ruling(
                claim=None,  # the summary is the correction: a page that agrees with it is right
                rating="Misleading",
                url=f"https://x.com/i/birdwatch/n/{note}",
                published_at=_time(created),
                title=plain(row["summary"] or "") or None,
                appearances=[f"https://x.com/i/status/{post}"],
            )
            yield note, ruling


def newest(path: Path) -> datetime | None:
    """When the file's latest note was written."""
    latest = ""
    for batch in _batches(path, NOTES[:3], Counter()):
        times = batch["createdAtMillis"]
        sound = times.filter(pc.match_substring_regex(times, r"^\d{13}$"))
        latest = max(latest, pc.max(sound).as_py() or "")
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


def _opened(path: Path, stack: ExitStack) -> IO[bytes]:
    file = stack.enter_context(path.open("rb"))
    try:
        if file.peek(2).startswith(b"\x1f\x8b"):
            return cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file)))
        if not file.peek(2).startswith(b"PK"):
            return file
        archive = stack.enter_context(zipfile.ZipFile(file))
        member = max(archive.infolist(), key=lambda info: info.file_size)
        if member.file_size > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to over the limit of {MAX_UNPACKED_BYTES >> 30} GB")
        return stack.enter_context(archive.open(member))
    except (*_DAMAGED, RuntimeError) as error:
        raise ValueError(f"it is damaged ({error})") from None


def _header(file: IO[bytes]) -> tuple[list[str], str, bool]:
    """The names in lower case, the separator, and whether fields are quoted."""
    try:
        lines = (file.readline(MAX_LINE_BYTES).decode("utf-8-sig", "replace") for _ in range(10))
        line = next((line for line in lines if "noteid" in line.lower()), "").strip("\r\n")
        separator = max("\t,;", key=line.count)
        names = [name.strip().lower() for name in next(csv.reader([line], delimiter=separator))]
    except _DAMAGED as error:
        raise ValueError(f"it is damaged ({error})") from None
    # X does not quote, and a summary may begin with a quote that never closes.
    return names, separator, separator != "\t" or '"' in line


def _batches(path: Path, columns: tuple[str, ...], skipped: Counter[str]) -> Iterator[Any]:
    """Columns are found by name, since X adds new ones."""

    def skip(row: Any) -> str:
        skipped["row with the wrong number of columns"] += 1
        return "skip"

    with ExitStack() as stack:
        file = _opened(path, stack)
        names, separator, quoted = _header(file)
        if missing := [name for name in columns[:-1] if name.lower() not in names]:
            raise ValueError(f"it has no column {missing[0]}")
        spelt = {name.lower(): name for name in columns}
        try:
            yield from pyarrow.csv.open_csv(
                file,
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    block_size=16 * MAX_LINE_BYTES,
                    column_names=[spelt.get(name, name) for name in names],
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    quote_char=quoted and '"',
                    newlines_in_values=quoted,
                    invalid_row_handler=skip,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(columns, pa.string()),
                    include_columns=list(columns),
                    include_missing_columns=True,
                ),
            )
        except _DAMAGED as error:
            raise ValueError(f"it is damaged ({error})") from None
        except pa.ArrowInvalid as error:
            if "Empty CSV" not in str(error):
                raise
