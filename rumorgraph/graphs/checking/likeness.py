"""How well each end of a triple fits its place, by its degrees and by what it is tied to."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import norm, svds

from rumorgraph.graphs.checking.peers import MAX_ENTITIES, Peers
from rumorgraph.graphs.targets import codes

RANKS = (16, 48, 128)


class Likeness:
    """An entity's profile is the set of its slots: a predicate, a direction and the other end.

    Its type is read from the predicates that it has, so the reference need not state types.
    """

    def __init__(self, facts: pa.Table) -> None:
        self._entities = pa.chunked_array(facts["subject"].chunks + facts["object"].chunks).unique()
        self._predicates = facts["predicate"].unique()
        entity, role, other = self._ends(facts)
        # The last row and column of each matrix stay empty, for an unknown -1 to select.
        self._slots, slot = np.unique(self._slot(role, other), return_inverse=True)
        size, ones = len(self._entities) + 1, np.ones(len(entity))
        self._profile = csr_array((ones, (entity, slot)), (size, len(self._slots) + 1))
        self._roles = csr_array((ones, (entity, role)), (size, 2 * len(self._predicates) + 1))
        self._holders = self._profile.T.tocsr()
        rarity = np.log(size / np.maximum(self._profile.sum(axis=0), 1))
        self._weighted = _unit(self._profile @ diags_array(rarity))
        self._types = _unit(self._roles.sign())
        rank = min(max(RANKS), min(self._profile.shape) - 1)
        left, values, right = svds(self._profile, rank, v0=np.ones(min(self._profile.shape)))
        order = np.argsort(-values)
        self._left, self._right = (left * values)[:, order], right[order].T
        roles = np.append(self._slots // len(self._entities), -1)
        self._peers = Peers(self._profile, self._weighted, roles) if size <= MAX_ENTITIES else None

    def features(self, triples: pa.Table) -> np.ndarray:
        """A row for each triple: the subject's measures, then the object's."""
        entity, role, other = self._ends(triples)
        slot = codes(pa.array(self._slot(role, other)), pa.array(self._slots))
        slot[(role < 0) | (other < 0)] = -1
        peers = self._holders[slot].sum(axis=1)
        products = (self._left[entity] * self._right[slot]).cumsum(axis=1)
        role_sizes = self._roles.sum(axis=0)
        measures = np.column_stack([
            self._profile.sum(axis=1)[entity],
            self._roles[entity, role],
            role_sizes[role],
            (role_sizes / np.maximum(self._roles.sign().sum(axis=0), 1))[role],
            peers,
            *(self._cosines(rows, entity, slot) / np.maximum(peers, 1)
              for rows in (self._weighted, self._types)),
            *(products[:, min(rank, products.shape[1]) - 1] for rank in RANKS),
            self._left[entity, :8],
            *([self._peers.features(entity, slot)] if self._peers else []),
        ])  # fmt: skip
        return np.hstack(np.split(measures, 2))

    def _cosines(self, rows: csr_array, entity: np.ndarray, slot: np.ndarray) -> np.ndarray:
        """Summed over the entities that have the slot."""
        chunks = np.array_split(np.arange(len(slot)), len(slot) // 1000 + 1)
        sums = [((self._holders[slot[c]] @ rows) * rows[entity[c]]).sum(axis=1) for c in chunks]
        return np.concatenate(sums)

    def _ends(self, triples: pa.Table) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each subject, then each object, with its role and the other end."""
        subject, object_ = (codes(triples[end], self._entities) for end in ("subject", "object"))
        predicate = codes(triples["predicate"], self._predicates)
        role = np.maximum(np.r_[2 * predicate, 2 * predicate + 1], -1)
        return np.r_[subject, object_], role, np.r_[object_, subject]

    def _slot(self, role: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.asarray(role * len(self._entities) + other)


def _unit(rows: csr_array) -> csr_array:
    return csr_array(diags_array(1 / np.maximum(norm(rows, axis=1), 1e-9)) @ rows)
