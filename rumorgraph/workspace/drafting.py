"""Graphs that are built for one use and then thrown away. No workspace is changed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from rumorgraph.workspace.base import Base

if TYPE_CHECKING:
    from rumorgraph.builders.build import Request
    from rumorgraph.graphs import GraphSet
    from rumorgraph.graphs.manifest import Manifest


class Drafting(Base):
    if TYPE_CHECKING:  # from the verb `build`

        def _request(self, name: str, table: dict[str, Any], where: str) -> "Request": ...

    @contextmanager
    def _draft(
        self, like: "Manifest", source: Base, changes: dict[str, Any]
    ) -> Iterator["GraphSet"]:
        """The stories of `source`, built as `like` was but for `changes` to its options."""
        from rumorgraph.builders.build import build
        from rumorgraph.graphs import GraphSet

        table = like.options | {"kind": like.kind, "split": "random"} | changes
        request = self._request(like.name, table, f"the graph set {like.name}")
        self.cache.mkdir(exist_ok=True)
        with (
            TemporaryDirectory(prefix="draft-", dir=self.cache, ignore_cleanup_errors=True) as made,
            source.store.snapshot() as snapshot,
        ):
            folder, earlier = Path(made), None
            if like.name in source._graph_names():
                # Shards whose inputs are the same need not be built again, where links can be made.
                with suppress(OSError):
                    kept = source.graphs(like.name)
                    for entry in kept.manifest.shards:
                        part = Path("parts", entry.name)
                        shutil.copytree(kept.folder / part, folder / part, copy_function=os.link)
                    earlier = kept
            built = build(request, snapshot, folder, earlier, refit=True)
            yield GraphSet(folder, built.manifest, built.targets, built.fitted)
