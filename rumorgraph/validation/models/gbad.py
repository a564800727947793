"""Scores a story by how narrowly its conceptual graph misses a norm."""

import json

import numpy as np

from rumorgraph.validation import anomalies
from rumorgraph.validation.anomalies import Forest, Norm
from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models.unsupervised import Unsupervised


class Gbad(Unsupervised):
    random = False

    @classmethod
    def unsuited(cls, data: Dataset) -> str | None:
        return anomalies.unsuited(data.spec, data.nodes[data.spec.nodes[0].name].rows)

    def learn(self, data: Dataset, seed: int) -> None:
        self.learnt = {"norms": np.array([json.dumps(vars(n)) for n in _forest(data).norms()], str)}

    def oddness(self, data: Dataset) -> np.ndarray:
        stored = map(json.loads, self.learnt["norms"])
        norms = [Norm(**norm | {"paths": list(map(tuple, norm["paths"]))}) for norm in stored]
        return np.array([each.score for each in _forest(data).anomalies(norms)])


def _forest(data: Dataset) -> Forest:
    (nodes,), (relation,) = data.nodes.values(), data.edges
    return Forest(nodes.rows["name"], nodes.graph, data.edge_index(relation))
