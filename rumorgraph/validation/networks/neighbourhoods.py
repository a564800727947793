"""In one graph of all stories, what lay within two steps of each story at its own cut-off.

A node that several stories can see has a copy for each, whose neighbours are those known by then.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rumorgraph.graphs import EdgeType, Spec
from rumorgraph.graphs.knowing import NO_TIME
from rumorgraph.validation.data import Dataset

# The neighbours that are kept in each relation, of a story and of each of those. They are evenly
# spaced in time. The bound keeps the work linear where a user is in thousands of stories.
FANS = (32, 5)


class Route(NamedTuple):
    """A relation, read in one direction."""

    kind: EdgeType
    backwards: bool
    sender: str
    receiver: str


def routes(spec: Spec) -> list[Route]:
    forwards = [Route(kind, False, kind.source, kind.target) for kind in spec.edges]
    return forwards + [Route(k, True, k.target, k.source) for k in spec.edges if not k.symmetric]


@dataclass
class Heard:
    """What the copies hear along one route."""

    index: np.ndarray  # senders and receivers, as positions in `Neighbourhoods.rows`
    edges: np.ndarray  # each one's row in the relation
    degrees: np.ndarray  # for each copy, the edges that were known, kept or not


@dataclass
class Neighbourhoods:
    # By type, the row of each node: the stories, their neighbours' copies, and then, once each,
    # the nodes at two steps, which only send.
    rows: dict[str, np.ndarray]
    heard: list[Heard]  # by route


def neighbourhoods(data: Dataset, items: np.ndarray) -> Neighbourhoods:
    target, ways = str(data.spec.target), routes(data.spec)
    own = data.nodes[target].known
    own = np.where(own == NO_TIME, np.iinfo(np.int64).max, own)  # an undated story sees all
    moments = np.unique(own)
    lines = [_Timeline(data, route, moments) for route in ways]
    nobody = np.empty(0, np.int64)
    rows = dict.fromkeys(data.nodes, nobody) | {target: items}
    steps = dict.fromkeys(data.nodes, nobody) | {target: np.searchsorted(moments, own[items])}

    near = []
    for route, line in zip(ways, lines, strict=True):
        asking = len(items) if route.receiver == target else 0
        asked = steps[route.receiver][:asking]
        edges, receiver, degrees = line.sample(rows[route.receiver][:asking], asked, FANS[0])
        sender = len(rows[route.sender]) + np.arange(len(edges))
        rows[route.sender] = np.append(rows[route.sender], line.senders[edges])
        steps[route.sender] = np.append(steps[route.sender], asked[receiver])
        near.append(Heard(np.array([sender, receiver]), edges, degrees))

    far, reached = [], {name: np.zeros(len(part.rows), bool) for name, part in data.nodes.items()}
    for route, line, first in zip(ways, lines, near, strict=True):
        done = len(first.degrees)
        far.append(line.sample(rows[route.receiver][done:], steps[route.receiver][done:], FANS[1]))
        reached[route.sender][line.senders[far[-1][0]]] = True
    places = {name: len(rows[name]) + marked.cumsum() - 1 for name, marked in reached.items()}

    heard = []
    for route, line, first, (edges, receiver, degrees) in zip(ways, lines, near, far, strict=True):
        index = np.array([places[route.sender][line.senders[edges]], receiver + len(first.degrees)])
        heard.append(
            Heard(
                np.hstack([first.index, index]),
                np.append(first.edges, edges),
                np.append(first.degrees, degrees),
            )
        )
    rows = {name: np.append(rows[name], np.flatnonzero(reached[name])) for name in rows}
    return Neighbourhoods(rows, heard)


class _Timeline:
    """A route's edges, by receiver and then by the first of the moments at which each is known."""

    def __init__(self, data: Dataset, route: Route, moments: np.ndarray) -> None:
        index = data.edge_index(route.kind.relation)
        self.senders, receivers = index[::-1] if route.backwards else index
        self._width = len(moments) + 1
        keys = receivers * self._width + np.searchsorted(moments, data.known(route.kind.relation))
        self._order = np.argsort(keys, kind="stable")
        self._keys = keys[self._order]

    def sample(
        self, nodes: np.ndarray, steps: np.ndarray, fan: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Edges into each node, known at its step; each one's position in `nodes`; the degrees."""
        start = np.searchsorted(self._keys, nodes * self._width)
        degrees = np.searchsorted(self._keys, nodes * self._width + steps, "right") - start
        kept = np.minimum(degrees, fan)
        owner = np.repeat(np.arange(len(nodes)), kept)
        turn = np.arange(len(owner)) - (kept.cumsum() - kept)[owner]
        return self._order[start[owner] + turn * degrees[owner] // kept[owner]], owner, degrees
