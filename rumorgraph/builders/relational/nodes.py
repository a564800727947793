"""Each type of node, with its features.

A node has the `time` and the `story_id` of its first appearance. Encoders are fitted on the nodes
that first appear in a training story. A story also has the `cutoff` at which it is complete.
"""

from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa

from rumorgraph.builders.features import (
    FeatureOptions,
    PostFeatures,
    TextFeatures,
    given,
    history,
    image,
)
from rumorgraph.builders.features.columns import CREDIBILITY, USER
from rumorgraph.builders.relational import subjects
from rumorgraph.builders.relational.subjects import TAGGED, tied
from rumorgraph.graphs import Feature, NodeType
from rumorgraph.store import Database


def _feature(name: str, group: str, doc: str, instant: bool, encoding: str = "count") -> Feature:
    return Feature(name=name, group=group, doc=doc, encoding=encoding, instant=instant)


_OF_USERS = (
    _feature("account_age", "profile", "The account's age in days at its first post here.", True),
    _feature("delay", "timing", "Seconds from its first story's start to its first post.", True),
    _feature("posts_here", "activity", "Its posts in the graph's stories.", False),
    _feature("stories_here", "activity", "The graph's stories that it took part in.", False),
    _feature("repost_share", "activity", "The share of reposts among those posts.", False, "raw"),
)
_OF_POSTS = (_feature("delay", "timing", "Seconds since the story began.", True),)
_OF_STORIES = (
    _feature("posts_here", "cascade", "Its posts, or a dataset's edges from users to it.", False),
    _feature("users_here", "cascade", "Users who took part in it.", False),
    _feature("duration", "cascade", "Seconds from the first of those posts to the last.", False),
)


def _first(rows: str, columns: str) -> str:
    return f"""
        SELECT DISTINCT ON (graph, id) graph, id, time, story_id, {columns} FROM {rows}
        ORDER BY graph, id, time, story_id, {columns}
    """


_NAMED = {"publisher": "publishers", "speaker": "speakers", "topic": "topics"}
# In the order that a Spec lists them: a story comes first, as the root of its own graph.
_QUERIES = {
    "story": """
        SELECT graph, story_id AS id, time, story_id, text, posts_here, users_here, duration,
            greatest(cutoff, ended, time) AS cutoff
        FROM plots LEFT JOIN (
            SELECT position, max(posts_here) AS posts_here, max(duration) AS duration,
                max(ended) AS ended
            FROM (
                SELECT position, count(*) AS posts_here, max(delay) - min(delay) AS duration,
                    max(time) AS ended
                FROM (SELECT position, time, elapsed / 1e6 AS delay, true AS is_post FROM told
                      UNION ALL SELECT position, time, delay, false FROM kept_acts)
                GROUP BY position, is_post)
            GROUP BY ALL) USING (position)
        LEFT JOIN (SELECT position, count(DISTINCT user_key) AS users_here FROM acts GROUP BY ALL)
            USING (position)
    """,
    "claim": _first(tied("story_claims"), "text"),
    **{kind: _first(tied(table), "name") for kind, table in _NAMED.items()},
    "post": """
        SELECT graph, post_id AS id, time, elapsed / 1e6 AS delay, start AS began, is_cut,
            coalesce(posts.text, CASE WHEN is_source THEN story.text END) AS text,
            posts.* EXCLUDE (text, delay)
        FROM posts
        JOIN (SELECT position, post_key, graph, time, elapsed, is_source FROM told WHERE is_first)
            USING (position, post_key)
        JOIN (SELECT position, start, text, is_cut FROM plots) AS story USING (position)
    """,
    "user": """
        SELECT graph, user_id AS id, time, story_id, delay, user_id, began, description AS text,
            posts_here, stories_here, repost_share,
            (epoch(time) - epoch(created_at)) / 86400 AS account_age, profiles.*
        FROM cast_list
        JOIN (
            SELECT graph, user_key, sum(weight) AS posts_here,
                count(DISTINCT position) AS stories_here, avg(is_repost::INTEGER) AS repost_share
            FROM acts GROUP BY ALL) USING (graph, user_key)
        JOIN (SELECT user_key, user_id FROM posts
              UNION SELECT hash(user_id), user_id FROM given_acts) USING (user_key)
        JOIN (SELECT position, story_id, time AS began FROM plots) USING (position)
        LEFT JOIN profiles USING (user_key)
    """,
    "hashtag": _first(TAGGED, "name"),
}
TYPES = tuple(_QUERIES)
_KEPT = ("graph", "id", "time", "story_id", "user_id", "text", "name", "began", "cutoff")
_IDENTIFIES: dict[str, Literal["post", "user", "story"]] = {
    "post": "post",
    "user": "user",
    "story": "story",
}


class Nodes:
    def __init__(self, options: FeatureOptions, cache: Path, types: set[str], whole: bool) -> None:
        self.options = options
        self.types = [name for name in TYPES if name in types]
        self.whole = whole
        self.text = TextFeatures(options, cache)
        # Authors are nodes of their own, so a post does not repeat what is known of its author.
        authors = ("profile", "profile_counts", "history") if "user" in types else ()
        own = options.model_copy(update={"without": (*options.without, *authors)})
        self.posts = PostFeatures(own, cache)
        self._profile = [(f, sql) for f, sql in USER if f.group in options.groups]

    def declared(self, db: Database, name: str) -> NodeType:
        groups, select = self.options.groups, self.options.select
        features: tuple[Feature, ...] = ()
        if name == "post":
            features = self.posts.declared(db) + select(_OF_POSTS)
        elif name == "user":
            features = (*(f for f, _ in self._profile), *select((*_OF_USERS, CREDIBILITY)))
            features += history.declared(self.text) if "history" in groups else ()
        elif name == "story":
            features = select(_OF_STORIES) + (given.declared(db) if "given" in groups else ())
            features += image.declared(self.options) if "image" in groups else ()
        if name in ("story", "claim", "user"):
            features += self.text.declared()
        return NodeType(name=name, identifies=_IDENTIFIES.get(name, "other"), features=features)

    def post_columns(self) -> list[str]:
        return self.posts.selected() if "post" in self.types else []

    def user_columns(self) -> list[str]:
        return [f"({sql})::FLOAT AS {feature.name}" for feature, sql in self._profile]

    def inputs(self) -> dict[str, str]:
        tables = _NAMED | {"claim": "story_claims"}
        inputs = {t: subjects.INPUTS[t] for kind, t in tables.items() if kind in self.types}
        past = history.INPUT_OUTSIDE_STORIES if self.whole else history.INPUT
        by_group = {
            "given": ("given", given.INPUT),
            "history": ("history", past),
            "image": ("lead_images", image.INPUT),
        }
        return inputs | dict(by_group[group] for group in by_group if group in self.options.groups)

    def rows(self, db: Database, kind: NodeType) -> pa.Table:
        """In order of graph and time. The database gets their `place`s as `<type>_nodes`."""
        query = db.sql(_QUERIES[kind.name])
        used = {*_KEPT, "is_cut", *(feature.name for feature in kind.features)}
        names = [name for name in query.columns if name in used]
        found = query.select(", ".join(names)).order("graph, time, id").to_arrow_table()
        graph, row = found["graph"].to_numpy(), np.arange(len(found))
        places = pa.array(row - np.searchsorted(graph, graph), pa.int32())
        numbered = {"graph": graph, "id": found["id"], "place": places, "node": row}
        db.register(f"{kind.name}_ids", pa.table(numbered))
        db.execute(
            f"CREATE TEMP VIEW {kind.name}_nodes AS SELECT *, hash(id) AS key FROM {kind.name}_ids"
        )

        nodes = found.select([name for name in _KEPT if name in found.column_names])
        columns = {name: nodes[name] for name in nodes.column_names}
        columns |= {
            f.name: found[f.name].cast(pa.float32(), safe=False)
            for f in kind.features
            if f.name in found.column_names
        }
        if kind.name == "post":
            columns |= self.posts.columns(db, kind.features, nodes, found, found["is_cut"])
            return pa.table(columns)
        placed, groups = (
            nodes.append_column("place", pa.array(row)),
            {f.group for f in kind.features},
        )
        columns |= {
            f.name: given.column(db, f, placed) for f in kind.features if f.group == "given"
        }
        if "history" in groups:
            columns |= history.columns(db, self.text, placed)
        if "image" in groups:
            columns |= image.columns(db, self.options, nodes["id"])
        if "text" in columns:
            columns |= self.text.columns(nodes["text"])
        return pa.table(columns)
