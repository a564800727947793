"""A Dask cluster on loopback, started with the commands that docs/performance.md gives."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client


@contextmanager
def cluster(workers: int, pinned: bool = False) -> Iterator[tuple[str, list[subprocess.Popen]]]:
    """The scheduler's address and the one-thread workers. `pinned` gives each a core of its own."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        address = Path(folder, "scheduler.json")

        def start(*arguments: object, prefix: tuple[str, ...] = ()) -> subprocess.Popen:
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [*prefix, sys.executable, "-m", "dask", *arguments, *local]
            process = subprocess.Popen(
                [*map(str, command), "--scheduler-file", address], stderr=subprocess.DEVNULL
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", 0)
        options = ("--nthreads", 1, "--no-nanny", "--memory-limit", 0, "--local-directory", folder)
        started = [
            start("worker", *options, prefix=("taskset", "-c", str(core)) if pinned else ())
            for core in range(workers)
        ]
        with Client(scheduler_file=str(address), timeout=120, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield json.loads(address.read_text())["address"], started
