"""Looks into an export's folder."""

import gzip
import json
import re
from pathlib import Path

import pyarrow.parquet as pq

from rumorgraph.errors import InputError


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def readable(folder):
    """Every file's content, unpacked."""
    for path in (path for path in Path(folder).rglob("*") if path.is_file()):
        if path.suffix == ".parquet":
            yield path, repr(pq.read_table(path).to_pydict()).encode()
        else:
            yield path, (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes())


def checked(workspace, name, format, check, folder):
    """True if it was read back, False if it was refused as it should be."""
    try:
        workspace.export(name, format, folder, ids="real")
    except InputError as error:
        fits = re.fullmatch(rf"Cannot export {name} as {format}: .+ --format (\S+)\.", str(error))
        assert fits and fits[1] in ("pyg", "dgl"), error
        assert not folder.exists()
        return False
    check(folder, workspace.graphs(name), json.loads((folder / "manifest.json").read_bytes()))
    return True
