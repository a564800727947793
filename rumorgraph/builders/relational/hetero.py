"""The graph kind `hetero`: one graph of the workspace, with the relations that the recipe names."""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import field_validator

from rumorgraph.builders.features.options import DEFAULT_GROUPS, Group, Listed
from rumorgraph.builders.relational.builder import Relational, RelationalOptions
from rumorgraph.builders.relational.relations import TIES, Tie
from rumorgraph.graphs import Shard, Spec
from rumorgraph.registry import unknown_name
from rumorgraph.store import Database

_STANCES = ("supports", "supports_negatively", "denies", "queries", "comments", "reports")
_SUBJECTS = ("speaker-created-story", "story-about-topic")
_POSTS = (
    "story-discusses-claim",
    "post-discusses-story",
    "user-posted-post",
    "post-replies-post",
    "post-quotes-post",
    "post-reposts-post",
    "post-mentions-user",
    "post-tagged-hashtag",
    "user-follows-user",
)
PRESETS = {
    "fang": (
        *(f"user-{verb}-story" for verb in _STANCES),
        "user-follows-user",
        "publisher-published-story",
        "publisher-cites-publisher",
    ),
    "safer": ("user-shared-story", "user-follows-user"),
    "creator-subject": _SUBJECTS,
    "mumin": (*_POSTS, "user-mentioned-user", "user-tagged-hashtag"),
}
DEFAULT = (*_POSTS, "user-shared-story", "publisher-published-story", *_SUBJECTS)


class HeteroOptions(RelationalOptions):
    preset: Literal["fang", "safer", "creator-subject", "mumin"] | None = None
    """The relations of a published detector."""
    relations: Annotated[tuple[str, ...], Listed] = ()
    """Relations such as "user-follows-user", besides the preset's. With neither key, the graph
    has every type of node."""

    @field_validator("relations")
    @classmethod
    def _known(cls, keys: tuple[str, ...]) -> tuple[str, ...]:
        for key in keys:
            if key not in TIES:
                raise ValueError(unknown_name("relation", key, TIES))
        return keys

    def default_groups(self) -> tuple[Group, ...]:
        return (*DEFAULT_GROUPS, "text")  # often all that is known of a story or a claim

    def ties(self) -> list[Tie]:
        keys = (*(PRESETS[self.preset] if self.preset else ()), *self.relations) or DEFAULT
        return [TIES[key] for key in dict.fromkeys(keys)]


class Hetero(Relational[HeteroOptions]):
    Options = HeteroOptions

    def shard(self, db: Database, spec: Spec) -> Shard:
        shard = super().shard(db, spec)
        empty = ["-".join(relation) for relation, rows in shard.edges.items() if not len(rows)]
        lacking = {f"relations without an edge: {', '.join(empty)}": len(empty)}
        return replace(shard, counted=shard.counted | lacking)
