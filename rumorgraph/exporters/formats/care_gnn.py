"""The MATLAB file of CARE-GNN and PC-GNN: reviews, and three relations between them."""

import re
from pathlib import Path

import numpy as np
from scipy.io import savemat
from scipy.sparse import csc_matrix

from rumorgraph.exporters.base import Exporter
from rumorgraph.graphs import SPLITS, EdgeType

# The Yelp names, since under Amazon's the reader takes the first 3,305 nodes for unlabelled.
_RELATIONS = {"net_rur": "rur|user", "net_rtr": "rtr|month|time", "net_rsr": "rsr|star|rating"}
_HEADER = b"MATLAB 5.0 MAT-file".ljust(116)  # SciPy's has the time of writing


class CareGnn(Exporter):
    holds = frozenset({"node features", "labels", "splits"})

    def left_out(self) -> dict[str, np.ndarray]:
        if len(self.source) != 1 or len(self._among_targets()) != len(_RELATIONS):
            self.refuse(
                "it holds one graph of labelled nodes with three relations between them, as "
                "`build review` makes"
            )
        if len(self.classes) > 2:
            self.refuse(f"it knows two classes, and this set has {len(self.classes)}")
        if unlabelled := int((self.source.labels()[0] < 0).sum()):
            self.refuse(f"every node needs a label, and {unlabelled:,} have none")
        if len(self.classes) < 2:
            self.refuse("with a single class there is no telling whether it is 0 or 1")
        return {}

    def held_bytes(self) -> float:
        return 5.0 * self.source.whole_bytes()

    def write(self, folder: Path) -> None:
        (batch,) = self.source.batches()
        shape, names = (len(batch.y), len(batch.y)), self._names()
        relations = {}
        for name, kind in names.items():
            ends = batch.edge_index(kind.relation)
            relations[name] = csc_matrix((np.ones(ends.shape[1]), tuple(ends)), shape).sign()
        first, second, third = relations.values()
        variables = relations | {
            "homo": (first + second + third).sign(),
            "features": csc_matrix(batch.nodes[str(self.spec.target)].x, dtype=np.float64),
            "label": batch.y,
        }
        variables |= {f"{side}_mask": batch.split == code for code, side in enumerate(SPLITS)}
        with (folder / "YelpChi.mat").open("wb") as file:
            savemat(file, variables)
            file.seek(0)
            file.write(_HEADER)
        pairs = ", ".join(f"{name} is {kind.name}" for name, kind in names.items())
        self.notes.append(
            f"The file has Yelp's names, whatever the data: {pairs}. CARE-GNN draws its own random "
            "split; this set's is in train_mask, val_mask and test_mask."
        )
        self.note_omitted_tables({self.source.labelled, *(kind.part for kind in names.values())})

    def usage(self) -> str:
        return (
            'from scipy.io import loadmat\n\ndata = loadmat("YelpChi.mat")\n'
            'features, labels = data["features"], data["label"].flatten()'
        )

    def _among_targets(self) -> list[EdgeType]:
        kinds = [kind for kind in self.spec.edges if kind.source == kind.target == self.spec.target]
        # Of more than three, the format's own are taken.
        own = [kind for kind in kinds if re.search("|".join(_RELATIONS.values()), kind.name)]
        return own if len(kinds) > len(_RELATIONS) else kinds

    def _names(self) -> dict[str, EdgeType]:
        """By what their own names say, else in order."""
        kinds, names = self._among_targets(), {}
        for name, pattern in _RELATIONS.items():
            names[name] = next((kind for kind in kinds if re.search(pattern, kind.name)), kinds[0])
            kinds.remove(names[name])
        return names
