"""Graphs that are built for one use and then thrown away."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from rumorgraph.workspace import building, layout, stances, states

if TYPE_CHECKING:
    from rumorgraph.graphs import GraphSet
    from rumorgraph.graphs.manifest import Manifest
    from rumorgraph.workspace import Workspace


@contextmanager
def draft(
    ws: "Workspace",
    like: "Manifest",
    changes: dict[str, Any],
    *,
    source: "Workspace | None" = None,
    past: bool = False,
) -> Iterator["GraphSet"]:
    """The stories of `source`, built as `like` was but for `changes` to its options.

    With `past`, they are read from the version or date that `like` was built from.
    """
    from rumorgraph.builders.pipeline.build import build
    from rumorgraph.graphs import GraphSet

    source = source or ws
    table = like.options | {"kind": like.kind, "split": "random"} | changes
    request = building.make_request(ws, like.name, table, f"the graph set {like.name}")
    state = (like.version, like.as_of) if past else (None, None)
    if request.builder.needs_stances and not past:
        stances.update_stances(source)
    ws.cache.mkdir(exist_ok=True)
    with (
        TemporaryDirectory(prefix="draft-", dir=ws.cache, ignore_cleanup_errors=True) as made,
        states.state(source, *state) as snapshot,
    ):
        folder, earlier = Path(made), None
        if like.name in layout.graph_names(source):
            # Shards whose inputs are the same need not be built again, where links can be made.
            with suppress(OSError):
                kept = source.graphs(like.name)
                for entry in kept.manifest.shards:
                    part = Path("parts", entry.name)
                    shutil.copytree(kept.folder / part, folder / part, copy_function=os.link)
                earlier = kept
        built = build(request, snapshot, folder, earlier, refit=True)
        yield GraphSet(folder, built.manifest, built.targets, built.fitted)
