"""How much memory the work may use, and where its shards run. Both hold for the whole process."""

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from rumorgraph.errors import InputError, ServiceError, needs_extra

T = TypeVar("T")

MB = 1 << 20
MIN_MEMORY = 1024 * MB
RESERVED = 300 * MB  # the interpreter and its libraries
SHARD_MEMORY = 600 * MB  # what one shard of the usual size takes at its peak


@dataclass
class _Settings:
    memory: int = 4096 * MB
    scheduler: str | None = None


_settings = _Settings()


def configure(memory: str | None = None, scheduler: str | None = None) -> None:
    """`memory` is a size such as "2GB"; `scheduler` the address of a Dask scheduler."""
    size = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([MG])(?:I?B)?", (memory or "4GB").strip().upper())
    if not size or (limit := float(size[1]) * (MB if size[2] == "M" else 1024 * MB)) < MIN_MEMORY:
        raise InputError(f"{memory!r} is not a size of 1GB or more, such as 2GB or 1500MB.")
    _settings.memory, _settings.scheduler = int(limit), scheduler


def memory() -> int:
    """In bytes."""
    return _settings.memory


def require(size: float, what: str, remedy: str) -> None:
    """Refuse work that must be held whole and that, at about `size` bytes, would not fit."""
    if size + RESERVED > memory():
        needed = math.ceil((size + RESERVED) / (1024 * MB))
        raise InputError(f"{what} needs more memory. Give --memory {needed}GB, or {remedy}.")


def cores() -> int:
    """Those that this process may use, which in a container can be few of the machine's."""
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def workers() -> int:
    """How many shards this machine works on at once."""
    return max(1, min(cores(), memory() // SHARD_MEMORY - 1))


@contextmanager
def executor() -> Iterator[Executor]:
    """Runs shard functions: on threads here, or on the Dask cluster.

    A shard function takes and returns only what can be pickled, reads and writes files in the
    workspace's folder, never touches the journal, and may be run again if its worker dies.
    """
    if _settings.scheduler is None:
        with ThreadPoolExecutor(workers()) as pool:
            yield pool
        return
    with needs_extra("dask", "--scheduler"):
        from distributed import Client
    try:
        client = Client(_settings.scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServiceError(
            f"Cannot reach a Dask scheduler at {_settings.scheduler}. Start one with "
            "`dask scheduler`, or leave --scheduler out."
        ) from error
    with client:
        if not client.nthreads():
            raise ServiceError(
                f"The cluster has no workers. Start some with `dask worker {_settings.scheduler}`."
            )
        yield client.get_executor(pure=False)


def run_shards(function: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> Iterator[T]:
    """The result of each call, in order. After a failure, calls that have not begun are dropped."""
    with executor() as pool:
        futures: list[Future[T]] = [pool.submit(partial(function, *call)) for call in calls]
        try:
            for future in futures:
                yield future.result()
        finally:
            for future in futures:
                future.cancel()
