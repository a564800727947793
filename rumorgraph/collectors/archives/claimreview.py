"""Saved fact-checks: pages, feed files and API replies."""

import codecs
import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from rumorgraph.collectors.archives.job import Job
from rumorgraph.collectors.archives.part import Shard, blaming
from rumorgraph.collectors.factchecks.records import find_rulings
from rumorgraph.collectors.factchecks.rows import Batch, Corrections, RulingRows
from rumorgraph.collectors.factchecks.ruling import Ruling
from rumorgraph.collectors.factchecks.streaming import PIECE_BYTES, json_pieces, parse_piece
from rumorgraph.collectors.payloads import TooLarge
from rumorgraph.collectors.web.markup import MAX_PAGE_BYTES

_ENDINGS = ("html", "htm", "xhtml", "json", "jsonld", "jsonl", "ndjson")
_NAMED = 5


class _Piece(NamedTuple):
    path: Path
    content: bytes
    content_type: str | None  # of a page; None for JSON


def read(job: Job) -> None:
    found = job.find(*(f"*.{ending}{packed}" for ending in _ENDINGS for packed in ("", ".gz")))
    # A browser saves a page's scripts and frames in NAME_files.
    paths = [path for path in found if not path.parent.name.endswith("_files")]
    paths = list(dict.fromkeys([*paths, *filter(Path.is_file, job.paths)]))
    pieces = (piece for path in paths for piece in _pieces(job, path))
    corrections, fruitful = Corrections(job.counted), set()
    for batch, files in job.in_shards(_read_shard, _grouped(pieces), "Reading fact-checks"):
        job.add_tables(corrections.settled(batch))
        fruitful |= files
    if not job.has_added("factchecks"):
        raise job.not_found(
            "pages with ClaimReview markup, PolitiFact or Snopes pages, or JSON with ClaimReview "
            "or replies of Google's Fact Check Tools"
            + "".join(f"; found {count} {reason}" for reason, count in job.counted.items())
        )
    if empty := [path for path in paths if path not in fruitful]:
        job.count("file without a ruling", len(empty))
        more = f" and {len(empty) - _NAMED} more" if empty[_NAMED:] else ""
        job.notes.append(f"No ruling in {', '.join(path.name for path in empty[:_NAMED])}{more}.")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with blaming(path), path.open("rb") as file:
        try:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise ValueError(f"it is damaged ({error})") from None


def _pieces(job: Job, path: Path) -> Iterator[_Piece]:
    size, named = path.stat().st_size, job.options.encoding
    with _opened(path) as file:
        head = file.peek(4096)
        wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        encoding = named or ("utf-16" if wide else None)
        if head.decode(encoding or "utf-8-sig", "ignore").lstrip().startswith(("{", "[", "//")):
            source: Any = codecs.EncodedFile(file, "utf-8", encoding) if encoding else file
            for content in json_pieces(source):
                job.options.check_unpacked(path, size, file.tell())
                yield _Piece(path, content, None)
        elif len(body := file.read(MAX_PAGE_BYTES + 1)) > MAX_PAGE_BYTES:
            raise TooLarge(f"it is over the limit of {MAX_PAGE_BYTES >> 20} MB for a page")
        else:
            yield _Piece(path, body, f"charset={named or ''}")


def _grouped(pieces: Iterable[_Piece]) -> Iterator[list[_Piece]]:
    group, size = [], 0
    for piece in pieces:
        group.append(piece)
        if (size := size + len(piece.content)) > PIECE_BYTES / 2:
            yield group
            group, size = [], 0
    if group:
        yield group


def _read_shard(shard: Shard, pieces: list[_Piece]) -> tuple[Batch, set[Path]]:
    """Their rows, and the files that had a ruling."""
    rows, fruitful = RulingRows("claimreview"), set()
    for piece in pieces:
        shard.remember(piece.content)
        before = rows.read
        with blaming(piece.path):
            rows.add(_rulings(piece))
        if rows.read > before:
            fruitful.add(piece.path)
    return rows.batch(), fruitful


def _rulings(piece: _Piece) -> Iterable[Ruling]:
    if piece.content_type is None:
        return find_rulings(parse_piece(piece.content))
    from rumorgraph.collectors.factchecks.pages import page_rulings
    from rumorgraph.collectors.web.parsing import parse_html

    return page_rulings(parse_html(piece.content, piece.content_type), None)
