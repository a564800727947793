"""The verb `import`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rumorgraph.workspace import layout
from rumorgraph.workspace.layout import Result

if TYPE_CHECKING:
    from rumorgraph.workspace import Workspace


def import_(ws: "Workspace", format: str, *paths: str | os.PathLike[str], **options: Any) -> Result:
    """Read a published dataset or the user's files: all of it, or nothing.

    Creates the workspace if there is none. `options` are those of `ImportOptions`.
    """
    from rumorgraph.collectors.archives import FORMATS
    from rumorgraph.collectors.archives.options import ImportOptions
    from rumorgraph.collectors.archives.running import check_paths, run_import

    read = FORMATS.load(format)
    settings = ImportOptions.parse(options, f"import {format}")
    inputs = list(dict.fromkeys(Path(path).expanduser() for path in paths))
    check_paths(format, inputs, settings)
    with layout.creating(ws, "import", "imported") as store:
        return run_import(store, format, read, inputs, settings)
