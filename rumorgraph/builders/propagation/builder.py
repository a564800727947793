"""The graph kind `propagation`: nodes are posts."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.builders.base import Builder, Lookup
from rumorgraph.builders.common.following import FollowsAmongSharers
from rumorgraph.builders.common.forest import NONE
from rumorgraph.builders.common.spread import cut, spread_inputs
from rumorgraph.builders.features import PostFeatures, image
from rumorgraph.builders.features.columns import CREDIBILITY
from rumorgraph.builders.propagation import shape
from rumorgraph.builders.propagation.edges import FLAGS, as_times, flagged_edges, tree_edges
from rumorgraph.builders.propagation.follows import Follows, FollowsInGraphs
from rumorgraph.builders.propagation.layout import Layout, lay_out
from rumorgraph.builders.propagation.options import PropagationOptions
from rumorgraph.builders.propagation.parents import infer_parents
from rumorgraph.builders.propagation.posts import UNKNOWN, link_posts, read_nodes
from rumorgraph.graphs import EdgeType, NodeType, Shard, Spec
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow, key_of


class Propagation(Builder[PropagationOptions]):
    Options = PropagationOptions
    revision = 2

    def spec(self, db: Database) -> Spec:
        options = self.options
        flagged = options.shape == "flagged"
        features = self._features().declared(db) + options.select(
            (*shape.NODE_FEATURES, CREDIBILITY)
        )
        pictured = image.declared(options) if "image" in options.groups else ()
        edges = EdgeType(
            source="post",
            name="linked" if flagged else "spread",
            target="post",
            symmetric=flagged,
            features=FLAGS if flagged else (),
        )
        return Spec(
            nodes=(NodeType(name="post", identifies="post", features=features),),
            edges=(edges,),
            features=options.select(shape.GRAPH_FEATURES) + pictured,
            rooted=True,
            tree=not flagged,
        )

    def inputs(self, db: Database) -> dict[str, str | Lookup]:
        features = self._features()
        columns = [
            "given_key",
            f"{key_of('via_id')} AS via_key",
            f"{key_of('root_id')} AS root_key",
            "follower_count AS rule_followers",
            *features.selected(),
        ]
        if self.options.parents == "window":
            columns += ["protected IS NOT true AS rule_public", "mentions AS rule_mentions"]
        inputs = spread_inputs(db, ", ".join(columns))
        names = "story_id, parent_id, via_id, root_id, given_parent"  # their keys serve instead
        inputs["posts"] = f"SELECT * EXCLUDE ({names}) FROM ({inputs['posts']})"
        if "image" in self.options.groups:
            inputs["lead_images"] = image.INPUT
        return {**inputs, "follows": FollowsAmongSharers(), **features.inputs()}

    def shard(self, db: Database, spec: Spec) -> Shard:
        counted = cut(db, self.options)
        rows = read_nodes(db)
        posts = link_posts(rows, counted)
        follows = Follows(db, rows)
        several = infer_parents(rows, posts, follows, self.options)
        given = any(feature.group == "given" for feature in spec.nodes[0].features)
        by_id = np.asarray(pc.rank(rows["post_id"]), np.int64) if given else None
        windows = arrow(db, "FROM windows ORDER BY position")
        counted["stories without a graph: no posts"] = len(windows) - len(rows["position"].unique())
        layout = lay_out(posts, several, self.options, by_id, counted)

        stories = _stories(windows, layout)
        start = np.asarray(stories["start"].cast(pa.int64()).fill_null(UNKNOWN))
        elapsed = layout.posts.elapsed
        moments = np.where((start == UNKNOWN) | (elapsed == UNKNOWN), UNKNOWN, start + elapsed)
        times = as_times(moments)
        edges, degrees = self._edges(layout, follows, moments, counted)
        node_shape, graph_shape = shape.shape_features(layout, degrees)

        features = spec.nodes[0].features
        used = {"post_id", "user_id", "text", *(feature.name for feature in features)}
        rows = rows.select([name for name in rows.column_names if name in used])
        rows = rows.take(pa.array(layout.posts.row, mask=layout.posts.row == NONE))
        is_root = pa.array(layout.posts.row == NONE)
        nodes = {
            "graph": layout.graph,
            "id": pc.if_else(is_root, stories["story_id"], rows["post_id"]),
            "time": times,
            "text": pc.coalesce(rows["text"], stories["text"]),
            "user_id": rows["user_id"],
            "story_id": stories["story_id"],
        }
        if "credibility" in self.options.groups:
            nodes["began"] = stories["start"]
        nodes |= self._features().columns(db, features, pa.table(nodes), rows, stories["is_cut"])
        nodes |= {f.name: node_shape[f.name] for f in features if f.name in node_shape}

        story_ids = stories["story_id"].take(layout.starts)
        graph_ids = story_ids
        if self.options.per == "cascade":
            top = layout.starts + (self.options.shape == "tree")
            graph_ids = pc.binary_join_element_wise(story_ids, nodes["id"].take(top), " ")
        graphs = {"graph_id": graph_ids, "story_id": story_ids, "time": times.take(layout.starts)}
        graphs |= {f.name: graph_shape[f.name] for f in spec.features if f.name in graph_shape}
        if "image" in self.options.groups:
            graphs |= image.columns(db, self.options, story_ids)
        return Shard(
            pa.table(graphs), {"post": pa.table(nodes)}, {spec.edges[0].relation: edges}, counted
        )

    def _edges(
        self, layout: Layout, follows: Follows, times: np.ndarray, counted: dict[str, int]
    ) -> tuple[pa.Table, tuple[np.ndarray, np.ndarray]]:
        """The edges, and each node's degrees by follows."""
        among = FollowsInGraphs(follows, layout.posts.row, layout.graph)
        if self.options.shape != "flagged":
            return tree_edges(layout, times), among.degrees()
        pairs = among.pairs(
            self.options.follow_pairs, times if self.options.timed else None, counted
        )
        return flagged_edges(layout, pairs, times), among.degrees()

    def _features(self) -> PostFeatures:
        return PostFeatures(self.options, self.cache)


def _stories(windows: pa.Table, layout: Layout) -> pa.Table:
    """For each node, its story's row of `windows`. News roots and source posts get its text."""
    posts = layout.posts
    place = np.searchsorted(np.asarray(windows["position"]), posts.story)
    texts = windows["text"].take(pa.array(place, mask=(posts.row != NONE) & ~posts.is_source))
    return windows.select(["story_id", "start", "is_cut"]).take(place).append_column("text", texts)
