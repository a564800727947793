"""The sections on what the dataset holds, and on what was lost on the way to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from rumorgraph.graphs import SPLITS
from rumorgraph.graphs.splits.grouping import numbers
from rumorgraph.validation.report import charts
from rumorgraph.validation.report.blocks import Figure, Section, Table
from rumorgraph.validation.trial import Trial

MAX_PERIODS = 30


@dataclass
class Origin:
    """What only the workspace knows: the steps before the graphs, and what each lost and why."""

    stages: dict[str, int] = field(default_factory=dict)
    lost: list[tuple[str, str, int]] = field(default_factory=list)  # where, what and why, how many
    simulated: bool = False


def funnel_section(trial: Trial, origin: Origin) -> Section:
    graphs = trial.graphs
    summary, judged = graphs.summary(), "nodes" if graphs.spec.target else "stories"
    stages = origin.stages | {
        f"{judged} in graphs": len(trial.targets),
        "of those, labelled": len(trial.targets) - summary["unlabelled"],
        "of those, in the split": len(trial.used),
    }
    lost = [
        *origin.lost,
        *(("build", reason, count) for reason, count in summary["counted"].items()),
        ("split", "unlabelled", summary["unlabelled"]),
        *(("split", reason, count) for reason, count in trial.left_out.items()),
    ]
    rows = [{"step": step, "what": why, "count": count} for step, why, count in lost if count]
    sides = [
        {"side": name}
        | {f"{c} ": n for c, n in zip(trial.classes, trial.counts(side)[0].tolist(), strict=True)}
        for side, name in enumerate(SPLITS)
    ]
    return Section(
        "What was kept",
        [
            charts.funnel(stages),
            Table(rows, "Lost, repaired or flagged") if rows else "Nothing was lost on the way.",
            Table(sides, "The first fold" if len(trial.folds) > 1 else "The split"),
        ],
    )


def class_sections(trial: Trial) -> Iterator[Section]:
    if figures := [*_over_time(trial), *_sizes(trial)]:
        advice = (
            "If the classes differ in date or size, a model can tell them apart without reading."
        )
        yield Section("The classes", [advice, *figures])


def _over_time(trial: Trial) -> Iterator[Figure]:
    seconds = numbers(trial.targets["time"])[trial.used]
    dated = np.isfinite(seconds)
    if not dated.any():
        return
    moments = seconds[dated].astype("datetime64[s]")
    for unit, length in (("D", 1), ("D", 7), ("M", 1), ("M", 3), ("Y", 1), ("Y", 100)):
        periods = moments.astype(f"datetime64[{unit}]")
        place = (periods - periods.min()).astype(int) // length
        if place.max() < MAX_PERIODS:
            break
    step = np.array(length, f"timedelta64[{unit}]")
    labels = [str(periods.min() + index * step) for index in range(place.max() + 1)]
    series = _by_class(trial, trial.labels[0, trial.used][dated], place)
    yield charts.bars("Classes over time", labels, series, "first post", "stories")


def _sizes(trial: Trial) -> Iterator[Figure]:
    sizes = np.nan_to_num(numbers(trial.targets["size"])[trial.used])
    if len(set(sizes)) > 1:
        place = np.log2(np.maximum(sizes, 1)).astype(int)
        labels = [f"{2**power:,}+" for power in range(place.min(), place.max() + 1)]
        series = _by_class(trial, trial.labels[0, trial.used], place - place.min())
        yield charts.bars("Sizes", labels, series, "nodes", "stories")


def _by_class(trial: Trial, y: np.ndarray, place: np.ndarray) -> dict[str, np.ndarray]:
    return {
        name: np.bincount(place[y == index], minlength=place.max() + 1)
        for index, name in enumerate(trial.classes)
    }
