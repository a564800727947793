"""Runs shard functions: on threads, in forked processes, or on a Dask cluster."""

import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice, repeat, starmap
from threading import Thread
from typing import Any, TypeVar

from rumorgraph.errors import ServiceError, WorkspaceError, needs_extra
from rumorgraph.resources import settings

T = TypeVar("T")

_PATIENCE = 30  # seconds, for a cluster that was started a moment ago


def run_shards(
    function: Callable[..., T],
    calls: Iterable[tuple[Any, ...]],
    *,
    processes: bool = False,
    each: int | Sequence[int] = settings.SHARD_MEMORY,
) -> Iterator[T]:
    """The result of each call, in order. After a failure, calls that have not begun are dropped.

    A shard function takes and returns only what can be pickled, reads and writes files in the
    workspace's folder, never touches the journal, and may be run again if its worker dies. One call
    takes about `each` bytes, which may list a size for every call. Calls that come from a generator
    are taken only a few ahead.

    `processes` is for work that holds Python's lock. They are forked, so the function must not use
    a model or connection that its caller opened.
    """
    waiting = iter(calls)
    first = list(islice(waiting, 2))
    address = settings.scheduler()
    count = settings.workers(each if isinstance(each, int) else min(each, default=1))
    if not first or settings.in_shard.get() or (not address and min(count, len(first)) < 2):
        yield from starmap(function, chain(first, waiting))
        return
    with _cluster(address) if address else _local(count, processes) as (pool, places):
        ahead = len(calls) if isinstance(calls, Sized) else 2 * places
        sizes = repeat(0) if address or isinstance(each, int) else each
        pending: deque[Future[T]] = deque()
        running: dict[Future[T], int] = {}
        try:
            for call, size in zip(chain(first, waiting), sizes, strict=False):
                _make_room(running, size)
                with warnings.catch_warnings():  # no forked worker uses its parent's other threads
                    warnings.filterwarnings("ignore", ".*multi-threaded", DeprecationWarning)
                    pending.append(pool.submit(partial(_run, settings.memory(), function, call)))
                if size:
                    running[pending[-1]] = size
                while pending and (len(pending) > ahead or pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


def _make_room(running: dict[Future[T], int], size: int) -> None:
    """Wait until a call of this size fits beside those under way, or is the only one."""
    while running and sum(running.values()) + size > settings.memory() - settings.RESERVED:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            del running[future]
            future.result()  # a failure need not wait for its turn


def _run(memory: int, function: Callable[..., T], call: tuple[Any, ...]) -> T:
    if memory != settings.memory():  # on a cluster, the command's setting holds for each worker
        settings.configure(f"{memory // settings.MB}MB")
    token = settings.in_shard.set(True)
    try:
        return function(*call)
    finally:
        settings.in_shard.reset(token)


@contextmanager
def _local(count: int, processes: bool) -> Iterator[tuple[Executor, int]]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # Without fork a worker starts by running the caller's script again, which is not safe.
    can_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    try:
        with (
            ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _die_with_parent)
            if processes and can_fork
            else ThreadPoolExecutor(count)
        ) as pool:
            yield pool, count
    except BrokenExecutor as error:
        raise WorkspaceError(
            "A worker process was killed, most likely for want of memory. Give a --memory that "
            "the machine has free, and run the command again."
        ) from error


def _die_with_parent() -> None:
    """A worker inherits the writer's lock, so it must not outlive a killed command."""
    import signal
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback
    Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    with needs_extra("dask", "--scheduler"):
        from distributed import Client, KilledWorker
    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServiceError(
            f"Cannot reach a Dask scheduler at {address}. Start one with `dask scheduler`, or "
            "leave --scheduler out."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError as error:
            raise ServiceError(
                f"The cluster has no workers. Start some with `dask worker {address}`."
            ) from error
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except FileNotFoundError as error:
            raise ServiceError(
                f"A worker cannot find {error.filename or error}. Every worker must see the "
                "workspace's folder at the same path."
            ) from error
        except KilledWorker as error:
            raise ServiceError(
                "One shard ended several workers in turn, most likely for want of memory. Give "
                "the workers a higher --memory-limit."
            ) from error
