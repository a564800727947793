"""A table's file as blocks of whole lines in UTF-8, whatever its compression and encoding."""

import gzip
import io
import re
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from rumorgraph.errors import InputError
from rumorgraph.files import check_unpacked

BLOCK = 8 << 20  # bytes
MAX_ROW = 32 << 20

# Bytes that are not UTF-8 pass as surrogates at first, so that a message can name their column.
ESCAPED = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Reading:
    """What the user has said about a file."""

    dates: str | None = None  # day-first or month-first
    encoding: str | None = None
    sheet: str | None = None
    max_unpacked_gb: float | None = None
    sets_aside: bool = False  # the caller goes on after bad rows, and wants their cells


class Source:
    """Can be read any number of times."""

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path = path
        self.reading = reading
        if not path.is_file():
            raise InputError(f"{path} is not a file. Save the table to one, and name that.")
        self.size = path.stat().st_size
        with path.open("rb") as file:
            self.is_packed = file.read(2) == b"\x1f\x8b"
        with self._opened() as file:
            self.start = file.read(8)

    def check_unpacked(self, size: int) -> None:
        check_unpacked(self.path, self.size, size, self.reading.max_unpacked_gb)

    def expected_blocks(self) -> int | None:
        return None if self.is_packed else self.size // BLOCK + 1

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes, for formats that keep their index at the end."""
        with self._opened() as file:
            if not self.is_packed:
                yield file
                return
            with TemporaryFile() as plain:
                while chunk := file.read(BLOCK):
                    self.check_unpacked(file.tell())
                    plain.write(chunk)
                plain.seek(0)
                yield plain

    def chunks(self) -> Iterator[bytes]:
        """The text in UTF-8, cut anywhere."""
        is_wide = self.start.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
        encoding = self.reading.encoding or ("utf-16" if is_wide else None)
        with self._opened() as file:
            text = encoding and io.TextIOWrapper(file, encoding, "surrogateescape", newline="")
            try:
                while chunk := _utf8(text.read(BLOCK)) if text else file.read(BLOCK):
                    self.check_unpacked(file.tell() if self.is_packed else 0)
                    yield chunk
            except UnicodeError as error:
                raise InputError(
                    f"{self.path} is not {encoding}: {error}. Name its --encoding."
                ) from None

    def blocks(self) -> Iterator[bytes]:
        """Every line ends in a line feed, and none starts with a byte-order mark."""
        held = b""
        for chunk in self.chunks():
            held += chunk
            # A last carriage return waits for the line feed that may follow it.
            end = held.rfind(b"\n") + 1
            end = held.rfind(b"\r", end, -1) + 1 or end
            if end:
                yield _plain(held[:end])
                held = held[end:]
            if len(held) > MAX_ROW:
                raise InputError(
                    f"{self.path} has a line over the limit of {MAX_ROW >> 20} MB. "
                    "A table has one row on each line."
                )
        if held:
            yield _plain(held + b"\n")

    def undecodable(self, line: int, column: str) -> InputError:
        return InputError(
            f"{self.path}, line {line}, column {column}: these bytes are not valid "
            f"{self.reading.encoding or 'UTF-8'}. Save the file as UTF-8, or name its encoding, "
            "such as --encoding cp1252 for Excel's in Western Europe."
        )

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            with gzip.open(self.path) if self.is_packed else self.path.open("rb") as file:
                yield file
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise InputError(f"Cannot unpack {self.path}: {error}. Get a whole copy.") from None


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _plain(lines: bytes) -> bytes:
    if b"\r" in lines:
        lines = lines.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if BOM_UTF8[:1] in lines:  # files that were joined each bring their own
        lines = lines.removeprefix(BOM_UTF8).replace(b"\n" + BOM_UTF8, b"\n")
    return lines
