"""Builds graphs from a list of relations: one of the workspace, or one for each story."""

from abc import abstractmethod
from typing import Self, TypeVar

import pyarrow as pa
from pydantic import Field, model_validator

from rumorgraph.builders.base import Builder, Lookup
from rumorgraph.builders.common.linking import degree_features, merged, with_degrees
from rumorgraph.builders.common.spread import SpreadOptions, cut, spread_inputs
from rumorgraph.builders.features import FeatureOptions
from rumorgraph.builders.relational import subjects
from rumorgraph.builders.relational.co_sharing import co_sharing
from rumorgraph.builders.relational.nodes import Nodes
from rumorgraph.builders.relational.relations import CO_SHARED, Tie
from rumorgraph.builders.relational.scene import follows_among_sharers, scene_inputs, set_scene
from rumorgraph.errors import InputError
from rumorgraph.graphs import EdgeType, Shard, Spec
from rumorgraph.resources import require
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

# Bytes at the peak of a build, as measured.
_POST_BYTES, _EDGE_BYTES = 1450, 85


class RelationalOptions(FeatureOptions, SpreadOptions):
    co_sharers: int = Field(5, ge=1, le=1000)
    """For `co_shared`: how many of a story's earlier users each user is tied to."""

    @property
    def whole(self) -> bool:
        return True

    @abstractmethod
    def ties(self) -> list[Tie]: ...

    @model_validator(mode="after")
    def _no_labels_in_one_graph(self) -> Self:
        if self.whole and "credibility" in self.groups:
            raise ValueError(
                "one graph of all stories cannot have `credibility`: a story would read its own "
                "label from its users. Use graphs per story"
            )
        return self


Chosen = TypeVar("Chosen", bound=RelationalOptions)


class Relational(Builder[Chosen]):
    """In one graph of the workspace, the nodes of the type `story` carry the labels."""

    @property
    def whole(self) -> bool:
        return self.options.whole

    @property
    def needs_stances(self) -> bool:
        return "stances" in self._reads()

    def spec(self, db: Database) -> Spec:
        select, nodes = self.options.select, self._nodes()
        edges = tuple(
            tie.kind.model_copy(update={"features": select(tie.kind.features)})
            for tie in self.options.ties()
        )
        kinds = [nodes.declared(db, name) for name in nodes.types]
        return Spec(
            nodes=tuple(
                kind.model_copy(
                    update={"features": kind.features + select(degree_features(edges, kind.name))}
                )
                for kind in kinds
            ),
            edges=edges,
            target="story" if self.whole else None,
            rooted=not self.whole and "story" in nodes.types,
        )

    def inputs(self, db: Database) -> dict[str, str | Lookup]:
        nodes, reads = self._nodes(), self._reads()
        columns = ["posts.mentions AS mentioned", "posts.hashtags AS tags", *nodes.post_columns()]
        inputs: dict[str, str | Lookup] = {
            **spread_inputs(db, ", ".join(columns)),
            **nodes.inputs(),
        }
        inputs |= scene_inputs(nodes.user_columns(), "stances" in reads)
        if "follows" in reads:
            inputs["follows"] = follows_among_sharers(db, self.whole)
        return inputs | {name: query for name, query in subjects.INPUTS.items() if name in reads}

    def shard(self, db: Database, spec: Spec) -> Shard:
        nodes = self._nodes()
        counted = cut(db, self.options)
        self._require_memory(db)
        counted |= set_scene(db, self.options, self.whole, by_users=nodes.types == ["user"])
        if "follows" in self._reads():
            placed = "SELECT *, 0 AS graph FROM follows" if self.whole else f"FROM {_PER_STORY}"
            db.execute(f"CREATE TEMP VIEW graph_follows AS {placed}")
        graphs = arrow(db, _WHOLE if self.whole else _STORIES)
        rows = {kind.name: nodes.rows(db, kind) for kind in spec.nodes}
        edges = {
            kind.relation: self._edges(db, tie, kind, rows)
            for tie, kind in zip(self.options.ties(), spec.edges, strict=True)
        }
        if self.whole and not any(len(rows[name]) for name in rows if name != "story"):
            reasons = "".join(f" {count:,} {why}." for why, count in counted.items() if count)
            raise InputError(
                "The graph would have stories and nothing else: the workspace has no "
                f"{' or '.join(name for name in rows if name != 'story')} for them.{reasons}"
            )
        if self.needs_stances:
            counted |= _stance_counts(db)
        return with_degrees(Shard(graphs, rows, edges, counted), spec)

    def _require_memory(self, db: Database) -> None:
        follows = "(SELECT count(*) FROM follows)" if "follows" in self._reads() else "0"
        reach = self.options.co_sharers * any(tie.kind is CO_SHARED for tie in self.options.ties())
        acts, edges = db.sql(f"""
            SELECT coalesce(sum(acts), 0),
                {follows} + coalesce(sum(2 * acts * least(acts - 1, {reach})), 0)
            FROM (SELECT count(*) AS acts
                  FROM (SELECT position FROM spread UNION ALL SELECT position FROM given_acts)
                  GROUP BY position)
        """).fetchall()[0]
        what = "One graph of all stories" if self.whole else "A shard of these graphs"
        remedy = "cut the stories with `hours` or `posts`" + ", or lower `co_sharers`" * bool(reach)
        require(acts * _POST_BYTES + edges * _EDGE_BYTES, f"{what}, from {acts:,} posts,", remedy)

    def _edges(
        self, db: Database, tie: Tie, kind: EdgeType, nodes: dict[str, pa.Table]
    ) -> pa.Table:
        options = self.options
        if tie.kind is CO_SHARED:
            found = co_sharing(db, nodes["user"], options.co_sharers, merge=not options.timed)
            return found if kind.features else found.drop_columns("closeness")
        events = arrow(db, f"""
            SELECT event.graph, one.place AS source, other.place AS target,
                time::TIMESTAMPTZ AS time, weight::FLOAT AS weight, basis::VARCHAR AS basis
            FROM ({tie.query}) AS event (graph, source, target, time, weight, basis)
            JOIN {kind.source}_nodes AS one ON one.graph = event.graph AND one.key = source
            JOIN {kind.target}_nodes AS other ON other.graph = event.graph AND other.key = target
            ORDER BY ALL
        """)  # fmt: skip
        return events if self.options.timed else merged(events)

    def _nodes(self) -> Nodes:
        ends = {end for tie in self.options.ties() for end in (tie.kind.source, tie.kind.target)}
        return Nodes(self.options, self.cache, ends | {"story"} if self.whole else ends, self.whole)

    def _reads(self) -> set[str]:
        return {name for tie in self.options.ties() for name in tie.reads}


_PER_STORY = "follows JOIN (SELECT position, graph FROM plots) USING (position)"
_WHOLE = "SELECT 'workspace' AS graph_id, min(time) AS time FROM plots"
_STORIES = "SELECT story_id AS graph_id, story_id, time FROM plots ORDER BY graph"


def _stance_counts(db: Database) -> dict[str, int]:
    unknown, by_cues = db.sql("""
        SELECT count(*) FILTER (stance IS NULL),
            count(*) FILTER (stance IS NOT NULL AND stance_basis = 'cues')
        FROM told
    """).fetchall()[0]
    return {
        "posts without a stance: no text, not English, or the labeler was unsure": unknown,
        "stances read by cues alone, without the embedding model": by_cues,
    }
