"""Which groups of features a graph gets."""

from collections.abc import Iterable
from typing import Literal

from rumorgraph.builders.base import GraphOptions
from rumorgraph.graphs import Feature

Group = Literal[
    "profile", "profile_counts", "activity", "totals", "network", "timing", "cascade", "given",
]  # fmt: skip

DEFAULT_GROUPS: tuple[Group, ...] = (
    "profile", "profile_counts", "activity", "totals", "network", "timing", "cascade", "given",
)  # fmt: skip


class FeatureOptions(GraphOptions):
    features: tuple[Group, ...] = DEFAULT_GROUPS
    """The groups of features to include."""
    without: tuple[Group, ...] = ()
    """Groups to switch off."""

    @property
    def groups(self) -> set[str]:
        return set(self.features) - set(self.without)

    def select(self, features: Iterable[Feature]) -> tuple[Feature, ...]:
        return tuple(feature for feature in features if feature.group in self.groups)
