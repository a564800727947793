"""Users, reviews and products as in GAS, with CARE-GNN's relations between the reviews."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator

from rumorgraph import resources
from rumorgraph.builders.base import Builder
from rumorgraph.builders.content.alike import AlikeOptions, Measure, alike, needed
from rumorgraph.builders.content.review.behaviour import (
    MEASURED,
    OF_PRODUCTS,
    OF_REVIEWS,
    OF_USERS,
    Columns,
)
from rumorgraph.builders.content.stories import in_one_graph, workspace_graph
from rumorgraph.builders.content.ties import BYTES_AN_EDGE, Sharing, cells, edge_rows
from rumorgraph.builders.features import TextFeatures
from rumorgraph.builders.features.options import Group
from rumorgraph.errors import InputError
from rumorgraph.graphs import EdgeType, Feature, NodeType, Shard, Spec
from rumorgraph.graphs.splits.options import listed
from rumorgraph.graphs.targets import codes
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow
from rumorgraph.wording import amount

Tie = Literal["same_user", "same_rating", "same_month", "similar"]

# What reviews must have in common. Null where a part of it is unknown.
_KEYS = {
    "same_user": "user_id",
    "same_rating": "product_id || ' ' || coalesce(rating::VARCHAR, polarity)",
    "same_month": "product_id || ' ' || strftime(time, '%Y-%m')",
}
_WROTE = EdgeType(source="user", name="wrote", target="review")
_ABOUT = EdgeType(source="review", name="about", target="product")

# A review that is a story of its own, as in op-spam, has its product as its event and its
# polarity as its topic.
_REVIEWS = """
    SELECT DISTINCT ON (id) posts.post_id AS id, user_id, created_at AS time, posts.text, rating,
        stories.post_id = posts.post_id AND posts.kind = 'review' AS alone,
        if(alone, event, story_id) AS product_id, if(alone, topics[1], NULL) AS polarity
    FROM shares JOIN chosen USING (story_id) JOIN posts USING (post_id)
    JOIN stories USING (story_id) LEFT JOIN events USING (story_id)
    WHERE {wanted} ORDER BY id, story_id, event
"""


class ReviewOptions(AlikeOptions):
    relations: Annotated[tuple[Tie, ...], BeforeValidator(listed)] = (
        "same_user",
        "same_rating",
        "same_month",
        "similar",
    )
    """The relations between reviews. A rating or a month ties only reviews of one product."""
    by: Measure = "words"
    """Compare texts by a model's embeddings, or by the TF-IDF of their words or characters."""
    every_post: bool = False
    """Take every written post for a review of its story, as with comments on an item."""

    def default_groups(self) -> tuple[Group, ...]:
        return "activity", "text", "style"


class Review(Builder[ReviewOptions]):
    Options = ReviewOptions

    @property
    def whole(self) -> bool:
        return True

    def spec(self, db: Database) -> Spec:
        def declared(columns: Columns) -> tuple[Feature, ...]:
            return self.options.select(feature for feature, _ in columns)

        # CARE-GNN's format has no users or products, so a review also has their features.
        own = declared(OF_REVIEWS + OF_USERS + OF_PRODUCTS)
        own += TextFeatures(self.options, self.cache).declared()
        ties = (
            EdgeType(source="review", name=name, target="review", symmetric=True)
            for name in dict.fromkeys(self.options.relations)
        )
        return Spec(
            nodes=(
                NodeType(name="review", identifies="post", features=own),
                NodeType(name="user", identifies="user", features=declared(OF_USERS)),
                NodeType(name="product", identifies="story", features=declared(OF_PRODUCTS)),
            ),
            edges=(_WROTE, _ABOUT, *ties),
            target="review",
        )

    def inputs(self, db: Database) -> dict[str, str]:
        wanted = "posts.kind != 'repost'" if self.options.every_post else "posts.kind = 'review'"
        return {"reviews": _REVIEWS.format(wanted=wanted)}

    def shard(self, db: Database, spec: Spec) -> Shard:
        options = self.options
        db.execute(f"CREATE TEMP TABLE measured AS {MEASURED}")
        for name, columns in (("user", OF_USERS), ("product", OF_PRODUCTS)):
            db.execute(f"""
                CREATE TEMP TABLE {name}_rows AS
                SELECT {name}_id AS id, min(time) AS time {self._selected(columns)}
                FROM measured WHERE {name}_id IS NOT NULL GROUP BY {name}_id
            """)
        keys = "".join(f", {sql} AS {name}" for name, sql in _KEYS.items())
        copied = options.select(feature for feature, _ in OF_USERS + OF_PRODUCTS)
        # YelpChi lists filtered reviews apart, so the order of ids would give the label away.
        order = "ORDER BY time, md5(id)"
        reviews = arrow(db, f"""
            SELECT id, time, text, user_id, product_id {keys} {self._selected(OF_REVIEWS)}
                {"".join(f", {feature.name}" for feature in copied)}
            FROM measured
            LEFT JOIN (SELECT id AS user_id, * EXCLUDE (id, time) FROM user_rows) USING (user_id)
            LEFT JOIN (SELECT id AS product_id, * EXCLUDE (id, time) FROM product_rows)
                USING (product_id)
            {order}
        """)  # fmt: skip
        if not len(reviews):
            raise InputError(
                "The workspace has no reviews. `import` some, or take every post for a review of "
                "its story with `every_post = true`."
            )
        nodes = {name: arrow(db, f"FROM {name}_rows {order}") for name in ("user", "product")}
        shared = {
            name: Sharing(reviews[name], options.max_ties)
            for name in options.relations
            if name in _KEYS
        }
        size = sum(map(len, shared.values())) * BYTES_AN_EDGE + 3 * reviews.nbytes
        size += needed(len(reviews), options) * ("similar" in options.relations)
        remedy = "lower `max_ties`, or leave some `relations` out"
        resources.require(size, f"One graph of {amount(len(reviews), 'reviews')}", remedy)
        edges = {}
        for kind, name in ((_WROTE, "user"), (_ABOUT, "product")):
            other = codes(reviews[f"{name}_id"], nodes[name]["id"].combine_chunks())
            review = np.flatnonzero(other >= 0)
            source, target = (other[review], review) if kind is _WROTE else (review, other[review])
            edges[kind.relation] = edge_rows(cells(source, target, np.ones(len(review))), "review")
        for kind in spec.edges[2:]:
            edges[kind.relation] = (
                shared[kind.name].edges("review")
                if kind.name in shared
                else alike(reviews["text"], options, self.cache)
            )
        nodes["review"] = reviews.drop_columns([*_KEYS, "product_id"])
        for name, column in TextFeatures(options, self.cache).columns(reviews["text"]).items():
            nodes["review"] = nodes["review"].append_column(name, column)
        empty = [name for (_, name, _), rows in edges.items() if not len(rows)]
        return Shard(
            workspace_graph(reviews),
            {name: in_one_graph(rows) for name, rows in nodes.items()},
            edges,
            {f"relations without an edge: {', '.join(empty)}": len(empty)},
        )

    def _selected(self, columns: Columns) -> str:
        # Rounded, because a sum's last digits depend on the order of its rows.
        return "".join(
            f", round(({sql})::DOUBLE, 6)::FLOAT AS {feature.name}"
            for feature, sql in columns
            if feature.group in self.options.groups
        )
