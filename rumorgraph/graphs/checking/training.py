"""Checks a story's triples against the training stories labelled true, and lists the results."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rumorgraph.errors import InputError
from rumorgraph.graphs.checking.checker import Checker
from rumorgraph.graphs.checking.facts import FACTS, as_facts
from rumorgraph.graphs.encoding import Encoder, Training
from rumorgraph.graphs.encoding.credibility import TRUE_CLASSES
from rumorgraph.graphs.encoding.speakers import kin_hashes
from rumorgraph.graphs.graphset import GraphSet
from rumorgraph.graphs.spec import Feature
from rumorgraph.graphs.targets import codes

FOLDS = 10
_RELATION = "entity", "triple", "entity"
_READ = ["story_id", "subject", "name", "object", "negated"]
_NUMBERS = ("known", "contradicted", "score")


class Checked(Encoder):
    """A true story vouches only for what it says itself: not for what it quotes or hedges."""

    reads_labels = True

    @classmethod
    def fit(cls, feature: Feature, training: Training) -> pa.Table:
        labels = pc.replace_substring(pc.utf8_lower(training.targets["label"]), "-", "_")
        true = training.targets["target_id"].filter(pc.is_in(labels, pa.array(TRUE_CLASSES)))
        true = true.combine_chunks()
        rows = pa.concat_tables(training.rows([*_READ, "hedged", "is_quoted"]))
        own = ~pc.field("hedged") & ~pc.field("is_quoted") & pc.field("story_id").isin(true)
        rows = rows.filter(own)
        return _with_folds(_facts(rows).append_column("story_id", rows["story_id"]), training)

    def names(self) -> list[str]:
        return [f"{self.feature.name}_{name}" for name in _NUMBERS]

    def encode(self, rows: pa.Table) -> np.ndarray:
        checked = self.check(rows)
        return np.column_stack([checked[name].to_numpy() for name in _NUMBERS]).astype(np.float32)

    def check(self, rows: pa.Table) -> pa.Table:
        asked, folds = _facts(rows), _folds_of(rows["story_id"], self.state)
        parts = []
        for fold in np.unique(folds).tolist() or [-1]:
            facts = self.state.filter(pc.field("subject").is_valid() & (pc.field("fold") != fold))
            parts.append(Checker(facts.select(FACTS.names)).check(asked.filter(folds == fold)))
        return pa.concat_tables(parts).take(np.argsort(np.argsort(folds, kind="stable")))


def list_triples(graphs: GraphSet) -> list[dict[str, Any]]:
    """Every triple of a knowledge graph, with a verdict from each reference it was checked by."""
    if _RELATION not in (kind.relation for kind in graphs.spec.edges):
        raise InputError(f"{graphs.manifest.name} has no triples: it is not of the kind knowledge.")
    encoders = graphs.encoders[".".join(("edges", *_RELATION))].encoders
    listed = []
    for shard in graphs.shards():
        rows = shard.edges[_RELATION]
        checks = {"reference": rows} if "known" in rows.column_names else {}
        for encoder in encoders:
            if isinstance(encoder, Checked):
                checks["training"] = encoder.check(rows)
        shown = rows.select([*_READ, "hedged", "quoted", "text", "time"])
        found = shown.rename_columns({"name": "predicate", "text": "sentence"}).to_pylist()
        for name, results in checks.items():
            for triple, row in zip(found, results.to_pylist(), strict=True):
                verdict = next((each for each in _NUMBERS[:2] if row[each]), "unknown")
                triple[name] = {"verdict": verdict, "score": row["score"], "path": row["evidence"]}
        listed += found
    return listed


def _facts(rows: pa.Table) -> pa.Table:
    return as_facts(rows["subject"], rows["name"], rows["object"], rows["negated"])


def _with_folds(records: pa.Table, training: Training) -> pa.Table:
    """The encoder's state: the records with a `fold`, then a row for each story that has a fold.

    A training story shares its fold with its kin. A story may use the records of other folds.
    """
    ids = training.everyone["target_id"].combine_chunks()
    kin = kin_hashes(training)
    fold = kin % FOLDS
    trained = np.isin(kin, kin[codes(training.targets["target_id"], ids)])
    stories = pa.table({"story_id": ids, "fold": fold}).filter(trained & bool(len(records)))
    records = records.append_column("fold", pa.array(fold[codes(records["story_id"], ids)]))
    return pa.concat_tables([records, stories], promote_options="default").combine_chunks()


def _folds_of(stories: pa.ChunkedArray, state: pa.Table) -> np.ndarray:
    """-1 for a story that is no kin of a training story, and may use every record."""
    return np.append(state["fold"], -1)[codes(stories, state["story_id"].combine_chunks())]
