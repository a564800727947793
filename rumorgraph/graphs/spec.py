"""What a GraphSet holds: its types of node and edge, and their features."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Relation = tuple[str, str, str]  # source node type, name, target node type


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Feature(_Frozen):
    """A raw column of a shard, and how it becomes numbers."""

    name: str
    group: str
    doc: str
    encoding: str = "number"  # a name in graphs.encoding.ENCODINGS
    optional: bool = True  # it can be unknown, so it comes with a mask
    # It is known at its row's own time. Event streams and snapshots have no other features.
    instant: bool = False
    settings: dict[str, Any] = Field(default_factory=dict)  # for its encoding


class NodeType(_Frozen):
    name: str
    # What its ids identify. Exports replace those of posts and users with pseudonyms.
    identifies: Literal["post", "user", "story", "other"] = "other"
    features: tuple[Feature, ...] = ()

    @property
    def part(self) -> str:
        return f"nodes.{self.name}"


class EdgeType(_Frozen):
    source: str
    name: str
    target: str
    symmetric: bool = False  # every edge is stored in both directions
    features: tuple[Feature, ...] = ()

    @property
    def relation(self) -> Relation:
        return self.source, self.name, self.target

    @property
    def part(self) -> str:
        return ".".join(("edges", *self.relation))


class Spec(_Frozen):
    nodes: tuple[NodeType, ...]
    edges: tuple[EdgeType, ...]
    features: tuple[Feature, ...] = ()  # of whole graphs
    target: str | None = None  # the node type that carries the labels; None where graphs do
    rooted: bool = False  # node 0 of the first node type is each graph's root
    tree: bool = False  # every other node has one edge, from its parent
    # events: every node and edge has a time, and a graph's edges are in order of time.
    # snapshots: a series of graphs is consecutive, earliest first; `snapshot` is each one's place.
    form: Literal["static", "events", "snapshots"] = "static"

    @property
    def homogeneous(self) -> bool:
        return len(self.nodes) == 1 and len(self.edges) == 1

    @property
    def parts(self) -> dict[str, tuple[Feature, ...]]:
        """The tables of a shard, by name, with their features."""
        kinds: tuple[NodeType | EdgeType, ...] = (*self.nodes, *self.edges)
        return {"graphs": self.features} | {kind.part: kind.features for kind in kinds}
