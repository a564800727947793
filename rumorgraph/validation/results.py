"""Runs the audit and the models, and gathers what `validate` returns."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rumorgraph.graphs import SPLITS, GraphSet
from rumorgraph.validation.audit import audit
from rumorgraph.validation.comparing import SHUFFLED, Comparison, compare
from rumorgraph.validation.options import ValidationOptions
from rumorgraph.validation.scoring import difference, p_value, score
from rumorgraph.validation.trial import Trial
from rumorgraph.validation.verdict import verdict


@dataclass
class Validation:
    trial: Trial
    comparison: Comparison
    result: dict[str, Any]


def validate(graphs: GraphSet, options: ValidationOptions) -> Validation:
    trial = Trial.of(graphs, options)
    no_score = trial.too_few()
    comparison = Comparison() if options.audit_only or no_score else compare(trial, options)
    found = audit(trial)
    result = {
        "name": graphs.manifest.name,
        "task": graphs.manifest.task,
        "classes": graphs.classes,
        "split": trial.method,
        "folds": len(trial.folds),
        "splits": {
            name: dict(zip(graphs.classes, trial.counts(side)[0].tolist(), strict=True))
            for side, name in enumerate(SPLITS)
        },
        "left_out": trial.left_out,
        "models": {name: _scores(trial, name, runs) for name, runs in comparison.runs.items()},
        "no_score": no_score,
        "structure": _structure(trial, comparison),
        "probes": found.probes,
        "leaks": found.leaks,
        "findings": [asdict(finding) for finding in found.findings],
        "notes": trial.notes
        + [f"The model {name} is left out: {why}." for name, why in comparison.skipped.items()],
    }
    return Validation(trial, comparison, result | {"verdict": verdict(result)})


def _scores(trial: Trial, name: str, runs: np.ndarray) -> dict[str, Any]:
    tested = trial.tested
    scores: dict[str, Any] = score(tested, runs) | {"seeds": len(runs)}
    if name != "majority" and not name.endswith(SHUFFLED):
        scores["p"] = p_value(tested, runs.mean(axis=0))
    # A presumed label is weaker evidence than a ruling, so each basis is also scored by itself.
    basis = np.asarray(trial.targets["basis"].fill_null("unknown"))[tested.rows]
    if len(bases := np.unique(basis)) > 1:
        scores["by_basis"] = {}
        for each in bases:
            own = score(tested.only(basis == each), runs[:, basis == each])
            if own["auc"] is None:  # all of one class
                own["macro_f1"] = own["intervals"]["macro_f1"] = None
            scores["by_basis"][each] = own
    return scores


def _structure(trial: Trial, comparison: Comparison) -> dict[str, Any] | None:
    """What the real edges add to the model that was also trained on shuffled ones."""
    for name, runs in comparison.runs.items():
        if (control := comparison.runs.get(name + SHUFFLED)) is not None:
            gain = difference(trial.tested, runs, control)
            return None if gain["auc"] is None else gain | {"model": name}
    return None
