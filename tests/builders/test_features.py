from datetime import timedelta
from io import BytesIO

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image
from sklearn.feature_extraction.text import TfidfVectorizer

from tests.builders.worlds import START, as_networkx, random_tables, workspace_of


def encoded(workspace, **options):
    """The GraphSet, its one batch, and the post features by name."""
    workspace.build("propagation", **options)
    graphs = workspace.graphs("propagation")
    (batch,) = graphs.batches()
    posts = batch.nodes["post"]
    names = [column.name for column in posts.encoders.columns]
    return graphs, batch, dict(zip(names, posts.x.T, strict=True))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return workspace_of(tmp_path_factory.mktemp("world"), random_tables(5, stories=30))


def test_scalers_are_fitted_on_training_rows_and_unknown_values_are_masked(workspace):
    _, batch, x = encoded(workspace)
    rows = batch.nodes["post"].rows
    training = batch.split[rows["graph"].to_numpy()] == 0
    unknown = np.asarray(rows["user_followers"].is_null())
    assert unknown.any() and (x["user_followers_missing"] == unknown).all()
    assert not x["user_followers"][unknown].any()
    assert x["delay"][training].mean() == pytest.approx(0, abs=1e-5)
    assert x["delay"][training].std() == pytest.approx(1, abs=1e-5)
    assert "verified" not in x  # no source gave it


def test_groups_can_be_switched_off(workspace):
    _, batch, _ = encoded(workspace, without=["timing", "profile_counts"], add=["style"])
    groups = {column.group for column in batch.nodes["post"].encoders.columns}
    assert groups == {"profile", "activity", "network", "style"}


def test_tfidf_equals_scikit_learn_s_fitted_on_the_training_texts(workspace):
    _, batch, x = encoded(workspace, text="tfidf", features=[])
    rows = batch.nodes["post"].rows.to_pylist()
    seen = {row["text"] for row in rows if row["text"] and batch.split[row["graph"]] == 0}
    oracle = TfidfVectorizer(token_pattern=r"\w+|[?!]", sublinear_tf=True, min_df=2).fit(seen)
    expected = oracle.transform([row["text"] or "" for row in rows]).toarray()
    ours = np.array([x[f"words:{word}"] for word in oracle.get_feature_names_out()]).T
    assert len(x) == len(oracle.vocabulary_) + 1
    np.testing.assert_allclose(ours, expected, atol=1e-5)
    assert x["words_missing"].tolist() == [row["text"] is None for row in rows]


def test_hashing_ignores_case_links_and_names_and_splits_chinese(workspace):
    graphs, _, _ = encoded(workspace, text="hashing", text_size=64, features=[])
    texts = ["The River", "the @a.b river https://x.example/a", "a storm", "大水", "水 大"]
    x = graphs.encoders["nodes.post"].encode(pa.table({"text": texts}))
    assert (x[0] == x[1]).all() and (x[3] == x[4]).all() and (x[0] != x[2]).any()


def test_style_and_history_of_known_posts(tmp_path):
    def post(name, day, text):
        return {"post_id": name, "user_id": "u", "created_at": START + timedelta(day), "text": text}

    posts = [post("old", -9, "one"), post("recent", -1, "two"), post("later", 0.5, "three")]
    posts.append(post("shared", 0, "We HATE this! Is it not awful? https://a.example/b"))
    shares = [{"story_id": "s", "post_id": "shared"}]
    tables = {"stories": [{"story_id": "s"}], "posts": posts, "shares": shares}
    graphs, _, _ = encoded(workspace_of(tmp_path, tables), features=["style", "history"])
    node = as_networkx(graphs)["s"].nodes["shared"]
    assert (node["past_posts"], node["past_text"]) == (2, "two one")
    assert (node["word_count"], node["sentence_length"]) == (7, 3.5)
    for name in ("capitals", "questions", "exclamations", "negations", "first_person"):
        assert node[name] == pytest.approx(1 / 7)
    assert node["sentiment"] < 0 < node["readability"]


def pictured(tmp_path):
    """Stories with a picture, a smaller copy of it, another picture, and a broken file."""

    def picture(seed, side):
        pixels = np.random.default_rng(seed).integers(0, 255, (8, 8, 3), np.uint8)
        Image.fromarray(pixels).resize((side, side)).save(file := BytesIO(), "JPEG")
        return file.getvalue()

    images = [picture(0, 300), picture(0, 120), picture(1, 300), b"<html>"]
    tables = random_tables(0, stories=4)
    tables["images"] = [{"story_id": f"web:{n:03}", "image": i} for n, i in enumerate(images)]
    return workspace_of(tmp_path, tables)


def test_a_resized_image_keeps_its_hash_and_a_broken_one_is_unknown(tmp_path):
    _, batch, _ = encoded(pictured(tmp_path), features=["image"])
    first, copy, other, broken = batch.graphs.x
    assert (first != copy).sum() <= 4 < 16 <= (first != other).sum()
    assert broken.tolist() == [0] * 64 + [1]


@pytest.mark.real
def test_real_models_embed_texts_and_images(tmp_path):
    options = {"features": [], "text": "embedding", "image_model": "facebook/dinov2-small"}
    _, batch, x = encoded(pictured(tmp_path), **options)
    norms = np.linalg.norm(batch.nodes["post"].x[:, :384], axis=1)
    np.testing.assert_allclose(norms, 1 - x["words_missing"], atol=1e-4)
    first, copy, other, _ = batch.graphs.x[:, 65:-1]
    assert np.linalg.norm(first - copy) < np.linalg.norm(first - other)
