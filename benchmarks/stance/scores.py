"""Scores a shipped model on the test threads of RumourEval 2019."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.metrics import f1_score

from rumorgraph.graphs.targets import codes
from rumorgraph.labelers.stance.labeler import judge
from rumorgraph.labelers.stance.model import STANCES, Model


def score(rows: pa.Table, model: Model, cache: Path | None) -> dict[str, float]:
    """Every marked test post counts. One that has no text, or is abstained on, is a miss."""
    rows = rows.filter(pc.field("split") == "test")
    truth, said = codes(rows["stance"], STANCES), np.full(len(rows), -1)
    written = np.asarray(rows["text"].is_valid())
    said[written] = codes(judge(rows.filter(written), model, cache)["stance"], STANCES)
    each = f1_score(truth, said, labels=range(len(STANCES)), average=None)
    return {
        "posts": len(rows),
        "without_text": int((~written).sum()),
        "abstained": int((said[written] < 0).sum()),
        "macro_f1": float(each.mean()),
    } | dict(zip(STANCES, each.tolist(), strict=True))
