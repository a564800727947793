"""What every reference model offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from rumorgraph.validation.data import Dataset, Layout

State = dict[str, np.ndarray]  # numbers and strings only: saving a model never pickles


@dataclass(frozen=True)
class Settings:
    epochs: int = 100
    device: str = "auto"


class Model(ABC):
    reads_edges: ClassVar[bool] = False
    random: ClassVar[bool] = True  # if not, one seed is enough

    def __init__(self, layout: Layout, settings: Settings) -> None:
        super().__init__()
        self.layout = layout
        self.settings = settings

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        """Why the model cannot learn from this data, as in "it needs trees"."""
        return None

    @classmethod
    def training_bytes(cls, data: Dataset) -> float:
        """About how many bytes training takes besides the data. Too many are refused at once."""
        return 0

    @abstractmethod
    def fit(self, data: Dataset, seed: int) -> None:
        """Learn from `data.train`, and make every choice on `data.val`."""

    @abstractmethod
    def predict(self, data: Dataset, targets: np.ndarray) -> np.ndarray:
        """Probabilities, with a row for each of the targets and a column for each class."""

    @abstractmethod
    def state(self) -> State:
        """What `fit` learnt."""

    @abstractmethod
    def restore(self, state: State) -> None:
        """Stands in for `fit`."""


class ArrayModel(Model):
    """A model that keeps all it learns in `learnt`."""

    learnt: State

    def state(self) -> State:
        return self.learnt

    def restore(self, state: State) -> None:
        self.learnt = state
