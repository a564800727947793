"""The ways in which one request ends without an answer. The scheduler acts on each."""

import random
import time
from collections.abc import Callable
from typing import TypeVar

from rumorgraph.errors import ServiceError
from rumorgraph.recipe.collect import CollectSettings

T = TypeVar("T")

LONGEST_PAUSE = 60.0


class Retry(Exception):
    """A failure that may pass. `free` if the service cannot have charged for the request."""

    def __init__(self, why: str, *, free: bool = False) -> None:
        super().__init__(why)
        self.free = free


class Wait(Exception):
    """A rate limit holds until `until`, in epoch seconds. `refused` if a 429 said so."""

    def __init__(self, why: str, until: float, *, refused: bool = False) -> None:
        super().__init__(why)
        self.until = until
        self.refused = refused


class Refused(Exception):
    """Asking again would not help: this is the outcome of the request's tasks."""

    def __init__(self, outcome: str, detail: str = "") -> None:
        super().__init__(detail or outcome)
        self.outcome = outcome
        self.detail = detail
        self.free = outcome != "too_large"


def pause(settings: CollectSettings, failures: int) -> float:
    """Seconds to wait after this many failures. Jitter keeps retries from arriving together."""
    return float(
        min(settings.backoff * 2 ** (failures - 1), LONGEST_PAUSE) * random.uniform(0.5, 1)
    )


def retrying(settings: CollectSettings, what: str, request: Callable[[], T]) -> T:
    """Make a request outside the scheduler, such as a login, while the user waits for it."""
    failures = 0
    while True:
        try:
            return request()
        except Refused as error:
            raise ServiceError(f"Cannot {what}: {error}.") from None
        except (Retry, Wait) as error:
            failures += 1
            until = error.until if isinstance(error, Wait) else 0
            seconds = max(until - time.time(), pause(settings, failures))
            if seconds > LONGEST_PAUSE:
                again = time.strftime("%H:%M UTC", time.gmtime(until))
                raise ServiceError(f"Cannot {what}: {error}. Try again after {again}.") from None
            if failures >= min(settings.attempts, 5):
                raise ServiceError(f"Cannot {what}: {error}. Check the network.") from None
            time.sleep(seconds)
