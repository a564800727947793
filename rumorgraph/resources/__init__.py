"""How much memory the work may use, and where its shards run."""

from rumorgraph.resources.running import run_shards
from rumorgraph.resources.settings import (
    MB,
    RESERVED,
    SHARD_MEMORY,
    configure,
    cores,
    memory,
    require,
    scheduler,
    workers,
)

__all__ = [
    "MB",
    "RESERVED",
    "SHARD_MEMORY",
    "configure",
    "cores",
    "memory",
    "require",
    "run_shards",
    "scheduler",
    "workers",
]
