"""How the content graphs grow from a usual size to ten times that. All input is generated."""

import random
import sys
from pathlib import Path

from benchmarks.content import sets
from benchmarks.labelling.worlds import add_claims, articles, generate
from benchmarks.measure import process, rumorgraph
from benchmarks.worlds import make_workspace
from rumorgraph.text.language import parse

_PARSED = 150  # distinct articles. Parsing grows with the text, and `parsing` times it.


def growth(folder: Path, stories: int = 2_000, posts: int = 50_000) -> dict[str, float]:
    figures = {}

    def build(name: str, place: str, size: int, *settings: str) -> None:
        runs = [
            rumorgraph("-C", folder / f"{place}{n}", "build", name, *settings)
            for n in (size, 10 * size)
        ]
        figures[f"{name}, {10 * size:,} {place}, CPU s"] = runs[1].cpu_seconds
        figures[f"{name}, peak MB"] = runs[1].peak_mb
        figures[f"{name}, growth"] = runs[1].cpu_seconds / runs[0].cpu_seconds

    for times in (1, 10):
        process(sys.executable, "-m", "benchmarks.content.growth", folder, times * stories)
        made = make_workspace(folder / f"posts{times * posts}", times * posts, seed=0)
        generate("reword_posts", made, 1)
    build("words", "articles", stories)
    build("similarity", "articles", stories, "--set=by=words")
    build("knowledge", "parsed", stories)
    build("conceptual", "parsed", stories)
    build("review", "posts", posts, "--set=every_post=true")
    return figures


def _make(folder: Path, count: int) -> None:
    add_claims(folder / f"articles{count}", count)
    workspace = sets.empty(folder / f"parsed{count}")
    texts = random.Random(0).sample(articles(), _PARSED)
    parse(["", *texts], workspace.cache)
    with workspace.store.transaction("generate") as change:
        rows = [{"story_id": f"web:{n}", "text": texts[n % _PARSED]} for n in range(count)]
        change.observe("stories", rows)


if __name__ == "__main__":
    _make(Path(sys.argv[1]), int(sys.argv[2]))
