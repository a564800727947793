"""DGL's own file, for `dgl.load_graphs`."""

from pathlib import Path

from rumorgraph.exporters.base import EVERYTHING, Exporter
from rumorgraph.graphs.convert.dgl import dgl_graphs

_HEADER, _HEADER_USED = 4096, 32  # a magic number, a version, a kind and a count, of 8 bytes each
_LIBRARIES = 250e6  # torch and DGL, loaded


class Dgl(Exporter):
    holds = EVERYTHING

    def held_bytes(self) -> float:
        each = 2000 * len(self.spec.parts)  # DGL's own objects for a graph
        return _LIBRARIES + 2.5 * self.source.whole_bytes() + each * len(self.source)

    def write(self, folder: Path) -> None:
        graphs, labels = dgl_graphs(self.source)
        import dgl  # `dgl_graphs` has said what to install if it is missing

        dgl.save_graphs(str(folder / "graphs.bin"), graphs, labels)
        # DGL pads its header with whatever was on the stack, which could be an id or the key.
        with (folder / "graphs.bin").open("r+b") as file:
            file.seek(_HEADER_USED)
            file.write(bytes(_HEADER - _HEADER_USED))

    def usage(self) -> str:
        load = 'import dgl\n\ngraphs, labels = dgl.load_graphs("graphs.bin")\n'
        if not self.spec.target:
            return load + 'train = [g for g, wanted in zip(graphs, labels["train_mask"]) if wanted]'
        nodes = "ndata" if self.spec.homogeneous else f"nodes[{self.spec.target!r}].data"
        lines = (
            f"{load}graph = graphs[0]\nnodes = graph.{nodes}\n"
            'train_labels = nodes["label"][nodes["train_mask"].bool()]'
        )
        if not self.source.forward_only:
            return lines
        return (
            f"{lines}\n\n\ndef as_of(moment):\n"
            '    """The graph without what came later. Score a node as of its own `known`."""\n'
            '    kept = {key: graph.edges[key].data["known"] <= moment '
            "for key in graph.canonical_etypes}\n"
            "    return graph.edge_subgraph(kept, relabel_nodes=False)\n\n\n"
            'training_graph = as_of(nodes["known"][nodes["train_mask"].bool()].max())'
        )
