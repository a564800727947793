"""Fits the weights in rumorgraph/labelers/alignment/weights, on training splits only.

It also prints the development figures that the default thresholds were chosen by.
"""

import json
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from benchmarks.labelling import MODEL_CACHE, scores, sets
from rumorgraph.labelers import alignment
from rumorgraph.labelers.alignment import matching, support
from rumorgraph.labelers.alignment.cues import cue_features
from rumorgraph.labelers.alignment.excerpts import opening
from rumorgraph.labelers.alignment.retrieval import Index

WEIGHTS = Path(alignment.__file__).parent / "weights"
# Features are scaled before one L2 penalty, so the smaller a scale, the harder it is held back.
CUE_SCALE, STATE_SCALE = 0.5, 0.025


def save(name, classes, weights, bias):
    def rounded(values):
        return [float(f"{value:.5g}") for value in values]

    stored = {"classes": classes, "weights": list(map(rounded, weights)), "bias": rounded(bias)}
    (WEIGHTS / f"{name}.json").write_text(json.dumps(stored) + "\n")


def save_binary(name, model):
    weights = np.vstack([np.zeros_like(model.coef_), model.coef_])
    save(name, ["no", "yes"], weights, [0, *np.ravel(model.intercept_)])


def judged_hits(index, split):
    """For each tweet: its hits' features, and which are its claim or a copy of that."""
    tweets, copies = sets.checkthat_tweets(split), sets.checkthat_copies()
    queries = [opening("", text) for text, _ in tweets]
    lists = [matching.shortlist(hits) for hits in index.search(queries, matching.CANDIDATES)]
    right = [
        np.array([bool(copies[hit.row] & claims) for hit in hits], bool)
        for hits, (_, claims) in zip(lists, tweets, strict=True)
    ]
    return matching.features(index, queries, lists), right


def fit_matching():
    index = Index([matching.document(*claim) for claim in sets.checkthat_claims()], MODEL_CACHE)
    rows, right = judged_hits(index, "train")
    leads = np.array([a - b for x, y in zip(rows, right, strict=True) for a in x[y] for b in x[~y]])
    order = LogisticRegression(C=100, fit_intercept=False, max_iter=1000)
    save_binary("rank", order.fit(np.vstack([leads, -leads]), [1] * len(leads) + [0] * len(leads)))
    about = LogisticRegression(C=100, max_iter=1000)
    save_binary("about", about.fit(np.vstack(rows)[:, matching.ABSOLUTE], np.concatenate(right)))

    print("CheckThat! 2020, development tweets")
    for least in (0.7, 0.75, 0.8, 0.85):
        found = scores.claim_matching("dev", least)
        print(
            f"  min_match {least:.2f}: linked {found['linked']:.3f}, and with their claim "
            f"and its copies removed {found['linked_without_copies']:.3f}"
        )


def fit_support():
    examples = sets.emergent("train")
    claims = [example.claim for example in examples]
    cases = [support.Case(*example[:3]) for example in examples]
    rows, logits = support.features(cases, MODEL_CACHE)
    rows = rows.astype(float)
    relations = np.array([example.relation for example in examples])
    mean, scale = rows.mean(axis=0), STATE_SCALE / (rows.std(axis=0) + 1e-6)
    scale[: len(cue_features("", ""))] = CUE_SCALE
    scaled = (rows - mean) * scale
    model = LogisticRegression(max_iter=1000).fit(scaled, relations)
    weights = model.coef_ * scale
    save("support", model.classes_.tolist(), weights, model.intercept_ - weights @ mean)

    chances = cross_val_predict(
        model, scaled, relations, groups=claims, cv=GroupKFold(10), method="predict_proba"
    )
    guessed = model.classes_[chances.argmax(axis=1)]
    print(
        f"Emergent, training claims held out in turn: accuracy {np.mean(guessed == relations):.3f}"
    )
    believed = np.array([not why for why in map(support.objection, cases, guessed, logits)])
    for least in np.arange(0.84, 0.925, 0.01):
        given = (guessed == "supports") & believed & (chances.max(axis=1) >= least)
        supporting = relations == "supports"
        print(
            f"  min_confidence {least:.2f}: precision {supporting[given].mean():.3f}, "
            f"recall {given[supporting].mean():.3f}"
        )


if __name__ == "__main__":
    fit_matching()
    fit_support()
