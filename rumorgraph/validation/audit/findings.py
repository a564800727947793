"""What the audit has to say, and how sure it must be to say it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rumorgraph.validation.scoring import Tested, auc, p_value
from rumorgraph.validation.trial import Trial

# The chance that any probe fires on data with no leak. Each gets an equal part of it.
FALSE_ALARMS = 0.01
# In a large set the slightest dependence is significant. A leak must also reach this AUC.
LEAK_AUC = 0.6


@dataclass(frozen=True)
class Finding:
    name: str
    level: Literal["leak", "warning", "note"]
    message: str
    remedy: str


@dataclass(frozen=True)
class Contrast:
    """Compares the classes in a quantity that nothing was fitted on, so every side can be used."""

    used: Tested
    classes: list[str]

    @classmethod
    def of(cls, trial: Trial) -> "Contrast":
        rows = trial.used
        y = trial.labels[0, rows]
        return cls(Tested(rows, y, np.zeros(len(rows), int), trial.units(rows)), trial.classes)

    def differs(self, values: np.ndarray, tests: int) -> bool:
        """`values` has one for each target. `tests` is how many quantities are being compared."""
        both_ways = 2 if len(self.classes) == 2 else 1
        p = min(p_value(self.used, self._evidence(sign * values)) for sign in (1, -1)[:both_ways])
        # A tenth of the allowance, since the probes have a claim on it too.
        return p * both_ways * tests < FALSE_ALARMS / 10

    def strength(self, values: np.ndarray) -> float:
        """The AUC that `values` give the class that they set apart best."""
        used, evidence = self.used, self._evidence(values)[:, :2]
        found = [
            auc(Tested(used.rows, (used.y == y) * 1, used.fold, used.unit), evidence, _one(used))[0]
            for y in np.unique(used.y)
        ]
        return float(np.abs(np.array(found) - 0.5).max() + 0.5)

    def shares(self, values: np.ndarray) -> str:
        """As in "true 3%, false 41%"."""
        held, y = values[self.used.rows], self.used.y
        return ", ".join(f"{self.classes[c]} {held[y == c].mean():.0%}" for c in np.unique(y))

    def _evidence(self, values: np.ndarray) -> np.ndarray:
        return np.tile(values[self.used.rows, None], len(self.classes))


def _one(used: Tested) -> np.ndarray:
    return np.ones((1, len(used.rows)))
