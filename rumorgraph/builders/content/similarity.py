"""The graph kind `similarity`: stories, each tied to those that read most like it."""

from typing import Annotated, Literal

import numpy as np
import pyarrow as pa
from pydantic import BeforeValidator, Field

from rumorgraph.builders.base import Builder
from rumorgraph.builders.content.alike import AlikeOptions, alike, needed
from rumorgraph.builders.content.stories import (
    TEXTS,
    StoryNodes,
    read_stories,
    require_room,
    require_text,
    workspace_graph,
)
from rumorgraph.builders.content.ties import BYTES_AN_EDGE, Sharing
from rumorgraph.builders.features.options import Group, TextMethod
from rumorgraph.graphs import EdgeType, Feature, NodeType, Shard, Spec
from rumorgraph.graphs.splits.options import listed
from rumorgraph.store import Database
from rumorgraph.store.sql import arrow

_HISTORY = Feature(
    name="speaker_history",
    group="credibility",
    doc="Each class's share of the speaker's stories among those set aside from training.",
    encoding="speaker_history",
)


class SimilarityOptions(AlikeOptions):
    shared: Annotated[tuple[Literal["speaker", "topic"], ...], BeforeValidator(listed)] = ()
    """Also tie the stories that have these in common."""
    speaker_history: bool = False
    """Set half of the training stories aside, and give each story its speaker's record on them."""
    text: TextMethod | None = "characters"
    """How a story's text becomes its features."""
    text_size: int = Field(3000, ge=1, le=20_000)
    """The columns that hashing, tfidf and characters give."""

    def default_groups(self) -> tuple[Group, ...]:
        return ("text",)


class Similarity(Builder[SimilarityOptions]):
    """After Benamira et al. 2019, and Hu et al. 2019 for what stories have in common."""

    Options = SimilarityOptions

    @property
    def whole(self) -> bool:
        return True

    def spec(self, db: Database) -> Spec:
        features = StoryNodes(self.options, self.cache).declared()
        features += (_HISTORY,) * self.options.speaker_history
        names = ["similar", *(f"same_{what}" for what in sorted(set(self.options.shared)))]
        return Spec(
            nodes=(NodeType(name="story", identifies="story", features=features),),
            edges=tuple(
                EdgeType(source="story", name=name, target="story", symmetric=True)
                for name in names
            ),
            target="story",
        )

    def inputs(self, db: Database) -> dict[str, str]:
        return {"texts": TEXTS}

    def shard(self, db: Database, spec: Spec) -> Shard:
        options = self.options
        ties = 2 * options.max_ties * len(set(options.shared)) * BYTES_AN_EDGE
        require_room(db, "similarity", 8, lambda count: needed(count, options) + count * ties)
        stories, counted = read_stories(db)
        require_text(stories, "similarity")
        nodes = StoryNodes(options, self.cache).rows(stories)
        if options.speaker_history:
            nodes = nodes.append_column("speaker", stories["speaker"])
        edges = {"similar": alike(stories["text"], options, self.cache)}
        if "speaker" in options.shared:
            edges["same_speaker"] = Sharing(stories["speaker"], options.max_ties).edges("story")
        if "topic" in options.shared:
            db.register(
                "listed", pa.table({"node": np.arange(len(stories)), "of": stories["topics"]})
            )
            topics = arrow(db, """
                SELECT DISTINCT node, lower(trim(topic)) AS topic
                FROM (SELECT node, unnest("of") AS topic FROM listed) WHERE trim(topic) != ''
                ORDER BY ALL
            """)  # fmt: skip
            owners = topics["node"].to_numpy()
            edges["same_topic"] = Sharing(topics["topic"], options.max_ties, owners).edges("story")
        by_relation = {kind.relation: edges[kind.name] for kind in spec.edges}
        return Shard(workspace_graph(nodes), {"story": nodes}, by_relation, counted)
