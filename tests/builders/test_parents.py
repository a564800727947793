import pytest

from benchmarks.parents import shares
from rumorgraph.sandbox import World


def test_the_rules_that_read_follows_beat_naming_the_original(tmp_path):
    scores = shares(World(seed=7, stories=30, posts=1500, via=0), tmp_path / "world")
    for rule in ("followed", "diffusion"):
        _, right, precise, original = scores[rule]
        assert right == pytest.approx(precise) and right > original
