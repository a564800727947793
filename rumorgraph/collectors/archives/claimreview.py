"""Saved fact-checks: pages, feed files and API replies."""

import codecs
import gzip
import hashlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from rumorgraph.collectors.archives.job import Job, blaming
from rumorgraph.collectors.factchecks.records import find_rulings
from rumorgraph.collectors.factchecks.rows import RulingRows
from rumorgraph.collectors.factchecks.ruling import Ruling
from rumorgraph.collectors.factchecks.streaming import json_records
from rumorgraph.collectors.web.markup import MAX_PAGE_BYTES, parse_html
from rumorgraph.progress import track

_ENDINGS = ("html", "htm", "xhtml", "json", "jsonld", "jsonl", "ndjson")
_NAMED = 5
_CHECK_EVERY = 64  # records; asking for a file's position is a system call


def read(job: Job) -> None:
    found = job.find(*(f"*.{ending}{packed}" for ending in _ENDINGS for packed in ("", ".gz")))
    # A browser saves a page's scripts and frames in NAME_files.
    paths = [path for path in found if not path.parent.name.endswith("_files")]
    paths = list(dict.fromkeys([*paths, *filter(Path.is_file, job.paths)]))
    empty: list[Path] = []

    def rulings() -> Iterator[Ruling]:
        for path in track(paths, "Reading fact-checks"):
            ruling = None
            with blaming(path):
                for ruling in _rulings(job, path):
                    yield ruling
            if ruling is None:
                empty.append(path)

    rows = RulingRows("claimreview", job.add, job.counted)
    rows.add_all(rulings())
    if not rows.kept:
        raise job.not_found(
            "pages with ClaimReview markup, PolitiFact or Snopes pages, or JSON with ClaimReview "
            "or replies of Google's Fact Check Tools"
            + "".join(f"; found {count} {reason}" for reason, count in job.counted.items())
        )
    if empty:
        job.count("file without a ruling", len(empty))
        more = f" and {len(empty) - _NAMED} more" if empty[_NAMED:] else ""
        job.notes.append(f"No ruling in {', '.join(path.name for path in empty[:_NAMED])}{more}.")


def remember(job: Job, path: Path) -> None:
    """Make a file part of what identifies the input, without holding it in memory."""
    with path.open("rb") as file:
        job.remember(hashlib.file_digest(file, "sha1").digest())


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        try:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise ValueError(f"it is damaged ({error})") from None


def _rulings(job: Job, path: Path) -> Iterator[Ruling]:
    remember(job, path)
    size = path.stat().st_size
    with _opened(path) as file:
        head = file.peek(4096)
        wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        encoding = job.options.encoding or ("utf-16" if wide else "utf-8-sig")
        if head.decode(encoding, "ignore").lstrip().startswith(("{", "[", "//")):
            recoded = (
                file if encoding == "utf-8-sig" else codecs.EncodedFile(file, "utf-8", encoding)
            )
            for number, record in enumerate(json_records(recoded)):
                if number % _CHECK_EVERY == 0:
                    job.options.check_unpacked(path, size, file.tell())
                yield from find_rulings(record)
        else:
            yield from _page(file, job.options.encoding)


def _page(file: IO[bytes], encoding: str | None) -> list[Ruling]:
    from rumorgraph.collectors.factchecks.pages import page_rulings

    body = file.read(MAX_PAGE_BYTES + 1)
    if len(body) > MAX_PAGE_BYTES:
        raise ValueError(f"it is over the limit of {MAX_PAGE_BYTES >> 20} MB for a page")
    return page_rulings(parse_html(body, f"charset={encoding or ''}"), None)
