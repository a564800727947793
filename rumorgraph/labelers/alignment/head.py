"""A linear model on top of a network's outputs. `python -m benchmarks.labelling.fit` fits them."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from scipy.special import softmax

from rumorgraph.text.cache import Floats


@dataclass(frozen=True)
class Head:
    classes: list[str]
    weights: Floats  # features by classes
    bias: Floats

    def probabilities(self, features: Floats) -> Floats:
        return np.asarray(softmax(features @ self.weights + self.bias, axis=1))


@cache
def shipped(name: str) -> Head:
    stored = json.loads(files(__package__).joinpath("weights", f"{name}.json").read_bytes())
    weights, bias = (np.array(stored[key], np.float32) for key in ("weights", "bias"))
    return Head(stored["classes"], weights.T, bias)
