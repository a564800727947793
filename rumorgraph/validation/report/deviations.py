"""The stories that GBAD finds most unusual, with drawings of the norm and of how they differ."""

from dataclasses import asdict
from typing import Any

from rumorgraph.graphs import GraphSet
from rumorgraph.validation.anomalies import Forest, Path
from rumorgraph.validation.data import joined
from rumorgraph.validation.report import charts
from rumorgraph.validation.report.blocks import Figure, Section, Table, excerpt

RANKED = 100
LISTED = 10
DRAWN = 3
MAX_NODES = 40
_ROW, _STEP = 18, 86
_KINDS = {
    "changed": "a changed label (GBAD-MDL)",
    "extension": "a rare extension (GBAD-P)",
    "missing": "a missing part (GBAD-MPS)",
}


def ranking(graphs: GraphSet) -> dict[str, Any]:
    """The `norms`, and the most unusual stories, `ranked`. It needs no labels."""
    shard = joined(graphs)
    (nodes,) = shard.nodes.values()
    edges = graphs.encode(shard).edge_index(graphs.spec.edges[0].relation, joined=True)
    forest = Forest(nodes["name"], nodes["graph"].to_numpy(), edges)
    norms = forest.norms()
    found = zip(shard.graphs["story_id"].to_pylist(), forest.anomalies(norms), strict=True)
    ranked = sorted((pair for pair in found if pair[1].kind), key=lambda pair: -pair[1].score)

    def plain(values: dict[str, Any]) -> dict[str, Any]:
        """As JSON gives it back."""
        return {k: list(map(list, v)) if isinstance(v, list) else v for k, v in values.items()}

    return {
        "norms": [plain(asdict(norm)) for norm in norms],
        "ranked": [{"story_id": story} | plain(asdict(each)) for story, each in ranked[:RANKED]],
    }


def deviation_section(graphs: GraphSet, found: dict[str, Any]) -> Section:
    norms, ranked = found["norms"], found["ranked"][:LISTED]
    if not norms:
        return Section("Anomalies", ["No substructure is common enough to be a norm."])
    ids = graphs.targets["target_id"]
    text_of = dict(zip(ids.to_pylist(), graphs.targets["text"], strict=True))
    rows = [
        {
            "story": excerpt(text_of[each["story_id"]].as_py(), 70),
            "score": f"{each['score']:.2f}",
            "deviation": _KINDS[each["kind"]],
            "lacks": ", ".join(path[-1] for path in each["lacks"]),
            "has": ", ".join(path[-1] for path in each["has"]),
        }
        for each in ranked
    ]
    best = norms[0]
    caption = f"In {best['instances']:,} stories; compression {best['compression']:.2f}."
    figures = [_drawn("The norm", caption, best["paths"], [], [])]
    for each, row in zip(ranked[:DRAWN], rows, strict=False):
        paths = norms[each["norm"]]["paths"]
        title = f"{row['deviation'][0].upper()}{row['deviation'][1:]}"
        figures.append(_drawn(title, row["story"], paths, each["lacks"], each["has"]))
    advice = "The stories that come closest to a norm without fitting it. Unusual is not false."
    return Section("Anomalies", [advice, Table(rows), *figures])


def _drawn(title: str, caption: str, *groups: list[list[str]]) -> Figure:
    """The tree as an outline. `groups` are the norm's paths, those lacking, and those added."""
    norm, lacks, has = ([tuple(path) for path in group] for group in groups)
    shown = [*lacks, *has, *sorted(norm, key=len)][:MAX_NODES]
    paths = sorted({path[:depth] for path in shown for depth in range(1, len(path) + 1)})
    figure = Figure(title, 440, _ROW * len(paths) + 8, caption)
    colours = {
        "the norm": charts.GREY,
        "lacking": charts.BLUE,
        "in its place, or added": charts.RED,
    }
    figure.legend = colours if lacks or has else {}
    places: dict[Path, tuple[int, int]] = {}
    for row, path in enumerate(paths):
        x, y = places[path] = 10 + _STEP * (len(path) - 1), 12 + _ROW * row
        colour = charts.BLUE if path in lacks else charts.RED if path in has else charts.GREY
        if path[:-1]:
            left, top = places[path[:-1]]
            dashes = "3 3" if path in lacks else "none"
            line = f"M{left} {top + 4}V{y}H{x - 4}"
            figure.draw("path", d=line, stroke=charts.GREY, fill="none", stroke_dasharray=dashes)
        figure.draw("circle", cx=x, cy=y, r=4, fill=colour)
        ink = {} if colour == charts.GREY else {"fill": colour, "font_weight": "600"}
        figure.draw("text", path[-1][:26], x=x + 8, y=y + 4, **ink)
    return figure
