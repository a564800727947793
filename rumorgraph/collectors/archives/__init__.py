"""Importers: published datasets, platform dumps and the user's own files.

An importer is a function that takes a `Job`, reads the job's paths and adds rows to it.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from rumorgraph.registry import Registry

if TYPE_CHECKING:
    from rumorgraph.collectors.archives.job import Job

_HERE = "rumorgraph.collectors.archives"

FORMATS: Registry[Callable[["Job"], None]] = Registry(
    "import format",
    "rumorgraph.importers",
    {
        "pheme": f"{_HERE}.pheme:read",
        "twitter15": f"{_HERE}.twitter15:read_15",
        "twitter16": f"{_HERE}.twitter15:read_16",
    },
)
