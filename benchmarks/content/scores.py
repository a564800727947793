"""Each function takes an empty folder and returns its figures."""

import csv
import random
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from sklearn.metrics import roc_auc_score

from benchmarks.content import sets
from benchmarks.data import real_data
from rumorgraph.builders.content.knowledge.reference import read_triples
from rumorgraph.graphs import GraphSet
from rumorgraph.graphs.checking import Checker
from rumorgraph.graphs.encoding import Column
from rumorgraph.graphs.splits import SplitOptions, assign
from rumorgraph.graphs.targets import codes
from rumorgraph.validation.data import Dataset
from rumorgraph.validation.models import MODELS
from rumorgraph.validation.models.base import Settings
from rumorgraph.validation.report.deviations import ranking

Figures = dict[str, float]


def tested(model: str, graphs: GraphSet, data: Dataset | None = None, seed: int = 0) -> Figures:
    """What `validate` gives for one seed, without its audit and its report."""
    data = data or Dataset.of(graphs)
    trained = MODELS.load(model)(data.layout, Settings())
    trained.fit(data, seed)
    test = np.flatnonzero(codes(graphs.targets["split"], ["test"]) == 0)
    y, found = codes(graphs.targets["label"], graphs.classes)[test], trained.predict(data, test)
    return {"accuracy": (found.argmax(1) == y).mean(), "auc": roc_auc_score(y > 0, 1 - found[:, 0])}


def resplit(graphs: GraphSet, **options: object) -> GraphSet:
    return graphs.with_targets(assign(graphs.targets, SplitOptions(**options)).targets)


def codex(folder: Path) -> Figures:
    """The training triples are the reference, and the validation triples the examples."""
    root = real_data("facts/codex-s") / "triples" / "codex-s"

    def marked(side: str) -> pa.Table:
        false = read_triples(root / f"{side}_negatives.txt")
        false = false.set_column(3, "negated", pa.repeat(True, len(false)))
        return pa.concat_tables([read_triples(root / f"{side}.txt"), false])

    def scores(triples: pa.Table) -> np.ndarray:
        stated = triples.set_column(3, "negated", pa.repeat(False, len(triples)))
        return checker.check(stated)["score"].to_numpy()

    checker, valid, test = (
        Checker(read_triples(root / "train.txt")),
        marked("valid"),
        marked("test"),
    )
    true = ~test["negated"].to_numpy()
    by_rules = roc_auc_score(true, scores(test))
    checker.learn(valid)
    learnt = scores(test)
    return {
        "accuracy": ((learnt > 0.5) == true).mean(),
        "AUC": roc_auc_score(true, learnt),
        "AUC without examples": by_rules,
    }


def planted(folder: Path) -> Figures:
    workspace = sets.planted(folder)
    workspace.build("conceptual")
    start = time.process_time()
    ranked = ranking(workspace.graphs("conceptual"))["ranked"]
    seconds = time.process_time() - start
    ranks = {each["story_id"]: (rank, each["kind"]) for rank, each in enumerate(ranked, 1)}
    found = {name: ranks.get(f"web:{name}", (np.inf, "not found")) for name in sets.PLANTED}
    return {f"rank of {n} ({kind})": rank for n, (rank, kind) in found.items()} | {"CPU s": seconds}


def gbad(folder: Path) -> Figures:
    """Over all the articles: no label is used."""
    figures = {}
    for name, workspace in (
        ("Horne", sets.horne(folder / "horne")),
        ("FA-KES", sets.imported(folder / "fa-kes", "fa-kes", "facts/fa-kes")),
    ):
        workspace.build("conceptual", split="random")
        graphs = workspace.graphs("conceptual")
        data = Dataset.of(graphs)
        model = MODELS.load("gbad")(data.layout, Settings())
        model.fit(data, 0)
        y = codes(graphs.targets["label"], graphs.classes)
        odd = model.predict(data, np.flatnonzero(y >= 0))[:, 1]
        figures[f"AUC on {name}"] = roc_auc_score(y[y >= 0], odd)
    return figures


def horne(
    folder: Path,
    models: tuple[str, ...] = ("multidepth", "gcn", "agnn", "text"),
    by: str = "characters",
) -> Figures:
    """Training and validation together have 30 of the 150 labels."""
    workspace = sets.horne(folder)
    workspace.build("similarity", split="random", by=by)
    graphs, shares = workspace.graphs("similarity"), {"val_share": 0.053, "test_share": 0.8}
    draws = [resplit(graphs, split="random", seed=seed, **shares) for seed in range(20)]
    figures = {m: np.mean([tested(m, draw)["accuracy"] for draw in draws]) for m in models}
    alone = []
    for draw in draws:
        data = Dataset.of(draw)
        edges = {key: replace(part, rows=part.rows[:0]) for key, part in data.edges.items()}
        alone.append(tested("multidepth", draw, replace(data, edges=edges))["accuracy"])
    return figures | {"multidepth without edges": np.mean(alone)}


def horne_by_embedding(folder: Path) -> Figures:
    return horne(folder, ("multidepth",), "embedding")


def triples(folder: Path) -> Figures:
    """Prints a sample of 100 to be judged, from 30 articles of each of three sets."""
    query = "SELECT story_id, title, text FROM stories WHERE text NOTNULL ORDER BY md5(story_id)"
    articles = []
    for format, name in {
        "isot": "facts/isot-sample",
        "fakenewsnet": "social/fakenewsnet_politifact_content",
        "fa-kes": "facts/fa-kes",
    }.items():
        articles += sets.imported(folder / format, format, name).sql(f"{query} LIMIT 30")
    workspace = sets.empty(folder / "all")
    with workspace.store.transaction("sample") as change:
        change.observe("stories", articles)
    workspace.build("knowledge")
    found = workspace.triples()
    for each in random.Random(0).sample(found, 100):
        marks = " ".join(key for key in ("negated", "hedged", "quoted") if each[key])
        triple = (each[key] for key in ("subject", "predicate", "object"))
        print(*triple, marks, each["sentence"], sep=" | ")
    return {"triples": len(found)}


def liar(folder: Path, models: tuple[str, ...] = ("multidepth", "features")) -> Figures:
    """Six classes on the published split, with each kind of speaker history."""
    workspace = sets.imported(folder, "liar", "facts/liar")
    options = {
        "by": "words",
        "shared": ["speaker"],
        "text": "tfidf",
        "text_size": 256,
        "split": "published",
    }
    workspace.build("similarity", speaker_history=True, **options)
    graphs = workspace.graphs("similarity")
    data = Dataset.of(graphs)
    # Without the history, the stories that were set aside for it are trained on too.
    place, sides = graphs.targets.column_names.index("split"), graphs.targets["split"]
    everyone = graphs.targets.set_column(place, "split", sides.fill_null("train"))
    bare = Dataset.of(graphs.with_targets(everyone, graphs.fitted)).without({"credibility"})
    counts = {}
    for path in real_data("facts/liar").glob("**/*.tsv"):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                counts[f"liar:{row[0].removesuffix('.json')}"] = [int(n or 0) for n in row[8:13]]
    nodes = bare.nodes["story"]
    given = np.array([counts[id_] for id_ in nodes.rows["id"].to_pylist()], np.float32)
    given = np.hstack([np.log1p(given), given / np.maximum(given.sum(axis=1, keepdims=True), 1)])
    columns = nodes.columns + [Column("given", "credibility", "given")] * given.shape[1]
    leaky = replace(
        bare, nodes={"story": replace(nodes, x=np.hstack([nodes.x, given]), columns=columns)}
    )
    ways = {"no history": bare, "history from training rows": data, "published counts": leaky}
    return {
        f"{m}, {name}": tested(m, graphs, way)["accuracy"]
        for m in models
        for name, way in ways.items()
    }


def yelpchi(
    folder: Path, models: tuple[str, ...] = ("balanced", "features", "dominant", "cola")
) -> Figures:
    """Training and validation together have 40% of the labels."""
    workspace = sets.imported(folder, "yelp", "social/yelpchi")
    shares = {"val_share": 0.08, "test_share": 0.6}
    workspace.build("review", split="random", **shares)
    graphs = workspace.graphs("review")
    figures = {f"{model} AUC": tested(model, graphs)["auc"] for model in models}
    figures["id leak found"] = "id" in workspace.validate("review", audit_only=True)["leaks"]
    apart = resplit(graphs, split="user", **shares)
    return figures | {f"{m} AUC, users apart": tested(m, apart)["auc"] for m in models[:2]}
