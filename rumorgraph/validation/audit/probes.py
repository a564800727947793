"""Scores each clue as a model is scored, and judges it against chance."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from rumorgraph.graphs.splits.options import MIN_CLASS, TEST, TRAIN, VAL
from rumorgraph.validation.audit.clues import Clue
from rumorgraph.validation.audit.findings import FALSE_ALARMS, LEAK_AUC
from rumorgraph.validation.scoring import Tested, auc, p_value
from rumorgraph.validation.trial import Trial

CLEAR_AUC = 0.7  # a probe is clear only where the data rules out one this strong


@dataclass(frozen=True)
class Probed:
    outcome: Literal["leak", "weak", "clear", "inconclusive"]
    p: float
    probabilities: np.ndarray  # for `Trial.tested`


def probe(trial: Trial, clues: list[Clue]) -> dict[str, Probed]:
    """Nothing, where no test target could be guessed from a training one."""
    stages = [
        (y, np.flatnonzero((sides == TRAIN) | (sides == VAL)), np.flatnonzero(sides == TEST))
        for y, sides in zip(trial.labels, trial.sides, strict=True)
    ]
    if not all(len(known) for _, known, _ in stages) or not len(trial.tested.rows):
        return {}
    y, sides = trial.labels[0], trial.sides[0]
    if len(stages) == 1 and (sides == TRAIN).any():
        # Probes tune nothing on the validation set, so it can add to the evidence.
        stages.append((y, np.flatnonzero(sides == TRAIN), np.flatnonzero(sides == VAL)))
    rows = np.concatenate([asked for *_, asked in stages])
    held_out = Tested(
        rows,
        np.concatenate([y[asked] for y, _, asked in stages]),
        np.repeat(np.arange(len(stages)), [len(asked) for *_, asked in stages]),
        trial.units(rows),
    )
    hot = np.eye(len(trial.classes))
    probed = {}
    for clue in clues:
        guesses = [clue.guess(known, hot[y[known]], asked) for y, known, asked in stages]
        # Rounding keeps the noise of arithmetic from ranking targets that are tied.
        probed[clue.name] = _judge(trial, held_out, np.concatenate(guesses).round(9), len(clues))
    return probed


def _judge(trial: Trial, held_out: Tested, guessed: np.ndarray, probes: int) -> Probed:
    p = p_value(held_out, guessed)
    if len(trial.folds) > 1 and 0 < p < 0.5:
        # In cross-validation two alike targets each vouch for the other, which counts them twice.
        p = NormalDist().cdf(NormalDist().inv_cdf(p) / 2**0.5)
    on_test = guessed[: len(trial.tested.rows)]
    strength = auc(trial.tested, on_test, np.ones((1, len(on_test))))[0]
    units = [len(np.unique(held_out.unit[held_out.y == y])) for y in range(len(trial.classes))]
    fewest, rest = min(units), sum(units) - min(units)
    if p * probes < FALSE_ALARMS:
        return Probed("weak" if strength < LEAK_AUC else "leak", p, on_test)
    if fewest < 2 * MIN_CLASS:
        return Probed("inconclusive", p, on_test)
    error = ((fewest + rest + 1) / (12 * fewest * rest)) ** 0.5  # of an AUC near chance
    at_most = auc(held_out, guessed, np.ones((1, len(guessed))))[0] + 1.645 * error
    clear = at_most < CLEAR_AUC and strength < LEAK_AUC
    return Probed("clear" if clear else "inconclusive", p, on_test)
