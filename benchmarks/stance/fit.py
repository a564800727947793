"""Fits the weights in rumorgraph/labelers/stance/weights. It never reads a test thread.

The settings below were chosen by the cross-validation that it prints.
"""

from pathlib import Path
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from benchmarks.labelling import MODEL_CACHE
from benchmarks.stance.sets import rumoureval, scheme
from rumorgraph.graphs.targets import codes
from rumorgraph.labelers import stance
from rumorgraph.labelers.stance.features import features
from rumorgraph.labelers.stance.labeler import MIN_CONFIDENCE
from rumorgraph.labelers.stance.model import STANCES

STRENGTH = 0.1
BALANCE = 0.5  # 0 leaves the classes as they are, and 1 makes them weigh the same
LEAN = np.array([0.3, 0.5, 0.1, 0])  # added to the biases, towards the rare classes
FOLDS = 5


def fitted(x: csr_array, y: np.ndarray) -> np.ndarray:
    weights = (len(y) / len(STANCES) / np.bincount(y)) ** BALANCE
    model = LogisticRegression(C=STRENGTH, max_iter=500).fit(x, y, weights[y])
    return np.vstack([model.coef_.T, model.intercept_ + LEAN])


def cross_validated(x: csr_array, y: np.ndarray, rows: pa.Table, scored: np.ndarray) -> float:
    """Macro-F1 with whole events held out, or whole threads where there is no event."""
    groups = pc.coalesce(rows["event"], rows["story_id"]).to_pylist()
    fold = np.array([crc32(group.encode()) % FOLDS for group in groups])
    found = np.zeros((len(y), len(STANCES)))
    for held in (fold == number for number in np.unique(fold)):
        head = fitted(x[~held], y[~held])
        found[held] = softmax(x[held] @ head[:-1] + head[-1], axis=1)
    said = np.where(found.max(axis=1) < MIN_CONFIDENCE, -1, found.argmax(axis=1))
    return float(f1_score(y[scored], said[scored], labels=range(len(STANCES)), average="macro"))


def main() -> None:
    everything = rumoureval()
    tested = everything.filter(pc.field("split") == "test")["story_id"].combine_chunks()
    usable = ~pc.field("story_id").isin(tested) & pc.field("text").is_valid()
    stories = everything.filter(usable)
    # For a reply to the source post, its stance towards the story is that towards its parent.
    direct = stories.filter(pc.field("answers_source"))
    deep = scheme().filter(usable & pc.field("to_parent").is_valid() & ~pc.field("answers_source"))
    replies = pa.concat_tables([direct, deep])
    answers = pa.chunked_array(direct["stance"].chunks + deep["to_parent"].chunks)
    tasks = {
        "story": (stories, stories["stance"], np.ones(len(stories), bool)),
        "parent, deep replies": (replies, answers, np.arange(len(replies)) >= len(direct)),
    }
    for basis in ("embedding", "cues"):
        heads = []
        for name, (rows, marks, scored) in tasks.items():
            x, y = features(rows, basis == "embedding", MODEL_CACHE), codes(marks, STANCES)
            score = cross_validated(x, y, rows, scored)
            print(f"{basis}, towards the {name}: {scored.sum():,} posts, macro-F1 {score:.3f}")
            heads.append(fitted(x, y))
        np.save(Path(stance.__file__).parent / "weights" / basis, np.array(heads, np.float16))


if __name__ == "__main__":
    main()
