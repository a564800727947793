"""The recipe's [validation.NAME] tables."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from rumorgraph.graphs.splits.options import Method, Respects, listed
from rumorgraph.recipe import Section
from rumorgraph.registry import unknown_name
from rumorgraph.validation.models import MODELS

Study = Literal["ablation", "hours", "ageing"]


class ValidationOptions(Section):
    models: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    """The models to show beside `majority`. Default: the kind's own GNN, `features` and `text`."""
    seeds: int = Field(default=3, ge=1, le=100)
    """How many times each model is trained."""
    epochs: int = Field(default=100, ge=1)
    """The most passes over the training set. Training stops when validation stops improving."""
    device: str = "auto"
    """Where networks train, as torch names it: cpu, cuda, cuda:1. `auto` is a GPU, if any."""
    shuffled_edges: bool = True
    """Also train the first GNN on shuffled edges, to show what the structure adds."""
    shuffled_labels: bool = False
    """Shuffle the labels first. Every model should then score at chance."""
    studies: Annotated[tuple[Study, ...], BeforeValidator(listed)] = ()
    """Score the first model by feature group, by hours of spread, or as it grows old."""
    update: Literal["replay", "ewc"] | None = None
    """Also update the last model on the new stories alone, replaying a sample of the old ones or
    with elastic weight consolidation."""
    ewc_strength: float = Field(default=100, ge=0)
    """For `ewc`: how firmly the weights that the old stories depend on are held."""
    audit_only: bool = False
    """Train no model."""
    strict: bool = False
    """Exit with 1 if the audit finds a leak."""
    split: Method | None = None
    """Split this way in place of the build's. The graph set and its exports stay as they are."""
    folds: int | None = Field(default=None, ge=2, le=100)
    """Score this many folds in place of the build's split."""
    match: Respects | None = None
    """Match the classes in these respects, in place of the build's."""

    @field_validator("models")
    @classmethod
    def _known(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name not in MODELS.built_in and name not in MODELS.names():
                raise ValueError(unknown_name("model", name, MODELS.names()))
        return tuple(dict.fromkeys(names))

    @model_validator(mode="after")
    def _real_labels_to_update(self) -> Self:
        if self.update and self.shuffled_labels:
            raise ValueError("a model is not updated on shuffled labels")
        return self

    def resplit(self) -> dict[str, Any]:
        """The keys that override the build's split options."""
        return self.model_dump(include={"split", "folds", "match"}, exclude_none=True)
