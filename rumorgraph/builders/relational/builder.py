"""Builds graphs from a list of relations: one of the workspace, or one for each story."""

from abc import abstractmethod
from typing import Self, TypeVar

import pyarrow as pa
from pydantic import Field, model_validator

from rumorgraph.builders.base import Builder
from rumorgraph.builders.features import FeatureOptions
from rumorgraph.builders.linking import degree_features, merged, with_degrees
from rumorgraph.builders.relational import subjects
from rumorgraph.builders.relational.nodes import Nodes
from rumorgraph.builders.relational.relations import Tie
from rumorgraph.builders.relational.scene import follows_among_sharers, scene_inputs, set_scene
from rumorgraph.builders.spread import SpreadOptions, spread_inputs
from rumorgraph.errors import InputError
from rumorgraph.graphs import EdgeType, Shard, Spec
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow, scalar

MAX_CO_SHARING = 50_000_000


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

    def inputs(self, db: Database) -> dict[str, str]:
        nodes, reads = self._nodes(), self._reads()
        columns = ["posts.mentions AS mentioned", "posts.hashtags AS tags", *nodes.post_columns()]
        inputs = spread_inputs(db, ", ".join(columns)) | nodes.inputs()
        inputs |= scene_inputs(nodes.user_columns(), "stances" in reads)
        if "follows" in reads:
            inputs["follows"] = follows_among_sharers(db, self.whole)
        return inputs | {name: query for name, query in subjects.INPUTS.items() if name in reads}

    def shard(self, db: Database, spec: Spec) -> Shard:
        nodes = self._nodes()
        counted = set_scene(db, self.options, self.whole, by_users=nodes.types == ["user"])
        if "follows" in self._reads():
            placed = "SELECT *, 0 AS graph FROM follows" if self.whole else f"FROM {_PER_STORY}"
            db.execute(f"CREATE TEMP VIEW graph_follows AS {placed}")
        if any(kind.name == "co_shared" for kind in spec.edges):
            _check_co_sharing(db, self.options.co_sharers)
        graphs = arrow(db, _WHOLE if self.whole else _STORIES)
        rows = {kind.name: nodes.rows(db, kind) for kind in spec.nodes}
        edges = {
            kind.relation: self._edges(db, tie, kind)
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

    def _edges(self, db: Database, tie: Tie, kind: EdgeType) -> pa.Table:
        given = "".join(f", {feature.name}" for feature in tie.kind.features)
        wanted = "".join(f", {feature.name}" for feature in kind.features)
        query = tie.query.replace("$co_sharers", str(self.options.co_sharers))
        query = f"({query}) AS event (graph, source, target, time, weight, basis {given})"
        if not tie.numbered:
            query = f"""(
                SELECT event.* REPLACE (one.place AS source, other.place AS target) FROM {query}
                JOIN {kind.source}_nodes AS one ON one.graph = event.graph AND one.id = source
                JOIN {kind.target}_nodes AS other
                    ON other.graph = event.graph AND other.id = target)
            """
        events = arrow(db, f"""
            SELECT graph, source, target, time::TIMESTAMPTZ AS time, weight::FLOAT AS weight,
                basis::VARCHAR AS basis {wanted}
            FROM {query} ORDER BY ALL
        """)  # fmt: skip
        return events if self.options.timed else merged(events)

    def _nodes(self) -> Nodes:
        ends = {end for tie in self.options.ties() for end in (tie.kind.source, tie.kind.target)}
        return Nodes(self.options, self.cache, ends | {"story"} if self.whole else ends, self.whole)

    def _reads(self) -> set[str]:
        return {name for tie in self.options.ties() for name in tie.reads}


_PER_STORY = "follows JOIN (SELECT story_id, graph FROM plots) USING (story_id)"
_WHOLE = "SELECT 'workspace' AS graph_id, min(time) AS time FROM plots"
_STORIES = "SELECT story_id AS graph_id, story_id, time FROM plots ORDER BY graph"


def _check_co_sharing(db: Database, reach: int) -> None:
    count = scalar(db, f"""
        SELECT coalesce(sum(2 * users * least(users - 1, {reach})), 0)
        FROM (SELECT count(DISTINCT user_id) AS users FROM acts GROUP BY story_id)
    """)  # fmt: skip
    if count > MAX_CO_SHARING:
        raise InputError(
            f"Co-sharing would make up to {count:,} edges at once, over the limit of "
            f"{MAX_CO_SHARING:,}. Lower `co_sharers`, cut the stories with `hours` or `posts`, "
            "or leave the relation out."
        )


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
