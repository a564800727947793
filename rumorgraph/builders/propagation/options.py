"""The keys of a [graphs.NAME] table of kind `propagation`."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from rumorgraph.builders.common.spread import SpreadOptions
from rumorgraph.builders.features import FeatureOptions


class PropagationOptions(FeatureOptions, SpreadOptions):
    shape: Literal["flagged", "tree", "replies"] = "flagged"
    """`flagged`: posts linked by spread or follows (Monti et al.); `tree`: under a news root
    (UPFD); `replies`: the tree without reposts (Bi-GCN)."""
    per: Literal["story", "cascade"] = "story"
    """One graph for each story, or for each original post with what it set off."""
    min_posts: PositiveInt = 1
    """Leave out smaller graphs."""
    parents: Literal["followed", "diffusion", "window", "probabilistic"] = "followed"
    """How a repost that only names the original gets its parent."""
    follow_pairs: PositiveInt = 5_000_000
    """For `flagged`: in a graph where follows would link more pairs of posts than this, they link
    only each author's first post."""
    window_hours: PositiveFloat = 1
    """For `window`: how long a post can set off a repost."""
    max_parents: int = Field(10, ge=1, le=1000)
    """For `window`: the most parents that a repost gets, the latest first."""
    gamma: float = Field(0.5, ge=0, le=1)
    """For `probabilistic`: how much followers count against recency."""
    alpha: float = Field(2, gt=0, le=10)
    """For `probabilistic`: how fast a post's pull fades."""
    lookback: int = Field(256, ge=1, le=10_000)
    """For `probabilistic`: how many of the latest posts the recency term weighs."""
    draw: int = 0
    """For `probabilistic`: seeds the sample."""

    @model_validator(mode="after")
    def _trees_have_one_parent(self) -> Self:
        if self.parents == "window" and self.shape != "flagged":
            raise ValueError('the rule "window" gives several parents, so it needs shape "flagged"')
        return self
