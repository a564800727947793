"""The quality figures of labelling, at the recipe's defaults."""

import random
from collections import Counter
from functools import cache
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.data import real_data
from benchmarks.labelling import MODEL_CACHE, sets
from rumorgraph import Workspace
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
def _checkthat_index(exact):
    documents = [matching.document(*claim) for claim in sets.checkthat_claims()]
    return Index(documents, MODEL_CACHE, exact)


def claim_matching(split="test", least=DEFAULTS.min_match, exact=True):
    index = _checkthat_index(exact)
    tweets, copies = sets.checkthat_tweets(split), sets.checkthat_copies()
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


def support(examples, least=DEFAULTS.min_confidence):
    """The second step alone."""
    found = stands([Case(*example[:3]) for example in examples], MODEL_CACHE)
    truth = np.array([example.relation for example in examples])
    said = np.array([stand.relation for stand in found])
    sure = np.array([stand.is_sure(least) for stand in found])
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


def cited(pages, least):
    """Label a workspace whose fact-checks cite the pages. Gives each one's relation and label."""
    tables = {"claims": [], "factchecks": [], "appearances": [], "stories": []}
    for number, page in enumerate(pages):
        claim, story = {"claim_id": page.example.claim}, {"story_id": f"page:{number:05}"}
        ruling = {"factcheck_id": page.example.claim, "rating": page.rating, "url": page.factcheck}
        tables["claims"].append(claim | {"text": page.example.claim})
        tables["factchecks"].append(claim | ruling)
        tables["appearances"].append(claim | story | {"role": "cited"})
        text = {"title": page.example.title, "text": page.example.text}
        tables["stories"].append(story | text | {"url": page.url})
    with TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        workspace.recipe_path.write_text(f"labels.min_confidence = {least}")
        workspace.cache = MODEL_CACHE
        with workspace.store.transaction("benchmark") as change:
            for name, rows in tables.items():
                change.observe(name, rows)
        workspace.label()
        return workspace.sql("""
            SELECT relation, method, label FROM appearances
            LEFT JOIN links USING (story_id, claim_id) LEFT JOIN labels USING (story_id)
            ORDER BY story_id
        """)


def snopes_links(least=DEFAULTS.min_confidence):
    pages = sets.misinfotext()
    truth = np.array([page.example.relation == "supports" for page in pages])
    found = cited(pages, least)
    given = np.array([row["relation"] == "supports" for row in found])
    matched = np.array([row["method"] == "match+nli" for row in found])
    return {
        "pages": len(pages),
        "supporting": int(truth.sum()),
        "matched": int(matched.sum()),
        "said_to_support": int(given.sum()),
        "precision": np.mean(truth[given]),
        "recall": np.mean(given[truth]),
    }


def evidence(least=DEFAULTS.min_confidence):
    found = cited(sets.averitec_evidence(), least)
    return {
        "passages": len(found),
        "matched": sum(row["method"] == "match+nli" for row in found),
        "labelled_false": sum(row["label"] == "false" for row in found),
    }


def fnc_related(size=None, split="competition_test"):
    examples = [example for example in sets.fnc(split) if example.relation != "unrelated"]
    return random.Random(0).sample(examples, size) if size else examples
