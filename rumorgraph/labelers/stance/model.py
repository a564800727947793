"""The two shipped linear models. `python -m benchmarks.stance.fit` fits them."""

from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
from scipy.special import softmax

from rumorgraph.labelers.stance.features import features

STANCES = ("support", "deny", "query", "comment")
Basis = Literal["embedding", "cues"]


@dataclass(frozen=True)
class Model:
    basis: Basis
    # Towards the story, then towards the parent: features and a last row of biases, by STANCES.
    weights: np.ndarray

    @classmethod
    def shipped(cls, basis: Basis) -> "Model":
        stored = files(__package__).joinpath("weights", f"{basis}.npy").read_bytes()
        return cls(basis, np.load(BytesIO(stored)).astype(np.float32))

    @property
    def fingerprint(self) -> str:
        return sha256(self.weights.tobytes()).hexdigest()

    def probabilities(self, threads: pa.Table, cache: Path | None) -> list[np.ndarray]:
        """Of each stance towards the story, and towards the parent."""
        x = features(threads, self.basis == "embedding", cache)
        return [softmax(x @ head[:-1] + head[-1], axis=1) for head in self.weights]
