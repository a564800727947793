"""Prints both models' scores on RumourEval 2019, and their speed with nothing cached."""

import time

from benchmarks.stance.scores import score
from benchmarks.stance.sets import rumoureval
from rumorgraph.labelers.stance.model import Model

rows = rumoureval()
for basis in ("embedding", "cues"):
    start, cpu = time.perf_counter(), time.process_time()
    found = score(rows, Model.shipped(basis), None)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    read = found["posts"] - found["without_text"]
    print(basis, ", ".join(f"{name} {value:.4g}" for name, value in found.items()))
    print(f"  {read / seconds:,.0f} posts a second, {read / cpu:,.0f} a CPU-second")
