"""What a format has to say about itself."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, NoReturn

import numpy as np

from rumorgraph.errors import InputError
from rumorgraph.exporters.source import Source
from rumorgraph.graphs import Batch
from rumorgraph.progress import track

# What a GraphSet can hold besides nodes and edges. What a format cannot hold is reported.
EVERYTHING = frozenset(
    {f"{table} {what}" for table in ("graph", "node", "edge") for what in ("features", "times")}
    | {"edge weights", "edge bases", "labels", "splits"}
)


class Exporter(ABC):
    """Writes one format's own files. The manifest, the map and the card are written for it."""

    holds: frozenset[str] = frozenset()  # of EVERYTHING
    needs_words: ClassVar[bool] = False  # it is of no use without words from the texts
    caches: ClassVar[tuple[str, ...]] = ()  # patterns of the files that its readers leave behind

    def __init__(self, source: Source) -> None:
        self.source = source
        self.spec = source.spec
        self.classes = source.classes  # in the order in which its reader numbers them
        self.notes: list[str] = []  # for the card and the command's output

    def left_out(self) -> dict[str, np.ndarray]:
        """Refuse a set that does not fit. Else mark, by reason, the graphs that cannot be held."""
        return {}

    def held_bytes(self) -> float:
        """For a format that cannot be written in pieces: about how much memory it takes."""
        return 0

    def arrange(self) -> None:
        """Set `source.numbers` if the graphs are written in another order."""
        return

    @abstractmethod
    def write(self, folder: Path) -> None:
        """Fill the folder from `source`, which by now skips the graphs that were left out."""

    @abstractmethod
    def usage(self) -> str:
        """The lines of Python that load the export, when run in its folder."""

    def finish(self, folder: Path, manifest: dict[str, Any]) -> str:
        """Add any file that repeats the manifest. Returns what has to stand above the card."""
        return ""

    def shards(self) -> Iterable[tuple[int, Batch]]:
        """Each batch after the number of its first graph, with a progress bar."""
        source = self.source
        return track(source.numbered(), f"Writing {source.options.format}", source.shard_count)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def note_omitted_tables(self, written: set[str]) -> None:
        others = (part for part in self.spec.parts if part not in {*written, "graphs"})
        if omitted := [part for part in others if self.source.sizes(part).any()]:
            self.note(f"This format has no place for the tables {', '.join(omitted)}.")

    def refuse(self, reason: str, fits: str = "pyg") -> NoReturn:
        raise InputError(
            f"Cannot export {self.source.name} as {self.source.options.format}: {reason}. "
            f"A format that fits: --format {fits}."
        )

    def need_labelled_graphs(self) -> None:
        """For formats of many small graphs of one type, with a label each."""
        if not self.spec.homogeneous:
            self.refuse("it holds one type of node and one of edge, and this set has several")
        if self.spec.target:
            self.refuse("it labels whole graphs, and this set labels nodes")
