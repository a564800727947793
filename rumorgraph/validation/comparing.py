"""Trains the reference models on every fold and gathers what they say of the test targets."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from rumorgraph.errors import InputError, needs_extra
from rumorgraph.graphs import GraphSet
from rumorgraph.graphs.convert import Arrays
from rumorgraph.progress import track
from rumorgraph.resources import require
from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models import MODELS, default_models
from rumorgraph.validation.models.base import Model, Settings
from rumorgraph.validation.options import ValidationOptions
from rumorgraph.validation.shuffling import shuffled_edges
from rumorgraph.validation.trial import Trial

SHUFFLED = "_shuffled"  # ends the name of a model that was trained on shuffled edges
_HELD = 1.5  # the arrays, and the pages of the shards that they were made from
_SMALLER = (
    "choose a lighter --model such as features, build smaller graphs (--set posts=1000), "
    "or give --audit-only"
)


@dataclass
class Comparison:
    # Probabilities of shape (seeds, tested targets, classes), the chosen model's first.
    runs: dict[str, np.ndarray] = field(default_factory=dict)
    trained: dict[str, list[Model]] = field(default_factory=dict)  # of the first fold, by seed
    fitted: GraphSet | None = None  # with the encoders that those were trained through
    skipped: dict[str, str] = field(default_factory=dict)


def load_model(name: str) -> type[Model]:
    with needs_extra("models", f"The model {name} (--audit-only trains none)"):
        return MODELS.load(name)


def train_seeds(name: str, data: Dataset, options: ValidationOptions) -> list[Model]:
    kind, settings = load_model(name), Settings(options.epochs, options.device)
    models = [kind(data.layout, settings) for _ in range(options.seeds if kind.random else 1)]
    for seed, model in enumerate(track(models, f"Training {name}")):
        model.fit(data, seed)
    return models


def predictions(models: list[Model], data: Dataset, targets: np.ndarray) -> np.ndarray:
    """Of shape (models, targets, classes)."""
    if not len(targets):
        return np.empty((len(models), 0, len(data.classes)))
    return np.array([model.predict(data, targets) for model in models])


def compare(trial: Trial, options: ValidationOptions) -> Comparison:
    comparison = Comparison()
    runs: dict[str, list[np.ndarray]] = defaultdict(list)
    names: list[str] = []
    held = _HELD * Arrays(trial.graphs).whole_bytes()
    require(held, "Holding these graphs to train on them", _SMALLER)
    for fold in range(len(trial.folds)):
        graphs = trial.fitted(fold)
        data = Dataset.of(graphs)
        tested = trial.tested.rows[trial.tested.fold == fold]
        if not fold:
            comparison.fitted = graphs
            names, comparison.skipped = _choose(graphs.manifest.kind, data, options)
            for name in names:
                require(held + load_model(name).training_bytes(data), f"Training {name}", _SMALLER)
        control = next((name for name in names if load_model(name).reads_edges), None)
        for name in names:
            models = train_seeds(name, data, options)
            comparison.trained.setdefault(name, models)
            runs[name].append(predictions(models, data, tested))
            if name == control and options.shuffled_edges:
                rewired = shuffled_edges(data, fold)
                models = train_seeds(name, rewired, options)
                runs[name + SHUFFLED].append(predictions(models, rewired, tested))
                del rewired
        del data
    comparison.runs = {name: np.concatenate(parts, axis=1) for name, parts in runs.items()}
    return comparison


def _choose(
    kind: str, data: Dataset, options: ValidationOptions
) -> tuple[list[str], dict[str, str]]:
    """The models to train, and why any default one is not. One that was asked for must suit."""
    defaults = default_models(kind, data.spec)
    names = list(dict.fromkeys([*(options.models or defaults), "majority"]))
    skipped = {name: reason for name in names if (reason := load_model(name).unsuited(data))}
    for name in options.models:
        if name in skipped:
            raise InputError(
                f"The model {name} does not suit these graphs: {skipped[name]}. "
                f"Their default is {defaults[0]}."
            )
    return [name for name in names if name not in skipped], skipped
