"""What a kind of graph has to say about itself."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

import pyarrow as pa

from rumorgraph.builders.timed.options import TimeOptions
from rumorgraph.graphs import Shard, Spec
from rumorgraph.store import Database


class GraphOptions(TimeOptions):
    dataset: str | None = None
    """Use only the stories of this imported set, or "collected" for those of none."""


class Lookup(ABC):
    """An input that each shard looks up for itself, in one file that all of them share."""

    @abstractmethod
    def query(self) -> str:
        """What the file holds."""

    @abstractmethod
    def rows(self, db: Database, path: Path) -> pa.Table:
        """One shard's rows. `db` has its other inputs, and `path` is an Arrow file."""


Chosen = TypeVar("Chosen", bound=GraphOptions)


class Builder(ABC, Generic[Chosen]):
    """A builder never reads labels. What depends on them is an encoder in `graphs`.

    `shard` may run in another process, so a builder holds only what can be pickled.
    """

    Options: ClassVar[type[GraphOptions]] = GraphOptions
    # Raise it when the same inputs give other graphs, so that stored shards are built again.
    revision: ClassVar[int] = 1
    # How many posts' worth of work a story is by itself, when stories are dealt into shards.
    story_weight: int = 1
    # Its shards are mostly Python, so threads would wait for each other.
    in_processes: bool = False

    def __init__(self, options: Chosen, cache: Path) -> None:
        self.options = options
        self.cache = cache  # for text models' results

    @property
    def whole(self) -> bool:
        """True for one graph of the whole workspace, which is one shard."""
        return False

    @property
    def needs_stances(self) -> bool:
        """If so, the workspace labels the posts' stances first."""
        return False

    @abstractmethod
    def spec(self, db: Database) -> Spec:
        """The types and features of the graphs. `db` has the workspace's tables."""

    @abstractmethod
    def inputs(self, db: Database) -> Mapping[str, str | Lookup]:
        """Queries, by name, for everything that `shard` reads.

        `db` has the workspace's tables, and `chosen`: the `story_id`, `shard`, `position` and
        `imported` flag of each story to build. Unless the graph is whole, each query has a `shard`
        column. A shard is built again only when its rows of these queries change.
        """

    @abstractmethod
    def shard(self, db: Database, spec: Spec) -> Shard:
        """Build one shard. `db` has a view of each input, with that shard's rows in any order."""

    def files(self) -> list[Path]:
        """The user's own files that the graphs depend on."""
        return []
