"""Measures that compare an entity with every other one, and so suit only small references."""

import numpy as np
from scipy.sparse import csr_array

MAX_ENTITIES = 5000
NEAREST = 20
_RIDGE = 20
_CELLS = 1 << 22


class Peers:
    """Predicts an entity's slots from other entities and its other slots (Steck's EASE)."""

    def __init__(self, profile: csr_array, weighted: csr_array, slot_roles: np.ndarray) -> None:
        self._profile, self._holders = profile, profile.T.tocsr()
        self._weighted, self._slot_roles = weighted, slot_roles
        gram = (profile @ profile.T).toarray()
        inverse = np.linalg.inv(gram + _RIDGE * np.eye(len(gram)))
        self._from_entities = np.eye(len(gram)) - inverse / np.diag(inverse)
        self._from_slots = np.eye(len(gram)) - _RIDGE * inverse
        chunks = _chunks(len(slot_roles), len(gram))
        own = [(self._holders[c] * (self._holders[c] @ inverse)).sum(axis=1) for c in chunks]
        self._own = np.concatenate(own)  # how much of a slot's prediction is the slot itself

    def features(self, entity: np.ndarray, slot: np.ndarray) -> np.ndarray:
        chunks = _chunks(len(slot), max(self._profile.shape))
        return np.vstack([self._measured(entity[chunk], slot[chunk]) for chunk in chunks])

    def _measured(self, entity: np.ndarray, slot: np.ndarray) -> np.ndarray:
        has, rows = self._profile[entity].toarray(), np.arange(len(entity))
        rivals = (self._slot_roles == self._slot_roles[slot, None]) & (has == 0)
        by_entities = (self._holders @ self._from_entities[:, entity]).T
        by_slots = (self._holders @ self._from_slots[:, entity]).T
        measures = []
        for predicted in (by_entities, (by_slots - has * self._own) / (1 - self._own)):
            own = predicted[rows, slot]
            measures += [own, (rivals & (predicted > own[:, None])).sum(axis=1)]
        cosines = (self._weighted[entity] @ self._weighted.T).toarray()
        cosines[rows, entity] = 0
        holds = self._holders[slot].toarray()
        closest = np.sort(cosines * holds, axis=1)[:, -5:]
        nearest = np.take_along_axis(holds, np.argsort(-cosines, kind="stable")[:, :NEAREST], 1)
        return np.column_stack([*measures, closest[:, -1], closest.mean(1), nearest.mean(1)])


def _chunks(rows: int, columns: int) -> list[np.ndarray]:
    return np.array_split(np.arange(rows), rows * columns // _CELLS + 1)
