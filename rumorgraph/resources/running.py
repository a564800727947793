"""Runs shard functions: on threads, in forked processes, or on a Dask cluster."""

import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice, starmap
from threading import Thread
from typing import Any, TypeVar

from rumorgraph.errors import ServiceError, WorkspaceError, needs_extra
from rumorgraph.resources import settings

T = TypeVar("T")


def run_shards(
    function: Callable[..., T],
    calls: Iterable[tuple[Any, ...]],
    *,
    processes: bool = False,
    each: int = settings.SHARD_MEMORY,
) -> Iterator[T]:
    """The result of each call, in order. After a failure, calls that have not begun are dropped.

    A shard function takes and returns only what can be pickled, reads and writes files in the
    workspace's folder, never touches the journal, and may be run again if its worker dies. One call
    takes about `each` bytes. Calls that come from a generator are taken only a few ahead.

    `processes` is for work that holds Python's lock. They are forked, so the function must not use
    a model or connection that its caller opened.
    """
    waiting = iter(calls)
    first = list(islice(waiting, 2))
    count = settings.workers(each)
    alone = not settings.scheduler() and min(count, len(first)) < 2
    if alone or not first or settings.in_shard.get():
        yield from starmap(function, chain(first, waiting))
        return
    address = settings.scheduler()
    with _cluster(address) if address else _local(count, processes) as (pool, places):
        ahead = len(calls) if isinstance(calls, Sized) else 2 * places
        pending: deque[Future[T]] = deque()
        try:
            for call in chain(first, waiting):
                with warnings.catch_warnings():  # no forked worker uses its parent's other threads
                    warnings.filterwarnings("ignore", ".*multi-threaded", DeprecationWarning)
                    pending.append(pool.submit(partial(_run, settings.memory(), function, call)))
                if len(pending) > ahead:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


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
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServiceError(
            f"Cannot reach a Dask scheduler at {address}. Start one with `dask scheduler`, or "
            "leave --scheduler out."
        ) from error
    with client:
        if not (threads := sum(client.nthreads().values())):
            raise ServiceError(
                f"The cluster has no workers. Start some with `dask worker {address}`."
            )
        try:
            yield client.get_executor(pure=False), threads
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
