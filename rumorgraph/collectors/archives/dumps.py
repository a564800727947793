"""Long files of JSON lines, cut into pieces that can be parsed apart."""

import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from uuid import uuid4

from rumorgraph.collectors.archives.job import Job
from rumorgraph.errors import InputError

PIECE = 16 << 20  # bytes
MAX_LINE = 32 << 20  # a page of 500 posts takes about 3 MB


@dataclass
class Piece:
    """Whole lines of the dump at `path`: a range of it, or of an unpacked part."""

    path: Path
    file: Path
    start: int
    size: int
    is_last: bool = False

    def lines(self) -> Iterator[bytes]:
        with self.file.open("rb", buffering=1 << 20) as file:
            left = self.size
            file.seek(self.start)
            while left and (line := file.readline(left)):
                left -= len(line)
                yield line

    def discard(self) -> None:
        if self.file != self.path:
            self.file.unlink()


def pieces(job: Job, path: Path) -> Iterator[Piece]:
    with path.open("rb") as file:
        is_gzip = file.peek(2).startswith(b"\x1f\x8b")
        found = _unzipped(job, path, file) if is_gzip else _ranges(path, file)
        last = next(found, None)
        for piece in found:
            yield last or piece
            last = piece
    if last:
        last.is_last = True
        yield last


def _ranges(path: Path, file: IO[bytes]) -> Iterator[Piece]:
    start, size = 0, path.stat().st_size
    while start < size:
        file.seek(start + PIECE)
        _check_line(path, len(file.readline(MAX_LINE + 1)))
        end = min(file.tell(), size)
        yield Piece(path, path, start, end - start)
        start = end


def _unzipped(job: Job, path: Path, file: IO[bytes]) -> Iterator[Piece]:
    held = bytearray()

    def saved(size: int) -> Piece:
        piece = Piece(path, job.scratch / uuid4().hex, 0, size)
        piece.file.write_bytes(memoryview(held)[:size])
        del held[:size]
        return piece

    try:
        with gzip.open(file) as stream:
            while block := stream.read1(1 << 20):
                held += block
                if len(held) >= PIECE and (end := block.rfind(b"\n") + 1):
                    job.options.check_unpacked(path, path.stat().st_size, stream.tell())
                    yield saved(len(held) - len(block) + end)
                _check_line(path, len(held) - PIECE)
    except EOFError:
        job.count("gzip files cut short")
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"Cannot unpack {path}: {error}. Get a whole copy.") from error
    if held:
        yield saved(len(held))


def _check_line(path: Path, length: int) -> None:
    if length > MAX_LINE:
        raise InputError(
            f"{path} has a line over the limit of {MAX_LINE >> 20} MB. "
            "A dump has one page or one post on each line."
        )
