"""What a user can ask of a split, and what comes back."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

import pyarrow as pa
from pydantic import BeforeValidator, Field, model_validator

from rumorgraph.recipe import Section


def listed(value: Any) -> Any:
    """Lets a list be typed as one name, or as names with commas between."""
    return value.replace(",", " ").split() if isinstance(value, str) else value


Respect = Literal["time", "size", "publisher", "platform", "basis", "discovery"]
Respects = Annotated[tuple[Respect, ...], BeforeValidator(listed)]
Method = Literal["temporal", "grouped", "event", "publisher", "user", "random", "published"]

TRAIN, VAL, TEST = range(3)  # positions in SPLITS
NOWHERE = -1
MIN_CLASS = 5  # with fewer of a class on a side, a score says nothing


class SplitOptions(Section):
    task: str | None = None
    """Which reading of the labels to use. Default: the one that labels most stories."""
    split: Method = "temporal"
    """How stories are shared between training, validation and test."""
    seed: int = Field(default=0, ge=0)
    """Seeds every random choice."""
    val_share: float = Field(default=0.2, gt=0, lt=1)
    """The share of stories to validate on. With folds, the share of those not tested on."""
    test_share: float = Field(default=0.2, gt=0, lt=1)
    """The share of stories to test on, where there are no folds."""
    folds: int | None = Field(default=None, ge=2, le=100)
    """Cut the stories into this many test sets. `validate` scores them all."""
    fold: int = Field(default=0, ge=0)
    """Which of the folds is stored and exported, counting from 0."""
    match: Respects = ()
    """Leave stories out until the classes are alike in these respects."""

    @model_validator(mode="after")
    def _leaves_training(self) -> Self:
        if self.val_share + self.test_share >= 1:
            raise ValueError("val_share and test_share leave nothing to train on")
        return self

    @property
    def shares(self) -> tuple[float, float, float]:
        return 1 - self.val_share - self.test_share, self.val_share, self.test_share


@dataclass
class Split:
    targets: pa.Table  # with `split` filled in
    method: str  # the one used, which is another where the data cannot give the one asked for
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)
