import signal
import subprocess
import sys

import numpy as np
import pytest

from rumorgraph.errors import MissingExtraError
from rumorgraph.labelers.alignment import retrieval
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


WRITER = """
import os, signal, sqlite3, sys
from pathlib import Path
import numpy as np
from rumorgraph.text import cache

class Dying(sqlite3.Connection):
    def executemany(self, statement, rows):
        self.execute("PRAGMA cache_size = 1")  # so that the unfinished chunk reaches the file
        super().executemany(statement, rows)
        if self.total_changes > 300:
            os.kill(os.getpid(), signal.SIGKILL)

if sys.argv[2] == "dies":
    connect = sqlite3.connect
    sqlite3.connect = lambda *words, **more: connect(*words, **more, factory=Dying)
items = [(str(number),) for number in range(int(sys.argv[3]), int(sys.argv[3]) + 2000)]
cache.cached(Path(sys.argv[1]), "m", items, lambda some: np.array(some, float).repeat(400, 1))
"""


def test_processes_share_the_cache_and_a_killed_one_leaves_whole_chunks(tmp_path):
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, fate, str(first)])
        for fate, first in (("dies", 3000), ("lives", 0), ("lives", 1000))
    ]
    assert [writer.wait() for writer in writers] == [-signal.SIGKILL, 0, 0]
    missing = []

    def compute(items):
        missing.extend(items)
        return np.array(items, float).repeat(400, 1)

    rows = cached(tmp_path, "m", [(str(number),) for number in range(5000)], compute)
    assert (rows == np.arange(5000)[:, None]).all()
    assert len(missing) == 2000 - 256 and min(int(text) for (text,) in missing) >= 3000


def test_among_many_claims_only_the_likeliest_are_embedded(monkeypatch):
    embedded = []

    def flat(texts, cache):
        embedded.extend(texts)
        return np.full((len(texts), 4), 0.5, np.float32)

    monkeypatch.setattr(retrieval, "embed", flat)
    claims = [f"vaccine {number} causes {number % 7000 + 50_000}" for number in range(21_000)]
    asked = ["the vaccine 123 causes 50123", "nothing in common"]
    hits, none = retrieval.Index(claims, None).search(asked, 3)
    assert [hit.row for hit in hits] == [123, 7123, 14123] and none == []
    assert hits[0].coverage == pytest.approx(1)
    assert len(embedded) == len(asked) + 50
