import numpy as np
import pytest

from rumorgraph.errors import MissingExtraError
from rumorgraph.text.cache import cached, forget
from rumorgraph.text.embedding import embed


class Lengths:
    def __init__(self):
        self.seen = []

    def __call__(self, items):
        self.seen += items
        return np.array([[len(item[0]), len(item)] for item in items], np.float32)


def test_each_text_is_computed_once_for_each_model(tmp_path):
    model = Lengths()
    assert cached(tmp_path, "m", [("abc",), ("a",), ("abc",)], model)[:, 0].tolist() == [3, 1, 3]
    assert cached(tmp_path, "m", [("a",), ("a", "b")], model).tolist() == [[1, 1], [1, 2]]
    cached(tmp_path, "other", [("a",)], model)
    assert model.seen == [("a",), ("abc",), ("a", "b"), ("a",)]


def test_the_cache_holds_no_text_and_forgets_by_text(tmp_path):
    items = [("private words",), ("claim", "private words"), ("private words", "claim"), ("claim",)]
    cached(tmp_path, "m", items, Lengths())
    assert not any(b"private" in path.read_bytes() for path in tmp_path.iterdir())
    assert forget(tmp_path, ["private words"]) == 3
    model = Lengths()
    cached(tmp_path, "m", items, model)
    assert sorted(model.seen) == sorted(items[:3])


def test_a_missing_model_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("RUMORGRAPH_MODELS", str(tmp_path))
    with pytest.raises(MissingExtraError, match="some/model"):
        embed(["text"], "some/model")
