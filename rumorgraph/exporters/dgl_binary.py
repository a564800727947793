"""DGL's own file, for `dgl.load_graphs`."""

from pathlib import Path

from rumorgraph.exporters.base import EVERYTHING, Exporter
from rumorgraph.graphs.convert.dgl import dgl_graphs

_HEADER, _HEADER_USED = 4096, 32  # a magic number, a version, a kind and a count, of 8 bytes each


class Dgl(Exporter):
    holds = EVERYTHING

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
        return (
            f"{load}nodes = graphs[0].{nodes}\n"
            'train_labels = nodes["label"][nodes["train_mask"].bool()]'
        )
