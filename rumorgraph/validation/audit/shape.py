"""Checks of the classes' balance and of the graphs' structure."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rumorgraph.graphs import Batch, Spec
from rumorgraph.graphs.splits.grouping import numbers
from rumorgraph.graphs.splits.options import TEST, TRAIN
from rumorgraph.validation.audit.findings import Finding
from rumorgraph.validation.trial import Trial

MAX_RATIO = 4  # of the commonest class to the rarest
MAX_SHIFT = 0.2  # in a class's share, from training to test
MAX_EDGELESS = 0.1  # the share of graphs


def balance(trial: Trial) -> Iterator[Finding]:
    classes = trial.classes
    counts = np.bincount(trial.labels[0, trial.used], minlength=len(classes))
    if counts.max() >= MAX_RATIO * counts.min():
        yield Finding(
            "imbalance",
            "warning",
            f"There are {counts.max():,} of the class {classes[counts.argmax()]!r} and "
            f"{counts.min():,} of {classes[counts.argmin()]!r}.",
            "Read macro-F1 and AUC, not accuracy, and add stories of the rare class.",
        )
    train, test = (trial.counts(side).sum(axis=0) for side in (TRAIN, TEST))
    if train.sum() and test.sum():
        before, after = train / train.sum(), test / test.sum()
        moved = np.abs(after - before).argmax()
        noise = 1.5 * (1 / train.sum() + 1 / test.sum()) ** 0.5  # three standard errors at most
        if abs(after - before)[moved] > max(MAX_SHIFT, noise):
            yield Finding(
                "shift",
                "warning",
                f"The class {classes[moved]!r} is {before[moved]:.0%} of training and "
                f"{after[moved]:.0%} of the test set.",
                "Read AUC, which class shares do not move, or build with --set match=time.",
            )


def structure(trial: Trial) -> Iterator[Finding]:
    spec, graphs, edgeless = trial.graphs.spec, len(trial.graphs), 0
    faults: Counter[str] = Counter()
    for batch in trial.batches():
        edges = sum(
            (np.diff(block.offsets) for block in batch.edges.values()), np.zeros(len(batch))
        )
        edgeless += int((edges == 0).sum())
        if spec.rooted and spec.homogeneous:
            faults.update(_faults(batch, spec))
    if broken := +faults:
        yield Finding(
            "structure",
            "warning",
            f"The graphs have {', '.join(f'{n:,} {fault}' for fault, n in broken.items())}.",
            "Check the parents and times in the source. `build` lists what it could repair.",
        )
    if edgeless > MAX_EDGELESS * graphs and spec.form != "snapshots":  # early ones are empty
        yield Finding(
            "no_edges",
            "warning",
            f"{edgeless:,} of {graphs:,} graphs have no edge.",
            "Collect their replies and reposts, or leave them out with --set min_posts=2.",
        )


def _faults(batch: Batch, spec: Spec) -> dict[str, int]:
    (nodes,), (relation,) = batch.nodes.values(), batch.edges
    source, target = batch.edge_index(relation, joined=True)
    size, graph = len(nodes.rows), nodes.rows["graph"].to_numpy()
    links = coo_array((np.ones(len(source), bool), (source, target)), shape=(size, size))
    faults = {"edges from a node to itself": (source == target).sum()}
    if spec.form != "events":
        faults["repeated edges"] = len(source) - links.tocsr().nnz
    if spec.tree:
        part, time = connected_components(links, directed=False)[1], numbers(nodes.rows["time"])
        faults["nodes cut off from their root"] = (part != part[nodes.offsets[graph]]).sum()
        faults["nodes with several parents"] = (np.bincount(target) > 1).sum()
        faults["posts earlier than their parent"] = (time[target] < time[source]).sum()
    return {fault: int(count) for fault, count in faults.items()}
