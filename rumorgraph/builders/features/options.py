"""Which groups of features a graph gets."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from rumorgraph.builders.base import GraphOptions
from rumorgraph.graphs import Feature

Group = Literal[
    "profile", "profile_counts", "activity", "totals", "network", "timing", "cascade", "given",
    "text", "style", "history", "image", "credibility",
]  # fmt: skip

TextMethod = Literal["hashing", "tfidf", "characters", "embedding"]

DEFAULT_GROUPS: tuple[Group, ...] = (
    "profile", "profile_counts", "activity", "totals", "network", "timing", "cascade", "given",
)  # fmt: skip


def _listed(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Listed = BeforeValidator(_listed)  # so that `--set add=style,text` needs no brackets or quotes
Groups = Annotated[tuple[Group, ...], Listed]


class FeatureOptions(GraphOptions):
    features: Groups | None = None
    """The groups of features to include, in place of the kind's default groups."""
    add: Groups = ()
    """Groups to switch on besides those."""
    without: Groups = ()
    """Groups to switch off."""
    text: TextMethod | None = None
    """How text becomes numbers. Naming one switches the group `text` on; its default is tfidf."""
    text_size: int = Field(256, ge=1, le=20_000)
    """The columns that hashing, tfidf and characters give."""
    text_model: str | None = None
    """For embedding: an ONNX model's hub name or folder. Default: Xenova/all-MiniLM-L6-v2."""
    image_model: str | None = None
    """A Transformers vision model's hub name or folder, to embed lead images as well."""

    def default_groups(self) -> tuple[Group, ...]:
        return DEFAULT_GROUPS

    @property
    def groups(self) -> set[str]:
        implied = {"text": self.text, "image": self.image_model}
        listed = self.default_groups() if self.features is None else self.features
        chosen = {*listed, *self.add, *(group for group, on in implied.items() if on)}
        return chosen - set(self.without)

    def select(self, features: Iterable[Feature]) -> tuple[Feature, ...]:
        return tuple(feature for feature in features if feature.group in self.groups)
