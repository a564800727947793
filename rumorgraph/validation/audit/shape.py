"""Checks of the classes' balance and of the graphs' structure."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rumorgraph.graphs.splits.grouping import numbers
from rumorgraph.graphs.splits.options import TEST, TRAIN
from rumorgraph.validation.audit.findings import Finding
from rumorgraph.validation.data import edge_index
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
    spec, shard = trial.graphs.spec, trial.shard
    faults: Counter[str] = Counter()
    edges = np.zeros(len(shard.graphs), int)
    for kind in spec.edges:
        source, target = edge_index(shard, kind.relation)
        edges += np.diff(shard.offsets(shard.edges[kind.relation]))
        if not (spec.rooted and spec.homogeneous):
            continue
        nodes = shard.nodes[kind.source]
        size, graph = len(nodes), nodes["graph"].to_numpy()
        links = coo_array((np.ones(len(source), bool), (source, target)), shape=(size, size))
        faults["edges from a node to itself"] = int((source == target).sum())
        if spec.form != "events":
            faults["repeated edges"] = len(source) - links.tocsr().nnz
        if spec.tree:
            part, time = connected_components(links, directed=False)[1], numbers(nodes["time"])
            faults["nodes cut off from their root"] = int(
                (part != part[shard.offsets(nodes)[graph]]).sum()
            )
            faults["nodes with several parents"] = int((np.bincount(target) > 1).sum())
            faults["posts earlier than their parent"] = int((time[target] < time[source]).sum())
    if broken := +faults:
        yield Finding(
            "structure",
            "warning",
            f"The graphs have {', '.join(f'{n:,} {fault}' for fault, n in broken.items())}.",
            "Check the parents and times in the source. `build` lists what it could repair.",
        )
    edgeless = int((edges == 0).sum())
    if edgeless > MAX_EDGELESS * len(edges) and spec.form != "snapshots":  # early ones are empty
        yield Finding(
            "no_edges",
            "warning",
            f"{edgeless:,} of {len(edges):,} graphs have no edge.",
            "Collect their replies and reposts, or leave them out with --set min_posts=2.",
        )
