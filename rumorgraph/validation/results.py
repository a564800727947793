"""Runs the audit and the models, and gathers what `validate` returns."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from rumorgraph.errors import needs_extra
from rumorgraph.graphs import SPLITS, GraphSet
from rumorgraph.graphs.targets import codes
from rumorgraph.validation.audit import audit
from rumorgraph.validation.comparing import SHUFFLED, Comparison, compare
from rumorgraph.validation.models.base import Settings
from rumorgraph.validation.options import ValidationOptions
from rumorgraph.validation.people import People
from rumorgraph.validation.saving import About, NoUpdateError, Saved, is_saved, load
from rumorgraph.validation.scoring import Tested, difference, p_value, score
from rumorgraph.validation.studies import Rebuild, Studies, UnstudiedError, check_studies
from rumorgraph.validation.trial import Trial
from rumorgraph.validation.verdict import verdict

UPDATED = "_updated"  # ends the name of a model that was updated, not trained anew


@dataclass
class Validation:
    trial: Trial
    people: People
    runs: dict[str, np.ndarray]  # as in Comparison
    models: dict[str, Saved]  # to be saved
    result: dict[str, Any]


def validate(
    graphs: GraphSet, options: ValidationOptions, rebuild: Rebuild, model_folder: Path
) -> Validation:
    check_studies(graphs, options)
    trial = Trial.of(graphs, options)
    no_score, notes = trial.too_few(), list(trial.notes)
    comparison, update, models = Comparison(), None, {}
    if not options.audit_only and not no_score:
        if options.update:
            try:
                update, updated = _update(trial, options, model_folder)
                models[updated.about.model + UPDATED] = updated
            except NoUpdateError as error:
                notes.append(f"No model was updated, so all were trained anew: {error}.")
        comparison = compare(trial, options)
    studies, unstudied = _studies(trial, comparison, options, rebuild)
    people = People.of(trial)
    found = audit(trial, people)
    result: dict[str, Any] = {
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
        "studies": studies,
        "update": update,
        "probes": found.probes,
        "leaks": found.leaks,
        "findings": [asdict(finding) for finding in found.findings],
        "notes": notes
        + unstudied
        + [f"The model {name} is left out: {why}." for name, why in comparison.skipped.items()],
    }
    for saved in models.values():
        saved.about.leaks = found.leaks
    if not options.shuffled_labels:
        models |= _to_save(comparison, result)
    return Validation(trial, people, comparison.runs, models, result | {"verdict": verdict(result)})


def _update(trial: Trial, options: ValidationOptions, folder: Path) -> tuple[dict[str, Any], Saved]:
    if not is_saved(folder):
        raise NoUpdateError("there is no earlier one")
    saved = load(folder, None, Settings(options.epochs, options.device))
    with needs_extra("models", "Updating a model"):
        from rumorgraph.validation.updating import update
    return update(trial, saved, options)


def _studies(
    trial: Trial, comparison: Comparison, options: ValidationOptions, rebuild: Rebuild
) -> tuple[dict[str, Any], list[str]]:
    """The studies of the first model, and a note for each that the data cannot give."""
    done: dict[str, Any] = {}
    notes = []
    for name in options.studies if comparison.runs else ():
        studies = Studies(trial, next(iter(comparison.runs)), options, rebuild)
        try:
            done[name] = getattr(studies, name)()
        except UnstudiedError as error:
            notes.append(f"The study {name} is left out: {error}.")
    return done, notes


def _to_save(comparison: Comparison, result: dict[str, Any]) -> dict[str, Saved]:
    if (graphs := comparison.fitted) is None:
        return {}
    ids, side = graphs.targets["target_id"], codes(graphs.targets["split"], SPLITS)
    sides = {name: ids.filter(side == index).to_pylist() for index, name in enumerate(SPLITS)}
    saved = {}
    for name, models in comparison.trained.items():
        about = About(
            model=name,
            seeds=len(models),
            manifest=graphs.manifest,
            layout=models[0].layout,
            sides=sides,
            scores=result["models"][name],
            leaks=result["leaks"],
        )
        saved[name] = Saved(about, graphs.fitted, models)
    return saved


def _scores(trial: Trial, name: str, runs: np.ndarray) -> dict[str, Any]:
    tested = trial.tested
    scores: dict[str, Any] = score(tested, runs) | {"seeds": len(runs)}
    if name != "majority" and not name.endswith(SHUFFLED):
        scores["p"] = p_value(tested, runs.mean(axis=0))
    # A presumed label is weaker evidence than a ruling, so each basis is also scored by itself.
    basis = np.asarray(trial.targets["basis"].fill_null("unknown"))[tested.rows]
    if len(bases := np.unique(basis)) > 1:
        scores["by_basis"] = {each: _part(tested, runs, basis == each) for each in bases}
    cohorts = trial.targets["cohorts"].take(tested.rows).combine_chunks()
    member, version = np.asarray(pc.list_parent_indices(cohorts)), np.asarray(cohorts.flatten())
    if len(version):
        versions = dict.fromkeys(version)
        scores["by_cohort"] = {v: _part(tested, runs, member[version == v]) for v in versions}
    return scores


def _part(tested: Tested, runs: np.ndarray, chosen: np.ndarray) -> dict[str, Any]:
    scores = score(tested.only(chosen), runs[:, chosen])
    if scores["auc"] is None:  # all of one class
        scores["macro_f1"] = scores["intervals"]["macro_f1"] = None
    return scores


def _structure(trial: Trial, comparison: Comparison) -> dict[str, Any] | None:
    """What the real edges add to the model that was also trained on shuffled ones."""
    for name, runs in comparison.runs.items():
        if (control := comparison.runs.get(name + SHUFFLED)) is not None:
            gain = difference(trial.tested, runs, control)
            return None if gain["auc"] is None else gain | {"model": name}
    return None
