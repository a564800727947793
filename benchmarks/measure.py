"""Times whole processes, with their peak memory."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from tempfile import TemporaryFile


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    stdout: str

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s  {self.cpu_seconds:7.2f} s CPU  {self.peak_mb:6.0f} MB"


def process(*command: object, env: dict[str, str] | None = None) -> Measured:
    with TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(
            [str(word) for word in command], stdout=output, env=os.environ | (env or {})
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, child.args)
        output.seek(0)
        cpu = usage.ru_utime + usage.ru_stime
        return Measured(seconds, cpu, usage.ru_maxrss / 1024, output.read().decode())


def rumorgraph(*arguments: object, env: dict[str, str] | None = None) -> Measured:
    return process(sys.executable, "-m", "rumorgraph", *arguments, env=env)
