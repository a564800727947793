"""Every target runs briefly, without atheris, so that none rots."""

import random
from dataclasses import replace

import pytest

from tests.fuzz import targets
from tests.fuzz.mutation import mutate

TARGETS = targets()
INPUTS = 40


@pytest.mark.parametrize("name", TARGETS)
def test_seeds_are_read_and_their_mutants_are_read_or_refused(name):
    target, rng = TARGETS[name], random.Random(name)
    seeds = list(target.seeds())
    for seed in seeds:
        replace(target, allowed=(), seconds=60).check(seed)  # the first pays for imports
    for _ in range(INPUTS):
        target.check(mutate(rng.choice(seeds), rng, target.words))
