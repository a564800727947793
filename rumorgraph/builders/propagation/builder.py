"""The graph kind `propagation`: nodes are posts."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.builders.base import Builder
from rumorgraph.builders.features import PostFeatures, image
from rumorgraph.builders.features.columns import CREDIBILITY
from rumorgraph.builders.forest import NONE
from rumorgraph.builders.propagation import shape
from rumorgraph.builders.propagation.edges import FLAGS, flagged_edges, tree_edges
from rumorgraph.builders.propagation.follows import Follows
from rumorgraph.builders.propagation.layout import Layout, lay_out
from rumorgraph.builders.propagation.options import PropagationOptions
from rumorgraph.builders.propagation.parents import infer_parents
from rumorgraph.builders.propagation.posts import UNKNOWN, link_posts, read_nodes, scattered
from rumorgraph.builders.spread import cut, follows_input, spread_inputs
from rumorgraph.graphs import EdgeType, NodeType, Shard, Spec
from rumorgraph.schema.table import TIME
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow, scalar


class Propagation(Builder[PropagationOptions]):
    Options = PropagationOptions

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

    def inputs(self, db: Database) -> dict[str, str]:
        features = self._features()
        mentions = "mentions" if self.options.parents == "window" else "[]::VARCHAR[]"
        for_rules = (
            "follower_count AS rule_followers, protected IS NOT true AS rule_public,"
            f" {mentions} AS rule_mentions"
        )
        inputs = spread_inputs(db, ", ".join([for_rules, *features.selected()]))
        if "image" in self.options.groups:
            inputs["lead_images"] = image.INPUT
        return inputs | {"follows": follows_input()} | features.inputs()

    def shard(self, db: Database, spec: Spec) -> Shard:
        counted = cut(db, self.options)
        rows = read_nodes(db)
        posts = link_posts(db, rows, counted)
        counted["stories without a graph: no posts"] = scalar(
            db, "SELECT count(*) FROM stories ANTI JOIN nodes USING (story_id)"
        )
        several = infer_parents(db, posts, self.options)
        given = any(feature.group == "given" for feature in spec.nodes[0].features)
        by_id = _ranks_by_id(db, len(posts)) if given else None
        layout = lay_out(posts, several, self.options, by_id, counted)

        laid = {"row": layout.posts.row, "position": layout.posts.story, "graph": layout.graph}
        db.register("laid", pa.table(laid | {"node": np.arange(len(layout.graph))}))
        stories = _stories(db, layout)
        elapsed = pa.array(layout.posts.elapsed, mask=layout.posts.elapsed == UNKNOWN)
        times = pc.add(stories["start"].cast(pa.int64()), elapsed).cast(TIME).combine_chunks()
        flagged = self.options.shape == "flagged"
        follows = Follows(db, len(layout.graph))
        degrees = follows.degrees()
        if flagged or self.options.timed:
            pairs = follows.pairs(times if self.options.timed else None)
            degrees = (
                np.bincount(pairs[0], minlength=len(times)),
                np.bincount(pairs[1], minlength=len(times)),
            )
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
        edges = flagged_edges(layout, pairs, times) if flagged else tree_edges(layout, times)
        return Shard(
            pa.table(graphs), {"post": pa.table(nodes)}, {spec.edges[0].relation: edges}, counted
        )

    def _features(self) -> PostFeatures:
        return PostFeatures(self.options, self.cache)


def _stories(db: Database, layout: Layout) -> pa.Table:
    """For each node, its story's row of `windows`. News roots and source posts get its text."""
    posts = layout.posts
    stories = arrow(db, "FROM windows ORDER BY position")
    place = np.searchsorted(np.asarray(stories["position"]), posts.story)
    texts = stories["text"].take(pa.array(place, mask=(posts.row != NONE) & ~posts.is_source))
    return stories.select(["story_id", "start", "is_cut"]).take(place).append_column("text", texts)


def _ranks_by_id(db: Database, size: int) -> np.ndarray:
    return scattered(arrow(db, "SELECT row, row_number() OVER (ORDER BY post_id) FROM nodes"), size)
