"""The quality figures of labelling, at the recipe's defaults."""

import random
from collections import Counter
from functools import cache

import numpy as np

from benchmarks.data import real_data
from benchmarks.labelling import MODEL_CACHE, sets
from rumorgraph.labelers import normalize_verdict
from rumorgraph.labelers.alignment import matching
from rumorgraph.labelers.alignment.excerpts import opening
from rumorgraph.labelers.alignment.retrieval import Index
from rumorgraph.labelers.alignment.support import Case, stands
from rumorgraph.recipe.labels import LabelSettings

DEFAULTS = LabelSettings()


def verdicts():
    """For each of MuMiN's classes, how its rows' ratings are read."""
    read = {name: Counter() for name in ("misinformation", "factual", "other")}
    for row in sets.rows(real_data("facts/verdicts") / "mumin" / "verdict_annotations.csv"):
        verdict = normalize_verdict(row["raw_verdict"], row["reviewer"])
        read[row["verdict"]][str(verdict or "none").removeprefix("mostly_")] += 1
    return read


@cache
def _checkthat_index():
    return Index([matching.document(*claim) for claim in sets.checkthat_claims()], MODEL_CACHE)


def claim_matching(split="test", least=DEFAULTS.min_match):
    index, tweets, copies = (
        _checkthat_index(),
        sets.checkthat_tweets(split),
        sets.checkthat_copies(),
    )
    texts, right = zip(*tweets, strict=True)
    queries = [opening("", text) for text in texts]
    found = matching.match(index, queries)

    def average_precision(matches, claims):
        places = [place for place, match in enumerate(matches[:5], 1) if match.row in claims]
        return sum(count / place for count, place in enumerate(places, 1)) / len(claims)

    def linked_without(removed):
        hits = index.search(queries, matching.CANDIDATES, without=removed)
        best = [matches[0] for matches in matching.rank(index, queries, hits)]
        return np.mean([match.chance >= least for match in best])

    linked = [
        m[0].row in claims for m, claims in zip(found, right, strict=True) if m[0].chance >= least
    ]
    return {
        "tweets": len(tweets),
        "map_at_5": np.mean(list(map(average_precision, found, right))),
        "linked": len(linked) / len(tweets),
        "linked_precision": np.mean(linked),
        "linked_without_claim": linked_without(right),
        "linked_without_copies": linked_without(
            [set().union(*(copies[c] for c in r)) for r in right]
        ),
    }


def support(examples, about=None):
    """`about` says which examples passed the first step. By default, all are taken to."""
    found = stands([Case(*example[:3]) for example in examples], MODEL_CACHE)
    truth = np.array([example.relation for example in examples])
    said = np.array([stand.relation for stand in found])
    sure = np.array([stand.is_sure(DEFAULTS.min_confidence) for stand in found])
    sure &= True if about is None else about
    given, monti = sure & (said == "supports"), sure & (said != "discusses")
    return {
        "examples": len(examples),
        "accuracy": np.mean(said == truth),
        "labels": int(given.sum()),
        "precision": np.mean(truth[given] == "supports"),
        "recall": np.mean(given[truth == "supports"]),
        "denials_labelled": int(np.sum(given & (truth == "denies"))),
        "monti_labels": int(monti.sum()),
        "monti_precision": np.mean(truth[monti] == said[monti]),
    }


def both_steps(examples):
    """As in a workspace that holds all the examples' claims."""
    claims = sorted({example.claim for example in examples})
    texts = [opening(example.title, example.text) for example in examples]
    best = [found[0] for found in matching.match(Index(claims, MODEL_CACHE), texts)]
    about = [
        claims[match.row] == example.claim and match.chance >= DEFAULTS.min_match
        for match, example in zip(best, examples, strict=True)
    ]
    scores = support(examples, np.array(about))
    del scores["accuracy"]  # the second step has no answer for an unrelated page
    return scores | {"linked": sum(about)}


def fnc_related(size=None, split="competition_test"):
    examples = [example for example in sets.fnc(split) if example.relation != "unrelated"]
    return random.Random(0).sample(examples, size) if size else examples
