"""The graph kind `stance`: what posts and users make of a story, and of each other's posts."""

from typing import Literal

from rumorgraph.builders.relational.builder import Relational, RelationalOptions
from rumorgraph.builders.relational.relations import TIES, Tie

_VERBS = ("supports", "denies", "queries", "comments", "reports")
_RELATIONS = (
    *(f"{source}-{verb}-story" for source in ("post", "user") for verb in _VERBS),
    *(f"post-{verb}-post" for verb in ("agrees", "conflicts", "responds")),
    "user-posted-post",
)


class StanceOptions(RelationalOptions):
    per: Literal["story", "workspace"] = "story"
    """One graph for each story, or one of all stories."""

    @property
    def whole(self) -> bool:
        return self.per == "workspace"

    def ties(self) -> list[Tie]:
        return [TIES[key] for key in _RELATIONS]


class Stance(Relational[StanceOptions]):
    Options = StanceOptions
