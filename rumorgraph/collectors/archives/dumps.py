"""Long files of JSON lines, cut into pieces that several processes parse at once."""

import gzip
import multiprocessing
import os
import sys
import warnings
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from threading import Thread
from typing import IO, TypeVar

from rumorgraph import resources
from rumorgraph.errors import InputError

T = TypeVar("T")

PIECE = 16 << 20  # bytes
MAX_LINE = 32 << 20  # a page of 500 posts takes about 3 MB
_MAX_WORKERS = 4  # each holds a piece and its rows
_ON_A_CLUSTER = 16  # pieces under way


@dataclass
class Piece:
    """Whole lines: a range of a plain file, or else the bytes themselves."""

    path: Path
    start: int
    size: int
    content: bytes | None
    is_last: bool = False

    def read(self) -> bytes:
        if self.content is not None:
            return self.content
        with self.path.open("rb") as file:
            file.seek(self.start)
            return file.read(self.size)


def pieces(path: Path, on_cut: Callable[[], None]) -> Iterator[Piece]:
    """`on_cut` is called if the file is compressed and ends too early."""
    with path.open("rb") as file:
        is_gzip = file.peek(2).startswith(b"\x1f\x8b")
        found = _unzipped(path, file, on_cut) if is_gzip else _ranges(path, file)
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
        yield Piece(path, start, end - start, None)
        start = end


def _unzipped(path: Path, file: IO[bytes], on_cut: Callable[[], None]) -> Iterator[Piece]:
    start, held = 0, bytearray()
    try:
        with gzip.open(file) as stream:
            while block := stream.read1(1 << 20):
                held += block
                if len(held) >= PIECE and (end := block.rfind(b"\n") + 1):
                    size = len(held) - len(block) + end
                    yield Piece(path, start, size, bytes(held[:size]))
                    start, held = start + size, held[size:]
                _check_line(path, len(held) - PIECE)
    except EOFError:
        on_cut()
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"Cannot unpack {path}: {error}. Get a whole copy.") from error
    if held:
        yield Piece(path, start, len(held), bytes(held))


def _check_line(path: Path, length: int) -> None:
    if length > MAX_LINE:
        raise InputError(
            f"{path} has a line over the limit of {MAX_LINE >> 20} MB. "
            "A dump has one page or one post on each line."
        )


def in_parallel(parse: Callable[[Piece], T], items: Iterable[Piece]) -> Iterator[T]:
    """The results in order, with only a few pieces under way."""
    items = iter(items)
    first = list(islice(items, 2))
    if sum(piece.size for piece in first) <= PIECE:
        yield from map(parse, chain(first, items))
        return
    with _workers() as (pool, under_way):
        pending: deque[Future[T]] = deque()
        for piece in chain(first, items):
            with warnings.catch_warnings():  # the other threads are DuckDB's, which no worker uses
                warnings.filterwarnings("ignore", ".*multi-threaded", DeprecationWarning)
                pending.append(pool.submit(parse, piece))
            if len(pending) > under_way:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def _workers() -> Iterator[tuple[Executor, int]]:
    """A cluster, or else forked processes, since threads would wait for each other's Python."""
    # Without fork a worker starts by running the caller's script again, which is not safe.
    can_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    count = min(resources.cores(), _MAX_WORKERS)
    with resources.executor() as shared:
        if not isinstance(shared, ThreadPoolExecutor):
            yield shared, _ON_A_CLUSTER
        elif count < 2 or not can_fork:
            yield shared, 1
        else:
            context = multiprocessing.get_context("fork")
            with ProcessPoolExecutor(count, context, _die_with_parent) as pool:
                yield pool, count + 1


def _die_with_parent() -> None:
    """A worker inherits the writer's lock, so it must not outlive a killed import."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()
