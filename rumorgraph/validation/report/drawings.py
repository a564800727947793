"""Pictures of a few graphs, and of who follows whom. No account is named."""

from collections.abc import Iterator

import networkx as nx
import numpy as np
import pyarrow as pa

from rumorgraph.graphs import Relation
from rumorgraph.graphs.splits.grouping import numbers
from rumorgraph.graphs.splits.options import TRAIN
from rumorgraph.validation.people import People
from rumorgraph.validation.report import charts
from rumorgraph.validation.report.blocks import Figure, Section, excerpt
from rumorgraph.validation.trial import Trial

DRAWN = 4
MAX_NODES = 150
MAX_USERS = 300
MAX_LINES = 1500


def drawing_sections(trial: Trial, people: People) -> Iterator[Section]:
    if cascades := list(_cascades(trial)):
        advice = (
            "Larger than most of their class. The big dot is the root; any faint lines are follows."
        )
        yield Section("A few cascades", [advice, *cascades])
    if network := list(_follow_network(trial, people)):
        yield Section("The follow network", network)


def _cascades(trial: Trial) -> Iterator[Figure]:
    spec = trial.graphs.spec
    kinds = [kind for kind in spec.edges if kind.source == kind.target == spec.nodes[0].name]
    if spec.target or not spec.rooted or not kinds:
        return
    found = [(np.diff(b.nodes[kinds[0].source].offsets), b.target) for b in trial.batches()]
    sizes, target = map(np.concatenate, zip(*found, strict=True))
    y = np.append(trial.labels[0], -1)[target]
    each = max(DRAWN // max(len(trial.classes), 1), 1)
    for label, (name, colour) in enumerate(charts.colours(trial.classes).items()):
        graphs = np.flatnonzero(y == label)
        graphs = graphs[np.argsort(sizes[graphs], kind="stable")]
        places = (np.linspace(0.9, 0.75, each) * len(graphs)).astype(int)
        for graph in graphs[np.unique(places)] if len(graphs) else ():
            own = _edges_of(trial, kinds[0].relation, graph)
            cut = f", the first {MAX_NODES} drawn" if sizes[graph] > MAX_NODES else ""
            text = excerpt(trial.targets["text"][target[graph]].as_py(), 140)
            figure = Figure(f"{name}: {sizes[graph]:,} nodes{cut}", 220, 220, text)
            _draw_cascade(figure, own, min(sizes[graph], MAX_NODES), colour)
            yield figure


def _edges_of(trial: Trial, relation: Relation, graph: int) -> pa.Table:
    for batch in trial.batches():
        if graph < len(batch):
            break
        graph -= len(batch)
    edges = batch.edges[relation]
    return edges.rows[edges.offsets[graph] : edges.offsets[graph + 1]]


def _draw_cascade(figure: Figure, edges: pa.Table, size: int, colour: str) -> None:
    pairs = np.array([edges["source"].to_numpy(), edges["target"].to_numpy()]).T
    spread = np.ones(len(pairs), bool)
    if "spread_to" in edges.column_names:
        spread = numbers(edges["spread_to"]) + numbers(edges["spread_from"]) > 0
    inside = pairs.max(axis=1, initial=0) < size
    points = _laid_out(figure, size, pairs[inside & spread])
    _draw_lines(figure, points, pairs[inside & ~spread], charts.FAINT)
    _draw_lines(figure, points, pairs[inside & spread], charts.GREY)
    for node, (x, y) in reversed(list(enumerate(points))):
        figure.draw("circle", cx=x, cy=y, r=3 if node else 6, fill=colour, stroke="white")


def _follow_network(trial: Trial, people: People) -> Iterator[Figure]:
    """The users with most follows, coloured by what they shared among the training stories."""
    shared, pairs = people.shared, people.follows.T
    if not len(pairs) or len(trial.classes) < 2:
        return
    worst = trial.classes.index("false") if "false" in trial.classes else len(trial.classes) - 1
    train = np.flatnonzero(trial.sides[0] == TRAIN)
    total, bad = shared[train].sum(axis=0), shared[train].T @ (trial.labels[0, train] == worst)
    degree = np.bincount(pairs.ravel(), minlength=len(total))
    kept = np.lexsort((-degree, (total == 0) | (degree == 0)))[:MAX_USERS]
    network = nx.Graph(pairs[np.isin(pairs, kept).all(axis=1)].tolist())
    if not network:
        return
    kept = np.array(sorted(max(nx.connected_components(network), key=len)))
    pairs = np.searchsorted(kept, pairs[np.isin(pairs, kept).all(axis=1)])
    name = trial.classes[worst]
    figure = Figure(f"The {len(kept)} best-connected users", charts.FULL, 480)
    figure.caption = "Credibility comes from training stories only. Larger dots shared more."
    figure.legend = {
        f"shared no {name} story": charts.BLUE,
        "both": _mixed(0.5),
        f"only {name} stories": charts.RED,
        "no training story": "white",
    }
    points = _laid_out(figure, len(kept), pairs)
    _draw_lines(figure, points, pairs, charts.FAINT)
    for user, (x, y) in zip(kept, points, strict=True):
        fill = _mixed(bad[user] / total[user]) if total[user] else "white"
        radius = float(min(3 + total[user] ** 0.5, 9))
        figure.draw("circle", cx=x, cy=y, r=radius, fill=fill, stroke=charts.GREY, stroke_width=0.5)
    yield figure


def _laid_out(figure: Figure, size: int, pairs: np.ndarray) -> np.ndarray:
    network = nx.empty_graph(size)
    network.add_edges_from(pairs.tolist())
    # Loose parts are tied to the first node, or they would drift off and shrink the rest.
    loose = [min(part) for part in nx.connected_components(network)]
    network.add_edges_from(((0, node) for node in loose if node), weight=0.3)
    places = nx.spring_layout(network, iterations=100, seed=0)
    points = np.array([places[node] for node in range(size)])
    extent = np.ptp(points, axis=0)
    unit = np.where(extent > 0, (points - points.min(axis=0)) / np.maximum(extent, 1e-9), 0.5)
    return 12 + unit * (figure.width - 24, figure.height - 24)


def _draw_lines(figure: Figure, points: np.ndarray, pairs: np.ndarray, colour: str) -> None:
    pairs = np.random.default_rng(0).permutation(np.unique(np.sort(pairs, axis=1), axis=0))
    path = "".join(
        "M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*points[pair].ravel()) for pair in pairs[:MAX_LINES]
    )
    figure.draw("path", d=path, stroke=colour, fill="none")


def _mixed(share: float) -> str:
    """From blue at 0 through pale grey to red at 1."""
    stops = np.array([list(bytes.fromhex(hue[1:])) for hue in (charts.BLUE, "#d8d8d8", charts.RED)])
    return "#" + bytes(round(np.interp(share, (0, 0.5, 1), channel)) for channel in stops.T).hex()
