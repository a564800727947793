"""The memory setting and the cluster. Both hold for the whole process."""

import math
import os
import re
from contextvars import ContextVar
from dataclasses import dataclass

from rumorgraph.errors import InputError

MB = 1 << 20
MIN_MEMORY = 1024 * MB
RESERVED = 300 * MB  # the interpreter and its libraries
SHARD_MEMORY = 600 * MB  # what one shard of the usual size takes at its peak


@dataclass
class _Settings:
    memory: int = 4096 * MB
    scheduler: str | None = None


_settings = _Settings()
in_shard = ContextVar("in_shard", default=False)  # others run beside it, so it gets one core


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


def scheduler() -> str | None:
    return _settings.scheduler


def workers(each: int = SHARD_MEMORY) -> int:
    """How many things to do at once here, if one takes `each` bytes."""
    return 1 if in_shard.get() else max(1, min(cores(), (memory() - RESERVED) // each))
