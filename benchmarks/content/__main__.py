"""Prints the figures that the arguments name. With none, those that need no model."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.content import growth, scores, speed

MEASURES = (
    *(scores.triples, scores.codex, scores.planted, scores.gbad),
    *(scores.horne, scores.horne_by_embedding, scores.liar, scores.yelpchi),
    *(speed.parsing, speed.neighbours, growth.growth),
)
known = {measure.__name__: measure for measure in MEASURES}
for name in sys.argv[1:] or ["codex", "neighbours"]:
    if name not in known:
        sys.exit(f"Choose from: {', '.join(known)}.")
    with TemporaryDirectory() as folder:
        figures = known[name](Path(folder))
    print(
        f"{name}:", "; ".join(f"{what} {value:.4g}" for what, value in figures.items()), flush=True
    )
