"""Fuzzing of the parsers that we wrote. Each `targets_*.py` here has a dict named TARGETS."""

import importlib
import signal
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from rumorgraph.errors import RumorgraphError


class TooSlow(BaseException):
    """Not an Exception, so that the code under test cannot swallow it."""


@dataclass(frozen=True)
class Target:
    run: Callable[[bytes], object]  # may assert whatever should hold of its result
    seeds: Callable[[], Iterable[bytes]]  # valid inputs, small and varied
    allowed: tuple[type[Exception], ...] = (RumorgraphError,)  # the ways in which it may refuse
    words: tuple[bytes, ...] = ()  # tokens of the format, for the mutator to put in
    seconds: float = 3.0  # of CPU, for one input

    def check(self, data):
        """Raises whatever the target must not."""

        def stop(*_):
            raise TooSlow(f"over {self.seconds} s of CPU")

        signal.signal(signal.SIGPROF, stop)
        signal.setitimer(signal.ITIMER_PROF, self.seconds)
        try:
            self.run(data)
        except self.allowed:
            pass
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)


def targets():
    found = {}
    for path in sorted(Path(__file__).parent.glob("targets_*.py")):
        found |= importlib.import_module(f"{__name__}.{path.stem}").TARGETS
    return found
