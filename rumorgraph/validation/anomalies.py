"""GBAD (Eberle and Holder 2007) for rooted, labelled trees.

A node is known by the labels on its path from the root, so a tree is a set of paths, a substructure
is a set too, and finding its instances needs no graph matching.
"""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from rumorgraph.graphs import Spec

MAX_NORMS = 10
BEAM = 4
MAX_SIZE = 200  # nodes of one norm
MIN_SHARE = 0.02  # of the trees, and at least MIN_INSTANCES, must have a norm
MIN_INSTANCES = 3
NEAR = 0.3  # the share of a norm's nodes that a near miss may lack

Path = tuple[str, ...]


@dataclass(frozen=True)
class Norm:
    paths: list[Path]  # those that no earlier norm accounts for
    instances: int
    compression: float  # the trees' description length, over that with this norm


@dataclass(frozen=True)
class Anomaly:
    score: float = 0.0  # -log of GBAD's cost times frequency, as a share of the trees
    kind: str | None = None  # changed (GBAD-MDL), extension (GBAD-P) or missing (GBAD-MPS)
    norm: int = 0
    lacks: list[Path] = field(default_factory=list)
    has: list[Path] = field(default_factory=list)


def unsuited(spec: Spec, nodes: pa.Table) -> str | None:
    labelled = spec.tree and spec.homogeneous and "name" in nodes.column_names
    return None if labelled else "it needs trees of words, as `build conceptual` makes"


class Forest:
    """`has` has a row for each tree and a column for each of the `paths`."""

    def __init__(self, names: pa.ChunkedArray, tree: np.ndarray, edges: np.ndarray) -> None:
        """A parent comes before its children."""
        above = np.full(len(tree), -1)
        above[edges[1]] = edges[0]
        known: dict[tuple[int, str], int] = {}
        path: list[int] = []
        for parent, name in zip(above.tolist(), names.to_pylist(), strict=True):
            path.append(known.setdefault((path[parent] if parent >= 0 else -1, name), len(known)))
        self.parent = np.array([parent for parent, _ in known])
        self.paths: list[Path] = []
        for parent, name in known:
            self.paths.append((*(self.paths[parent] if parent >= 0 else ()), name))
        self.has = csr_array((np.ones(len(path), np.int32), (tree, path))).sign()

    def norms(self) -> list[Norm]:
        """The substructure that shortens the description most, then the best of what it leaves."""
        left = self.has
        found: list[Norm] = []
        whole = 2 * left.nnz - left.shape[0]  # a node and its edge cost one each
        while len(found) < MAX_NORMS and (best := _best(left)):
            saving, columns, instances = best
            paths = sorted(self.paths[column] for column in columns)
            found.append(Norm(paths, instances, whole / (whole - saving)))
            left = _without(left, np.array(columns))[0]
        return found

    def anomalies(self, norms: list[Norm]) -> list[Anomaly]:
        """Each tree's most unusual deviation."""
        size = self.has.shape[0]
        column = {path: index for index, path in enumerate(self.paths)}
        left, near, first = self.has, [], np.full(size, -1)
        for number, norm in enumerate(norms):
            columns = np.array([column[path] for path in norm.paths if path in column], int)
            held = self.has[:, columns].toarray() > 0
            left, close = _without(left, columns)
            first[close & (first < 0)] = number
            misses = np.flatnonzero(close & ~held.all(axis=1))
            usual = self.has[np.flatnonzero(held.all(axis=1))].sum(axis=0)
            near.append([(tree, columns[~held[tree]], usual) for tree in misses])
        found = [Anomaly()] * size
        counts = self.has.sum(axis=0)
        explained = set()
        for number, trees in enumerate(near):
            alike = defaultdict(list)
            for tree, lacks, usual in trees:
                # A sibling that no instance has stands in for the missing node.
                extra = left.indices[left.indptr[tree] : left.indptr[tree + 1]]
                extra = extra[np.isin(self.parent[extra], self.parent[lacks]) & (usual[extra] == 0)]
                extra = extra[np.argsort(counts[extra], kind="stable")][: len(lacks)]
                explained |= {(tree, path) for path in extra.tolist()}
                alike[tuple(lacks), len(extra) > 0].append((tree, extra, counts[extra].sum()))
            for (missing, changed), members in alike.items():
                rarities = np.sort([rarity for _, _, rarity in members])
                for tree, extra, rarity in members:
                    frequency = np.searchsorted(rarities, rarity, "right")
                    score = float(-np.log(len(missing) * frequency / size))
                    if score > found[tree].score:
                        kind = "changed" if changed else "missing"
                        lacked, had = ([self.paths[p] for p in each] for each in (missing, extra))
                        found[tree] = Anomaly(score, kind, number, lacked, had)
        for row, path, share in self._extensions(left, counts):
            score = float(-np.log(share))
            if first[row] >= 0 and score > found[row].score and (row, path) not in explained:
                found[row] = Anomaly(score, "extension", int(first[row]), [], [self.paths[path]])
        return found

    def _extensions(self, left: csr_array, counts: np.ndarray) -> list[tuple[int, int, float]]:
        """Each tree's rarest addition under each parent, and the share of trees with one as rare.

        Where every story has a name of its own, a new name is thus no surprise.
        """
        tree, path = left.nonzero()
        order = np.lexsort((counts[path], tree, self.parent[path]))
        tree, path = tree[order], path[order]
        rarest = (np.diff(tree, prepend=-1) != 0) | (np.diff(self.parent[path], prepend=-2) != 0)
        tree, path, size = tree[rarest], path[rarest], left.shape[0]
        start = (self.parent[path] + 1) * (size + 1)
        ranked = np.sort(start + counts[path])
        as_rare = np.searchsorted(ranked, start + counts[path], "right") - ranked.searchsorted(
            start
        )
        return list(zip(tree.tolist(), path.tolist(), (as_rare / size).tolist(), strict=True))


def _best(has: csr_array) -> tuple[int, list[int], int] | None:
    """A beam search for the set of columns that saves most: its saving, columns and instances.

    Each step adds a node, and every node that all remaining instances have, ancestors included.
    """
    least = max(MIN_INSTANCES, MIN_SHARE * has.shape[0])
    common = np.flatnonzero(has.sum(axis=0) >= least)
    rows = has[:, common]
    holders = rows.T.tocsr()
    beam, best = [np.arange(has.shape[0])], None
    for _ in range(MAX_SIZE):
        grown = {}
        for trees in beam:
            counts = rows[trees].sum(axis=0)
            columns = np.flatnonzero(counts == len(trees))
            # Each instance shrinks to one node, and the norm is described once.
            saving = len(trees) * 2 * (len(columns) - 1) - (2 * len(columns) - 1)
            if len(trees) >= least and saving > (best[0] if best else 0):
                best = saving, common[columns].tolist(), len(trees)
            counts[columns] = 0
            for column in np.argsort(-counts, kind="stable")[: 4 * BEAM]:
                if counts[column] >= least:
                    having = holders.indices[holders.indptr[column] : holders.indptr[column + 1]]
                    kept = np.intersect1d(trees, having, assume_unique=True)
                    grown[kept.tobytes()] = kept
        worth = {key: len(t) * (rows[t].sum(axis=0) == len(t)).sum() for key, t in grown.items()}
        beam = [grown[key] for key in sorted(worth, key=lambda key: -worth[key])[:BEAM]]
        if not beam:
            break
    return best


def _without(has: csr_array, columns: np.ndarray) -> tuple[csr_array, np.ndarray]:
    """Takes a norm out of its instances and near misses, and says which trees those are."""
    held = has[:, columns].sum(axis=1)
    close = (len(columns) - held <= NEAR * len(columns)) & (held > 0)
    left = has.copy()
    left.data[np.repeat(close, np.diff(left.indptr)) & np.isin(left.indices, columns)] = 0
    left.eliminate_zeros()
    return left, close
