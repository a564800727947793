"""The three studies of Monti et al. 2019: by feature group, by hours of spread, and by age."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from rumorgraph.errors import InputError
from rumorgraph.graphs import GraphSet
from rumorgraph.graphs.splits import SplitOptions
from rumorgraph.graphs.splits.grouping import numbers
from rumorgraph.graphs.splits.options import MIN_CLASS, TRAIN, VAL
from rumorgraph.validation.comparing import load_model, predictions, train_seeds
from rumorgraph.validation.data import Dataset
from rumorgraph.validation.options import ValidationOptions
from rumorgraph.validation.scoring import score
from rumorgraph.validation.trial import Trial

# Builds the same stories with some of the builder's options changed, for as long as it is open.
Rebuild = Callable[[dict[str, Any]], AbstractContextManager[GraphSet]]
Rows = list[dict[str, Any]]

HOURS = (0.25, 1, 3, 7, 12, 24)
MAX_WINDOWS = 5
_DAY = 86_400


class UnstudiedError(Exception):
    """The data cannot give a study. The rest of the validation stands."""


def check_studies(graphs: GraphSet, options: ValidationOptions) -> None:
    """Refuses, before anything is trained, what no amount of data would make possible."""
    if "hours" in options.studies and "hours" not in graphs.manifest.options:
        raise InputError(f"A {graphs.manifest.kind} graph cannot be cut by hours of spread.")


@dataclass
class Studies:
    trial: Trial
    model: str
    options: ValidationOptions
    rebuild: Rebuild

    def ablation(self) -> Rows:
        """The model trained without each group of features, and on that group alone."""
        trial = self.trial
        runs: dict[tuple[str, str], list[np.ndarray]] = defaultdict(list)
        groups: list[str] = []
        for fold in range(len(trial.folds)):
            data = Dataset.of(trial.fitted(fold))
            if len(groups := groups or data.feature_groups) < 2:
                raise UnstudiedError("the graphs have fewer than two groups of features")
            for group in groups:
                others = set(data.feature_groups) - {group}
                runs[group, "without"].append(self._run(data.without({group}), fold))
                runs[group, "only"].append(self._run(data.without(others), fold))
        return [
            {"group": group, "use": use} | score(trial.tested, np.concatenate(parts, axis=1))
            for (group, use), parts in runs.items()
        ]

    def hours(self) -> Rows:
        """The model trained and tested on each story's first hours.

        The graphs are built again for each cut, so that no feature has seen a later post.
        """
        trial, rows = self.trial, []
        limit = trial.graphs.manifest.options["hours"]
        ids = trial.targets["target_id"].take(trial.used)
        for hours in [h for h in HOURS if not isinstance(limit, int | float) or h <= limit]:
            # A story that has not spread yet still counts, or each cut would test other stories.
            small = {"min_posts": 1} if "min_posts" in trial.graphs.manifest.options else {}
            with self.rebuild({"hours": hours} | small) as cut:
                if not pc.all(pc.is_in(ids, cut.targets["target_id"].combine_chunks())).as_py():
                    continue
                runs = [
                    self._run(Dataset.of(cut.with_targets(targets)), fold)
                    for fold, targets in enumerate(trial.folds)
                ]
                nodes = round(cut.summary()["nodes"] / len(cut), 1)
            scores = score(trial.tested, np.concatenate(runs, axis=1))
            rows.append({"hours": hours, "mean_nodes": nodes} | scores)
        if not rows:
            raise UnstudiedError("at every cut, some stories have no graph")
        return rows

    def ageing(self) -> Rows:
        """The model trained once on the earlier half, and tested on ever later stories."""
        trial = self.trial.resplit(SplitOptions(val_share=0.15, test_share=0.5))
        if trial.method != "temporal":
            raise UnstudiedError("the classes do not both run through the stories' whole period")
        if why := trial.too_few():
            raise UnstudiedError(f"of the earlier half, {why.partition('.')[0]}")
        data, tested = Dataset.of(trial.fitted(0)), trial.tested
        runs = predictions(train_seeds(self.model, data, self.options), data, tested.rows)
        time = numbers(trial.targets["time"])
        learnt = np.nanmax(time[np.isin(trial.sides[0], (TRAIN, VAL))])
        age = (time[tested.rows] - learnt) / _DAY
        windows = int(np.clip(np.bincount(tested.y).min() // (2 * MIN_CLASS), 2, MAX_WINDOWS))
        later = np.flatnonzero(age > 0)
        rows = []
        for window in np.array_split(later[np.argsort(age[later], kind="stable")], windows):
            if np.bincount(tested.y[window], minlength=len(trial.classes)).min() >= MIN_CLASS:
                days = {"days": round(float(np.median(age[window])), 1)}
                rows.append(days | score(tested.only(window), runs[:, window]))
        if len(rows) < 2:
            raise UnstudiedError(f"fewer than two later periods have {MIN_CLASS} of each class")
        return rows

    def _run(self, data: Dataset, fold: int) -> np.ndarray:
        if why := load_model(self.model).unsuited(data):
            raise UnstudiedError(f"without some features, {why}")
        tested = self.trial.tested.rows[self.trial.tested.fold == fold]
        return predictions(train_seeds(self.model, data, self.options), data, tested)
