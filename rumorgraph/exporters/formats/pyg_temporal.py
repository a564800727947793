"""PyG's TemporalData: every edge as an event, in order of time."""

from pathlib import Path
from typing import Any

import numpy as np

from rumorgraph.exporters.base import EVERYTHING, Exporter
from rumorgraph.exporters.formats.torchfile import Global, save
from rumorgraph.graphs import EdgeType
from rumorgraph.graphs.convert import Packed
from rumorgraph.graphs.knowing import NO_TIME


class PygTemporal(Exporter):
    holds = EVERYTHING

    def held_bytes(self) -> float:
        events = sum(self.source.sizes(kind.part).sum() for kind in self.spec.edges)
        width = sum(len(self.source.features(kind.part)) for kind in self.spec.edges)
        return float(self.source.whole_bytes() + events * (110 + 8 * width))

    def write(self, folder: Path) -> None:
        packed = self.source.whole()
        totals = [int(packed[kind.part].offsets[-1]) for kind in self.spec.nodes]
        first = {kind.name: sum(totals[:i]) for i, kind in enumerate(self.spec.nodes)}
        each = [self._events(kind, packed, first) for kind in self.spec.edges]
        events = {name: np.concatenate([one.pop(name) for one in each]) for name in list(each[0])}
        timed = np.flatnonzero(events["t"] != NO_TIME)
        if not len(timed):
            self.refuse("no edge has a time, and neither have its nodes")
        if untimed := len(events["t"]) - len(timed):
            self.notes.append(f"Left out {untimed:,} edges that have no time.")
        order = timed[np.argsort(events["t"][timed], kind="stable")]
        events = {name: events.pop(name)[order] for name in list(events)}
        if not self.spec.target:
            labels = packed["graphs"].arrays.keys() - {"x", "time"}
            events |= {n: packed["graphs"].arrays[n][events["graph"]] for n in sorted(labels)}
        kind = Global("torch_geometric.data.temporal", "TemporalData")
        save((events, None, kind), folder / "data.pt")
        tables: dict[str, Any] = {"graphs": packed["graphs"].arrays}
        for node in self.spec.nodes:
            part = packed[node.part]
            tables[node.name] = part.arrays | {"graph": part.graph, "first": first[node.name]}
        save(tables, folder / "nodes.pt")
        if self.spec.form != "events":
            self.notes.append(
                "Features here can reflect later events. For a stream whose features were all "
                "known at their time, build with `--set events=true`."
            )
        self.notes.append(
            "An edge without a time has that of its later end. `msg` has the features of each "
            "relation in turn, and `relation` counts in the order of the table above. `src` and "
            "`dst` count the nodes of all graphs and types; each type starts at its `first`."
        )

    def usage(self) -> str:
        return (
            "import torch\nfrom torch_geometric.data import InMemoryDataset\n\n"
            'dataset = InMemoryDataset()\ndataset.load("data.pt")\nevents = dataset[0]\n'
            'nodes = torch.load("nodes.pt")  # features and labels, by type'
        )

    def _events(
        self, kind: EdgeType, packed: dict[str, Packed], first: dict[str, int]
    ) -> dict[str, np.ndarray]:
        edges, number = packed[kind.part], self.spec.edges.index(kind)
        graph = edges.graph
        events, known = {}, []
        for name, end, node_type in (
            ("src", "source", kind.source),
            ("dst", "target", kind.target),
        ):
            nodes = packed[f"nodes.{node_type}"]
            rows = nodes.offsets[graph] + edges.arrays[end]
            events[name] = rows + first[node_type]
            known.append(nodes.arrays.get("time", np.full(nodes.offsets[-1], NO_TIME))[rows])
        # With one end's time unknown, the event could have been at any later time.
        later = np.where(np.any(np.equal(known, NO_TIME), axis=0), NO_TIME, np.max(known, axis=0))
        own = edges.arrays.get("time", later)
        widths = [len(self.source.features(each.part)) for each in self.spec.edges]
        margins = sum(widths[:number]), sum(widths[number + 1 :])
        return events | {
            "t": np.where(own == NO_TIME, later, own),
            "msg": np.pad(edges.arrays["x"], ((0, 0), margins)),
            "relation": np.full(len(graph), number),
            "graph": graph,
            "weight": edges.arrays["weight"],
            "basis": edges.arrays["basis"],
        }
