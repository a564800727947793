"""Publishes a GraphSet: its files are written first, and the manifest makes them current."""

import shutil
from pathlib import Path

import pyarrow as pa

from rumorgraph.files import replace_file, sync
from rumorgraph.graphs.fitting import Fitted, save_fitted
from rumorgraph.graphs.manifest import Manifest
from rumorgraph.graphs.shard import write_table
from rumorgraph.store.locks import oldest_reader


def publish(folder: Path, manifest: Manifest, targets: pa.Table, fitted: Fitted) -> None:
    """The manifest's shards must be in `folder`/parts already."""
    labelling = folder / "parts" / manifest.labelling
    labelling.mkdir(parents=True)
    write_table(labelling / "targets.arrow", targets)
    save_fitted(labelling / "fitted.arrow", fitted)
    sync(labelling)
    sync(labelling.parent)
    replace_file(folder / "manifest.json", manifest.model_dump_json(indent=1).encode())
    sweep(folder, manifest)


def sweep(folder: Path, manifest: Manifest) -> bool:
    """Remove the parts that the manifest does not list, unless someone is reading them."""
    listed = {manifest.labelling, *(entry.name for entry in manifest.shards)}
    unlisted = [path for path in (folder / "parts").iterdir() if path.name not in listed]
    if unlisted and oldest_reader(folder / "readers") is not None:
        return False
    for path in unlisted:
        shutil.rmtree(path)
    return True
