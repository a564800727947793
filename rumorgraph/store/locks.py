"""One writer at a time, and readers that keep the files they use from being removed."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from rumorgraph.errors import LockedError


@contextmanager
def writer_lock(folder: Path, verb: str) -> Iterator[None]:
    """The system releases the lock when its process dies, so there is never a stale one."""
    lock = FileLock(folder / "writer.lock", blocking=False)
    holder = folder / "writer.txt"
    try:
        lock.acquire()
    except Timeout:
        who = "another process"
        with suppress(FileNotFoundError):
            who = holder.read_text("utf-8") or who
        raise LockedError(
            f"The workspace is being written by {who}. Wait for it to end; "
            "`status` and `sql` work meanwhile."
        ) from None
    try:
        since = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
        holder.write_text(
            f"`{verb}` (process {os.getpid()} on {socket.gethostname()}, since {since})", "utf-8"
        )
        yield
    finally:
        holder.unlink(missing_ok=True)
        lock.release()


@contextmanager
def reader_lock(folder: Path, commit: int) -> Iterator[None]:
    """Announce that files listed at `commit` or later are in use."""
    path = folder / f"{commit}-{uuid4().hex}.lock"
    try:
        with FileLock(path):
            yield
    finally:
        path.unlink(missing_ok=True)


def oldest_reader(folder: Path) -> int | None:
    """The earliest commit that a live reader holds. Locks of dead readers are cleared."""
    held = []
    for path in folder.glob("*.lock"):
        try:
            with FileLock(path, blocking=False), suppress(PermissionError):
                path.unlink(missing_ok=True)  # while locked, or a starting reader could lose it
        except Timeout:
            held.append(int(path.name.partition("-")[0]))
    return min(held, default=None)
