"""The sections on models, probes and studies."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rumorgraph.validation.audit.clues import CLUES
from rumorgraph.validation.comparing import SHUFFLED
from rumorgraph.validation.report import charts
from rumorgraph.validation.report.blocks import Figure, Section, Table
from rumorgraph.validation.results import Validation
from rumorgraph.validation.tables import tables

_OUTCOMES = {"model": charts.BLUE, "probe": charts.GREY, "probe that found a leak": charts.RED}
_BASELINES = {
    "majority": "nothing: it gives the commonest class",
    "text": "the words, and no graph",
    "features": "the features, and no edges",
}


def score_sections(validation: Validation) -> Iterator[Section]:
    result = validation.result
    found = tables(result)
    for row in found.get("Models", ()):
        row["reads"] = _reads(row["model"])
    for row in found.get("Probes", ()):
        row["reads"] = CLUES[row["probe"]][0]
    shown = {title: Table(rows, title) for title, rows in found.items()}
    main = [shown.pop(title) for title in list(shown) if title.startswith(("Models", "Probes"))]
    if main:
        yield Section(
            "Probes beside models",
            [
                "A probe guesses the label from one attribute that says nothing of what a story "
                "claims. A model is worth only what it adds to the best probe. Ranges are 95% "
                "intervals over test stories and seeds.",
                "A probe's outcome is leak if it beats chance with an AUC of 0.6 or more, weak if "
                "with less, clear if an AUC of 0.7 is ruled out, and otherwise inconclusive.",
                *_beside(result),
                *_roc(validation),
                *main,
            ],
        )
    if shown:
        yield Section("Studies", [*_studies(result), *shown.values()])


def _reads(model: str) -> str:
    if model.endswith(SHUFFLED):
        return "the same, with the edges dealt at random"
    return _BASELINES.get(model, "the graph")


def _beside(result: dict[str, Any]) -> Iterator[Figure]:
    model, probe, leak = _OUTCOMES.values()
    scored = [(name, scores, model) for name, scores in result["models"].items()]
    for name, scores in result["probes"].items():
        scored.append((f"{name} alone", scores, leak if name in result["leaks"] else probe))
    if rows := [
        (name, *_auc(scores), hue) for name, scores, hue in scored if scores["auc"] is not None
    ]:
        figure = charts.intervals("Area under the ROC curve; 0.5 is chance", rows)
        figure.legend = _OUTCOMES
        yield figure


def _roc(validation: Validation) -> Iterator[Figure]:
    """For the last class against the rest, averaged over seeds and folds."""
    runs = {name: run for name, run in validation.runs.items() if name != "majority"}
    trial, grid = validation.trial, np.linspace(0, 1, 101)
    wanted, fold = trial.tested.y == len(trial.classes) - 1, trial.tested.fold
    folds = [fold == each for each in np.unique(fold) if len(set(wanted[fold == each])) == 2]
    if not runs or not folds:
        return
    figure = Figure(f"ROC for the class {trial.classes[-1]}", charts.HALF, 300)
    figure.legend = charts.colours(runs)
    axes, ticks = charts.Axes(figure, (0, 1), (0, 1)), charts.round_ticks(0, 1)
    axes.frame(ticks, ticks, "false positive rate", "true positive rate")
    axes.line((0, 1), (0, 1), stroke=charts.GREY, stroke_dasharray=4, stroke_width=1)
    for name, run in runs.items():
        curves = [_rates(wanted[rows], seed[rows, -1], grid) for seed in run for rows in folds]
        mean = np.average(curves, 0, [rows.sum() for _ in run for rows in folds])
        axes.line([0, *grid], [0, *mean], stroke=figure.legend[name])
    yield figure


def _rates(wanted: np.ndarray, scores: np.ndarray, grid: np.ndarray) -> np.ndarray:
    place = np.unique(-scores, return_inverse=True)[1]
    false, true = (np.r_[0, np.bincount(place, w).cumsum() / w.sum()] for w in (~wanted, wanted))
    return np.interp(grid, false, true)


def _studies(result: dict[str, Any]) -> Iterator[Figure]:
    studies = {
        name: [row for row in rows if row["auc"] is not None]
        for name, rows in result["studies"].items()
    }
    if rows := studies.get("ablation"):
        legend = {"without": charts.RED, "only": charts.BLUE}
        marks = [(f"{row['use']} {row['group']}", *_auc(row), legend[row["use"]]) for row in rows]
        yield charts.intervals("By group of features", marks)
    if rows := studies.get("hours"):
        points = [(row["hours"], *_auc(row)) for row in rows]
        yield charts.curve("By hours of spread", "hours since the first post", points)
    if rows := studies.get("ageing"):
        points = [(row["days"], *_auc(row)) for row in rows]
        yield charts.curve("By the model's age", "days since its last training story", points)


def _auc(scores: dict[str, Any]) -> tuple[float, list[float]]:
    return scores["auc"], scores["intervals"]["auc"]
