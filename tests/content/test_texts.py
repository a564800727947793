"""The kinds `similarity` and `words`, and their models. None of this needs a downloaded model."""

import math
import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from benchmarks.content.speed import clustered, recall
from rumorgraph import resources
from rumorgraph.builders.content import neighbours
from rumorgraph.errors import InputError, MissingExtraError
from tests.content.helpers import only_graph, weights, with_stories

TOPICS = ("river flood rain bridge boat dam storm", "bank loan rate debt stock bond fund")


def two_topics(count, seed=0):
    rng = random.Random(seed)
    return [" ".join(rng.choices(TOPICS[n % 2].split(), k=8)) for n in range(count)]


@pytest.mark.parametrize("earlier", [False, True])
def test_neighbours_are_those_of_a_full_sort(earlier):
    vectors = clustered(300, 16)
    cosines = vectors @ vectors.T
    cosines[np.triu_indices(300) if earlier else np.diag_indices(300)] = -np.inf
    found, given = neighbours.nearest(vectors, 4, earlier)
    assert np.allclose(np.sort(given), np.sort(cosines)[:, -4:], atol=1e-4)
    assert np.allclose(np.take_along_axis(cosines, found, 1)[4:], given[4:], atol=1e-4)


def test_the_index_finds_nearly_all_neighbours(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT", 100)
    assert recall(clustered(3000, 64)) > 0.95


@pytest.mark.parametrize("by", ["words", "characters"])
def test_similar_stories_are_tied_both_ways(tmp_path, by):
    workspace = with_stories(tmp_path, [*two_topics(20), None, "?!"])
    built = workspace.build("similarity", by=by, neighbours=3)
    assert built["counted"] == {"stories left out: no text": 2}
    edges = weights(only_graph(workspace, "similarity"), "story.similar.story")
    assert all(int(a[4:]) % 2 == int(b[4:]) % 2 and a != b for a, b in edges)
    assert all(0 < weight == edges[b, a] <= 1 for (a, b), weight in edges.items())
    assert min(Counter(a for a, _ in edges).values()) >= 3


def test_copies_of_a_text_are_tied_to_its_first_copies(tmp_path):
    workspace = with_stories(tmp_path, ["river flood"] * 30 + ["bank loan"] * 2)
    workspace.build("similarity", by="words", neighbours=2)
    edges = weights(only_graph(workspace, "similarity"), "story.similar.story")
    assert sorted(Counter(a for a, _ in edges).values()) == [1] * 2 + [2] * 28 + [29] * 2


@pytest.mark.parametrize("kind", ["similarity", "words", "conceptual"])
def test_one_graph_that_cannot_fit_is_refused(tmp_path, monkeypatch, kind):
    workspace = with_stories(tmp_path, two_topics(4))
    monkeypatch.setattr(resources.settings, "RESERVED", resources.memory() - 100)
    with pytest.raises(InputError, match=f"One {kind} graph of 4 stories needs more memory"):
        workspace.build(kind, **{"near": "web:0"} if kind == "conceptual" else {})


def test_speakers_and_topics_tie_stories(tmp_path):
    authors, topics = ["Ann", " ann", None, None], [["Tax"], None, ["tax", "war"], ["war"]]
    workspace = with_stories(tmp_path, two_topics(4), author=authors, topics=topics)
    workspace.build("similarity", by="words", shared="speaker,topic")
    graph = only_graph(workspace, "similarity")
    pairs = {
        name: {a[4:] + b[4:] for a, b in weights(graph, f"story.same_{name}.story")}
        for name in ("speaker", "topic")
    }
    assert pairs == {"speaker": {"01", "10"}, "topic": {"02", "20", "23", "32"}}


def test_no_label_that_is_trained_or_tested_on_is_in_any_speakers_history(tmp_path):
    sides = ["train"] * 16 + ["val", "val", "test", "test"]

    def built(flipped):
        labels = [("true", "false")[(n % 4 == 0) != (n in flipped)] for n in range(20)]
        folder = tmp_path / str(len(flipped))
        workspace = with_stories(folder, two_topics(20), labels, sides, author=["Ann"] * 20)
        options = {"speaker_history": True, "without": ["text"], "split": "published"}
        workspace.build("similarity", by="words", **options)
        targets = workspace.graphs("similarity").targets.to_pylist()
        aside = {int(row["target_id"][4:]) for row in targets if row["split"] is None}
        return aside, [row["x"] for row in only_graph(workspace, "similarity")["nodes.story"]]

    aside, history = built(())
    assert len(aside) == 8 and max(aside) < 16
    false = 2 * (sum(n % 4 == 0 for n in aside) + 1) / 10 - 1
    assert history == [pytest.approx([-false, false, math.log(9), 0])] * 20
    assert built(set(range(20)) - aside) == (aside, history)


def test_words_have_the_weights_of_textgcn(tmp_path, monkeypatch):
    monkeypatch.setattr("rumorgraph.builders.content.words._TEXT_AT_ONCE", 150)
    monkeypatch.setattr("rumorgraph.builders.content.words._CELLS", 20)
    texts = [*two_topics(9), "river bank", "unheard"]
    workspace = with_stories(tmp_path, texts)
    workspace.build("words", window=4, min_stories=2)
    graph = only_graph(workspace, "words")
    having = Counter(word for text in texts for word in set(text.split()))
    kept = [[word for word in text.split() if having[word] > 1] for text in texts]
    assert weights(graph, "story.contains.word") == pytest.approx({
        (f"web:{n}", f"word:{word}"): words.count(word) * math.log(len(texts) / having[word])
        for n, words in enumerate(kept) for word in words
    })  # fmt: skip
    windows = [
        set(words[i : i + 4]) for words in filter(None, kept) for i in range(max(len(words) - 3, 1))
    ]
    alone = Counter(word for window in windows for word in window)
    together = Counter(pair for window in windows for pair in permutations(window, 2))
    pmi = {
        (f"word:{a}", f"word:{b}"): math.log(n * len(windows) / (alone[a] * alone[b]))
        for (a, b), n in together.items()
    }
    positive = {pair: value for pair, value in pmi.items() if value > 0}
    assert weights(graph, "word.occurs_with.word") == pytest.approx(positive)


@pytest.mark.parametrize(
    ("kind", "texts", "options", "message"),
    [
        ("words", ["one", "two"], {}, "No word is in 3 stories"),
        ("words", [None], {}, "No story has a text"),
        ("words", ["one"], {"events": True}, "has no times"),
        ("similarity", [""], {}, "No story has a text"),
        ("review", ["one"], {}, "has no reviews"),
        ("knowledge", ["one"], {"reference": "gone.tsv"}, "no file of triples"),
        ("knowledge", ["one"], {"check": "training", "per": "workspace"}, "its own label"),
        ("conceptual", ["one"], {"near": "web:9"}, "no story with a text has that id"),
        ("conceptual", ["one"], {"topic": "flood"}, "one word that the stories use"),
    ],
)
def test_refusals_name_the_cause(tmp_path, kind, texts, options, message):
    with pytest.raises(InputError, match=message):
        with_stories(tmp_path, texts).build(kind, **options)


def test_a_missing_model_gets_its_command(tmp_path, monkeypatch):
    monkeypatch.setenv("RUMORGRAPH_SPACY", str(tmp_path))
    with pytest.raises(MissingExtraError, match="python -m spacy download en_core_web_sm"):
        with_stories(tmp_path, ["Ann left."]).build("conceptual")


def test_node_models_learn_and_are_saved_whole(tmp_path):
    workspace = with_stories(tmp_path, two_topics(80), ["true", "false"] * 40)
    workspace.build("similarity", by="words", split="random", text_size=100)
    taught = ["multidepth", "agnn", "gcn", "balanced"]
    options = {"seeds": 1, "epochs": 30, "shuffled_edges": False}
    result = workspace.validate("similarity", models=[*taught, "dominant", "cola"], **options)
    assert all(result["models"][name]["accuracy"] > 0.9 for name in taught)
    for name in ("multidepth", "balanced", "dominant"):
        rows = workspace.predict(*(f"web:{n}" for n in range(80)), name="similarity", model=name)
        tested = [row for row in rows["predictions"] if row["seen_in"] == "test"]
        right = np.mean([row["predicted"] == row["label"] for row in tested])
        assert right == pytest.approx(result["models"][name]["accuracy"], abs=1e-3)
