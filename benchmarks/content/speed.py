"""The parse cache, and the memory that nearest neighbours take."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.content import sets
from benchmarks.data import real_data
from benchmarks.measure import process, rumorgraph
from rumorgraph.builders.content.neighbours import nearest, unit

TEXTS = 200_000


def parsing(folder: Path) -> dict[str, float]:
    """Whole commands on FA-KES. The later builds make their graphs anew from cached parses."""
    sets.empty(folder, shared_cache=False).import_("fa-kes", real_data("facts/fa-kes"))
    builds = ("conceptual", "conceptual --name again", "knowledge")
    first, *later = (rumorgraph("-C", folder, "build", *build.split()) for build in builds)
    figures = {
        "first build, s": first.seconds,
        "first build, cores": first.cpu_seconds / first.seconds,
    }
    return figures | {
        f"{build}, times faster": first.seconds / run.seconds
        for build, run in zip(builds[1:], later, strict=True)
    }


def neighbours(folder: Path) -> dict[str, float]:
    """On generated vectors of the embeddings' size, in a process of their own."""
    run = process(sys.executable, "-m", "benchmarks.content.speed")
    return {"peak MB": run.peak_mb, "CPU s": run.cpu_seconds, "recall": float(run.stdout)}


def clustered(size: int, width: int = 384) -> np.ndarray:
    rng = np.random.default_rng(0)
    centres = rng.standard_normal((size // 100, width), np.float32)
    vectors = rng.standard_normal((size, width), np.float32)
    for block in np.array_split(vectors, 20):
        block[:] = unit(block + rng.choice(centres, len(block)))
    return vectors


def recall(vectors: np.ndarray, k: int = 5, sample: int = 100) -> float:
    found = nearest(vectors, k)[0][:sample]
    exact = [np.argsort(-(vectors @ vector))[1 : k + 1] for vector in vectors[:sample]]
    return float(np.mean([np.isin(one, other) for one, other in zip(exact, found, strict=True)]))


if __name__ == "__main__":
    print(recall(clustered(TEXTS)))
