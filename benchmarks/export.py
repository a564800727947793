"""The `pyg` export against a list of Data and `InMemoryDataset.save`, on simulated cascades.

python -m benchmarks.export [GRAPHS]
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import measure
from rumorgraph import Workspace
from rumorgraph.sandbox import World

POSTS_PER_GRAPH = 10


def data_list(folder: str, out: str) -> None:
    """The usual way, with the same attributes. Prints its time without the imports'."""
    import torch
    from torch_geometric.data import Data, InMemoryDataset

    from rumorgraph.graphs.convert import Arrays
    from rumorgraph.graphs.convert.pyg import collated

    start = time.perf_counter()
    source = Arrays(Workspace(folder).graphs("propagation"))
    arrays, slices = collated(source, source.whole())
    columns = {name: (torch.tensor(arrays[name]), cuts.tolist()) for name, cuts in slices.items()}
    index, ends = columns.pop("edge_index")
    graphs = [
        Data(
            edge_index=index[:, ends[i] : ends[i + 1]],
            **{name: whole[cuts[i] : cuts[i + 1]] for name, (whole, cuts) in columns.items()},
        )
        for i in range(len(ends) - 1)
    ]
    InMemoryDataset.save(graphs, out)
    print(time.perf_counter() - start)


def main(graphs: int) -> None:
    with TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        workspace.recipe_path.touch()
        World(stories=graphs, posts=POSTS_PER_GRAPH * graphs).fill(workspace.store)
        built = workspace.build("propagation")
        print(", ".join(f"{built[key]:,} {key}" for key in ("graphs", "nodes", "edges")))
        call = f"data_list({folder!r}, {str(Path(folder, 'list.pt'))!r})"
        usual = measure.process(sys.executable, "-c", f"from benchmarks.export import *; {call}")
        ours = measure.rumorgraph("-C", folder, "export", "propagation")
        start = time.perf_counter()
        workspace.export("propagation", out=Path(folder, "again"))
        inside = time.perf_counter() - start
    print(f"list of Data, save  {usual}")
    print(f"rumorgraph export   {ours}")
    print(f"whole processes: {usual.seconds / ours.seconds:.1f}x as fast")
    print(
        f"without imports: {float(usual.stdout):.2f} s against {inside:.2f} s, "
        f"{float(usual.stdout) / inside:.1f}x as fast"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
